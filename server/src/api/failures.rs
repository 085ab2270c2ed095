//! Kinds of mistake.

use cascadeboard_board::questions::{Breakdown, Failures, Focus, Mistakes};
use cascadeboard_model::{ViewQuery, query};
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, WholeLists},
    samples::only_run,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new().operation(Clearance::Share, routes!(failures)).operation(Clearance::Share, routes!(breakdown))
}

query! {
    struct FailuresQuery {
        view: ViewQuery,
        lists: WholeLists,
    }
}

/// What kinds of mistake does each run make?
#[utoipa::path(get, path = "/benchmarks/{b}/failures", tag = "failures", params(BenchmarkSegment, FailuresQuery), responses((status = 200, body = Failures)))]
async fn failures(context: RequestContext, ApiQuery(query): ApiQuery<FailuresQuery>) -> ApiResult {
    context.json(move |context| context.scope(&query.view)?.failures(query.lists.or(Failures::LISTED))).await
}

query! {
    struct BreakdownQuery {
        mistakes: Mistakes,
        focus: Focus,
        view: ViewQuery,
        lists: WholeLists,
    }
}

/// In which tables, fields and rules do they lie? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/failures/breakdown", tag = "failures", params(BenchmarkSegment, BreakdownQuery), responses((status = 200, body = Breakdown)))]
async fn breakdown(context: RequestContext, ApiQuery(query): ApiQuery<BreakdownQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let BreakdownQuery { mistakes, focus, view, lists } = &query;
        context.focused_scope(view, focus)?.breakdown(only_run(view, focus)?, mistakes, lists.or(Breakdown::LISTED))
    };
    context.json(answer).await
}
