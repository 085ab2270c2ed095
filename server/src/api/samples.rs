//! Single cases.

use cascadeboard_board::{
    Error, Result, Status,
    questions::{Case, SampleFacts, SampleList, SampleQuery},
};
use cascadeboard_model::{Query, quoted, with_commas};
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Answer,
    parameters::{Focus, InBenchmark, InView, Listing, OfMistakes, OneSample, OneTrial},
};
use crate::{AppState, state::Asked};

pub const LONGEST_PAGE: usize = 10_000;

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new().routes(routes!(samples)).routes(routes!(sample)).routes(routes!(diff))
}

/// Which cases should I read?
#[utoipa::path(get, path = "/benchmarks/{b}/samples", tag = "samples", params(InBenchmark, Listing, OfMistakes, Focus, InView), responses((status = 200, body = SampleList)))]
async fn samples(asked: Asked) -> Answer {
    let list = |asked: &Asked| {
        let limit = asked.params.get("limit").map_or(Ok(50), limit)?;
        asked.focused_scope()?.samples(
            &SampleQuery::parse(&asked.params)?,
            asked.params.get("after"),
            limit,
            usize::MAX,
        )
    };
    asked.json(list).await
}

fn limit(text: &str) -> Result<usize> {
    let help = format!("give a number from 1 to {}, and follow `next` for more", with_commas(LONGEST_PAGE));
    let limit = text.parse().ok().filter(|limit| (1..=LONGEST_PAGE).contains(limit));
    limit.ok_or_else(|| Error::invalid(format!("the limit cannot be {}", quoted(text)), help))
}

/// One sample, whole.
#[utoipa::path(get, path = "/benchmarks/{b}/sample", tag = "samples", params(InBenchmark, OneSample, InView), responses((status = 200, body = SampleFacts)))]
async fn sample(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.sample(asked.required("sample")?)).await
}

/// What went wrong here? One `run` must be given.
#[utoipa::path(get, path = "/benchmarks/{b}/diff", tag = "samples", params(InBenchmark, OneSample, OneTrial, Focus, InView), responses((status = 200, body = Case)))]
async fn diff(asked: Asked) -> Answer {
    let case = |asked: &Asked| {
        let (scope, run) = (asked.focused_scope()?, only_run(asked)?);
        let case = scope.case(&scope.sample(asked.required("sample")?)?, run, asked.params.get("trial"))?;
        // A page shows the audit log's rows even so, but an absent run has missed none of them.
        Ok(if case.status == Status::Absent { Case { rows: Vec::new(), ..case } } else { case })
    };
    asked.json(case).await
}

pub(super) fn only_run(asked: &Asked) -> Result<&str> {
    let key = if asked.params.get("focus").is_some() { "focus" } else { "run" };
    if asked.params.all(key).count() > 1 {
        return Err(Error::invalid("this question is about one run, and several are given", "ask once for each"));
    }
    asked.required(key)
}
