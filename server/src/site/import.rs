//! The import page, and the form that it posts.

use std::sync::Arc;

use axum::{
    extract::Request,
    http::StatusCode,
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{
    PageResponse,
    pages::{self, ImportOutcome, Uploaded},
};
use cascadeboard_board::{
    Error, ErrorKind, Page, Result,
    import::{Imported, Summary},
};
use cascadeboard_model::Params;

use super::render;
use crate::{
    auth::{Clearance, Routes},
    importing::{Files, Import},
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
        Ok(PageResponse::Page(Box::new(pages::import(context.board(), &context.params, &ImportOutcome::Untried, None))))
    })
    .await
}

async fn submit(context: RequestContext, request: Request) -> Response {
    let state = context.state.clone();
    let sent = Upload::receive(request, Params::default(), state.max_upload).await.map(Arc::new);
    let params = sent.as_ref().map(|sent| sent.params.clone()).unwrap_or_default();
    let uploads = sent.and_then(|sent| Ok((staged(&state, &sent)?, sent)));
    let uploaded = uploads.as_ref().ok().map(|((id, staged), _)| Uploaded {
        id: id.clone(),
        names: staged.files.inputs.iter().map(|(input, _)| input.label.to_string()).collect(),
    });
    let work = |context: &RequestContext| {
        Ok(uploads.and_then(|((_, staged), sent)| import(context, &files(&staged, &sent)?, &sent.params)))
    };
    let (status, outcome) = match context.blocking(work).await {
        Err(problem) => return render::problem(&state, &problem, "").await,
        Ok(Err(error)) => (Problem::from(&error).status_code(), ImportOutcome::Refused(error)),
        Ok(Ok(summaries)) if summaries.iter().any(|summary| summary.dry_run) => {
            (StatusCode::OK, ImportOutcome::Preview(summaries))
        }
        Ok(Ok(summaries)) => {
            uploaded.inspect(|uploaded| state.staged_uploads.remove(&uploaded.id));
            return Redirect::to(&landing(&state, &summaries)).into_response();
        }
    };
    render::document(&state, status, pages::import(&state.board, &params, &outcome, uploaded), 0).await
}

/// The upload that has the files, with its id: this request's if it has any, and else the one that it names.
fn staged(state: &AppState, sent: &Arc<Upload>) -> Result<(String, Arc<Upload>)> {
    let earlier = sent.params.get("upload");
    if !sent.files.inputs.is_empty() {
        earlier.inspect(|id| state.staged_uploads.remove(id));
        return Ok((state.staged_uploads.add(sent.clone(), state.max_upload), sent.clone()));
    }
    let id = earlier.ok_or_else(|| Error::invalid("there is no file to import", "choose at least one"))?;
    let gone = || Error::Message {
        kind: ErrorKind::Deleted,
        message: "the server no longer has the files".into(),
        help: Some("choose them again".into()),
    };
    Ok((id.into(), state.staged_uploads.get(id).ok_or_else(gone)?))
}

fn files(staged: &Upload, sent: &Upload) -> Result<Files> {
    let mut files =
        Files { actions: sent.files.actions.clone().or(staged.files.actions.clone()), ..staged.files.clone() };
    for (place, (input, _)) in staged.files.inputs.iter().enumerate() {
        files
            .formats
            .extend(sent.params.keyword(&Uploaded::format_key(place))?.map(|format| (input.path.clone(), format)));
    }
    Ok(files)
}

fn import(context: &RequestContext, files: &Files, params: &Params) -> Result<Vec<Summary>> {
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
    Import { benchmark, params, files, max_bytes: context.state.max_upload, progress: Default::default() }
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
