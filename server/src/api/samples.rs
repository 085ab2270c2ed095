//! Single cases.

use cascadeboard_board::{
    Error, Result, Status,
    questions::{Case, SampleFacts, SampleList, SampleQuery},
};
use cascadeboard_model::{Query, quoted, with_commas};
use utoipa_axum::routes;

use super::{
    ApiResult,
    parameters::{Focus, InBenchmark, InView, Listing, OfMistakes, OneSample, OneTrial},
};
use crate::{
    auth::{Clearance, Routes},
    state::{AppState, RequestContext},
};

pub const LONGEST_PAGE: usize = 10_000;

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .operation(Clearance::Share, routes!(samples))
        .operation(Clearance::Share, routes!(sample))
        .operation(Clearance::Share, routes!(diff))
}

/// Which cases should I read?
#[utoipa::path(get, path = "/benchmarks/{b}/samples", tag = "samples", params(InBenchmark, Listing, OfMistakes, Focus, InView), responses((status = 200, body = SampleList)))]
async fn samples(context: RequestContext) -> ApiResult {
    let list = |context: &RequestContext| {
        let limit = context.params.get("limit").map_or(Ok(50), limit)?;
        context.focused_scope()?.samples(
            &SampleQuery::parse(&context.params)?,
            context.params.get("after"),
            limit,
            usize::MAX,
        )
    };
    context.json(list).await
}

fn limit(text: &str) -> Result<usize> {
    let help = format!("give a number from 1 to {}, and follow `next` for more", with_commas(LONGEST_PAGE));
    let limit = text.parse().ok().filter(|limit| (1..=LONGEST_PAGE).contains(limit));
    limit.ok_or_else(|| Error::invalid(format!("the limit cannot be {}", quoted(text)), help))
}

/// One sample, whole.
#[utoipa::path(get, path = "/benchmarks/{b}/sample", tag = "samples", params(InBenchmark, OneSample, InView), responses((status = 200, body = SampleFacts)))]
async fn sample(context: RequestContext) -> ApiResult {
    context.json(|context| context.scope()?.sample(context.required("sample")?)).await
}

/// What went wrong here? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/diff", tag = "samples", params(InBenchmark, OneSample, OneTrial, Focus, InView), responses((status = 200, body = Case)))]
async fn diff(context: RequestContext) -> ApiResult {
    let case = |context: &RequestContext| {
        let (scope, run) = (context.focused_scope()?, only_run(context)?);
        let case = scope.case(&scope.sample(context.required("sample")?)?, run, context.params.get("trial"))?;
        // A page shows the audit log's rows even so, but an absent run has missed none of them.
        Ok(if case.status == Status::Absent { Case { rows: Vec::new(), ..case } } else { case })
    };
    context.json(case).await
}

pub(super) fn only_run(context: &RequestContext) -> Result<&str> {
    let key = if context.params.get("focus").is_some() { "focus" } else { "run" };
    if context.params.all(key).count() > 1 {
        return Err(Error::invalid("this question is about one run, and several are given", "ask once for each"));
    }
    context.required(key)
}
