//! The cookies that hold a session, and the share links that a browser has opened.

use axum::http::{HeaderMap, HeaderName, header};
use cascadeboard_board::Urls;

use super::origin::own_origin;

pub const SESSION: &str = "cascadeboard_session";
/// Each share link has a cookie of its own, so that opening one does not close another.
pub const SHARE_PREFIX: &str = "cascadeboard_share_";

/// The values of the cookies whose names start with `prefix`.
pub fn values<'a>(headers: &'a HeaderMap, prefix: &'a str) -> impl Iterator<Item = &'a str> {
    // Cut as bytes, since another site of the same domain may have set a cookie that is not ASCII.
    let cookies = headers.get_all(header::COOKIE).iter().flat_map(|line| line.as_bytes().split(|byte| *byte == b';'));
    let pairs = cookies.filter_map(|cookie| str::from_utf8(cookie).ok()?.trim().split_once('='));
    pairs.filter(move |(name, _)| name.starts_with(prefix)).map(|(_, value)| value)
}

/// `Lax` lets a link from a chat or a review open signed in, and sends nothing with another site's forms.
pub fn set(urls: &Urls, request: &HeaderMap, name: &str, value: &str, seconds: u32) -> [(HeaderName, String); 2] {
    let path = if urls.base().is_empty() { "/" } else { urls.base() };
    let secure = if own_origin(urls, request).starts_with("https:") { "; Secure" } else { "" };
    [
        (header::SET_COOKIE, format!("{name}={value}; Path={path}; Max-Age={seconds}; HttpOnly; SameSite=Lax{secure}")),
        (header::CACHE_CONTROL, "no-store".into()),
    ]
}
