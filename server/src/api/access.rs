//! Tokens and share links.

use axum::{
    Json,
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use cascadeboard_board::access::{MadeShare, MadeToken, NewShare, NewToken, Share, Token};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{BenchmarkSegment, JsonBody},
};
use crate::{
    auth::{Clearance, Routes},
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Admin, routes!(list_tokens))
        .operation(Clearance::Admin, routes!(create_token))
        .operation(Clearance::Admin, routes!(revoke_token))
        .operation(Clearance::Admin, routes!(list_shares))
        .operation(Clearance::Admin, routes!(create_share))
        .operation(Clearance::Admin, routes!(revoke_share))
}

fn with_secret(made: impl Serialize) -> Response {
    (StatusCode::CREATED, [(header::CACHE_CONTROL, "no-store")], Json(made)).into_response()
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct TokenList {
    pub tokens: Vec<Token>,
}

/// The tokens, with those that are revoked.
#[utoipa::path(get, path = "/tokens", tag = "access", responses((status = 200, body = TokenList)))]
async fn list_tokens(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(TokenList { tokens: context.board().tokens()? })).await
}

/// Make a token. From the first one on, the server asks for them.
#[utoipa::path(post, path = "/tokens", tag = "access", request_body = NewToken, responses((status = 201, body = MadeToken)))]
async fn create_token(context: RequestContext, JsonBody(token): JsonBody<NewToken>) -> ApiResult {
    context.blocking(move |context| context.board().create_token(&token)).await.map(with_secret)
}

/// Revoke a token, and sign its browsers out.
#[utoipa::path(delete, path = "/tokens/{id}", tag = "access", params(("id" = String, Path, description = "The token's id.")), responses((status = 204, description = "Revoked")))]
async fn revoke_token(context: RequestContext) -> Result<StatusCode, Problem> {
    context
        .blocking(|context| context.board().revoke_token(context.segment("id")))
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct ShareList {
    pub shares: Vec<Share>,
}

/// The share links, with those that no longer work.
#[utoipa::path(get, path = "/shares", tag = "access", responses((status = 200, body = ShareList)))]
async fn list_shares(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(ShareList { shares: context.board().shares()? })).await
}

/// Make a link that lets someone with no token read this benchmark and the runs that one page is about.
#[utoipa::path(post, path = "/benchmarks/{b}/shares", tag = "access", params(BenchmarkSegment), request_body = NewShare, responses((status = 201, body = MadeShare)))]
async fn create_share(context: RequestContext, JsonBody(share): JsonBody<NewShare>) -> ApiResult {
    context
        .blocking(move |context| context.board().create_share(&*context.benchmark()?, &share, None))
        .await
        .map(with_secret)
}

/// Revoke a share link.
#[utoipa::path(delete, path = "/shares/{id}", tag = "access", params(("id" = String, Path, description = "The share link's id.")), responses((status = 204, description = "Revoked")))]
async fn revoke_share(context: RequestContext) -> Result<StatusCode, Problem> {
    context
        .blocking(|context| context.board().revoke_share(context.segment("id")))
        .await
        .map(|()| StatusCode::NO_CONTENT)
}
