//! Kinds of mistake, and what mending them is worth.

use cascadeboard_board::questions::{Breakdown, Failures, Focus, Gains, GainsBy, Mistakes};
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
    Routes::new()
        .operation(Clearance::Share, routes!(failures))
        .operation(Clearance::Share, routes!(breakdown))
        .operation(Clearance::Share, routes!(gains))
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

query! {
    struct GainsQuery {
        /// The default is `table`.
        by: GainsBy,
        focus: Focus,
        view: ViewQuery,
    }
}

/// What is a fix worth? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/gains", tag = "failures", params(BenchmarkSegment, GainsQuery), responses((status = 200, body = Gains)))]
async fn gains(context: RequestContext, ApiQuery(query): ApiQuery<GainsQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let GainsQuery { by, focus, view } = &query;
        let run = only_run(view, focus)?;
        Ok(Gains::clone(&*context.focused_scope(view, focus)?.gains(run, *by)?))
    };
    context.json(answer).await
}
