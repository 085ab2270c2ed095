//! The addresses of pages.

use axum::{
    Extension,
    http::{StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{PageResponse, pages};
use cascadeboard_board::Error;
use cascadeboard_model::quoted;

use super::render;
use crate::{
    api,
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .get("/", Clearance::Share, home)
        .get("/b/{b}", Clearance::Share, of_benchmark)
        .get("/b/{b}/", Clearance::Share, of_benchmark)
        .get("/b/{b}/{*below}", Clearance::Share, of_benchmark)
        .get("/s/{id}", Clearance::Share, follow_link)
        .get("/api", Clearance::Anyone, api_reference)
}

async fn home(context: RequestContext) -> Response {
    render::page(context, |context| Ok(PageResponse::Page(Box::new(pages::home(context.board())?)))).await
}

async fn of_benchmark(context: RequestContext) -> Response {
    let build = |context: &RequestContext| {
        pages::of_benchmark(
            context.board(),
            context.benchmark()?,
            context.segment("below").trim_end_matches('/'),
            context.params.clone(),
        )
    };
    render::page(context, build).await
}

async fn api_reference(context: RequestContext) -> Response {
    let build = |context: &RequestContext| {
        let document = serde_json::to_value(api::document(&context.board().urls)).map_err(Error::internal)?;
        Ok(PageResponse::Page(Box::new(pages::api_reference(&context.board().urls, &document))))
    };
    render::page(context, build).await
}

async fn follow_link(context: RequestContext) -> Response {
    let state = context.state.clone();
    match context.blocking(|context| context.board().follow_link(context.segment("id"))).await {
        Ok(address) => Redirect::to(&address).into_response(),
        Err(problem) => render::problem(&state, &problem, "").await,
    }
}

pub async fn not_found(Extension(state): Extension<AppState>, uri: Uri) -> Response {
    let problem = |help: &str| {
        Problem::new(StatusCode::NOT_FOUND, format!("there is nothing at {}", quoted(uri.path())), Some(help.into()))
    };
    if uri.path().starts_with("/api/") {
        return problem("/api/v1/openapi.json lists the routes").into_response();
    }
    render::problem(&state, &problem("a benchmark's pages are under /b/NAME"), "").await
}
