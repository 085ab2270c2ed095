//! Many runs at once.

use cascadeboard_board::{BulkEdit, BulkOutcome, Error, Result, RunSelection};
use cascadeboard_model::{Query, UnknownValue, query};
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, JsonBody},
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new().operation(Clearance::Write, routes!(edit_runs)).operation(Clearance::Admin, routes!(delete_runs))
}

query! {
    pub struct BulkQuery {
        selection: RunSelection,
        /// Change nothing, and list the runs that would be touched.
        dry_run: bool,
        /// The `fingerprint` of a dry run. If other runs are picked by now, the answer is 409 and nothing changes.
        if_match: Option<String>,
    }
}

impl BulkQuery {
    fn apply(
        &self,
        context: &RequestContext,
        change: impl FnOnce(BulkOutcome) -> Result<BulkOutcome>,
    ) -> Result<BulkOutcome> {
        // A mistyped filter that was ignored would pick more runs than were meant.
        if let Some(unknown) = context.params.keys_besides(&Self::keys()).first() {
            return Err(Error::from(UnknownValue::new("parameter", unknown, Self::keys())));
        }
        let picked = context.board().preview_bulk(&*context.benchmark()?, &self.selection, self.if_match.as_deref())?;
        if self.dry_run || picked.runs.is_empty() {
            Ok(BulkOutcome { dry_run: self.dry_run, ..picked })
        } else {
            change(picked)
        }
    }
}

/// Archive, bring back or tag the runs that a filter picks.
#[utoipa::path(patch, path = "/benchmarks/{b}/runs", tag = "runs", params(BenchmarkSegment, BulkQuery), request_body = BulkEdit, responses((status = 200, body = BulkOutcome)))]
async fn edit_runs(
    context: RequestContext,
    ApiQuery(query): ApiQuery<BulkQuery>,
    JsonBody(edit): JsonBody<BulkEdit>,
) -> ApiResult {
    context.json(move |context| query.apply(context, |picked| context.board().edit_runs(picked, &edit))).await
}

/// Delete the runs that a filter picks, with their notes.
#[utoipa::path(delete, path = "/benchmarks/{b}/runs", tag = "runs", params(BenchmarkSegment, BulkQuery), responses((status = 200, body = BulkOutcome)))]
async fn delete_runs(context: RequestContext, ApiQuery(query): ApiQuery<BulkQuery>) -> ApiResult {
    context.json(move |context| query.apply(context, |picked| context.board().delete_runs(picked))).await
}
