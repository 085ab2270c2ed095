//! The chat completions API: one call, with its retries.

mod completion;
mod credentials;
mod endpoint;
mod failure;
mod request;
mod retry;
mod truncation;
mod usage;

use std::{
    sync::Mutex,
    time::{Duration, Instant, SystemTime},
};

use cascadeboard_model::Usage;

pub use self::{
    completion::Completion,
    credentials::is_azure,
    endpoint::{Endpoint, http_client},
    request::{Request, Schema},
};
use self::{
    failure::{RequestFailure, RetryDecision},
    request::{Dialect, FORMAT_WORDS},
    truncation::TruncationDetector,
};
use crate::{
    Error, Settings,
    supervisor::{Halted, Supervisor, lock},
};

pub enum CallError {
    /// This sample has no answer. Others may yet get one.
    Failed {
        cause: String,
        /// What the server billed for the failed requests.
        billed: Usage,
    },
    Halted,
}

impl From<Halted> for CallError {
    fn from(_: Halted) -> Self {
        Self::Halted
    }
}

pub struct Client<'j> {
    endpoint: &'j Endpoint,
    settings: &'j Settings,
    supervisor: &'j Supervisor<'j>,
    dialect: Mutex<Dialect>,
    has_called: Mutex<bool>,
    truncation: TruncationDetector,
}

impl<'j> Client<'j> {
    pub fn new(endpoint: &'j Endpoint, settings: &'j Settings, supervisor: &'j Supervisor<'j>) -> Self {
        Self {
            endpoint,
            settings,
            supervisor,
            dialect: Mutex::default(),
            has_called: Mutex::new(false),
            truncation: TruncationDetector::default(),
        }
    }

    /// The first call goes alone, so that a bad key or an unknown price costs one request.
    pub fn complete(&self, request: &Request) -> Result<Completion, CallError> {
        let mut has_called = lock(&self.has_called);
        if std::mem::replace(&mut *has_called, true) {
            drop(has_called);
            return self.call(request, false);
        }
        self.call(request, true)
    }

    fn call(&self, request: &Request, is_first: bool) -> Result<Completion, CallError> {
        let mut dialect = *lock(&self.dialect);
        let (mut failures, mut delay) = (0, Duration::ZERO);
        let mut may_move_key = is_first;
        let (mut billed, mut billed_cause) = (Usage::default(), None);
        loop {
            if self.supervisor.clear_to_send(std::mem::take(&mut delay)).is_err() {
                // What was paid for is recorded, so that the next command counts it.
                return Err(billed_cause.map_or(CallError::Halted, |cause| CallError::Failed { cause, billed }));
            }
            let request = &dialect.adapt(request);
            let failure = match self.send(request, dialect) {
                Ok(reply) => {
                    lock(&self.dialect).learn(dialect, request);
                    self.supervisor.charge_reply(reply.spent);
                    return Ok(Completion { spent: reply.spent + billed, ..reply });
                }
                Err(failure) => failure,
            };
            if let Some(spent) = failure.spent.as_deref().map(|spent| self.settings.priced(*spent)) {
                self.supervisor.charge(spent);
                (billed, billed_cause) = (billed + spent, Some(failure.server_message.clone()));
            }
            if failure.is_of_the_key_header(self.endpoint)
                && std::mem::take(&mut may_move_key)
                && self.endpoint.credentials.switch_key_header()
            {
                continue;
            }
            let remedy = failure.remedy_by_flag(self.settings, request, is_first);
            // A server that quotes the whole request names every flag's key, whichever part it refuses.
            let may_be_the_dialect = remedy.is_none() || failure.mentions(&FORMAT_WORDS);
            if let Some(plainer) = dialect.after(&failure, request).filter(|_| may_be_the_dialect) {
                dialect = plainer;
                continue;
            }
            if let Some(help) = remedy {
                let (endpoint, server_message) = (self.endpoint.to_string(), failure.server_message);
                return Err(self.supervisor.abort(Error::Refused { endpoint, server_message, help }).into());
            }
            let attempts = match failure.retry_decision(self.endpoint, request, is_first, failures > 0) {
                RetryDecision::Abort(error) => return Err(self.supervisor.abort(error).into()),
                RetryDecision::Attempts(attempts) => attempts,
            };
            failures += 1;
            match failure.retry_after {
                Some(wait) if attempts > 1 => self.pause(wait, &failure)?,
                _ => delay = retry::backoff(failures),
            }
            if failures >= attempts {
                return Err(CallError::Failed { cause: failure.server_message, billed });
            }
        }
    }

    fn pause(&self, wait: Duration, failure: &RequestFailure) -> Result<(), Halted> {
        if wait > retry::LONGEST_WAIT {
            let (endpoint, server_message) = (self.endpoint.to_string(), failure.server_message.clone());
            return Err(self.supervisor.abort(Error::LongWait {
                endpoint,
                minutes: wait.as_secs().div_ceil(60),
                server_message,
            }));
        }
        self.supervisor.pause(wait);
        Ok(())
    }

    fn send(&self, request: &Request, dialect: Dialect) -> Result<Completion, RequestFailure> {
        let started = Instant::now();
        let sent = request.body(self.settings, dialect);
        let response = self.endpoint.post(&sent);
        let (head, body) = response.map_err(|error| RequestFailure::of_transport(&error, self.endpoint))?.into_parts();
        let Some(mut reply) = head.status.is_success().then(|| Completion::read(&body, self.endpoint, &sent)).flatten()
        else {
            let failure = RequestFailure::of_response(head.status.as_u16(), &body, self.endpoint);
            let retry_after = retry::asked_wait(&head.headers, SystemTime::now()).or(failure.retry_after);
            return Err(RequestFailure { retry_after, ..failure });
        };
        reply.spent.latency_ms = Some(started.elapsed().as_millis() as f64);
        reply.spent = self.settings.priced(reply.spent);
        reply.response_format = dialect.response_format(request).map(Into::into);
        let tokens = reply.spent.input_tokens;
        reply.prompt_truncated = tokens.is_some_and(|tokens| self.truncation.is_truncated(request.messages, tokens));
        Ok(reply)
    }
}
