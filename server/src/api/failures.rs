//! Kinds of mistake.

use cascadeboard_board::questions::{Breakdown, Failures, Mistakes};
use cascadeboard_model::Query;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Answer,
    parameters::{Focus, InBenchmark, InView, OfMistakes},
    samples::only_run,
};
use crate::{AppState, state::Asked};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(failures)).routes(routes!(breakdown))
}

/// What kinds of mistake does each run make?
#[utoipa::path(get, path = "/benchmarks/{b}/failures", tag = "failures", params(InBenchmark, InView), responses((status = 200, body = Failures)))]
async fn failures(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.failures()).await
}

/// In which tables, fields and rules do they lie? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/failures/breakdown", tag = "failures", params(InBenchmark, OfMistakes, Focus, InView), responses((status = 200, body = Breakdown)))]
async fn breakdown(asked: Asked) -> Answer {
    asked.json(|asked| asked.focused_scope()?.breakdown(only_run(asked)?, &Mistakes::parse(&asked.params)?)).await
}
