//! Why a request got no completion, and whether another could.

use std::{io::ErrorKind, time::Duration};

use serde_json::Value;

use super::{Endpoint, Request, retry::ATTEMPTS};
use crate::Error;

/// OpenAI says so under 429, like a rate limit, and Anthropic under 400.
const NO_CREDIT: [&str; 4] = ["insufficient_quota", "credit_balance_exhausted", "credit balance", "spend_limit"];
/// Google says so under 400.
const BAD_KEY: [&str; 4] = ["invalid_api_key", "api_key_invalid", "api key not valid", "valid api key"];
/// OpenRouter refuses a single prompt under 403.
const FLAGGED: [&str; 2] = ["moderation", "flagged"];
const NO_MODEL: [&str; 3] = ["model_not_found", "not a valid model", "invalid model"];
const NO_TOOLS: [&str; 4] = ["support tool", "tool choice requires", "tools param requires", "tools are not supported"];

const CHECK_NAMES: &str = "check --model, and that --endpoint is the API's base URL, which usually ends in /v1";

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Status(u16),
    /// A success whose body is neither a completion nor an error.
    Nonsense,
    /// No request went out.
    Unreachable,
    Broken,
    TimedOut,
}

pub struct Refusal {
    pub kind: Kind,
    /// Safe to print and to save.
    pub said: String,
    /// In lower case, to be searched. It may hold the key.
    pub(super) body: String,
    pub retry_after: Option<Duration>,
}

pub enum Verdict {
    /// No sample would fare better.
    Abort(Error),
    /// How often such a request is worth sending in all.
    Attempts(u32),
}

impl Refusal {
    pub fn of_transport(error: &ureq::Error, endpoint: &Endpoint) -> Self {
        use ureq::Error::{BodyExceedsLimit, Io, Protocol, Timeout};
        let (kind, said) = match error {
            Timeout(_) => (Kind::TimedOut, "no reply came within --timeout".into()),
            Io(error) => {
                use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
                let broke = matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof);
                (if broke { Kind::Broken } else { Kind::Unreachable }, error.to_string())
            }
            Protocol(_) | BodyExceedsLimit(_) => (Kind::Broken, error.to_string()),
            _ => (Kind::Unreachable, error.to_string()),
        };
        Self { kind, said: endpoint.printable(&said), body: String::new(), retry_after: None }
    }

    pub fn of_response(status: u16, body: &str, endpoint: &Endpoint) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = ["/error", "/0/error", "/choices/0/error"].iter().find_map(|at| parsed.pointer(at));
        let error = error.filter(|error| !error.is_null());
        let message =
            [error.and_then(|error| error.get("message")), error, parsed.get("message"), parsed.get("detail")];
        let message = message.into_iter().flatten().find_map(Value::as_str).map(String::from);
        // Written anew, JSON has no escapes in which a key could hide.
        let message = message.unwrap_or_else(|| if parsed.is_null() { body.into() } else { parsed.to_string() });
        let inner = error.and_then(|error| u16::try_from(error["code"].as_u64()?).ok());
        let kind = match status {
            200..300 if error.is_none() && parsed.get("choices").is_none() => Kind::Nonsense,
            200..300 => Kind::Status(inner.filter(|code| (400..600).contains(code)).unwrap_or(502)),
            _ => Kind::Status(status),
        };
        let lead = match kind {
            Kind::Status(status) => format!("HTTP {status}"),
            _ => "the reply is not a chat completion".into(),
        };
        let said = if message.trim().is_empty() { lead } else { format!("{lead}: {}", endpoint.printable(&message)) };
        Self { kind, said, body: body.to_lowercase(), retry_after: None }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.body.contains(phrase))
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.kind, Kind::Status(400 | 422))
    }

    /// Whether another body might be taken. Some local servers answer what they cannot read with a 500.
    pub fn is_of_the_body(&self) -> bool {
        (self.is_invalid() || matches!(self.kind, Kind::Status(500 | 501)))
            && ![&NO_CREDIT[..], &BAD_KEY, &NO_MODEL, &NO_TOOLS].iter().any(|phrases| self.mentions(phrases))
    }

    /// On a job's very first request, a server that is not there is a wrong address rather than an outage.
    pub fn verdict(&self, server: &Endpoint, request: &Request, is_first: bool) -> Verdict {
        let (endpoint, said) = (server.to_string(), self.said.clone());
        let help = match self.kind {
            Kind::Unreachable if is_first => return Verdict::Abort(Error::Unreachable { endpoint, cause: said }),
            Kind::Nonsense if is_first => CHECK_NAMES,
            Kind::Unreachable | Kind::Broken | Kind::Nonsense => return Verdict::Attempts(ATTEMPTS),
            // The server may charge for what it was too slow to send.
            Kind::TimedOut => return Verdict::Attempts(2),
            Kind::Status(403) if self.mentions(&FLAGGED) => return Verdict::Attempts(1),
            Kind::Status(status) if status == 402 || self.mentions(&NO_CREDIT) => {
                return Verdict::Abort(Error::NoCredit { endpoint, said });
            }
            Kind::Status(status) if matches!(status, 401 | 403) || self.mentions(&BAD_KEY) => {
                return Verdict::Abort(Error::BadKey { endpoint, has_key: server.has_key(), said });
            }
            _ if request.tools.is_some() && self.mentions(&NO_TOOLS) => {
                "discovery-agent needs a model and a server that can call tools; otherwise use prompted-rules"
            }
            Kind::Status(300..400) => "redirects are not followed: give --endpoint the final address",
            Kind::Status(404 | 405) => CHECK_NAMES,
            _ if self.mentions(&NO_MODEL) => CHECK_NAMES,
            _ if self.is_invalid() && self.mentions(&["temperature"]) => "change --temperature, or leave it out",
            Kind::Status(408 | 409 | 429 | 500..) => return Verdict::Attempts(ATTEMPTS),
            Kind::Status(_) => return Verdict::Attempts(1),
        };
        Verdict::Abort(Error::Refused { endpoint, said, help })
    }
}
