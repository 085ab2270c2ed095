//! The import page, and the form that it posts.

use axum::{
    extract::Request,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{
    PageResponse,
    pages::{self, ImportOutcome},
};
use cascadeboard_board::{
    Error, Page, Result,
    import::{Imported, Summary},
};
use cascadeboard_model::Params;

use super::render;
use crate::{
    auth::{Clearance, Routes},
    importing::Import,
    problem::Problem,
    state::{AppState, RequestContext},
    upload::Upload,
};

/// The form's choice for a file that holds a benchmark and its run. No slug is like it.
const COMBINED: &str = "*";

pub fn routes() -> Routes<AppState> {
    Routes::new().get("/import", Clearance::Write, form).post("/import", Clearance::Write, submit).without_body_limit()
}

async fn form(context: RequestContext) -> Response {
    render::page(context, |context| {
        Ok(PageResponse::Page(Box::new(pages::import(context.board(), &context.params, &ImportOutcome::Untried))))
    })
    .await
}

async fn submit(context: RequestContext, request: Request) -> Response {
    let state = context.state.clone();
    let upload = Upload::receive(request, Params::default(), state.max_upload).await;
    let params = upload.as_ref().map(|upload| upload.params.clone()).unwrap_or_default();
    let (status, outcome) =
        match context.blocking(|context| Ok(upload.and_then(|upload| import(context, &upload)))).await {
            Err(problem) => return render::problem(&state, &problem, "").await,
            Ok(Err(error)) => (Problem::from(&error).status_code(), ImportOutcome::Refused(error)),
            Ok(Ok(summaries)) if summaries.iter().any(|summary| summary.dry_run) => {
                (StatusCode::OK, ImportOutcome::Preview(summaries))
            }
            Ok(Ok(summaries)) => return Redirect::to(&landing(&state, &summaries)).into_response(),
        };
    render::document(&state, status, pages::import(&state.board, &params, &outcome), 0).await
}

fn import(context: &RequestContext, upload: &Upload) -> Result<Vec<Summary>> {
    let params = &upload.params;
    let benchmark = match params.get("benchmark") {
        Some(COMBINED) => Some(
            params
                .get("name")
                .ok_or_else(|| Error::invalid("the new benchmark has no name", "give it one in \"Name\""))?,
        ),
        chosen => chosen,
    };
    let params =
        &if params.get("benchmark") == Some(COMBINED) { params.clone().without("name") } else { params.clone() };
    Import {
        benchmark,
        params,
        files: &upload.files,
        max_bytes: context.state.max_upload,
        progress: Default::default(),
    }
    .run(context.board())
}

/// The page of the one run, or else the leaderboard.
fn landing(state: &AppState, summaries: &[Summary]) -> String {
    let (urls, none) = (&state.board.urls, Params::default());
    match (&summaries.iter().filter(|summary| summary.kind == Imported::Run).collect::<Vec<_>>()[..], summaries.first())
    {
        ([run], _) => urls.run(&run.slug, &run.id, &none),
        (_, Some(first)) => urls.page(&first.slug, Page::Leaderboard, &none),
        (_, None) => urls.path("/"),
    }
}
