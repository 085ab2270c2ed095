//! A running server, as `--server` names it.

use std::{
    env,
    io::{self, Read, Write},
    iter,
    time::Duration,
};

use axum::http::{HeaderMap, HeaderValue, Method, Request, Uri, header};
use cascadeboard_model::Params;
use serde::de::DeserializeOwned;
use ureq::{Agent, AsSendBody, SendBody};

use super::{CliResult, Failure, exchange, public_url::PublicUrl};

const CHUNK_BYTES: u64 = 256 << 10;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

pub struct Remote {
    pub address: PublicUrl,
    agent: Agent,
    authorization: Option<HeaderValue>,
}

impl Remote {
    pub fn new(address: PublicUrl) -> CliResult<Self> {
        let uri: Uri = address.origin.parse().map_err(Failure::other)?;
        let config =
            cascadeboard_agent::http_client(uri.host().unwrap_or_default()).timeout_connect(Some(CONNECT_TIMEOUT));
        Ok(Self { address, agent: config.build().into(), authorization: authorization()? })
    }

    /// `request` holds JSON or nothing. The response's body goes to `out`, unless it is an error.
    pub fn send(&self, request: Request<Option<String>>, out: &mut dyn Write) -> CliResult<HeaderMap> {
        match request.into_parts() {
            (head, None) => self.run(Request::from_parts(head, ()), out),
            (head, Some(json)) => self.run(Request::from_parts(head, json), out),
        }
    }

    /// Posts `body` to a path below `/api/v1`, without holding it in memory.
    pub fn upload<T: DeserializeOwned>(
        &self,
        path: &str,
        params: &Params,
        media_type: &str,
        mut body: impl Read,
    ) -> CliResult<T> {
        let mut request = exchange::request(Method::POST, path, params, media_type, SendBody::from_reader(&mut body))?;
        // So that a refusal comes before the upload, and not as a broken connection in the middle of it.
        request.headers_mut().insert(header::EXPECT, HeaderValue::from_static("100-continue"));
        let mut answer = Vec::new();
        self.run(request, &mut answer)?;
        exchange::parsed(&answer)
    }

    /// `request` has only a path and a query for its address.
    fn run(&self, mut request: Request<impl AsSendBody>, out: &mut dyn Write) -> CliResult<HeaderMap> {
        let server = format!("{}{}", self.address.origin, self.address.path);
        *request.uri_mut() = format!("{server}{}", request.uri()).parse().map_err(Failure::other)?;
        request.headers_mut().extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        let response = self.agent.run(request).map_err(|cause| {
            Failure::with_help(
                format!("no answer came from {server}: {cause}"),
                "check --server, that the server runs, and that an upload is within its --max-size",
            )
        })?;
        exchange::receive(response.map(|body| chunks_of(body.into_reader())), out)
    }
}

fn chunks_of(mut reader: impl Read) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    iter::from_fn(move || {
        let mut chunk = Vec::new();
        let length = reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk);
        length.map(|length| (length > 0).then_some(chunk)).transpose()
    })
}

/// There is no flag for the token, since every user of a machine can read a command line.
fn authorization() -> CliResult<Option<HeaderValue>> {
    let token = env::var_os("CASCADEBOARD_TOKEN").unwrap_or_default();
    let token = token.to_string_lossy();
    if token.trim().is_empty() {
        return Ok(None);
    }
    let mut value = HeaderValue::try_from(format!("Bearer {}", token.trim()))
        .map_err(|_| Failure::bad_input("CASCADEBOARD_TOKEN has a line break or the like in it", "copy it anew"))?;
    value.set_sensitive(true);
    Ok(Some(value))
}
