//! Sends requests to an instance: signs them, repeats them, and names what went wrong.
//! It sends GET to the Table API, and POST only to ask for an OAuth token.

use std::{
    cmp::Reverse,
    fmt,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
    time::{Duration, SystemTime},
};

use cascadeboard_model::{count, visible};
use serde_json::Value;
use ureq::{
    Agent, Body, RequestBuilder,
    http::{HeaderValue, Response},
};

use crate::{Credentials, Error, InstanceUrl, credentials::Scheme, filter::check_name, page::Page, retry};

/// Longer than the minute after which an instance cancels a request itself.
const TIMEOUT: Duration = Duration::from_secs(120);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const LARGEST_PAGE: u64 = 256 << 20;
const LONGEST_MESSAGE: usize = 300;

/// Why reading takes longer than it might.
#[derive(Debug, Clone, PartialEq)]
pub enum Notice {
    RateLimited { wait: Duration },
    Retrying { wait: Duration, cause: String },
    SmallerPages { rows: usize },
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RateLimited { wait } => {
                write!(formatter, "The instance's rate limit is reached (HTTP 429). Waiting {} s.", wait.as_secs())
            }
            Self::Retrying { wait, cause } => {
                write!(formatter, "A request failed ({cause}). Trying again in {} s.", wait.as_secs_f32())
            }
            Self::SmallerPages { rows } => {
                write!(formatter, "The instance cut a page off. Asking again for {}.", count(*rows, "row"))
            }
        }
    }
}

/// Threads may share one.
pub struct Client {
    agent: Agent,
    url: InstanceUrl,
    credentials: Credentials,
    /// The current OAuth token is the last. The others are kept to redact them.
    tokens: Mutex<Vec<String>>,
    listener: Box<dyn Fn(&Notice) + Send + Sync>,
    sleep: fn(Duration),
}

impl Client {
    /// `agent` gives the TLS and proxy settings, as `cascadeboard_agent::http_client(url.host())` does.
    pub fn new(agent: Agent, url: InstanceUrl, credentials: Credentials) -> Self {
        let tokens = match &credentials.scheme {
            Scheme::OAuth { token: Some(token), .. } => vec![token.clone()],
            _ => Vec::new(),
        };
        Self { agent, url, credentials, tokens: tokens.into(), listener: Box::new(|_| ()), sleep: thread::sleep }
    }

