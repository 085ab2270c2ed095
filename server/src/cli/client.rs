//! The data commands ask the API, so that a command and a route cannot disagree.

use std::{
    fs::File,
    io::{self, Write},
    iter,
    path::Path,
};

use axum::{
    Router,
    http::{HeaderMap, Method, Request, Response, StatusCode, header},
};
use cascadeboard_board::{
    Urls,
    questions::{BenchmarkFacts, RunFacts},
};
use cascadeboard_model::{Params, UnknownValue, quoted};
use futures_util::StreamExt;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Serialize, de::DeserializeOwned};
use tokio::runtime::Handle;
use tower::ServiceExt;

use super::{
    CliResult, Failure,
    payload::{Payload, chunks_of},
    remote::Remote,
};
use crate::{
    api::{BenchmarkList, RunList},
    problem::Problem,
    state::AppState,
};

type Chunks<'a> = Box<dyn Iterator<Item = io::Result<Vec<u8>>> + 'a>;

pub enum Client {
    /// The API's router in this process, on the database itself.
    Local {
        router: Router,
        runtime: Handle,
    },
    Remote(Remote),
}

/// A user's text as one segment of a path.
pub fn segment(text: &str) -> String {
    utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()
}

pub fn parsed<T: DeserializeOwned>(answer: &[u8]) -> CliResult<T> {
    serde_json::from_slice(answer).map_err(|error| Failure::Error {
        is_bad_input: false,
        message: format!("the server's answer makes no sense: {error}"),
        help: Some("check that --server names a cascadeboard of this version".into()),
    })
}

/// An answer that is not one of our problems comes from a proxy, or from another program.
fn refusal(status: StatusCode, body: &[u8]) -> Failure {
    serde_json::from_slice::<Problem>(body).map(Failure::from).unwrap_or_else(|_| {
        let help = match status {
            StatusCode::PAYLOAD_TOO_LARGE => "raise the proxy's limit on uploads",
            _ => "check that --server has the right scheme, host and base path, and that the server runs",
        };
        Failure::Error {
            is_bad_input: false,
            message: format!("the server answered {status}"),
            help: Some(help.into()),
        }
    })
}

impl Client {
    pub fn new(state: AppState, runtime: Handle) -> Self {
        // Whoever can open the database may do anything, so no guard stands before these routes.
        let (routes, _) = crate::api::routes().into_parts();
        Self::Local { router: routes.with_state(state), runtime }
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
        self.transfer(method, path, params, json.map_or(Payload::Nothing, Payload::Json), out)
    }

    /// Posts a file, without holding it in memory.
    pub fn send_file(&self, path: &str, params: &Params, file: &Path, out: &mut dyn Write) -> CliResult<HeaderMap> {
        let reader = Box::new(File::open(file).map_err(Failure::with_file("read", file))?);
        let payload = Payload::Stream { media_type: "application/octet-stream".into(), reader };
        self.transfer(Method::POST, path, params, payload, out)
    }

    pub fn transfer(
        &self,
        method: Method,
        path: &str,
        params: &Params,
        payload: Payload,
        out: &mut dyn Write,
    ) -> CliResult<HeaderMap> {
        let request = Request::builder().method(method).uri(Urls::default().at(&format!("/api/v1{path}"), params));
        let request = request.header(header::CONTENT_TYPE, payload.media_type()).body(payload);
        let (head, chunks) = self.answer(request.map_err(Failure::other)?)?.into_parts();
        let mut problem = Vec::new();
        let out = if head.status.is_success() { out } else { &mut problem };
        for chunk in chunks {
            out.write_all(&chunk.map_err(|cause| Failure::other(format!("the answer broke off: {cause}")))?)?;
        }
        out.flush()?;
        if head.status.is_success() { Ok(head.headers) } else { Err(refusal(head.status, &problem)) }
    }

    fn answer(&self, request: Request<Payload>) -> CliResult<Response<Chunks<'_>>> {
        match self {
            Self::Remote(remote) => Ok(remote.send(request)?.map(|reader| Box::new(chunks_of(reader)) as _)),
            Self::Local { router, runtime } => {
                let Ok(response) = runtime.block_on(router.clone().oneshot(request.map(Payload::into_body)));
                Ok(response.map(|body| {
                    let mut body = body.into_data_stream();
                    let chunks = iter::from_fn(move || runtime.block_on(body.next()));
                    Box::new(chunks.map(|chunk| chunk.map(Vec::from).map_err(io::Error::other))) as _
                }))
            }
        }
    }

    /// A server that was not told its public address gives only paths.
    pub fn absolute(&self, url: &str) -> String {
        match self {
            _ if !url.starts_with('/') => url.into(),
            Self::Remote(remote) => format!("{}{url}", remote.address.origin),
            Self::Local { .. } => format!("http://{}{url}", crate::assets::leptos_options().site_addr),
        }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> CliResult<T> {
        self.exchange(Method::GET, path, None)
    }

    pub fn submit<T: DeserializeOwned>(&self, method: Method, path: &str, body: &impl Serialize) -> CliResult<T> {
        self.exchange(method, path, Some(serde_json::to_string(body).map_err(Failure::other)?))
    }

    fn exchange<T: DeserializeOwned>(&self, method: Method, path: &str, json: Option<String>) -> CliResult<T> {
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
