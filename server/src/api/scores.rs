//! The figures of several runs, side by side.

use axum::{Json, response::IntoResponse};
use cascadeboard_app::{pages::leaderboard_text, table::TextFormat};
use cascadeboard_board::questions::{Confusion, Costs, Group, Horizon, Leaderboard, Shift, Slices};
use cascadeboard_model::{Query, ViewQuery};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::{router::OpenApiRouter, routes};

use super::{
    Answer,
    parameters::{AsText, CostAxis, Grouping, InBenchmark, InView, Slicing, TrialProfile},
    typed,
};
use crate::{AppState, state::Asked};

pub fn routes() -> OpenApiRouter<AppState> {
    OpenApiRouter::new()
        .routes(routes!(leaderboard))
        .routes(routes!(groups))
        .routes(routes!(shift))
        .routes(routes!(slices))
        .routes(routes!(horizon))
        .routes(routes!(classes))
        .routes(routes!(cost))
        .routes(routes!(try_profile))
}

/// Who is best, and is the gap real?
#[utoipa::path(get, path = "/benchmarks/{b}/leaderboard", tag = "scores", params(InBenchmark, InView, AsText),
    responses((status = 200, content((Leaderboard = "application/json"), (String = "text/plain"), (String = "text/csv"), (String = "text/markdown")))))]
async fn leaderboard(asked: Asked) -> Answer {
    let answer = |asked: &Asked| {
        let (format, scope) = (asked.params.keyword::<TextFormat>("format")?.unwrap_or_default(), asked.scope()?);
        if format == TextFormat::Json {
            return Ok(Json(scope.leaderboard()?).into_response());
        }
        Ok(typed(format.media_type(), leaderboard_text(asked.board(), &scope, asked.params.clone(), format)?))
    };
    asked.blocking(answer).await
}

#[derive(Serialize, ToSchema)]
struct Groups {
    groups: Vec<Group>,
}

/// The leaderboard's runs, gathered by method, model or tag.
#[utoipa::path(get, path = "/benchmarks/{b}/groups", tag = "scores", params(InBenchmark, Grouping, InView), responses((status = 200, body = Groups)))]
async fn groups(asked: Asked) -> Answer {
    asked.json(|asked| Ok(Groups { groups: asked.scope()?.leaderboard()?.grouped(asked.required("by")?)? })).await
}

/// Who survives a changed configuration?
#[utoipa::path(get, path = "/benchmarks/{b}/shift", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Shift)))]
async fn shift(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.shift()).await
}

/// Where does prediction break down?
#[utoipa::path(get, path = "/benchmarks/{b}/slices", tag = "scores", params(InBenchmark, Slicing, InView), responses((status = 200, body = Slices)))]
async fn slices(asked: Asked) -> Answer {
    asked
        .json(|asked| {
            asked.scope().and_then(|scope| scope.slices(&scope.slicing(asked.params.get("by").unwrap_or("tier"))?))
        })
        .await
}

/// How do errors compound?
#[utoipa::path(get, path = "/benchmarks/{b}/horizon", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Horizon)))]
async fn horizon(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.horizon()).await
}

/// Which labels, or tools, get confused?
#[utoipa::path(get, path = "/benchmarks/{b}/classes", tag = "scores", params(InBenchmark, InView), responses((status = 200, body = Confusion)))]
async fn classes(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.confusion()).await
}

/// What does a score cost?
#[utoipa::path(get, path = "/benchmarks/{b}/cost", tag = "scores", params(InBenchmark, CostAxis, InView), responses((status = 200, body = Costs)))]
async fn cost(asked: Asked) -> Answer {
    asked.json(|asked| asked.scope()?.costs(asked.params.keyword("axis")?)).await
}

/// The leaderboard under a profile that has not been saved.
#[utoipa::path(get, path = "/benchmarks/{b}/profile", tag = "scores", params(InBenchmark, TrialProfile, InView), responses((status = 200, body = Leaderboard)))]
async fn try_profile(asked: Asked) -> Answer {
    let answer = |asked: &Asked| {
        let profile = asked.board().trial_profile(&Query::parse(&asked.params)?, &Query::parse(&asked.params)?)?;
        asked.board().trial_scope(&asked.benchmark()?, &ViewQuery::parse(&asked.params)?, &profile)?.leaderboard()
    };
    asked.json(answer).await
}
