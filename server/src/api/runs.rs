//! Runs as stored things.

use axum::http::StatusCode;
use cascadeboard_board::{RunEdit, questions::RunFacts};
use cascadeboard_model::Name;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult, ImportAnswer,
    extract::{BenchmarkSegment, JsonBody, RunSegment},
    imports,
    streaming::{JSON_LINES, attachment},
};
use crate::{
    auth::{Clearance, Routes},
    operations::client_address::ClientAddress,
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Scores, routes!(list_runs))
        .operation(Clearance::Scores, routes!(show_run))
        .operation(Clearance::Write, routes!(edit_run))
        .operation(Clearance::Admin, routes!(delete_run))
        .operation(Clearance::Share, routes!(export_run))
        .operation(Clearance::Write, routes!(copy_run))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct RunList {
    pub runs: Vec<RunFacts>,
}

/// A benchmark's runs in the order of import, with those that are archived.
#[utoipa::path(get, path = "/benchmarks/{b}/runs", tag = "runs", params(BenchmarkSegment), responses((status = 200, body = RunList)))]
async fn list_runs(context: RequestContext) -> ApiResult {
    let list = |context: &RequestContext| {
        let benchmark = context.benchmark()?;
        Ok(RunList { runs: benchmark.runs.iter().map(|run| benchmark.run_facts(run, &context.board().urls)).collect() })
    };
    context.json(list).await
}

/// One run.
#[utoipa::path(get, path = "/benchmarks/{b}/runs/{id}", tag = "runs", params(BenchmarkSegment, RunSegment), responses((status = 200, body = RunFacts)))]
async fn show_run(context: RequestContext) -> ApiResult {
    context.json(|context| context.run().map(|(benchmark, run)| benchmark.run_facts(&run, &context.board().urls))).await
}

/// Edit what is said of a run, archive it, or bring it back.
#[utoipa::path(patch, path = "/benchmarks/{b}/runs/{id}", tag = "runs", params(BenchmarkSegment, RunSegment), request_body = RunEdit, responses((status = 200, body = RunFacts)))]
async fn edit_run(context: RequestContext, JsonBody(edit): JsonBody<RunEdit>) -> ApiResult {
    let edit = |context: &RequestContext| {
        let (board, (_, run)) = (context.board(), context.run()?);
        board.edit_run(&run, edit)?;
        let benchmark = context.benchmark()?;
        Ok(benchmark.run_facts(&board.run(&benchmark, &run.id)?, &board.urls))
    };
    context.json(edit).await
}

/// Delete a run with its notes.
#[utoipa::path(delete, path = "/benchmarks/{b}/runs/{id}", tag = "runs", params(BenchmarkSegment, RunSegment), responses((status = 204, description = "Deleted")))]
async fn delete_run(context: RequestContext) -> Result<StatusCode, Problem> {
    context.blocking(|context| context.board().delete_run(&context.run()?.1)).await.map(|()| StatusCode::NO_CONTENT)
}

/// The predictions, in the native format.
#[utoipa::path(get, path = "/benchmarks/{b}/runs/{id}/export", tag = "runs", params(BenchmarkSegment, RunSegment), responses((status = 200, description = "JSON Lines", content_type = "application/x-ndjson")))]
async fn export_run(context: RequestContext, client: ClientAddress) -> ApiResult {
    let permit = context.state.exports.admit(client).await?;
    let board = context.state.board.clone();
    let (benchmark, run) = context.blocking(RequestContext::run).await?;
    Ok(attachment(permit, &format!("{}-{}.jsonl", benchmark.row.slug, run.id), JSON_LINES, move |out| {
        board.export_run(&benchmark, &run, out)
    }))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RunCopy {
    /// The slug of the benchmark to score it on.
    pub to: String,
    /// The default is the run's own.
    pub name: Option<String>,
    /// Leave out the predictions for samples that the other benchmark lacks.
    #[serde(default)]
    pub skip_bad: bool,
}

/// Score a run's predictions on another benchmark, as a new run.
#[utoipa::path(post, path = "/benchmarks/{b}/runs/{id}/copy", tag = "runs", params(BenchmarkSegment, RunSegment), request_body = RunCopy,
    responses((status = 201, body = ImportAnswer), (status = 200, description = "It was there", body = ImportAnswer)))]
async fn copy_run(context: RequestContext, JsonBody(copy): JsonBody<RunCopy>) -> ApiResult {
    let copy = move |context: &RequestContext| {
        let name: Option<Name> = copy.name.as_deref().map(str::parse).transpose()?;
        imports::answer(context.board().copy_run(
            context.segment("b"),
            context.segment("id"),
            &copy.to,
            name.as_ref(),
            copy.skip_bad,
        )?)
    };
    context.blocking(copy).await
}
