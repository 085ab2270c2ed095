//! Single cases.

use cascadeboard_board::{
    Error, Result, Status,
    questions::{Case, Focus, SampleFacts, SampleList, SampleListQuery, SampleQuery},
};
use cascadeboard_model::{QueryError, ViewQuery, query};
use utoipa_axum::routes;

use super::{
    ApiResult,
    extract::{ApiQuery, BenchmarkSegment, Limit},
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(samples))
        .operation(Clearance::Share, routes!(sample))
        .operation(Clearance::Share, routes!(diff))
}

query! {
    struct SamplesQuery {
        samples: SampleQuery,
        /// The default is 50.
        #[after("q")]
        limit: Option<Limit>,
        /// The `next` of the page before.
        #[after("limit")]
        after: Option<String>,
        focus: Focus,
        view: ViewQuery,
    }
}

/// Which cases should I read?
#[utoipa::path(get, path = "/benchmarks/{b}/samples", tag = "samples", params(BenchmarkSegment, SamplesQuery), responses((status = 200, body = SampleList)))]
async fn samples(context: RequestContext, ApiQuery(query): ApiQuery<SamplesQuery>) -> ApiResult {
    let list = move |context: &RequestContext| {
        let SamplesQuery { samples, limit, after, focus, view } = query;
        let (Limit(limit), board, benchmark) = (limit.unwrap_or(Limit::DEFAULT), context.board(), context.benchmark()?);
        let list = board.with_named_pair(&benchmark, SampleListQuery { view, focus, samples })?;
        board.scope_of_list(&benchmark, &list)?.samples(&list.samples, after.as_deref(), limit, usize::MAX)
    };
    context.json(list).await
}

query! {
    struct OneSampleQuery {
        /// A sample's id.
        sample: String,
        view: ViewQuery,
    }
}

/// One sample, whole.
#[utoipa::path(get, path = "/benchmarks/{b}/sample", tag = "samples", params(BenchmarkSegment, OneSampleQuery), responses((status = 200, body = SampleFacts)))]
async fn sample(context: RequestContext, ApiQuery(query): ApiQuery<OneSampleQuery>) -> ApiResult {
    context.json(move |context| context.scope(&query.view)?.sample(&query.sample)).await
}

query! {
    struct DiffQuery {
        /// A sample's id.
        sample: String,
        /// The default is the run's first.
        trial: Option<String>,
        focus: Focus,
        view: ViewQuery,
    }
}

/// What went wrong here? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/diff", tag = "samples", params(BenchmarkSegment, DiffQuery), responses((status = 200, body = Case)))]
async fn diff(context: RequestContext, ApiQuery(query): ApiQuery<DiffQuery>) -> ApiResult {
    let case = move |context: &RequestContext| {
        let DiffQuery { sample, trial, focus, view } = &query;
        let (scope, run) = (context.focused_scope(view, focus)?, only_run(view, focus)?);
        let case = scope.case(&scope.sample(sample)?, run, trial.as_deref())?;
        // A page shows the audit log's rows even so, but an absent run has missed none of them.
        Ok(if case.status == Status::Absent { Case { rows: Vec::new(), ..case } } else { case })
    };
    context.json(case).await
}

/// The one run that a question is about: the one in focus, or else the view's.
pub(super) fn only_run<'a>(view: &'a ViewQuery, focus: &'a Focus) -> Result<&'a str> {
    match if focus.runs.is_empty() { &view.runs[..] } else { &focus.runs } {
        [run] => Ok(run),
        [] => Err(QueryError::missing("run").into()),
        _ => Err(Error::invalid("this question is about one run, and several are given", "ask once for each")),
    }
}
