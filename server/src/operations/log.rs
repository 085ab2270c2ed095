//! One line for each request, on standard error.

use std::{
    io::{self, IsTerminal},
    sync::Arc,
    time::Instant,
};

use axum::{
    extract::{MatchedPath, Request, State},
    middleware::Next,
    response::Response,
};
use cascadeboard_board::access::{Viewer, holds_secret};
use tracing_subscriber::EnvFilter;

use super::{
    client_address::ClientAddress,
    health,
    metrics::{self, Metrics},
};

/// Pages and monitors poll these routes every second, so their successes are logged only at debug level.
const ROUTINE: [&str; 3] = [health::ROUTE, metrics::ROUTE, "/api/v1/revision"];

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

pub fn start(format: LogFormat) {
    let filter =
        EnvFilter::try_from_env("CASCADEBOARD_LOG").unwrap_or_else(|_| "warn,sqlx=error,cascadeboard=info".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_writer(io::stderr);
    match format {
        LogFormat::Text => log.with_ansi(io::stderr().is_terminal()).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
}

/// Logs and counts a request. Its query, headers and body are never logged, since they may hold secrets.
pub async fn observe(State(metrics): State<Arc<Metrics>>, request: Request, next: Next) -> Response {
    let (head, body) = request.into_parts();
    let (started, method, uri) = (Instant::now(), head.method.clone(), head.uri.clone());
    let (client, matched) = (ClientAddress::of(&head).0, head.extensions.get::<MatchedPath>().cloned());
    let response = next.run(Request::from_parts(head, body)).await;

    let (route, status) = (matched.as_ref().map_or("none", MatchedPath::as_str), response.status());
    metrics.count(&method, route, status, started.elapsed());
    let viewer = match response.extensions().get() {
        Some(Viewer::Member { name, .. }) => Some(name.as_str()),
        Some(Viewer::Guest { .. }) => Some("(share link)"),
        _ => None,
    };
    macro_rules! line {
        ($level:ident) => {
            tracing::$level!(
                method = method.as_str(),
                path = without_secrets(uri.path()),
                route,
                status = status.as_u16(),
                ms = started.elapsed().as_micros() as f64 / 1000.0,
                client = client.map(tracing::field::display),
                viewer,
                "request"
            )
        };
    }
    if status.is_success() && ROUTINE.contains(&route) {
        line!(debug);
    } else {
        line!(info);
    }
    response
}

fn without_secrets(path: &str) -> String {
    let segments = path.split('/').scan("", |before, segment| {
        let is_secret = std::mem::replace(before, segment) == "share" || holds_secret(segment);
        Some(if is_secret { "[secret]" } else { segment })
    });
    segments.collect::<Vec<_>>().join("/")
}
