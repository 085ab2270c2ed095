//! The data commands ask the API, so that a command and a route cannot disagree.

use std::{
    io::{self, Write},
    iter,
};

use axum::{
    Router,
    body::Body,
    http::{HeaderMap, Method},
};
use cascadeboard_board::questions::{BenchmarkFacts, RunFacts};
use cascadeboard_model::{Params, UnknownValue, quoted};
use futures_util::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use tokio::runtime::Handle;
use tower::ServiceExt;

use super::{
    CliResult, Failure,
    exchange::{self, parsed},
    remote::Remote,
};
use crate::{
    api::{BenchmarkList, RunList},
    state::AppState,
};

pub enum Client {
    /// The API's router in this process, on the database itself.
    Local {
        router: Router,
        runtime: Handle,
        site: String,
    },
    Remote(Remote),
}

/// A user's text as one segment of a path.
pub fn segment(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

impl Client {
    pub fn new(state: AppState, runtime: Handle, site: String) -> Self {
        // Whoever can open the database may do anything, so no guard stands before these routes.
        let (routes, _) = crate::api::routes().into_parts();
        Self::Local { router: routes.with_state(state), runtime, site }
    }

    /// `path` is below `/api/v1`. The answer's body goes to `out`, unless it is a problem.
    pub fn send(
        &self,
        method: Method,
        path: &str,
        params: &Params,
        json: Option<String>,
        out: &mut dyn Write,
    ) -> CliResult<HeaderMap> {
        let request = exchange::request(method, path, params, "application/json", json)?;
        match self {
            Self::Remote(remote) => remote.send(request, out),
            Self::Local { router, runtime, .. } => {
                let request = request.map(|json| json.map_or_else(Body::empty, Body::from));
                let Ok(response) = runtime.block_on(router.clone().oneshot(request));
                let response = response.map(Body::into_data_stream).map(|mut body| {
                    let chunks = iter::from_fn(move || runtime.block_on(body.next()));
                    chunks.map(|chunk| chunk.map(Vec::from).map_err(io::Error::other))
                });
                exchange::receive(response, out)
            }
        }
    }

    /// A server that was not told its public address gives only paths.
    pub fn absolute(&self, url: &str) -> String {
        match self {
            _ if !url.starts_with('/') => url.into(),
            Self::Remote(remote) => format!("{}{url}", remote.address.origin),
            Self::Local { site, .. } => format!("{site}{url}"),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> CliResult<T> {
        self.call(Method::GET, path, None)
    }

    pub fn submit<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> CliResult<T> {
        self.call(method, path, Some(serde_json::to_string(body).map_err(Failure::other)?))
    }

    fn call<T: DeserializeOwned>(&self, method: Method, path: &str, json: Option<String>) -> CliResult<T> {
        let mut answer = Vec::new();
        self.send(method, path, &Params::default(), json, &mut answer)?;
        parsed(&answer)
    }

    /// By name, or else by slug.
    pub fn benchmark(&self, key: &str) -> CliResult<BenchmarkFacts> {
        let all = self.get::<BenchmarkList>("/benchmarks")?.benchmarks;
        let found = all.iter().find(|one| one.name == key).or_else(|| all.iter().find(|one| one.slug == key));
        let help = || UnknownValue::new("benchmark", key, all.iter().map(|one| &one.name)).help();
        found.cloned().ok_or_else(|| Failure::bad_input(format!("there is no benchmark {}", quoted(key)), help()))
    }

    /// The path of a route of the benchmark that `key` names.
    pub fn path(&self, key: &str, route: &str) -> CliResult<String> {
        Ok(format!("/benchmarks/{}/{route}", self.benchmark(key)?.slug))
    }

    /// By id, or else by name, with its path.
    pub fn run(&self, benchmark: &str, key: &str) -> CliResult<(RunFacts, String)> {
        let path = self.path(benchmark, "runs")?;
        let all = self.get::<RunList>(&path)?.runs;
        let found = all.iter().find(|one| one.id == key).or_else(|| all.iter().find(|one| one.name == key));
        let run = found.ok_or_else(|| UnknownValue::new("run", key, all.iter().map(|one| &one.name)))?;
        Ok((run.clone(), format!("{path}/{}", run.id)))
    }
}
