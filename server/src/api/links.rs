//! What keeps a view: short links, saved views and profiles.

use axum::{Json, http::StatusCode};
use cascadeboard_board::{NamedProfile, NewLink, NewSavedView, SavedView, ShortLink};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult, Made,
    extract::{BenchmarkSegment, JsonBody, ViewSegment},
};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Read, routes!(create_link))
        .operation(Clearance::Browse, routes!(list_views))
        .operation(Clearance::Write, routes!(save_view))
        .operation(Clearance::Write, routes!(delete_view))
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
struct SavedViewList {
    views: Vec<SavedView>,
}

/// The saved views, the newest first.
#[utoipa::path(get, path = "/benchmarks/{b}/views", tag = "reviews", params(BenchmarkSegment), responses((status = 200, body = SavedViewList)))]
async fn list_views(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(SavedViewList { views: context.board().saved_views(&*context.benchmark()?) })).await
}

/// Give a short link a name, and list it.
#[utoipa::path(post, path = "/benchmarks/{b}/views", tag = "reviews", params(BenchmarkSegment), request_body = NewSavedView, responses((status = 201, body = SavedView)))]
async fn save_view(context: RequestContext, JsonBody(view): JsonBody<NewSavedView>) -> Made<SavedView> {
    let view = context.blocking(|context| context.board().save_view(&*context.benchmark()?, view)).await?;
    Ok((StatusCode::CREATED, Json(view)))
}

/// Take a saved view off the list. Its link keeps working.
#[utoipa::path(delete, path = "/benchmarks/{b}/views/{id}", tag = "reviews", params(BenchmarkSegment, ViewSegment), responses((status = 204, description = "Deleted")))]
async fn delete_view(context: RequestContext) -> Result<StatusCode, Problem> {
    context.blocking(|context| context.board().delete_view(&*context.benchmark()?, context.segment("id"))).await?;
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
