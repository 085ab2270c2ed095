//! `/metrics`, for Prometheus. No label holds anything that a user chose.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use cascadeboard_board::{Board, Error};
use prometheus::{HistogramOpts, HistogramVec, IntCounterVec, IntGauge, Opts, Registry, TextEncoder, core::Collector};

use super::health;

pub const ROUTE: &str = "/metrics";

const METHODS: [&str; 5] = ["GET", "HEAD", "POST", "PATCH", "DELETE"];
const BUCKET_SECONDS: [f64; 9] = [0.001, 0.005, 0.025, 0.1, 0.25, 1.0, 5.0, 30.0, 120.0];

pub struct Metrics {
    registry: Registry,
    requests: IntCounterVec,
    durations: HistogramVec,
    database_up: IntGauge,
    benchmarks: IntGauge,
    runs: IntGauge,
    score_bytes: IntGauge,
}

fn registered<M: Collector + Clone + 'static>(registry: &Registry, metric: prometheus::Result<M>) -> M {
    let added = metric.and_then(|metric| registry.register(Box::new(metric.clone())).map(|()| metric));
    added.expect("the metrics' names are valid and distinct")
}

impl Default for Metrics {
    fn default() -> Self {
        let registry = Registry::new();
        let gauge = |name: &str, help: &str| registered(&registry, IntGauge::new(name, help));
        let requests = Opts::new("cascadeboard_http_requests_total", "Requests answered.");
        let durations = HistogramOpts::new("cascadeboard_http_request_duration_seconds", "Time until an answer began.");
        Self {
            requests: registered(&registry, IntCounterVec::new(requests, &["method", "route", "status"])),
            durations: registered(
                &registry,
                HistogramVec::new(durations.buckets(BUCKET_SECONDS.into()), &["method", "route"]),
            ),
            database_up: gauge("cascadeboard_database_up", "1 if the database answers."),
            benchmarks: gauge("cascadeboard_benchmarks", "Benchmarks stored."),
            runs: gauge("cascadeboard_runs", "Runs stored, with those that are archived."),
            score_bytes: gauge(
                "cascadeboard_score_memory_bytes",
                "Memory that loaded scores take, which --score-memory bounds.",
            ),
            registry,
        }
    }
}

impl Metrics {
    pub fn count(&self, method: &Method, route: &str, status: StatusCode, took: Duration) {
        let method = METHODS.into_iter().find(|known| *known == method.as_str()).unwrap_or("other");
        self.requests.with_label_values(&[method, route, status.as_str()]).inc();
        self.durations.with_label_values(&[method, route]).observe(took.as_secs_f64());
    }

    /// In Prometheus' text format.
    pub async fn report(&self, board: &Board) -> Result<String, Error> {
        let benchmarks = board.benchmarks();
        self.database_up.set(health::check(board).await.is_ok().into());
        self.benchmarks.set(benchmarks.len() as i64);
        self.runs.set(benchmarks.iter().map(|benchmark| benchmark.runs.len() as i64).sum());
        self.score_bytes.set(board.score_memory_held() as i64);
        TextEncoder::new().encode_to_string(&self.registry.gather()).map_err(Error::internal)
    }
}
