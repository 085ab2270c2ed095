//! The API key and the user's own headers: where they go in a request, and keeping them out of all else.

use std::{
    cmp::Reverse,
    sync::atomic::{AtomicBool, Ordering},
};

use ureq::http::{
    HeaderMap, HeaderName, HeaderValue, Uri,
    header::{AUTHORIZATION, CONTENT_LENGTH, TRANSFER_ENCODING},
};

use crate::{Error, Settings};

pub const HIDDEN: &str = "[key]";
/// A shorter key is a placeholder for a server that needs none, such as `none`, and may be a word of an answer.
const SHORTEST_SECRET: usize = 8;
const API_KEY: HeaderName = HeaderName::from_static("api-key");
const AZURE_HOSTS: [&str; 4] = [".azure.com", ".azure.us", ".azure.cn", ".azure-api.net"];

pub struct Credentials {
    /// As a bearer token, and bare.
    key: Option<[HeaderValue; 2]>,
    /// Only one of the two headers is sent, since some of Azure's gateways refuse both together.
    uses_api_key_header: AtomicBool,
    headers: HeaderMap,
    /// Longest first, since one may hold another.
    secrets: Vec<String>,
}

/// Whether an endpoint is Azure's, by its host or by the shape of its URL.
pub fn is_azure(endpoint: &str) -> bool {
    endpoint.trim().parse::<Uri>().is_ok_and(|uri| {
        uri.host().is_some_and(|host| AZURE_HOSTS.iter().any(|suffix| host.ends_with(suffix)))
            || uri.path().contains("/openai/deployments/")
            || uri.query().is_some_and(|query| query.contains("api-version="))
    })
}

impl Credentials {
    pub fn new(settings: &Settings) -> Result<Self, Error> {
        let key = settings.api_key.as_deref().map(str::trim).filter(|key| !key.is_empty());
        let mut secrets = Vec::from_iter(key.map(String::from));
        let mut headers = HeaderMap::new();
        for (number, line) in (1..).zip(&settings.headers) {
            let (name, value) = parse_header(number, line)?;
            let text = value.to_str().unwrap_or_default();
            // A server may quote a token without its scheme, such as `Bearer`.
            secrets.extend([text, text.split_once(' ').map_or(text, |(_, token)| token)].map(String::from));
            headers.append(name, value);
        }
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        let key = key.filter(|_| !has_key_header(&headers));
        // Azure takes a token of Microsoft Entra ID, which is a JWT, as a bearer token.
        let is_azure_key = is_azure(&settings.endpoint)
            && settings.endpoint.contains("/openai")
            && key.is_some_and(|key| !key.starts_with("eyJ"));
        Ok(Self { key: key.map(key_values).transpose()?, uses_api_key_header: is_azure_key.into(), headers, secrets })
    }

    pub fn has_key(&self) -> bool {
        self.key.is_some() || has_key_header(&self.headers)
    }

    pub fn headers(&self) -> HeaderMap {
        let mut headers = self.headers.clone();
        match &self.key {
            Some([_, bare]) if self.uses_api_key_header.load(Ordering::Relaxed) => {
                headers.insert(API_KEY, bare.clone())
            }
            Some([bearer, _]) => headers.insert(AUTHORIZATION, bearer.clone()),
            None => None,
        };
        headers
    }

    /// Moves the key from `Authorization` to `api-key`, or back. False if there is no key to move.
    pub fn switch_key_header(&self) -> bool {
        self.uses_api_key_header.fetch_not(Ordering::Relaxed);
        self.key.is_some()
    }

    /// `text` without the secrets. One that `data` holds is left, since blanking a table's name would spoil an answer.
    pub fn redact(&self, text: &str, data: &str) -> String {
        let found = self.secrets.iter().filter(|secret| secret.len() >= SHORTEST_SECRET && text.contains(*secret));
        found.filter(|secret| !data.contains(*secret)).fold(text.into(), |text, secret| text.replace(secret, HIDDEN))
    }

    /// Whether a word of a server's message is the value of one of the user's headers, however short.
    pub fn is_header_value(&self, word: &str) -> bool {
        let word = word.trim_matches(|character: char| character.is_ascii_punctuation());
        !word.is_empty() && self.headers.values().any(|value| value == word)
    }
}

fn has_key_header(headers: &HeaderMap) -> bool {
    headers.contains_key(AUTHORIZATION) || headers.contains_key(API_KEY)
}

fn sensitive(text: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok().filter(|_| text.is_ascii())?;
    value.set_sensitive(true);
    Some(value)
}

fn key_values(key: &str) -> Result<[HeaderValue; 2], Error> {
    let values = sensitive(&format!("Bearer {key}")).zip(sensitive(key));
    values.filter(|_| key.bytes().all(|byte| byte.is_ascii_graphic())).map(Into::into).ok_or_else(|| {
        let cause = "the API key has a space, a line break or a character outside ASCII in it";
        Error::settings(cause, "copy it anew into CASCADEBOARD_API_KEY")
    })
}

/// An error gives the header's position and none of its text, any part of which may be the secret.
fn parse_header(number: usize, line: &str) -> Result<(HeaderName, HeaderValue), Error> {
    let header = line.split_once([':', '=']).and_then(|(name, value)| {
        Some((HeaderName::try_from(name.trim()).ok()?, sensitive(value.trim()).filter(|value| !value.is_empty())?))
    });
    match header {
        Some((name, _)) if name == CONTENT_LENGTH || name == TRANSFER_ENCODING => {
            Err(Error::settings(format!("--header cannot set {name}"), "leave that header out"))
        }
        Some(header) => Ok(header),
        None => Err(Error::settings(
            format!("--header number {number} is not a name and a value"),
            "write it as 'Name: value', in ASCII and on one line",
        )),
    }
}
