//! Kinds of mistake.

use cascadeboard_board::questions::{Breakdown, Failures, Focus, Mistakes};
use cascadeboard_model::{ViewQuery, query};
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment},
    samples::only_run,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new().operation(Clearance::Share, routes!(failures)).operation(Clearance::Share, routes!(breakdown))
}

/// What kinds of mistake does each run make?
#[utoipa::path(get, path = "/benchmarks/{b}/failures", tag = "failures", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Failures)))]
async fn failures(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.scope(&view)?.failures()).await
}

query! {
    struct BreakdownQuery {
        mistakes: Mistakes,
        focus: Focus,
        view: ViewQuery,
    }
}

/// In which tables, fields and rules do they lie? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/failures/breakdown", tag = "failures", params(BenchmarkSegment, BreakdownQuery), responses((status = 200, body = Breakdown)))]
async fn breakdown(context: RequestContext, ApiQuery(query): ApiQuery<BreakdownQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let BreakdownQuery { mistakes, focus, view } = &query;
        context.focused_scope(view, focus)?.breakdown(only_run(view, focus)?, mistakes)
    };
    context.json(answer).await
}
