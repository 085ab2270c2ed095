//! Groups of runs, each the mean of its seeds.

use axum::{
    Json,
    response::{IntoResponse, Response},
};
use cascadeboard_app::pages::group_comparison_text;
use cascadeboard_board::{
    Result, Scope,
    questions::{Curves, CurvesQuery, Detail, GroupComparison, GroupVerdict, Groups, Pivot, PivotQuery},
};
use cascadeboard_model::{GroupBy, ViewQuery, query};
use cascadeboard_present::table::TextFormat;
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment},
    typed,
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(groups))
        .operation(Clearance::Share, routes!(compare_groups))
        .operation(Clearance::Share, routes!(curves))
        .operation(Clearance::Share, routes!(table))
}

query! {
    pub struct Grouping {
        /// `method`, `model` or `tag:NAME`.
        by: GroupBy,
        /// Choose each seed's best checkpoint on this split, and report it on the view's splits, or else on all others.
        best_on: Option<String>,
    }
}

query! {
    struct GroupsQuery {
        grouping: Grouping,
        view: ViewQuery,
    }
}

/// The runs by method, model or tag, with each group's mean, spread and interval.
#[utoipa::path(get, path = "/benchmarks/{b}/groups", tag = "scores", params(BenchmarkSegment, GroupsQuery), responses((status = 200, body = Groups)))]
async fn groups(context: RequestContext, ApiQuery(query): ApiQuery<GroupsQuery>) -> ApiResult {
    let GroupsQuery { grouping: Grouping { by, best_on }, view } = query;
    context.json(move |context| context.scope(&view)?.groups(&by, best_on.as_deref(), Detail::ALL)).await
}

query! {
    pub struct CompareGroupsQuery {
        grouping: Grouping,
        /// A value of `by`.
        base: String,
        /// A value of `by`.
        candidate: String,
        view: ViewQuery,
        /// The default is `json`.
        format: TextFormat,
    }
}

impl CompareGroupsQuery {
    pub(super) fn respond(
        &self,
        context: &RequestContext,
        scope: &Scope,
        comparison: &GroupComparison,
        verdict: Option<&GroupVerdict>,
    ) -> Result<Response> {
        Ok(match (self.format, verdict) {
            (TextFormat::Json, Some(verdict)) => Json(verdict).into_response(),
            (TextFormat::Json, None) => Json(comparison).into_response(),
            (format, _) => typed(
                format.media_type(),
                group_comparison_text(
                    context.board(),
                    scope,
                    comparison,
                    self.grouping.best_on.as_deref(),
                    verdict,
                    format,
                )?,
            ),
        })
    }
}

/// Is the candidate's group better than the base's, given both their seeds and the samples?
#[utoipa::path(get, path = "/benchmarks/{b}/compare/groups", tag = "comparisons", params(BenchmarkSegment, CompareGroupsQuery),
    responses((status = 200, content((GroupComparison = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn compare_groups(context: RequestContext, ApiQuery(query): ApiQuery<CompareGroupsQuery>) -> ApiResult {
    let answer = move |context: &RequestContext| {
        let (scope, Grouping { by, best_on }) = (context.scope(&query.view)?, &query.grouping);
        query.respond(
            context,
            &scope,
            &scope.compare_groups(by, [&query.base, &query.candidate], best_on.as_deref())?,
            None,
        )
    };
    context.blocking(answer).await
}

query! {
    struct CurvesOfView {
        curves: CurvesQuery,
        view: ViewQuery,
    }
}

/// How does the score grow as a training goes on?
#[utoipa::path(get, path = "/benchmarks/{b}/curves", tag = "scores", params(BenchmarkSegment, CurvesOfView), responses((status = 200, body = Curves)))]
async fn curves(context: RequestContext, ApiQuery(query): ApiQuery<CurvesOfView>) -> ApiResult {
    context.json(move |context| context.scope(&query.view)?.curves(&query.curves)).await
}

query! {
    struct TableOfView {
        pivot: PivotQuery,
        view: ViewQuery,
    }
}

/// The scores by any two of model, method, tag, split and tier, with a column of differences.
#[utoipa::path(get, path = "/benchmarks/{b}/table", tag = "scores", params(BenchmarkSegment, TableOfView), responses((status = 200, body = Pivot)))]
async fn table(context: RequestContext, ApiQuery(query): ApiQuery<TableOfView>) -> ApiResult {
    context.json(move |context| context.scope(&query.view)?.pivot(&query.pivot)).await
}
