//! Notes and labels.

use axum::{Json, http::StatusCode};
use cascadeboard_board::{
    NewNote, Note, NoteEdit,
    labels::{LabelEdit, LabelSummary, Labelled, Labelling},
};
use cascadeboard_model::{Page, ViewQuery, query};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult, Made,
    extract::{ApiQuery, BenchmarkSegment, JsonBody, NoteSegment},
};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(list_notes))
        .operation(Clearance::Write, routes!(add_note))
        .operation(Clearance::Write, routes!(edit_note))
        .operation(Clearance::Write, routes!(delete_note))
        .operation(Clearance::Share, routes!(list_labels))
        .operation(Clearance::Write, routes!(label_samples))
        .operation(Clearance::Write, routes!(edit_label))
}

#[derive(Serialize, ToSchema)]
struct NoteList {
    notes: Vec<Note>,
}

/// A benchmark's notes, the oldest first.
#[utoipa::path(get, path = "/benchmarks/{b}/notes", tag = "reviews", params(BenchmarkSegment), responses((status = 200, body = NoteList)))]
async fn list_notes(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(NoteList { notes: context.benchmark()?.notes().collect() })).await
}

/// Leave a note and labels on a run, a sample, or one run's prediction for a sample.
#[utoipa::path(post, path = "/benchmarks/{b}/notes", tag = "reviews", params(BenchmarkSegment), request_body = NewNote, responses((status = 201, body = Note)))]
async fn add_note(context: RequestContext, JsonBody(note): JsonBody<NewNote>) -> Made<Note> {
    Ok((
        StatusCode::CREATED,
        Json(
            context
                .blocking(|context| context.board().add_note(&*context.benchmark()?, note, &context.state.viewer, None))
                .await?,
        ),
    ))
}

/// Delete a note. Only the token that wrote it may, or an admin. Its replies stay.
#[utoipa::path(delete, path = "/benchmarks/{b}/notes/{id}", tag = "reviews", params(BenchmarkSegment, NoteSegment), responses((status = 204, description = "Deleted")))]
async fn delete_note(context: RequestContext) -> Result<StatusCode, Problem> {
    context
        .blocking(|context| {
            context.board().delete_note(&*context.benchmark()?, context.segment("id"), &context.state.viewer)
        })
        .await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Edit a note. Only the token that wrote it may.
#[utoipa::path(patch, path = "/benchmarks/{b}/notes/{id}", tag = "reviews", params(BenchmarkSegment, NoteSegment), request_body = NoteEdit, responses((status = 200, body = Note)))]
async fn edit_note(context: RequestContext, JsonBody(edit): JsonBody<NoteEdit>) -> ApiResult {
    let edit = move |context: &RequestContext| {
        context.board().edit_note(&*context.benchmark()?, context.segment("id"), &edit, &context.state.viewer)?;
        context.benchmark()?.note(context.segment("id"))
    };
    context.json(edit).await
}

query! {
    struct LabelsQuery {
        /// The default is the run in which each label was found.
        base: Option<String>,
        /// The default is the view's newest run.
        candidate: Option<String>,
        view: ViewQuery,
    }
}

#[derive(Serialize, ToSchema)]
struct LabelList {
    labels: Vec<LabelSummary>,
}

/// The labels, the open ones first, and how many of their samples a newer run fixes.
#[utoipa::path(get, path = "/benchmarks/{b}/labels", tag = "reviews", params(BenchmarkSegment, LabelsQuery), responses((status = 200, body = LabelList)))]
async fn list_labels(context: RequestContext, ApiQuery(query): ApiQuery<LabelsQuery>) -> ApiResult {
    let list = move |context: &RequestContext| {
        let (benchmark, LabelsQuery { base, candidate, view }) = (context.benchmark()?, query);
        benchmark.require(Page::Labels)?;
        Ok(LabelList {
            labels: context.board().label_summaries(&benchmark, &view, base.as_deref(), candidate.as_deref())?,
        })
    };
    context.json(list).await
}

/// Put a label on some samples or on a whole list, or take it off.
#[utoipa::path(post, path = "/benchmarks/{b}/labels", tag = "reviews", params(BenchmarkSegment), request_body = Labelling, responses((status = 200, body = Labelled)))]
async fn label_samples(context: RequestContext, JsonBody(labelling): JsonBody<Labelling>) -> ApiResult {
    context.json(move |context| context.board().label_samples(&context.benchmark()?, &labelling)).await
}

/// Rename or merge a label, or set its state or its owner.
#[utoipa::path(patch, path = "/benchmarks/{b}/labels", tag = "reviews", params(BenchmarkSegment), request_body = LabelEdit, responses((status = 200, body = LabelSummary)))]
async fn edit_label(context: RequestContext, JsonBody(edit): JsonBody<LabelEdit>) -> ApiResult {
    let edit = move |context: &RequestContext| {
        let name = context.board().edit_label(&*context.benchmark()?, &edit)?;
        let labels = context.board().label_summaries(&context.benchmark()?, &ViewQuery::default(), None, None)?;
        labels.into_iter().find(|label| label.name == name).ok_or(cascadeboard_store::Error::Gone("label").into())
    };
    context.json(edit).await
}
