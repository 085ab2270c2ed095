//! Gives up on a client that has gone silent, and on a question that takes too long.

use std::time::Duration;

use axum::{
    body::Body,
    extract::{Request, State},
    http::StatusCode,
    middleware::Next,
    response::{IntoResponse, Response},
};
use futures_util::TryStreamExt;
use tokio::time::timeout;
use tower_http::timeout::{TimeoutBody, TimeoutError};

use crate::problem::Problem;

const LONGEST_QUESTION: Duration = Duration::from_secs(300);

/// A write has no overall time limit, since it would be stored anyway and its sender would be told that it had failed.
pub async fn limit(State(silence): State<Duration>, request: Request, next: Next) -> Response {
    if !request.method().is_safe() {
        return next.run(request.map(|body| until_silent(body, silence))).await;
    }
    // Scoring resumes on the next request, but a backup or a check would start over and never finish.
    if ["/api/v1/backup", "/api/v1/check"].iter().any(|route| request.uri().path().ends_with(route)) {
        return next.run(request).await;
    }
    timeout(LONGEST_QUESTION, next.run(request)).await.unwrap_or_else(|_| {
        let help = "the work goes on, so ask again later, or choose fewer runs";
        Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the answer took over five minutes", Some(help.into()))
            .into_response()
    })
}

fn until_silent(body: Body, silence: Duration) -> Body {
    // The library's message does not say how long the server waited.
    let explain = move |error: axum::Error| match error.into_inner() {
        error if error.is::<TimeoutError>() => format!("nothing arrived for {} s", silence.as_secs()).into(),
        error => error,
    };
    Body::from_stream(Body::new(TimeoutBody::new(silence, body)).into_data_stream().map_err(explain))
}
