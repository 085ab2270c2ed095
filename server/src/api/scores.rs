//! The figures of several runs, side by side.

use axum::{Json, response::IntoResponse};
use cascadeboard_app::pages::leaderboard_text;
use cascadeboard_board::questions::{Confusion, Costs, Group, Horizon, Leaderboard, Shift, Slices};
use cascadeboard_model::{Query, ViewQuery};
use cascadeboard_present::table::TextFormat;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    parameters::{AsText, CostAxis, Grouping, InBenchmark, InView, Slicing, TrialProfile},
    typed,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(leaderboard))
        .operation(Clearance::Share, routes!(groups))
        .operation(Clearance::Share, routes!(shift))
        .operation(Clearance::Share, routes!(slices))
        .operation(Clearance::Share, routes!(horizon))
        .operation(Clearance::Share, routes!(classes))
        .operation(Clearance::Share, routes!(cost))
        .operation(Clearance::Share, routes!(try_profile))
}

/// Who is best, and is the gap real?
#[utoipa::path(get, path = "/benchmarks/{b}/leaderboard", tag = "scores", params(InBenchmark, InView, AsText),
    responses((status = 200, content((Leaderboard = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn leaderboard(context: RequestContext) -> ApiResult {
    let answer = |context: &RequestContext| {
        let (format, scope) = (context.params.keyword::<TextFormat>("format")?.unwrap_or_default(), context.scope()?);
        if format == TextFormat::Json {
            return Ok(Json(scope.leaderboard()?).into_response());
        }
        Ok(typed(format.media_type(), leaderboard_text(context.board(), &scope, context.params.clone(), format)?))
    };
    context.blocking(answer).await
}

#[derive(Serialize, ToSchema)]
struct Groups {
    groups: Vec<Group>,
}

/// The leaderboard's runs, gathered by method, model or tag.
#[utoipa::path(get, path = "/benchmarks/{b}/groups", tag = "scores", params(InBenchmark, Grouping, InView), responses((status = 200, body = Groups)))]
async fn groups(context: RequestContext) -> ApiResult {
    context
        .json(|context| Ok(Groups { groups: context.scope()?.leaderboard()?.grouped(context.required("by")?)? }))
        .await
}

/// Who survives a changed configuration?
#[utoipa::path(get, path = "/benchmarks/{b}/shift", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Shift)))]
async fn shift(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.shift()).await
}

/// Where does prediction break down?
#[utoipa::path(get, path = "/benchmarks/{b}/slices", tag = "scores", params(InBenchmark, Slicing, InView), responses((status = 200, body = Slices)))]
async fn slices(context: RequestContext) -> ApiResult {
    context
        .json(|context| {
            context.scope().and_then(|scope| scope.slices(&scope.slicing(context.params.get("by").unwrap_or("tier"))?))
        })
        .await
}

/// How do errors compound?
#[utoipa::path(get, path = "/benchmarks/{b}/horizon", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Horizon)))]
async fn horizon(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.horizon()).await
}

/// Which labels, or tools, get confused?
#[utoipa::path(get, path = "/benchmarks/{b}/classes", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Confusion)))]
async fn classes(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.confusion()).await
}

/// What does a score cost?
#[utoipa::path(get, path = "/benchmarks/{b}/cost", tag = "scores", params(InBenchmark, CostAxis, InView), responses((status = 200, body = Costs)))]
async fn cost(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.costs(context.params.keyword("axis")?)).await
}

/// The leaderboard under a profile that has not been saved.
#[utoipa::path(get, path = "/benchmarks/{b}/profile", tag = "scores", params(InBenchmark, TrialProfile, InView), responses((status = 200, body = Leaderboard)))]
async fn try_profile(context: RequestContext) -> ApiResult {
    let answer = |context: &RequestContext| {
        let profile =
            context.board().trial_profile(&Query::parse(&context.params)?, &Query::parse(&context.params)?)?;
        context.board().trial_scope(&context.benchmark()?, &ViewQuery::parse(&context.params)?, &profile)?.leaderboard()
    };
    context.json(answer).await
}
