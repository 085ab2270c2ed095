//! The server's address and its API key. No other module sees the key.

use std::{fmt, net::IpAddr};

use cascadeboard_model::visible;
use serde_json::Value;
use ureq::{
    Agent, Proxy,
    config::ConfigBuilder,
    http::{HeaderValue, Response, Uri, header::AUTHORIZATION},
    tls::{Certificate, RootCerts, TlsConfig},
    typestate::AgentScope,
};

use crate::{Error, Settings};

const ROUTE: &str = "/chat/completions";
const EXAMPLE: &str = "give --endpoint the base URL of an OpenAI-compatible API, such as http://127.0.0.1:8080/v1";
const HIDDEN: &str = "[key]";
/// A shorter key is a placeholder for a server that needs none, such as `none`, and may be a word of an answer.
const SHORTEST_SECRET: usize = 8;
const LONGEST_MESSAGE: usize = 400;
/// Keeps a prediction's line within the import's limit on a record.
const LARGEST_REPLY: u64 = 8 << 20;

pub struct Endpoint {
    agent: Agent,
    host: String,
    /// Without the query, which may hold a secret.
    shown: String,
    url: String,
    key: Option<(String, HeaderValue)>,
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
        let key = settings.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let key = key.map(|key| bearer(key).map(|header| (key.into(), header))).transpose()?;
        let config = http_client(authority.host())
            .timeout_global(Some(settings.timeout))
            .max_idle_connections(settings.concurrency)
            .max_idle_connections_per_host(settings.concurrency);
        Ok(Self { agent: config.build().into(), host: authority.to_string(), shown, url, key })
    }

    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub(super) fn post(&self, body: String) -> Result<Response<String>, ureq::Error> {
        let mut request = self.agent.post(&self.url).content_type("application/json");
        if let Some((_, header)) = &self.key {
            request = request.header(AUTHORIZATION, header);
        }
        let (head, body) = request.send(body)?.into_parts();
        let bytes = body.into_with_config().limit(LARGEST_REPLY).read_to_vec()?;
        Ok(Response::from_parts(head, String::from_utf8_lossy(&bytes).into()))
    }

    /// A server's message as one short line, with the API key redacted. Servers quote a bad key, whole or partly
    /// masked.
    pub(super) fn printable(&self, message: &str) -> String {
        let message = self.without_key(message);
        let words = message.split_whitespace().map(|word| if word.contains("***") { HIDDEN } else { word });
        let line = words.collect::<Vec<_>>().join(" ");
        match line.char_indices().nth(LONGEST_MESSAGE) {
            Some((end, _)) => format!("{}…", visible(&line[..end])),
            None => visible(&line).into(),
        }
    }

    pub(super) fn hide_key(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.without_key(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_key(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.hide_key(member)),
            _ => {}
        }
    }

    fn without_key(&self, text: &str) -> String {
        match &self.key {
            Some((key, _)) if key.len() >= SHORTEST_SECRET => text.replace(key, HIDDEN),
            _ => text.into(),
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.without_key(&self.shown))
    }
}

fn bearer(key: &str) -> Result<HeaderValue, Error> {
    let header = HeaderValue::try_from(format!("Bearer {key}")).ok();
    let mut header = header.filter(|_| key.bytes().all(|byte| byte.is_ascii_graphic())).ok_or_else(|| {
        let cause = "the API key has a space, a line break or a character outside ASCII in it";
        Error::settings(cause, "copy it anew into CASCADEBOARD_API_KEY")
    })?;
    header.set_sensitive(true);
    Ok(header)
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

fn is_loopback(host: &str) -> bool {
    host == "localhost" || host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
