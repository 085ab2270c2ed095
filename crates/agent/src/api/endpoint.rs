//! The server's address, and sending it a request.

use std::fmt;

use cascadeboard_model::{is_loopback, visible};
use serde_json::Value;
use ureq::{
    Agent, Proxy,
    config::ConfigBuilder,
    http::{HeaderValue, Response, Uri, header::CONTENT_TYPE},
    tls::{Certificate, RootCerts, TlsConfig},
    typestate::AgentScope,
};

use super::credentials::{Credentials, HIDDEN, is_azure};
use crate::{Error, Settings};

const ROUTE: &str = "/chat/completions";
const EXAMPLE: &str = "give --endpoint the base URL of an OpenAI-compatible API, such as http://127.0.0.1:8080/v1";
const LONGEST_MESSAGE: usize = 400;
/// Keeps a prediction's line within the import's limit on a record.
const LARGEST_REPLY: u64 = 8 << 20;

pub struct Endpoint {
    agent: Agent,
    host: String,
    /// Without the query, which may hold a secret.
    shown: String,
    url: String,
    pub(super) credentials: Credentials,
}

impl Endpoint {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let given = settings.endpoint.trim();
        if given.is_empty() {
            return Err(Error::settings("no endpoint is given, and there is no default", EXAMPLE));
        }
        let not_a_url = || Error::settings("--endpoint is not a URL that starts with http:// or https://", EXAMPLE);
        let uri: Uri = given.parse().map_err(|_| not_a_url())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(not_a_url());
        };
        if authority.as_str().contains('@') {
            let help = "take them out, and put the key in CASCADEBOARD_API_KEY";
            return Err(Error::settings("--endpoint holds a user name or a password", help));
        }
        let base = uri.path().trim_end_matches('/');
        let shown = format!("{scheme}://{authority}{}{ROUTE}", base.strip_suffix(ROUTE).unwrap_or(base));
        let url = uri.query().map_or_else(|| shown.clone(), |query| format!("{shown}?{query}"));
        let credentials = Credentials::new(settings)?;
        let config = http_client(authority.host())
            .timeout_global(Some(settings.timeout))
            .max_idle_connections(settings.concurrency)
            .max_idle_connections_per_host(settings.concurrency);
        Ok(Self { agent: config.build().into(), host: authority.to_string(), shown, url, credentials })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    /// Azure behind a company's own host name is told only by its path, which other providers have too.
    pub(super) fn may_be_azure(&self) -> bool {
        is_azure(&self.url) || self.shown.contains("/openai/v1/")
    }

    pub(super) fn post(&self, body: &str) -> Result<Response<String>, ureq::Error> {
        let mut headers = self.credentials.headers();
        headers.entry(CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        let request =
            headers.iter().fold(self.agent.post(&self.url), |request, (name, value)| request.header(name, value));
        let (head, body) = request.send(body)?.into_parts();
        let bytes = body.into_with_config().limit(LARGEST_REPLY).read_to_vec()?;
        Ok(Response::from_parts(head, String::from_utf8_lossy(&bytes).into()))
    }

    /// A server's message as one short line, with the secrets redacted. Servers quote a bad key, whole or partly
    /// masked.
    pub(super) fn printable(&self, message: &str) -> String {
        let message = self.credentials.redact(message, "");
        let is_secret = |word: &str| word.contains("***") || self.credentials.is_header_value(word);
        let words = message.split_whitespace().map(|word| if is_secret(word) { HIDDEN } else { word });
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(LONGEST_MESSAGE) {
            Some((end, _)) => format!("{}…", visible(&line[..end])),
            None => visible(&line).into(),
        }
    }

    /// Redacts the reply to the request `sent`.
    pub(super) fn hide_secrets(&self, value: &mut Value, sent: &str) {
        match value {
            Value::String(text) => *text = self.credentials.redact(text, sent),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_secrets(item, sent)),
            Value::Object(members) => members.values_mut().for_each(|member| self.hide_secrets(member, sent)),
            _ => {}
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.credentials.redact(&self.shown, ""))
    }
}

/// The settings of every HTTP client in cascadeboard, for one that will talk to `host`.
pub fn http_client(host: &str) -> ConfigBuilder<AgentScope> {
    Agent::config_builder()
        .http_status_as_error(false)
        // Data and secrets go only where the user sent them.
        .max_redirects(0)
        .proxy(Proxy::try_from_env().filter(|_| !is_loopback(host)))
        .tls_config(tls())
        .user_agent(concat!("cascadeboard/", env!("CARGO_PKG_VERSION")))
}

/// Trusts the system's root certificates, since companies have their own authorities, or else Mozilla's list.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is the workspace's one provider")]
fn tls() -> TlsConfig {
    let system = rustls_native_certs::load_native_certs().certs;
    let roots = system.iter().map(|der| Certificate::from_der(der).to_owned());
    TlsConfig::builder()
        .root_certs(if system.is_empty() { RootCerts::WebPki } else { roots.into() })
        .unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into())
        .build()
}
