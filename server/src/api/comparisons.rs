//! Two runs against each other.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use cascadeboard_app::pages::comparison_text;
use cascadeboard_board::{
    Error, Result, Scope,
    questions::{Comparison, ComparisonDetail, Verdict},
};
use cascadeboard_model::quoted;
use cascadeboard_present::table::TextFormat;
use utoipa_axum::routes;

use super::{
    ApiResult,
    parameters::{AsText, InBenchmark, InView, Margin, TwoRuns},
    typed,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

/// `passed` or `failed`, so that a client need not read the body, whatever its format.
pub const GATE_HEADER: &str = "cascadeboard-gate";

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(compare))
        .operation(Clearance::Share, routes!(compare_in_detail))
        .operation(Clearance::Share, routes!(gate))
}

fn pair(context: &RequestContext) -> Result<(Scope, &str, &str)> {
    context.benchmark()?;
    let (base, candidate) = (context.required("base")?, context.required("candidate")?);
    Ok((context.scope_of(&[base, candidate])?, base, candidate))
}

fn written(
    context: &RequestContext,
    scope: Scope,
    comparison: &Comparison,
    verdict: Option<&Verdict>,
) -> Result<Response> {
    Ok(match (context.params.keyword("format")?.unwrap_or_default(), verdict) {
        (TextFormat::Json, Some(verdict)) => Json(verdict).into_response(),
        (TextFormat::Json, None) => Json(comparison).into_response(),
        (format, _) => typed(
            format.media_type(),
            comparison_text(context.board(), &scope, context.params.clone(), comparison, verdict, format)?,
        ),
    })
}

/// Is the candidate better than the base?
#[utoipa::path(get, path = "/benchmarks/{b}/compare", tag = "comparisons", params(InBenchmark, TwoRuns, InView, AsText),
    responses((status = 200, content((Comparison = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn compare(context: RequestContext) -> ApiResult {
    let answer = |context: &RequestContext| {
        let (scope, base, candidate) = pair(context)?;
        let comparison = scope.compare(base, candidate)?;
        written(context, scope, &comparison, None)
    };
    context.blocking(answer).await
}

/// What did the candidate fix, and break?
#[utoipa::path(get, path = "/benchmarks/{b}/compare/detail", tag = "comparisons", params(InBenchmark, TwoRuns, InView), responses((status = 200, body = ComparisonDetail)))]
async fn compare_in_detail(context: RequestContext) -> ApiResult {
    context
        .json(|context| pair(context).and_then(|(scope, base, candidate)| scope.compare_in_detail(base, candidate)))
        .await
}

/// May we merge?
///
/// The header `cascadeboard-gate` is `passed` or `failed`.
#[utoipa::path(get, path = "/benchmarks/{b}/gate", tag = "comparisons", params(InBenchmark, TwoRuns, Margin, InView, AsText),
    responses((status = 200, content((Verdict = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn gate(context: RequestContext) -> ApiResult {
    let answer = |context: &RequestContext| {
        let (scope, base, candidate) = pair(context)?;
        let not_a_number =
            |text| Error::invalid(format!("the margin {} is not a number", quoted(text)), "give one like 0.01");
        let margin =
            context.params.get("margin").map_or(Ok(0.0), |text| text.parse().map_err(|_| not_a_number(text)))?;
        let verdict = scope.gate(base, candidate, margin)?;
        let outcome = [(GATE_HEADER, if verdict.passed { "passed" } else { "failed" })];
        Ok((outcome, written(context, scope, &verdict.comparison, Some(&verdict))?).into_response())
    };
    context.blocking(answer).await
}
