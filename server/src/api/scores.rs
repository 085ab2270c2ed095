//! The figures of several runs, side by side.

use axum::{Json, response::IntoResponse};
use cascadeboard_app::pages::leaderboard_text;
use cascadeboard_board::{
    Result, Scope, TrialProfileQuery,
    questions::{Agents, Confusion, CostAxis, Costs, Detail, Horizon, Leaderboard, Shift, Slices, place_in_list},
};
use cascadeboard_model::{Query, ViewQuery, query};
use cascadeboard_present::table::TextFormat;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, Limit},
    typed,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Scores, routes!(leaderboard))
        .operation(Clearance::Scores, routes!(shift))
        .operation(Clearance::Scores, routes!(slices))
        .operation(Clearance::Scores, routes!(horizon))
        .operation(Clearance::Share, routes!(classes))
        .operation(Clearance::Scores, routes!(cost))
        .operation(Clearance::Scores, routes!(agents))
        .operation(Clearance::Share, routes!(try_profile))
}

query! {
    pub struct LeaderboardQuery {
        view: ViewQuery,
        /// The default is `json`.
        format: TextFormat,
        /// For JSON: how many runs a page has. The default is all, whose rank ranges take seconds among thousands.
        limit: Option<Limit>,
        /// For JSON: the `next` of the page before.
        after: Option<String>,
    }
}

#[derive(Serialize, ToSchema)]
struct LeaderboardPage {
    #[serde(flatten)]
    leaderboard: Leaderboard,
    /// How many runs there are, on all pages.
    total: usize,
    /// The `after` of the next page, or `null` on the last.
    next: Option<String>,
}

fn page_of(scope: &Scope, query: &LeaderboardQuery) -> Result<LeaderboardPage> {
    let (total, start) = (scope.runs().len(), place_in_list(query.after.as_deref())?);
    let places = start.min(total)..query.limit.map_or(total, |Limit(limit)| start.saturating_add(limit).min(total));
    let mut leaderboard = scope.leaderboard_with(Detail::Places(places.clone()))?;
    leaderboard.runs = leaderboard.runs.drain(places.clone()).collect();
    Ok(LeaderboardPage { leaderboard, total, next: (places.end < total).then(|| places.end.to_string()) })
}

/// Who is best, and is the gap real?
#[utoipa::path(get, path = "/benchmarks/{b}/leaderboard", tag = "scores", params(BenchmarkSegment, LeaderboardQuery),
    responses((status = 200, content((LeaderboardPage = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn leaderboard(context: RequestContext, ApiQuery(query): ApiQuery<LeaderboardQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let scope = context.scope(&query.view)?;
        if query.format == TextFormat::Json {
            return Ok(Json(page_of(&scope, &query)?).into_response());
        }
        Ok(typed(
            query.format.media_type(),
            leaderboard_text(context.board(), &scope, query.view.params(), query.format)?,
        ))
    };
    context.blocking(answer).await
}

/// Who survives a changed configuration?
#[utoipa::path(get, path = "/benchmarks/{b}/shift", tag = "scores", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Shift)))]
async fn shift(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.scope(&view)?.shift()).await
}

query! {
    struct SlicesQuery {
        /// `tier` (the default), `split`, `world`, `step`, `tool`, `size`, `label` or `tag:NAME`.
        by: Option<String>,
        view: ViewQuery,
    }
}

/// Where does prediction break down?
#[utoipa::path(get, path = "/benchmarks/{b}/slices", tag = "scores", params(BenchmarkSegment, SlicesQuery), responses((status = 200, body = Slices)))]
async fn slices(context: RequestContext, ApiQuery(query): ApiQuery<SlicesQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let scope = context.scope(&query.view)?;
        scope.slices(&scope.slicing(query.by.as_deref().unwrap_or("tier"))?)
    };
    context.json(answer).await
}

/// How do errors compound?
#[utoipa::path(get, path = "/benchmarks/{b}/horizon", tag = "scores", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Horizon)))]
async fn horizon(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.scope(&view)?.horizon()).await
}

/// Which labels, or tools, get confused?
#[utoipa::path(get, path = "/benchmarks/{b}/classes", tag = "scores", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Confusion)))]
async fn classes(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.scope(&view)?.confusion()).await
}

query! {
    struct CostQuery {
        /// The default is the first that a run has.
        axis: Option<CostAxis>,
        view: ViewQuery,
    }
}

/// What does a score cost?
#[utoipa::path(get, path = "/benchmarks/{b}/cost", tag = "scores", params(BenchmarkSegment, CostQuery), responses((status = 200, body = Costs)))]
async fn cost(context: RequestContext, ApiQuery(query): ApiQuery<CostQuery>) -> ApiResult {
    context.json(move |context| context.scope(&query.view)?.costs(query.axis)).await
}

/// Does a better predictor make a better agent?
#[utoipa::path(get, path = "/benchmarks/{b}/agents", tag = "scores", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Agents)))]
async fn agents(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.scope(&view)?.agents()).await
}

query! {
    struct ProfileQuery {
        trial: TrialProfileQuery,
        view: ViewQuery,
    }
}

/// The leaderboard under a profile that has not been saved.
#[utoipa::path(get, path = "/benchmarks/{b}/profile", tag = "scores", params(BenchmarkSegment, ProfileQuery), responses((status = 200, body = Leaderboard)))]
async fn try_profile(context: RequestContext, ApiQuery(query): ApiQuery<ProfileQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let profile = context.board().trial_profile(&query.trial, &query.view)?;
        context.board().trial_scope(&context.benchmark()?, &query.view, &profile)?.leaderboard()
    };
    context.json(answer).await
}
