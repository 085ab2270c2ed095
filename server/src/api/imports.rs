//! Files in.

use axum::{Json, extract::Request, http::StatusCode, response::IntoResponse};
use cascadeboard_board::{
    Error, Result,
    import::{Imported, Summary},
};
use serde::{Deserialize, Deserializer, Serialize, de};
use serde_json::value::RawValue;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{ApiResult, extract::BenchmarkSegment};
use crate::{
    auth::{Clearance, Routes},
    importing::{BenchmarkImportQuery, Import, RunImportQuery},
    state::{AppState, RequestContext},
    upload::Upload,
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Write, routes!(import_benchmark))
        .operation(Clearance::Write, routes!(import_run))
        .without_body_limit()
}

/// The summary of the benchmark or run that was imported, or of the last of several runs.
#[derive(Serialize, ToSchema)]
pub struct ImportAnswer {
    #[serde(flatten)]
    pub summary: Summary,
    /// What the same request imported before it: the benchmark that a combined file made, and any other runs.
    /// For a new version of a benchmark, the runs that it carried over.
    pub others: Vec<Summary>,
}

/// Written by hand, because `flatten` buffers its input, and a preview's raw JSON cannot be read from that buffer.
impl<'de> Deserialize<'de> for ImportAnswer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Others {
            others: Vec<Summary>,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let Others { others } = serde_json::from_str(json.get()).map_err(de::Error::custom)?;
        Ok(Self { summary: serde_json::from_str(json.get()).map_err(de::Error::custom)?, others })
    }
}

#[derive(ToSchema)]
#[schema(value_type = String, format = Binary)]
pub(super) struct FileBody(#[expect(dead_code, reason = "it only describes the body")] Vec<u8>);

/// Import a benchmark.
///
/// The body is the file, in any format, or a multipart form with parts named `file`, `actions` or `split.NAME`.
#[utoipa::path(post, path = "/benchmarks", tag = "imports", params(BenchmarkImportQuery),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 201, body = ImportAnswer), (status = 200, description = "It was there, or this is a dry run", body = ImportAnswer)))]
async fn import_benchmark(context: RequestContext, request: Request) -> ApiResult {
    import(context, request, Imported::Benchmark).await
}

/// Import a run.
///
/// The body is as for a benchmark. Several files make one run if there is a `name`, and else a run each. A file that
/// holds the truth too makes the benchmark `b` if there is none.
#[utoipa::path(post, path = "/benchmarks/{b}/runs", tag = "imports", params(BenchmarkSegment, RunImportQuery),
    request_body(content = inline(FileBody), content_type = "application/octet-stream"),
    responses((status = 201, body = ImportAnswer), (status = 200, description = "It was there, or this is a dry run", body = ImportAnswer)))]
async fn import_run(context: RequestContext, request: Request) -> ApiResult {
    import(context, request, Imported::Run).await
}

async fn import(context: RequestContext, request: Request, kind: Imported) -> ApiResult {
    let upload = Upload::receive(request, context.params.clone(), context.state.max_upload).await?;
    let import = move |context: &RequestContext| {
        // Bound whole, so that its folder lives until the files are read.
        let upload = upload;
        let benchmark = (kind == Imported::Run).then(|| context.segment("b"));
        let import = Import {
            benchmark,
            params: &upload.params,
            files: &upload.files,
            max_bytes: context.state.max_upload,
            progress: Default::default(),
        };
        answer(import.run(context.board())?)
    };
    context.blocking(import).await
}

pub(super) fn answer(mut summaries: Vec<Summary>) -> Result<axum::response::Response> {
    let stored = summaries.iter().any(|summary| summary.new && !summary.dry_run);
    let summary = summaries.pop().ok_or_else(|| Error::internal("an import had no summary"))?;
    Ok((if stored { StatusCode::CREATED } else { StatusCode::OK }, Json(ImportAnswer { summary, others: summaries }))
        .into_response())
}
