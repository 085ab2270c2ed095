//! Why a request failed, and whether to retry it.

use std::{io::ErrorKind, time::Duration};

use cascadeboard_model::Usage;
use serde_json::Value;

use super::{
    Endpoint, Request,
    retry::{ATTEMPTS, wait_in_body},
    usage,
};
use crate::{Error, Settings};

/// OpenAI reports this with status 429, like a rate limit, Anthropic with 400 and xAI with 403.
const NO_CREDIT: [&str; 5] =
    ["insufficient_quota", "credit_balance_exhausted", "credit balance", "spend_limit", "any credits"];
/// A cap on spending, which Anthropic reports with status 400 and OpenRouter with 403.
const SPENDING_CAP: [&str; 13] = [
    "usage limit",
    "usage threshold",
    "key limit",
    "credit limit",
    "spend limit",
    "spending limit",
    "spending cap",
    "budget limit",
    "budget has been exceeded",
    "budget_exceeded",
    "billing_hard_limit",
    "insufficient credit",
    "insufficient balance",
];
/// Google asks for a wait of seconds even when the day's quota is spent.
const DAILY_QUOTA: [&str; 1] = ["perday"];
/// How Azure answers a key that is not in the header `api-key`.
const WRONG_KEY_HEADER: [&str; 2] = ["subscription key", "access token is missing"];
/// Google reports this with status 400.
const BAD_KEY: [&str; 4] = ["invalid_api_key", "api_key_invalid", "api key not valid", "valid api key"];
/// OpenRouter refuses a single prompt with status 403, and Azure with 400.
const FLAGGED: [&str; 3] = ["moderation", "flagged", "content_filter"];
const REASONING: [&str; 5] =
    ["reasoning_effort", "reasoning effort", "reasoningeffort", "reasoning.effort", "support thinking"];
const NO_MODEL: [&str; 3] = ["model_not_found", "not a valid model", "invalid model"];
const NO_TOOLS: [&str; 4] = ["support tool", "tool choice requires", "tools param requires", "tools are not supported"];

const CHECK_NAMES: &str = "check --model, and that --endpoint is the API's base URL, which usually ends in /v1";

#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    Status(u16),
    /// A success whose body is neither a completion nor an error.
    NotACompletion,
    /// No request went out.
    Unreachable,
    ConnectionLost,
    TimedOut,
}

pub struct RequestFailure {
    pub kind: FailureKind,
    /// Safe to print and to save.
    pub server_message: String,
    /// In lower case, to be searched. It may hold the key.
    pub(super) body: String,
    pub retry_after: Option<Duration>,
    /// A gateway can bill for a generation that ended in an error. Boxed, to keep the failure small.
    pub spent: Option<Box<Usage>>,
}

pub enum RetryDecision {
    /// Every other sample would fail in the same way.
    Abort(Error),
    /// How many times in all to send such a request.
    Attempts(u32),
}

