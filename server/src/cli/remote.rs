//! A running server, as `--server` names it.

use std::{env, io::Read, time::Duration};

use axum::http::{HeaderValue, Request, Response, Uri, header};
use ureq::{Agent, SendBody};

use super::{CliResult, Failure, payload::Payload, public_url::PublicUrl};

const CONNECTING: Duration = Duration::from_secs(15);

pub struct Remote {
    pub address: PublicUrl,
    agent: Agent,
    authorization: Option<HeaderValue>,
}

impl Remote {
    pub fn new(address: PublicUrl) -> CliResult<Self> {
        let uri: Uri = address.origin.parse().map_err(Failure::other)?;
        let config = cascadeboard_agent::http_client(uri.host().unwrap_or_default()).timeout_connect(Some(CONNECTING));
        Ok(Self { address, agent: config.build().into(), authorization: authorization()? })
    }

    /// `request` has only a path and a query for its address.
    pub fn send(&self, request: Request<Payload>) -> CliResult<Response<Box<dyn Read>>> {
        let (mut head, payload) = request.into_parts();
        let server = format!("{}{}", self.address.origin, self.address.path);
        head.uri = format!("{server}{}", head.uri).parse().map_err(Failure::other)?;
        head.headers.extend(self.authorization.clone().map(|value| (header::AUTHORIZATION, value)));
        let answer = match payload {
            Payload::Nothing => self.agent.run(Request::from_parts(head, ())),
            Payload::Json(text) => self.agent.run(Request::from_parts(head, text)),
            Payload::Stream { reader, .. } => {
                // So that a refusal comes before the upload, and not as a broken connection in the middle of it.
                head.headers.insert(header::EXPECT, HeaderValue::from_static("100-continue"));
                self.agent.run(Request::from_parts(head, SendBody::from_owned_reader(reader)))
            }
        };
        let answer = answer.map_err(|cause| Failure::Error {
            is_bad_input: false,
            message: format!("no answer came from {server}: {cause}"),
            help: Some("check --server, that the server runs, and that an upload is within its --max-size".into()),
        })?;
        Ok(answer.map(|body| Box::new(body.into_reader()) as _))
    }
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
