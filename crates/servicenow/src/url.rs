//! An instance's address, checked to be one that credentials may be sent to.

use std::fmt;

use ureq::http::Uri;

use crate::Error;

const EXAMPLE: &str = "give --instance the instance's address, such as https://example.service-now.com";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct InstanceUrl {
    base: String,
    host: String,
}

impl InstanceUrl {
    /// No error repeats `text`, which may hold a secret.
    pub fn parse(text: &str) -> Result<Self, Error> {
        if text.contains('@') {
            let help = "take them out, and set SERVICENOW_USERNAME and SERVICENOW_PASSWORD";
            return Err(Error::input("--instance holds a user name or a password", help));
        }
        if text.contains(['?', '#', ';']) {
            return Err(Error::input("--instance has a query or a fragment", EXAMPLE));
        }
        let not_a_url = || Error::input("--instance is not a URL that starts with https://", EXAMPLE);
        let uri: Uri = text.trim().parse().map_err(|_| not_a_url())?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) = (uri.scheme_str(), uri.authority()) else {
            return Err(not_a_url());
        };
        let host = authority.host().to_lowercase();
        let port = match authority.port_u16() {
            None if authority.as_str().len() > host.len() => return Err(not_a_url()),
            Some(port) if port != if scheme == "https" { 443 } else { 80 } => format!(":{port}"),
            _ => String::new(),
        };
        // A gateway in front of the instance may add a prefix.
        let prefix = uri.path().split("/api/now").next().unwrap_or_default().trim_end_matches('/');
        let url = Self { base: format!("{scheme}://{host}{port}{prefix}"), host };
        if scheme == "http" && !url.is_loopback() {
            let cause = "--instance starts with http://, which would send the credentials unencrypted";
            return Err(Error::input(cause, "start it with https://"));
        }
        Ok(url)
    }

    /// Without the port.
    pub fn host(&self) -> &str {
        &self.host
    }

    pub(crate) fn is_loopback(&self) -> bool {
        cascadeboard_model::is_loopback(&self.host)
    }
}

impl fmt::Display for InstanceUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.base)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_instance_are_equal() {
        for text in ["https://acme.example", "https://ACME.example:443/", "https://acme.example/api/now/table/task"] {
            assert_eq!(InstanceUrl::parse(text).unwrap().to_string(), "https://acme.example");
        }
        assert_eq!(InstanceUrl::parse("http://[::1]:81/gate/").unwrap().to_string(), "http://[::1]:81/gate");
    }

    #[test]
    fn an_unsafe_address_is_refused_and_not_repeated() {
        for (text, cause) in [
            ("https://ann:hunter2@acme.example", "a password"),
            ("https://ann:hunter2/x@acme.example", "a password"),
            ("https://acme.example?key=hunter2", "a query"),
            ("https://ann:hunter2", "not a URL"),
            ("hunter2.example", "not a URL"),
            ("http://hunter2.example", "unencrypted"),
            ("http://127.0.0.1.hunter2.example", "unencrypted"),
        ] {
            let message = InstanceUrl::parse(text).unwrap_err().to_string();
            assert!(message.contains(cause) && !message.contains("hunter2"), "{text}: {message}");
        }
    }
}
