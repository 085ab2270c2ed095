//! The cookies that hold a session, the share links that a browser has opened, and that the demo's guide was dismissed.

use axum::http::{HeaderMap, HeaderName, header};
use cascadeboard_board::Urls;
use cookie::{Cookie, SameSite, time::Duration};

use super::origin::own_origin;

pub const GUIDE: &str = "cascadeboard_guide";
pub const SESSION: &str = "cascadeboard_session";
/// Each share link has a cookie of its own, so that opening one does not close another.
pub const SHARE_PREFIX: &str = "cascadeboard_share_";

/// The values of the cookies whose names start with `prefix`.
pub fn values<'a>(headers: &'a HeaderMap, prefix: &'a str) -> impl Iterator<Item = String> {
    // Read lossily, since another site of the same domain may have set a cookie that is not UTF-8.
    let lines = headers.get_all(header::COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.filter(move |cookie| cookie.name().starts_with(prefix)).map(|cookie| cookie.value().to_owned())
}

/// The headers that set a cookie.
pub fn set(urls: &Urls, request: &HeaderMap, name: &str, value: &str, seconds: u32) -> [(HeaderName, String); 2] {
    let cookie = Cookie::build((name, value))
        .path(if urls.base().is_empty() { "/" } else { urls.base() })
        .max_age(Duration::seconds(seconds.into()))
        .http_only(true)
        // `Lax` lets a link from a chat or a review open signed in, and sends nothing with another site's forms.
        .same_site(SameSite::Lax)
        .secure(own_origin(urls, request).starts_with("https:"));
    [(header::SET_COOKIE, cookie.to_string()), (header::CACHE_CONTROL, "no-store".into())]
}
