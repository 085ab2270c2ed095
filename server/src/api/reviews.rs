//! Reviews.

use axum::{Json, http::StatusCode};
use cascadeboard_board::{CheckedReview, NewReview, Review};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult, Made,
    extract::{BenchmarkSegment, JsonBody, ReviewSegment},
};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Browse, routes!(list_reviews))
        .operation(Clearance::Write, routes!(add_review))
        .operation(Clearance::Browse, routes!(show_review))
        .operation(Clearance::Write, routes!(replace_review))
        .operation(Clearance::Write, routes!(delete_review))
}

#[derive(Serialize, ToSchema)]
struct ReviewList {
    reviews: Vec<Review>,
}

/// The reviews, the newest first.
#[utoipa::path(get, path = "/benchmarks/{b}/reviews", tag = "reviews", params(BenchmarkSegment), responses((status = 200, body = ReviewList)))]
async fn list_reviews(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(ReviewList { reviews: context.board().reviews(&*context.benchmark()?) })).await
}

fn save(context: &RequestContext, id: Option<&str>, review: &NewReview) -> cascadeboard_board::Result<CheckedReview> {
    let saved = context.board().save_review(&context.benchmark()?, id, review, &context.state.viewer, None);
    let id = saved.map_err(|(_, error)| error)?;
    context.board().review(&context.benchmark()?, &id)
}

/// Write a review.
#[utoipa::path(post, path = "/benchmarks/{b}/reviews", tag = "reviews", params(BenchmarkSegment), request_body = NewReview, responses((status = 201, body = CheckedReview)))]
async fn add_review(context: RequestContext, JsonBody(review): JsonBody<NewReview>) -> Made<CheckedReview> {
    Ok((StatusCode::CREATED, Json(context.blocking(move |context| save(context, None, &review)).await?)))
}

/// One review, with its criteria checked.
#[utoipa::path(get, path = "/benchmarks/{b}/reviews/{id}", tag = "reviews", params(BenchmarkSegment, ReviewSegment), responses((status = 200, body = CheckedReview)))]
async fn show_review(context: RequestContext) -> ApiResult {
    context.json(|context| context.board().review(&context.benchmark()?, context.segment("id"))).await
}

/// Replace a review. Only the token that wrote it may.
#[utoipa::path(put, path = "/benchmarks/{b}/reviews/{id}", tag = "reviews", params(BenchmarkSegment, ReviewSegment), request_body = NewReview, responses((status = 200, body = CheckedReview)))]
async fn replace_review(context: RequestContext, JsonBody(review): JsonBody<NewReview>) -> ApiResult {
    context.json(move |context| save(context, Some(context.segment("id")), &review)).await
}

/// Delete a review. Only the token that wrote it may, or an admin.
#[utoipa::path(delete, path = "/benchmarks/{b}/reviews/{id}", tag = "reviews", params(BenchmarkSegment, ReviewSegment), responses((status = 204, description = "Deleted")))]
async fn delete_review(context: RequestContext) -> Result<StatusCode, Problem> {
    let delete = |context: &RequestContext| {
        context.board().delete_review(&*context.benchmark()?, context.segment("id"), &context.state.viewer)
    };
    context.blocking(delete).await.map(|()| StatusCode::NO_CONTENT)
}
