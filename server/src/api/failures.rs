//! Kinds of mistake.

use cascadeboard_board::questions::{Breakdown, Failures, Mistakes};
use cascadeboard_model::Query;
use utoipa_axum::routes;

use super::{
    ApiResult,
    parameters::{Focus, InBenchmark, InView, OfMistakes},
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
#[utoipa::path(get, path = "/benchmarks/{b}/failures", tag = "failures", params(InBenchmark, InView), responses((status = 200, body = Failures)))]
async fn failures(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.failures()).await
}

/// In which tables, fields and rules do they lie? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/failures/breakdown", tag = "failures", params(InBenchmark, OfMistakes, Focus, InView), responses((status = 200, body = Breakdown)))]
async fn breakdown(context: RequestContext) -> ApiResult {
    context
        .json(|context| context.focused_scope()?.breakdown(only_run(context)?, &Mistakes::parse(&context.params)?))
        .await
}
