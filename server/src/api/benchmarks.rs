//! Benchmarks as stored things.

use axum::http::StatusCode;
use cascadeboard_board::{
    BenchmarkEdit,
    questions::{BenchmarkFacts, Health},
};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Answer, Sent,
    parameters::{InBenchmark, InView, ReportedRuns},
    streaming::{JSON_LINES, attachment},
};
use crate::{AppState, problem::Problem, site, state::Asked};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(list_benchmarks))
        .routes(routes!(show_benchmark, edit_benchmark, delete_benchmark))
        .routes(routes!(export_benchmark))
        .routes(routes!(health))
        .routes(routes!(report))
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct BenchmarkList {
    pub benchmarks: Vec<BenchmarkFacts>,
}

/// What is here?
#[utoipa::path(get, path = "/benchmarks", tag = "benchmarks", responses((status = 200, body = BenchmarkList)))]
async fn list_benchmarks(asked: Asked) -> Answer {
    let list = |asked: &Asked| asked.board().benchmarks().iter().map(|one| one.facts(&asked.board().urls)).collect();
    asked.json(move |asked| Ok(BenchmarkList { benchmarks: list(asked) })).await
}

/// One benchmark.
#[utoipa::path(get, path = "/benchmarks/{b}", tag = "benchmarks", params(InBenchmark), responses((status = 200, body = BenchmarkFacts)))]
async fn show_benchmark(asked: Asked) -> Answer {
    asked.json(|asked| Ok(asked.benchmark()?.facts(&asked.board().urls))).await
}

/// Edit a benchmark's name, description or tags. Its slug stays.
#[utoipa::path(patch, path = "/benchmarks/{b}", tag = "benchmarks", params(InBenchmark), request_body = BenchmarkEdit, responses((status = 200, body = BenchmarkFacts)))]
async fn edit_benchmark(asked: Asked, Sent(edit): Sent<BenchmarkEdit>) -> Answer {
    let edit = |asked: &Asked| {
        let (board, benchmark) = (asked.board(), asked.benchmark()?);
        board.edit_benchmark(&benchmark, edit)?;
        Ok(board.benchmark(&benchmark.row.slug)?.facts(&board.urls))
    };
    asked.json(edit).await
}

/// Delete a benchmark with its runs and notes.
#[utoipa::path(delete, path = "/benchmarks/{b}", tag = "benchmarks", params(InBenchmark), responses((status = 204, description = "Deleted")))]
async fn delete_benchmark(asked: Asked) -> Result<StatusCode, Problem> {
    asked.blocking(|asked| asked.board().delete_benchmark(&*asked.benchmark()?)).await.map(|()| StatusCode::NO_CONTENT)
}

/// The samples, in the native format.
#[utoipa::path(get, path = "/benchmarks/{b}/export", tag = "benchmarks", params(InBenchmark), responses((status = 200, description = "JSON Lines", content_type = "application/x-ndjson")))]
async fn export_benchmark(asked: Asked) -> Answer {
    let board = asked.state.board.clone();
    let benchmark = asked.blocking(Asked::benchmark).await?;
    Ok(attachment(&format!("{}.jsonl", benchmark.row.slug), JSON_LINES, move |out| {
        board.export_benchmark(&benchmark, out)
    }))
}

/// Is the benchmark itself sound?
#[utoipa::path(get, path = "/benchmarks/{b}/health", tag = "benchmarks", params(InBenchmark), responses((status = 200, body = Health)))]
async fn health(asked: Asked) -> Answer {
    asked.json(|asked| asked.benchmark()?.health().cloned()).await
}

/// One HTML file with the findings, charts and worst diffs, which opens with no server.
#[utoipa::path(get, path = "/benchmarks/{b}/report", tag = "benchmarks", params(InBenchmark, ReportedRuns, InView), responses((status = 200, description = "The report", content_type = "text/html")))]
async fn report(asked: Asked) -> Answer {
    let write = |asked: &Asked| {
        let benchmark = asked.benchmark()?;
        let html = cascadeboard_app::pages::report(asked.board(), &benchmark, &asked.params, site::STYLESHEET)?;
        Ok((format!("{}-report.html", benchmark.row.slug), html))
    };
    let (name, html) = asked.blocking(write).await?;
    Ok(attachment(&name, "text/html; charset=utf-8", move |out| Ok(std::io::Write::write_all(out, html.as_bytes())?)))
}
