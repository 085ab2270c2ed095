//! What reviewers add: short links, notes and profiles.

use axum::{Json, http::StatusCode};
use cascadeboard_board::{NamedProfile, NewLink, NewNote, Note, ShortLink};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{BenchmarkSegment, JsonBody, NoteSegment},
};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

type Made<T> = Result<(StatusCode, Json<T>), Problem>;

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Read, routes!(create_link))
        .operation(Clearance::Share, routes!(list_notes))
        .operation(Clearance::Write, routes!(add_note))
        .operation(Clearance::Admin, routes!(delete_note))
        .operation(Clearance::Browse, routes!(list_profiles))
        .operation(Clearance::Write, routes!(save_profile))
}

/// A short link that pins a page's runs and settings. The same view gives the same link.
#[utoipa::path(post, path = "/benchmarks/{b}/links", tag = "reviews", params(BenchmarkSegment), request_body = NewLink, responses((status = 201, body = ShortLink)))]
async fn create_link(context: RequestContext, JsonBody(link): JsonBody<NewLink>) -> Made<ShortLink> {
    let link = context.blocking(move |context| context.board().create_link(&*context.benchmark()?, &link)).await?;
    Ok((StatusCode::CREATED, Json(link)))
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
        Json(context.blocking(|context| context.board().add_note(&*context.benchmark()?, note, None)).await?),
    ))
}

/// Delete a note.
#[utoipa::path(delete, path = "/benchmarks/{b}/notes/{id}", tag = "reviews", params(BenchmarkSegment, NoteSegment), responses((status = 204, description = "Deleted")))]
async fn delete_note(context: RequestContext) -> Result<StatusCode, Problem> {
    context.blocking(|context| context.board().delete_note(&*context.benchmark()?, context.segment("id"))).await?;
    Ok(StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ProfileList {
    pub profiles: Vec<NamedProfile>,
}

/// The built-in profiles, and then the saved ones.
#[utoipa::path(get, path = "/profiles", tag = "reviews", responses((status = 200, body = ProfileList)))]
async fn list_profiles(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(ProfileList { profiles: context.board().profiles() })).await
}

/// Save a profile under a name. It never changes afterwards.
#[utoipa::path(post, path = "/profiles", tag = "reviews", request_body = NamedProfile,
    responses((status = 201, body = NamedProfile), (status = 200, description = "It was there", body = NamedProfile)))]
async fn save_profile(context: RequestContext, JsonBody(profile): JsonBody<NamedProfile>) -> Made<NamedProfile> {
    let (profile, created) = context.blocking(|context| context.board().save_profile(profile)).await?;
    Ok((if created { StatusCode::CREATED } else { StatusCode::OK }, Json(profile)))
}
