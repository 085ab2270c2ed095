//! Benchmarks as stored things.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use cascadeboard_app::pages::{self, ReportQuery, SiteQuery};
use cascadeboard_board::{
    BenchmarkEdit,
    questions::{BenchmarkFacts, Health, Revision},
};
use cascadeboard_model::ViewQuery;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, JsonBody},
    streaming::{JSON_LINES, attachment},
};
use crate::{
    assets,
    auth::{Clearance, Routes},
    operations::client_address::ClientAddress,
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Scores, routes!(list_benchmarks))
        .operation(Clearance::Scores, routes!(show_benchmark))
        .operation(Clearance::Write, routes!(edit_benchmark))
        .operation(Clearance::Admin, routes!(delete_benchmark))
        .operation(Clearance::Share, routes!(export_benchmark))
        .operation(Clearance::Share, routes!(health))
        .operation(Clearance::Scores, routes!(report))
        .operation(Clearance::Read, routes!(site))
        .operation(Clearance::Browse, routes!(versions))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct BenchmarkList {
    pub benchmarks: Vec<BenchmarkFacts>,
}

/// What is here?
#[utoipa::path(get, path = "/benchmarks", tag = "benchmarks", responses((status = 200, body = BenchmarkList)))]
async fn list_benchmarks(context: RequestContext) -> ApiResult {
    let list = |context: &RequestContext| {
        context.board().benchmarks().iter().map(|one| one.facts(&context.board().urls)).collect()
    };
    context.json(move |context| Ok(BenchmarkList { benchmarks: list(context) })).await
}

/// One benchmark.
#[utoipa::path(get, path = "/benchmarks/{b}", tag = "benchmarks", params(BenchmarkSegment), responses((status = 200, body = BenchmarkFacts)))]
async fn show_benchmark(context: RequestContext) -> ApiResult {
    context.json(|context| Ok(context.benchmark()?.facts(&context.board().urls))).await
}

/// Edit a benchmark's name, description or tags. Its slug stays.
#[utoipa::path(patch, path = "/benchmarks/{b}", tag = "benchmarks", params(BenchmarkSegment), request_body = BenchmarkEdit, responses((status = 200, body = BenchmarkFacts)))]
async fn edit_benchmark(context: RequestContext, JsonBody(edit): JsonBody<BenchmarkEdit>) -> ApiResult {
    let edit = |context: &RequestContext| {
        let (board, benchmark) = (context.board(), context.benchmark()?);
        board.edit_benchmark(&benchmark, edit)?;
        Ok(board.benchmark(&benchmark.row.slug)?.facts(&board.urls))
    };
    context.json(edit).await
}

/// Delete a benchmark with its runs and notes.
#[utoipa::path(delete, path = "/benchmarks/{b}", tag = "benchmarks", params(BenchmarkSegment), responses((status = 204, description = "Deleted")))]
async fn delete_benchmark(context: RequestContext) -> Result<StatusCode, Problem> {
    context
        .blocking(|context| context.board().delete_benchmark(&*context.benchmark()?))
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// The samples, in the native format.
#[utoipa::path(get, path = "/benchmarks/{b}/export", tag = "benchmarks", params(BenchmarkSegment), responses((status = 200, description = "JSON Lines", content_type = "application/x-ndjson")))]
async fn export_benchmark(context: RequestContext, client: ClientAddress) -> ApiResult {
    let permit = context.state.exports.admit(client).await?;
    let (board, viewer) = (context.state.board.clone(), context.state.viewer.clone());
    let benchmark = context.blocking(RequestContext::benchmark).await?;
    Ok(attachment(permit, &format!("{}.jsonl", benchmark.row.slug), JSON_LINES, move |out| {
        board.export_benchmark(&benchmark, &viewer, out)
    }))
}

/// Is the benchmark itself sound?
#[utoipa::path(get, path = "/benchmarks/{b}/health", tag = "benchmarks", params(BenchmarkSegment), responses((status = 200, body = Health)))]
async fn health(context: RequestContext) -> ApiResult {
    context.json(|context| context.benchmark()?.health().cloned()).await
}

/// One HTML file with the findings, charts and worst diffs, which opens with no server.
#[utoipa::path(get, path = "/benchmarks/{b}/report", tag = "benchmarks", params(BenchmarkSegment, ReportQuery), responses((status = 200, description = "The report", content_type = "text/html")))]
async fn report(context: RequestContext, client: ClientAddress, ApiQuery(query): ApiQuery<ReportQuery>) -> ApiResult {
    let permit = context.state.exports.admit(client).await?;
    let write = move |context: &RequestContext| {
        let benchmark = context.benchmark()?;
        let html = pages::report(context.board(), &benchmark, &query, assets::STYLESHEET)?;
        Ok((format!("{}-report.html", benchmark.row.slug), html))
    };
    let (name, html) = context.blocking(write).await?;
    Ok(attachment(permit, &name, "text/html; charset=utf-8", move |out| {
        Ok(std::io::Write::write_all(out, html.as_bytes())?)
    }))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct StaticSite {
    /// Each file's content, by its name.
    pub files: BTreeMap<String, String>,
}

/// The files of a static site, which work from any folder or host.
#[utoipa::path(get, path = "/benchmarks/{b}/site", tag = "benchmarks", params(BenchmarkSegment, SiteQuery), responses((status = 200, body = StaticSite)))]
async fn site(context: RequestContext, client: ClientAddress, ApiQuery(query): ApiQuery<SiteQuery>) -> ApiResult {
    let _permit = context.state.exports.admit(client).await?;
    let write = move |context: &RequestContext| {
        Ok(StaticSite { files: pages::site(context.board(), &*context.benchmark()?, &query, assets::STYLESHEET)? })
    };
    context.json(write).await
}

/// Which samples did this version change, and how did ranks move? Of the view, only the settings count.
#[utoipa::path(get, path = "/benchmarks/{b}/versions", tag = "benchmarks", params(BenchmarkSegment, ViewQuery), responses((status = 200, body = Revision)))]
async fn versions(context: RequestContext, ApiQuery(view): ApiQuery<ViewQuery>) -> ApiResult {
    context.json(move |context| context.board().changes_in(&context.benchmark()?, &view)).await
}
