//! Two runs against each other.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use cascadeboard_app::pages::comparison_text;
use cascadeboard_board::{
    Error, Result, Scope,
    criteria::parse_criteria,
    questions::{Comparison, ComparisonDetail, GroupVerdict, Verdict},
};
use cascadeboard_model::{
    GroupBy, Query, QueryError, ViewQuery, query,
    query::{QueryValue, ValueType},
    quoted,
};
use cascadeboard_present::table::TextFormat;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, WholeLists},
    groups::CompareGroupsQuery,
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
        .operation(Clearance::Scores, routes!(compare))
        .operation(Clearance::Share, routes!(compare_in_detail))
        .operation(Clearance::Scores, routes!(gate))
}

query! {
    pub struct RunPair {
        /// A run's id or name.
        base: String,
        /// A run's id or name.
        candidate: String,
        view: ViewQuery,
    }
}

impl RunPair {
    fn scope(&self, context: &RequestContext) -> Result<Scope> {
        context.board().scope_about(&context.benchmark()?, &self.view, &[&self.base, &self.candidate])
    }
}

query! {
    pub struct CompareQuery {
        pair: RunPair,
        /// The default is `json`.
        format: TextFormat,
    }
}

impl CompareQuery {
    fn respond(
        &self,
        context: &RequestContext,
        scope: &Scope,
        comparison: &Comparison,
        verdict: Option<&Verdict>,
    ) -> Result<Response> {
        Ok(match (self.format, verdict) {
            (TextFormat::Json, Some(verdict)) => Json(verdict).into_response(),
            (TextFormat::Json, None) => Json(comparison).into_response(),
            (format, _) => typed(
                format.media_type(),
                comparison_text(context.board(), scope, self.pair.view.params(), comparison, verdict, format)?,
            ),
        })
    }
}

/// Is the candidate better than the base?
#[utoipa::path(get, path = "/benchmarks/{b}/compare", tag = "comparisons", params(BenchmarkSegment, CompareQuery),
    responses((status = 200, content((Comparison = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn compare(context: RequestContext, ApiQuery(query): ApiQuery<CompareQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let scope = query.pair.scope(context)?;
        query.respond(context, &scope, &scope.compare(&query.pair.base, &query.pair.candidate)?, None)
    };
    context.blocking(answer).await
}

query! {
    struct DetailQuery {
        pair: RunPair,
        lists: WholeLists,
    }
}

/// What did the candidate fix, and break?
#[utoipa::path(get, path = "/benchmarks/{b}/compare/detail", tag = "comparisons", params(BenchmarkSegment, DetailQuery), responses((status = 200, body = ComparisonDetail)))]
async fn compare_in_detail(context: RequestContext, ApiQuery(query): ApiQuery<DetailQuery>) -> ApiResult {
    let (pair, fields) = (query.pair, query.lists.or(ComparisonDetail::FIELDS_LISTED));
    context.json(move |context| pair.scope(context)?.compare_in_detail(&pair.base, &pair.candidate, fields)).await
}

query! {
    pub struct GateQuery {
        compare: CompareQuery,
        /// How much worse the candidate may be. The default is 0.
        #[after("candidate")]
        margin: Option<Margin>,
        /// `method`, `model` or `tag:NAME`. `base` and `candidate` are then its values, and name groups of runs.
        #[after("margin")]
        by: Option<GroupBy>,
        /// With `by`: choose each seed's best checkpoint on this split, and judge it on the view's splits, or else on all others.
        #[after("by")]
        best_on: Option<String>,
        /// Such as `beats lookup`. Criteria take the place of the usual check, unless `margin` is given too.
        #[after("best_on")]
        "criterion" => criteria: Vec<String>,
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Margin(f64);

impl QueryValue for Margin {
    fn value_type() -> ValueType {
        ValueType::Number(0..=u32::MAX as usize)
    }

    fn from_text(_: &str, text: &str) -> Result<Self, QueryError> {
        let error = |_| QueryError::new(format!("the margin {} is not a number", quoted(text)), "give one like 0.01");
        text.parse().map(Self).map_err(error)
    }

    fn to_text(&self) -> String {
        self.0.to_string()
    }
}

#[derive(Serialize, ToSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it only describes the answer")]
enum AnyVerdict {
    OfRuns(Box<Verdict>),
    OfGroups(Box<GroupVerdict>),
}

/// May we merge?
///
/// The header `cascadeboard-gate` is `passed` or `failed`.
#[utoipa::path(get, path = "/benchmarks/{b}/gate", tag = "comparisons", params(BenchmarkSegment, GateQuery),
    responses((status = 200, content((AnyVerdict = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn gate(context: RequestContext, ApiQuery(query): ApiQuery<GateQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let (pair, Margin(margin)) = (&query.compare.pair, query.margin.unwrap_or_default());
        let criteria = parse_criteria(&query.criteria.join("\n"))?;
        let (passed, response) = if query.by.is_some() || query.best_on.is_some() {
            if !criteria.is_empty() {
                return Err(Error::invalid("criteria are about two runs, and not two groups", "leave out `by`"));
            }
            let (groups, scope) = (context.query::<CompareGroupsQuery>()?, context.scope(&pair.view)?);
            let verdict = scope.gate_groups(
                &groups.grouping.by,
                [&pair.base, &pair.candidate],
                query.best_on.as_deref(),
                margin,
            )?;
            (verdict.passed, groups.respond(context, &scope, &verdict.comparison, Some(&verdict))?)
        } else {
            let scope = pair.scope(context)?;
            let runs = [&*pair.base, &*pair.candidate];
            let verdict = if criteria.is_empty() {
                scope.gate(&pair.base, &pair.candidate, margin)?
            } else {
                let results = context.board().check_criteria(&scope.benchmark, &pair.view, runs, &criteria)?;
                scope.gate_on(runs, results, query.margin.map(|_| margin))?
            };
            (verdict.passed, query.compare.respond(context, &scope, &verdict.comparison, Some(&verdict))?)
        };
        Ok(([(GATE_HEADER, if passed { "passed" } else { "failed" })], response).into_response())
    };
    context.blocking(answer).await
}