    pub fn with_listener(self, listener: impl Fn(&Notice) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// For tests, which must not wait.
    pub fn with_sleep(self, sleep: fn(Duration)) -> Self {
        Self { sleep, ..self }
    }

    pub fn url(&self) -> &InstanceUrl {
        &self.url
    }

    pub(crate) fn notify(&self, notice: &Notice) {
        (self.listener)(notice);
    }

    /// `None` if the page was cut off.
    pub(crate) fn page(&self, table: &str, parameters: &[(&str, String)]) -> Result<Option<Page>, Error> {
        check_name(table)?;
        let url = format!("{}/api/now/table/{table}", self.url);
        let get = |(name, value): &(&str, HeaderValue)| {
            let request = self.prepare(self.agent.get(&url)).header(*name, value);
            request.query_pairs(parameters.iter().map(|(name, value)| (*name, value.as_str()))).call()
        };
        let mut header = self.authorization(None)?;
        let mut response = self.send(|| get(&header))?;
        // A token can also expire during a wait for the rate limit, so one renewal may not be enough.
        for _ in 0..2 {
            if response.status() == 401 && matches!(self.credentials.scheme, Scheme::OAuth { grant: Some(_), .. }) {
                header = self.authorization(Some(&header.1))?;
                response = self.send(|| get(&header))?;
            }
        }
        match response.status().as_u16() {
            200 => Page::decode(&response),
            _ if is_cancelled(&response) => Ok(None),
            401 => Err(self.unauthorized(&response)),
            403 => Err(Error::Forbidden { table: table.into(), server_message: self.server_message(&response) }),
            400 | 404 if is_json(&response) => {
                Err(Error::Refused { table: table.into(), server_message: self.server_message(&response) })
            }
            status => Err(Error::NotTheApi { status }),
        }
    }

    /// The header that carries the credentials. A token that was `refused` is replaced.
    fn authorization(&self, refused: Option<&HeaderValue>) -> Result<(&'static str, HeaderValue), Error> {
        let (name, text) = match &self.credentials.scheme {
            Scheme::Basic(encoded) => ("authorization", format!("Basic {encoded}")),
            Scheme::ApiKey(key) => ("x-sn-apikey", key.clone()),
            Scheme::OAuth { grant, .. } => {
                let current = self.tokens().last().map(|token| format!("Bearer {token}"));
                match current.filter(|current| refused.is_none_or(|refused| refused != current)) {
                    Some(current) => ("authorization", current),
                    None => {
                        ("authorization", format!("Bearer {}", self.new_token(grant.as_deref().unwrap_or_default())?))
                    }
                }
            }
        };
        let mut value = HeaderValue::try_from(text).map_err(|_| Error::NotTheApi { status: 200 })?;
        value.set_sensitive(true);
        Ok((name, value))
    }

    fn new_token(&self, grant: &[(&str, String)]) -> Result<String, Error> {
        let url = format!("{}/oauth_token.do", self.url);
        let form = || grant.iter().map(|(name, value)| (*name, value.as_str()));
        let response = self.send(|| self.prepare(self.agent.post(&url)).send_form(form()))?;
        let body: Value = serde_json::from_str(response.body()).unwrap_or_default();
        match (body["access_token"].as_str().filter(|token| !token.is_empty()), response.status().as_u16()) {
            (Some(token), 200) => {
                self.tokens().push(token.into());
                Ok(token.into())
            }
            (_, status) if status == 401 || body.is_object() => Err(self.unauthorized(&response)),
            (_, status) => Err(Error::NotTheApi { status }),
        }
    }

    fn tokens(&self) -> MutexGuard<'_, Vec<String>> {
        self.tokens.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What keeps the credentials from other hosts is set here, whatever the agent's settings.
    fn prepare<B>(&self, request: RequestBuilder<B>) -> RequestBuilder<B> {
        let config = request.header("accept", "application/json").config().max_redirects(0).http_status_as_error(false);
        let config = config.timeout_global(Some(TIMEOUT)).timeout_connect(Some(CONNECT_TIMEOUT));
        if self.url.is_loopback() { config.proxy(None) } else { config }.build()
    }

    /// Repeats `request` through rate limits and passing failures.
    fn send(&self, request: impl Fn() -> Result<Response<Body>, ureq::Error>) -> Result<Response<String>, Error> {
        let (mut limited, mut failures) = (0, 0);
        loop {
            let (cause, asked, error) = match request().and_then(read_body) {
                Ok(response) if is_hibernating(&response) => return Err(Error::Hibernating),
                Ok(response) if response.status().is_redirection() => return Err(self.redirected(&response)),
                Ok(response) if response.status() == 429 => {
                    limited += 1;
                    self.wait_for_limit(&response, limited)?;
                    continue;
                }
                Ok(response) if response.status().is_server_error() && !is_cancelled(&response) => {
                    let message = self.server_message(&response);
                    let asked = retry::retry_after(response.headers(), SystemTime::now());
                    (message.clone(), asked, Error::Failing { server_message: message })
                }
                Ok(response) => return Ok(response),
                Err(error) => {
                    let cause = self.printable(&error.to_string());
                    (cause.clone(), None, Error::Unreachable { instance: self.url.to_string(), cause })
                }
            };
            failures += 1;
            let wait = asked.unwrap_or_else(|| retry::backoff(failures));
            if failures > retry::RETRIES_WHEN_FAILING || wait > retry::LONGEST_WAIT || cause.contains("certificate") {
                return Err(error);
            }
            self.notify(&Notice::Retrying { wait, cause });
            (self.sleep)(wait);
        }
    }

    fn wait_for_limit(&self, response: &Response<String>, times: u32) -> Result<(), Error> {
        let (headers, now) = (response.headers(), SystemTime::now());
        let asked = retry::retry_after(headers, now).or_else(|| retry::until_reset(headers, now));
        let wait = asked.unwrap_or_else(|| retry::backoff(times + 1));
        if wait > retry::LONGEST_WAIT || times > retry::RETRIES_WHEN_LIMITED {
            return Err(Error::RateLimited { seconds: wait.as_secs(), server_message: self.server_message(response) });
        }
        self.notify(&Notice::RateLimited { wait });
        (self.sleep)(wait);
        Ok(())
    }

    fn unauthorized(&self, response: &Response<String>) -> Error {
        if response.headers().contains_key("x-mfa_token") {
            return Error::MultiFactor;
        }
        let (kind, help) = (self.credentials.to_string(), self.credentials.remedy());
        Error::Unauthorized { kind, server_message: self.server_message(response), help }
    }

    fn redirected(&self, response: &Response<String>) -> Error {
        let location = location(response).split(['?', '#', ';']).next().unwrap_or_default();
        Error::Redirected { location: self.printable(location) }
    }

    fn server_message(&self, response: &Response<String>) -> String {
        let body: Value = serde_json::from_str(response.body()).unwrap_or_default();
        let parts = [&body["error"], &body["error"]["message"], &body["error"]["detail"], &body["error_description"]];
        let status = format!("HTTP {}", response.status().as_u16());
        let said = parts.into_iter().filter_map(Value::as_str).filter(|part| !part.is_empty());
        said.fold(status, |message, part| format!("{message}: {}", self.printable(part)))
    }

    /// One short line, with every secret redacted.
    fn printable(&self, text: &str) -> String {
        let mut secrets = [&self.credentials.secrets[..], &self.tokens()[..]].concat();
        // One secret may be part of another.
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let redacted = secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "***"));
        let line = redacted.split_whitespace().collect::<Vec<_>>().join(" ");
        visible(&line.chars().take(LONGEST_MESSAGE).collect::<String>()).into()
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Client({}, {})", self.url, self.credentials)
    }
}

/// A successful answer whose body breaks off is given an empty one, and so counts as cut off.
fn read_body(response: Response<Body>) -> Result<Response<String>, ureq::Error> {
    let (head, body) = response.into_parts();
    let bytes = match body.into_with_config().limit(LARGEST_PAGE).read_to_vec() {
        Err(_) if head.status == 200 => Vec::new(),
        bytes => bytes?,
    };
    Ok(Response::from_parts(head, String::from_utf8_lossy(&bytes).into()))
}

fn is_json(response: &Response<String>) -> bool {
    response.body().trim_start_matches('\u{feff}').trim_start().starts_with('{')
}

fn location(response: &Response<String>) -> &str {
    response.headers().get("location").and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Its status is not documented. A row may hold the word too.
fn is_hibernating(response: &Response<String>) -> bool {
    !is_json(response)
        && [response.body(), location(response)].iter().any(|text| text.to_lowercase().contains("hibernat"))
}

/// The request ran out of time, so a smaller one may succeed.
fn is_cancelled(response: &Response<String>) -> bool {
    matches!(response.status().as_u16(), 408 | 504)
        || (response.status().is_server_error() && response.body().to_lowercase().contains("transaction cancel"))
}
