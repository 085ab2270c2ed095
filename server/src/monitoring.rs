//! The routes that load balancers and Prometheus poll.

use axum::{extract::State, http::header, response::IntoResponse};

use crate::{
    auth::{Clearance, Routes},
    operations::{health, metrics},
    problem::Problem,
    state::AppState,
};

pub fn routes() -> Routes<AppState> {
    Routes::new().get(health::ROUTE, Clearance::Anyone, check_health).get(
        metrics::ROUTE,
        Clearance::Read,
        report_metrics,
    )
}

async fn check_health(State(state): State<AppState>) -> Result<&'static str, Problem> {
    health::check(&state.board).await.map(|()| "ok\n")
}

async fn report_metrics(State(state): State<AppState>) -> Result<impl IntoResponse, Problem> {
    Ok(([(header::CONTENT_TYPE, prometheus::TEXT_FORMAT)], state.metrics.report(&state.board).await?))
}
