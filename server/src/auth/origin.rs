//! Refuses cross-site requests (CSRF), and requests for a foreign host name.

use axum::http::{HeaderMap, Method, StatusCode, uri::Authority};
use cascadeboard_board::Urls;
use cascadeboard_model::{is_loopback, quoted};

use crate::problem::Problem;

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name).map(|value| value.to_str().unwrap_or("?"))
}

fn without_scheme(origin: &str) -> Option<&str> {
    origin.split_once("://").map(|(_, authority)| authority)
}

fn host_of(authority: &str) -> Option<String> {
    let parsed: Authority = authority.parse().ok().filter(|_| !authority.contains('@'))?;
    Some(parsed.host().to_ascii_lowercase())
}

fn foreign(detail: String) -> Problem {
    let help = "if that is this server's own address, start the server with it as --public-url";
    Problem::new(StatusCode::FORBIDDEN, detail, Some(help.into()))
}

/// The scheme and host that the user reaches this server by.
pub fn own_origin(urls: &Urls, headers: &HeaderMap) -> String {
    if !urls.origin().is_empty() {
        return urls.origin().into();
    }
    let scheme = if header(headers, "x-forwarded-proto") == Some("https") { "https" } else { "http" };
    format!("{scheme}://{}", header(headers, "host").unwrap_or("localhost"))
}

/// Stops DNS rebinding: any site can point a name of its own at 127.0.0.1, and then read what is served under it.
pub fn check_host(urls: &Urls, headers: &HeaderMap) -> Result<(), Problem> {
    let Some(given) = header(headers, "host") else { return Ok(()) };
    let public = without_scheme(urls.origin()).and_then(host_of);
    if host_of(given).is_some_and(|host| is_loopback(&host) || Some(host) == public) {
        return Ok(());
    }
    Err(foreign(format!("this server does not answer to the host {}", quoted(given))))
}

pub fn check_origin(urls: &Urls, method: &Method, headers: &HeaderMap) -> Result<(), Problem> {
    let site = header(headers, "sec-fetch-site");
    let origin = header(headers, "origin");
    let is_ours = match origin {
        // `Sec-Fetch-Site` is set by the browser, so it holds behind a proxy that rewrites `Host` too.
        _ if site == Some("same-origin") => true,
        Some(origin) => {
            let is_host =
                |authority: &str| header(headers, "host").is_some_and(|host| host.eq_ignore_ascii_case(authority));
            origin.eq_ignore_ascii_case(urls.origin()) || without_scheme(origin).is_some_and(is_host)
        }
        None => method.is_safe() || site.is_none_or(|site| site == "none"),
    };
    if is_ours {
        return Ok(());
    }
    Err(foreign(format!(
        "this server takes no requests from the pages of {}",
        origin.map_or("other sites".into(), quoted)
    )))
}
