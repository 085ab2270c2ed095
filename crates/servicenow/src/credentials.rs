//! The secrets that open an instance. They come only from the environment.

use std::{env, fmt};

use base64::{Engine, prelude::BASE64_STANDARD};

use crate::Error;

const USERNAME: &str = "SERVICENOW_USERNAME";
const PASSWORD: &str = "SERVICENOW_PASSWORD";
const CLIENT_ID: &str = "SERVICENOW_CLIENT_ID";
const CLIENT_SECRET: &str = "SERVICENOW_CLIENT_SECRET";
const TOKEN: &str = "SERVICENOW_TOKEN";
const API_KEY: &str = "SERVICENOW_API_KEY";

/// Prints as its kind, with no secret.
#[derive(Clone)]
pub struct Credentials {
    pub(crate) scheme: Scheme,
    /// Each in every form in which it is sent, since a server may quote it.
    pub(crate) secrets: Vec<String>,
}

#[derive(Clone)]
pub(crate) enum Scheme {
    /// The user name and password, encoded for the header.
    Basic(String),
    ApiKey(String),
    /// Has a token, or the form that asks for one, or both.
    OAuth {
        token: Option<String>,
        grant: Option<Vec<(&'static str, String)>>,
    },
}

impl Credentials {
    pub fn from_env() -> Result<Self, Error> {
        Self::from_variables(|name| env::var(name).ok())
    }

    /// Of several kinds, OAuth is taken first, then the API key. An empty variable is not set.
    pub fn from_variables(variable: impl Fn(&str) -> Option<String>) -> Result<Self, Error> {
        let get = |name: &str| variable(name).filter(|value| !value.is_empty());
        let pair = |first: &str, second: &str| match (get(first), get(second)) {
            (Some(_), None) => Err(half_set(first, second)),
            (None, Some(_)) => Err(half_set(second, first)),
            (first, second) => Ok(first.zip(second)),
        };
        let for_header = |name: &str| get(name).map(|value| header_safe(name, &value)).transpose();

        let (token, client) = (for_header(TOKEN)?, pair(CLIENT_ID, CLIENT_SECRET)?);
        let scheme = if let Some(client) = client {
            Scheme::OAuth { token, grant: Some(grant(client, pair(USERNAME, PASSWORD)?)) }
        } else if token.is_some() {
            Scheme::OAuth { token, grant: None }
        } else if let Some(key) = for_header(API_KEY)? {
            Scheme::ApiKey(key)
        } else if let Some((name, password)) = pair(USERNAME, PASSWORD)? {
            Scheme::Basic(BASE64_STANDARD.encode(format!("{name}:{password}")))
        } else {
            let help =
                format!("set {USERNAME} and {PASSWORD}, or {CLIENT_ID} and {CLIENT_SECRET}, or {TOKEN}, or {API_KEY}");
            return Err(Error::input("the environment has no credentials for the instance", help));
        };

        let plain = [PASSWORD, CLIENT_SECRET, TOKEN, API_KEY].into_iter().filter_map(get);
        let forms =
            |secret: String| [form_urlencoded::byte_serialize(secret.as_bytes()).collect(), secret.trim().into()];
        let mut secrets: Vec<String> = plain.flat_map(forms).filter(|secret: &String| !secret.is_empty()).collect();
        if let Scheme::Basic(encoded) = &scheme {
            secrets.push(encoded.trim_end_matches('=').into());
        }
        Ok(Self { scheme, secrets })
    }

    /// The usual reasons for which an instance refuses this kind.
    pub(crate) fn remedy(&self) -> &'static str {
        match &self.scheme {
            Scheme::Basic(_) => {
                "check SERVICENOW_USERNAME and SERVICENOW_PASSWORD, and that the user is not locked out; new instances \
                 restrict basic authentication, so try OAuth or an API key"
            }
            Scheme::ApiKey(_) => {
                "check SERVICENOW_API_KEY, that it has not expired, and that an access policy lets it use the Table API"
            }
            Scheme::OAuth { grant: None, .. } => {
                "the token may have expired: put a new one in SERVICENOW_TOKEN, or set SERVICENOW_CLIENT_ID and \
                 SERVICENOW_CLIENT_SECRET so that it can be renewed"
            }
            Scheme::OAuth { .. } if self.has_password_grant() => {
                "check SERVICENOW_CLIENT_ID, SERVICENOW_CLIENT_SECRET, SERVICENOW_USERNAME and SERVICENOW_PASSWORD"
            }
            Scheme::OAuth { .. } => {
                "check SERVICENOW_CLIENT_ID and SERVICENOW_CLIENT_SECRET, and that the instance's property \
                 glide.oauth.inbound.client.credential.grant_type.enabled is true"
            }
        }
    }

    fn has_password_grant(&self) -> bool {
        matches!(&self.scheme, Scheme::OAuth { grant: Some(form), .. } if form.iter().any(|(key, _)| *key == "password"))
    }
}

fn grant((id, secret): (String, String), user: Option<(String, String)>) -> Vec<(&'static str, String)> {
    let kind = if user.is_some() { "password" } else { "client_credentials" };
    let mut form = vec![("grant_type", kind.into()), ("client_id", id), ("client_secret", secret)];
    form.extend(user.into_iter().flat_map(|(name, password)| [("username", name), ("password", password)]));
    form
}

fn half_set(set: &str, unset: &str) -> Error {
    Error::input(format!("{set} is set, but {unset} is not"), format!("set {unset} too, or unset {set}"))
}

fn header_safe(name: &str, value: &str) -> Result<String, Error> {
    if value.trim().bytes().all(|byte| byte.is_ascii_graphic()) {
        return Ok(value.trim().into());
    }
    Err(Error::input(format!("{name} has a space, a line break or a character outside ASCII in it"), "copy it anew"))
}

impl fmt::Display for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match &self.scheme {
            Scheme::Basic(_) => "a user name and password",
            Scheme::ApiKey(_) => "an API key",
            Scheme::OAuth { grant: None, .. } => "an OAuth token",
            Scheme::OAuth { .. } if self.has_password_grant() => "an OAuth client and a password",
            Scheme::OAuth { .. } => "OAuth client credentials",
        })
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Credentials({self})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from(names: &[&str]) -> Result<Credentials, Error> {
        Credentials::from_variables(|name| Some(if names.contains(&name) { "hunter2" } else { "" }.into()))
    }

    #[test]
    fn the_variables_that_are_set_choose_the_kind() {
        for (names, kind) in [
            (&[USERNAME, PASSWORD][..], "a user name and password"),
            (&[USERNAME, PASSWORD, API_KEY], "an API key"),
            (&[API_KEY, TOKEN], "an OAuth token"),
            (&[CLIENT_ID, CLIENT_SECRET, TOKEN], "OAuth client credentials"),
            (&[CLIENT_ID, CLIENT_SECRET, USERNAME, PASSWORD], "an OAuth client and a password"),
        ] {
            assert_eq!(format!("{:?}", from(names).unwrap()), format!("Credentials({kind})"));
        }
    }

    #[test]
    fn a_missing_variable_is_named() {
        let cause = |names| from(names).unwrap_err().to_string();
        assert_eq!(cause(&[PASSWORD]), "SERVICENOW_PASSWORD is set, but SERVICENOW_USERNAME is not");
        assert_eq!(cause(&[CLIENT_ID]), "SERVICENOW_CLIENT_ID is set, but SERVICENOW_CLIENT_SECRET is not");
        assert!(from(&[]).unwrap_err().help().contains(API_KEY));
    }
}
