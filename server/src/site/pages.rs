//! The addresses of pages.

use axum::{
    Extension,
    body::Bytes,
    http::{HeaderMap, StatusCode, Uri},
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{Document, PageResponse, pages};
use cascadeboard_board::{Error, Urls};
use cascadeboard_model::{Keyword, Page, quoted};

use super::{render, sign_in};
use crate::{
    api,
    auth::{Clearance, Routes, cookies},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .get("/", Clearance::Scores, home)
        .get("/b/{b}", Clearance::Scores, of_benchmark)
        .get("/b/{b}/", Clearance::Scores, of_benchmark)
        .get("/b/{b}/{*below}", Clearance::Scores, of_benchmark)
        // A form posts to this path too, which takes it away from the line above.
        .get("/b/{b}/notes", Clearance::Scores, |context, headers| {
            page_below(context, headers, Page::Notes.key().into())
        })
        .get("/s/{id}", Clearance::Scores, follow_link)
        .get("/find", Clearance::Scores, find)
        .post("/guide/dismiss", Clearance::Scores, dismiss_guide)
        .get("/manual", Clearance::Anyone, manual)
        .get("/manual/{name}", Clearance::Anyone, manual)
        .get("/api", Clearance::Anyone, api_reference)
}

async fn home(context: RequestContext, headers: HeaderMap) -> Response {
    render::page(context, move |context| Ok(minding_the_guide(pages::home(context.board())?, &headers))).await
}

fn minding_the_guide(page: Document, headers: &HeaderMap) -> PageResponse {
    let is_dismissed = cookies::values(headers, cookies::GUIDE).next().is_some();
    PageResponse::Page(Box::new(if is_dismissed { page.providing(pages::GuideDismissed) } else { page }))
}

async fn dismiss_guide(mut context: RequestContext, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    const A_YEAR: u32 = 365 * 24 * 3600;
    context.params = Urls::parse_query(&body);
    (
        cookies::set(&context.board().urls, &headers, cookies::GUIDE, "dismissed", A_YEAR),
        Redirect::to(&sign_in::back(&context)),
    )
}

async fn find(context: RequestContext) -> Response {
    render::page(context, |context| Ok(PageResponse::Page(Box::new(pages::find(context.board(), &context.params)?))))
        .await
}

async fn manual(context: RequestContext) -> Response {
    let build = |context: &RequestContext| {
        Ok(PageResponse::Page(Box::new(pages::manual(&context.board().urls, context.segment("name"))?)))
    };
    render::page(context, build).await
}

async fn of_benchmark(context: RequestContext, headers: HeaderMap) -> Response {
    let below = context.segment("below").trim_end_matches('/').to_owned();
    page_below(context, headers, below).await
}

async fn page_below(context: RequestContext, headers: HeaderMap, below: String) -> Response {
    let build = move |context: &RequestContext| {
        Ok(match pages::of_benchmark(context.board(), context.benchmark()?, &below, context.params.clone())? {
            PageResponse::Page(page) => minding_the_guide(*page, &headers),
            file => file,
        })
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