impl RequestFailure {
    pub fn of_transport(error: &ureq::Error, endpoint: &Endpoint) -> Self {
        use ureq::Error::{BodyExceedsLimit, Io, Protocol, Timeout};
        let (kind, server_message) = match error {
            Timeout(_) => (FailureKind::TimedOut, "no reply came within --timeout".into()),
            Io(error) => {
                use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
                let broke = matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof);
                (if broke { FailureKind::ConnectionLost } else { FailureKind::Unreachable }, error.to_string())
            }
            Protocol(_) | BodyExceedsLimit(_) => (FailureKind::ConnectionLost, error.to_string()),
            _ => (FailureKind::Unreachable, error.to_string()),
        };
        Self {
            kind,
            server_message: endpoint.printable(&server_message),
            body: String::new(),
            retry_after: None,
            spent: None,
        }
    }

    pub fn of_response(status: u16, body: &str, endpoint: &Endpoint) -> Self {
        let parsed: Value = serde_json::from_str(body).unwrap_or_default();
        let error = ["/error", "/0/error", "/choices/0/error"].iter().find_map(|at| parsed.pointer(at));
        let error = error.filter(|error| !error.is_null());
        let message =
            [error.and_then(|error| error.get("message")), error, parsed.get("message"), parsed.get("detail")];
        let message = message.into_iter().flatten().find_map(Value::as_str).map(String::from);
        // Serialising the JSON again removes escapes that would hide the API key from redaction.
        let message = message.unwrap_or_else(|| if parsed.is_null() { body.into() } else { parsed.to_string() });
        let inner = error.and_then(|error| u16::try_from(error["code"].as_u64()?).ok());
        let kind = match status {
            200..300 if error.is_none() && parsed.get("choices").is_none() => FailureKind::NotACompletion,
            200..300 => FailureKind::Status(inner.filter(|code| (400..600).contains(code)).unwrap_or(502)),
            _ => FailureKind::Status(status),
        };
        let lead = match kind {
            FailureKind::Status(status) => format!("HTTP {status}"),
            _ => "the reply is not a chat completion".into(),
        };
        let server_message =
            if message.trim().is_empty() { lead } else { format!("{lead}: {}", endpoint.printable(&message)) };
        let body = body.to_lowercase();
        let retry_after = matches!(kind, FailureKind::Status(429 | 503)).then(|| wait_in_body(&body)).flatten();
        let spent = Some(usage::read(&parsed["usage"])).filter(|spent| *spent != Usage::default()).map(Box::new);
        Self { kind, server_message, body, retry_after, spent }
    }

    pub fn mentions(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.body.contains(phrase))
    }

    pub fn refuses_tools(&self) -> bool {
        self.mentions(&NO_TOOLS)
    }

    pub fn is_invalid(&self) -> bool {
        matches!(self.kind, FailureKind::Status(400 | 422))
    }

    /// Whether a request in another dialect might succeed. Some local servers answer a body that they cannot parse with
    /// 500.
    pub fn is_of_the_body(&self) -> bool {
        (self.is_invalid() || matches!(self.kind, FailureKind::Status(500 | 501)))
            && !self.is_out_of_credit()
            && ![&BAD_KEY[..], &FLAGGED, &NO_MODEL, &NO_TOOLS].iter().any(|phrases| self.mentions(phrases))
    }

    /// Whether the key might be accepted in the other of the two headers that can carry it.
    pub fn is_of_the_key_header(&self, endpoint: &Endpoint) -> bool {
        // As a word, since OpenAI's refusal links to a page named `api-keys`.
        let mut words = self.body.split(|character: char| !character.is_alphanumeric() && character != '-');
        let names_the_header = self.mentions(&WRONG_KEY_HEADER) || words.any(|word| word == "api-key");
        self.kind == FailureKind::Status(401) && (endpoint.may_be_azure() || names_the_header)
    }

    /// A rate limit can be worded like a cap on spending, but comes with a wait.
    fn is_out_of_credit(&self) -> bool {
        let is_rate_limit = self.kind == FailureKind::Status(429) && self.retry_after.is_some();
        self.kind == FailureKind::Status(402)
            || self.mentions(&NO_CREDIT)
            || (self.mentions(&SPENDING_CAP) && !is_rate_limit)
    }

    /// The remedy, if the server refuses what a flag sets. Once a call has worked, a key of `--extra-body` in an error
    /// is only a word.
    pub fn remedy_by_flag(&self, settings: &Settings, request: &Request, is_first: bool) -> Option<&'static str> {
        if !self.is_invalid() || self.is_out_of_credit() {
            return None;
        }
        let words = || self.body.split(|character: char| !character.is_alphanumeric() && character != '_');
        let effort = settings.reasoning_effort.as_deref();
        if is_first && settings.extra_body.keys().any(|key| words().any(|word| word.eq_ignore_ascii_case(key))) {
            Some("change --extra-body, or leave it out")
        } else if self.mentions(&REASONING)
            && request.tools.is_some()
            && self.mentions(&["tool"])
            && effort != Some("none")
        {
            Some(if request.instead_of_tools.is_some() {
                "this model calls tools only without reasoning: give --reasoning-effort none, or --json-actions"
            } else {
                "this model calls tools only without reasoning: give --reasoning-effort none, or use prompted-rules"
            })
        } else if self.mentions(&REASONING) {
            Some(if effort.is_some() {
                "change --reasoning-effort, or leave it out"
            } else {
                "give --reasoning-effort"
            })
        } else {
            self.mentions(&["temperature"]).then_some("change --temperature, or leave it out")
        }
    }

    /// On a job's very first request, a server that is not there is a wrong address rather than an outage.
    pub fn retry_decision(
        &self,
        server: &Endpoint,
        request: &Request,
        is_first: bool,
        is_retry: bool,
    ) -> RetryDecision {
        let is_first = is_first && !is_retry;
        let (endpoint, server_message) = (server.to_string(), self.server_message.clone());
        let help = match self.kind {
            FailureKind::Unreachable if is_first => {
                return RetryDecision::Abort(Error::Unreachable { endpoint, cause: server_message });
            }
            FailureKind::NotACompletion if is_first => CHECK_NAMES,
            FailureKind::Unreachable | FailureKind::ConnectionLost | FailureKind::NotACompletion => {
                return RetryDecision::Attempts(ATTEMPTS);
            }
            // The server may charge for what it was too slow to send.
            FailureKind::TimedOut => return RetryDecision::Attempts(2),
            FailureKind::Status(403) if self.mentions(&FLAGGED) => return RetryDecision::Attempts(1),
            FailureKind::Status(status)
                if self.is_out_of_credit() || (status == 429 && is_retry && self.mentions(&DAILY_QUOTA)) =>
            {
                return RetryDecision::Abort(Error::NoCredit { endpoint, server_message });
            }
            FailureKind::Status(status) if matches!(status, 401 | 403) || self.mentions(&BAD_KEY) => {
                return RetryDecision::Abort(Error::BadKey {
                    endpoint,
                    has_key: server.credentials.has_key(),
                    server_message,
                });
            }
            _ if request.tools.is_some() && self.refuses_tools() => {
                "discovery-agent needs a model and a server that can call tools; otherwise use prompted-rules"
            }
            FailureKind::Status(300..400) => "redirects are not followed: give --endpoint the final address",
            FailureKind::Status(404 | 405) => CHECK_NAMES,
            _ if self.mentions(&NO_MODEL) => CHECK_NAMES,
            FailureKind::Status(408 | 409 | 429 | 500..) => return RetryDecision::Attempts(ATTEMPTS),
            FailureKind::Status(_) => return RetryDecision::Attempts(1),
        };
        RetryDecision::Abort(Error::Refused { endpoint, server_message, help })
    }
}
