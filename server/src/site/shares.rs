//! Making, opening, listing and revoking share links in a browser.

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use cascadeboard_app::{Reply, pages};
use cascadeboard_board::{
    Error, Result, Urls,
    access::{Key, NewShare, ShareState},
};

use super::{forms, render};
use crate::{
    AppState,
    access::{cookies, own_origin},
    problem::Problem,
    state::Asked,
};

/// The server checks the link's own expiry on every request, and opening the link again renews the cookie.
const COOKIE_SECONDS: u32 = 30 * 24 * 3600;

pub fn routes() -> Router<AppState> {
    Router::new()
        .route("/share/{secret}", get(open))
        .route("/shares", get(list))
        .route("/shares/{id}/revoke", post(|asked, body| forms::submit(asked, body, revoke)))
        .route("/b/{b}/shares", post(create))
}

async fn open(asked: Asked, headers: HeaderMap) -> Response {
    match enter(&asked, &headers).await {
        Ok(response) => response,
        Err(problem) => render::problem(&asked.state, &problem, "").await,
    }
}

/// Moves the secret into a cookie, so that it does not stay in the address bar.
async fn enter(asked: &Asked, headers: &HeaderMap) -> Result<Response, Problem> {
    let (urls, secret) = (&asked.board().urls, asked.segment("secret"));
    let gone = |detail| Problem::new(StatusCode::GONE, detail, Some("ask whoever sent it for a new one".into()));
    match asked.state.door.find(secret).await? {
        Some(Key::Share { id, link, state: ShareState::Active }) => {
            let cookie = cookies::set(urls, headers, &format!("{}{id}", cookies::SHARE_PREFIX), secret, COOKIE_SECONDS);
            Ok((cookie, Redirect::to(&urls.path(&format!("/s/{}", link.id)))).into_response())
        }
        Some(Key::Share { state: ShareState::Expired, .. }) => Err(gone("this share link has expired")),
        Some(Key::Share { state: ShareState::Revoked, .. }) => Err(gone("this share link was revoked")),
        _ => Err(Error::not_found("there is no such share link", "check that all of it was copied").into()),
    }
}

async fn list(asked: Asked) -> Response {
    render::page(asked, |asked| Ok(Reply::Page(Box::new(pages::shares(asked.board(), None)?)))).await
}

/// Answers with the page itself, since the address of a redirect would have to carry the secret.
async fn create(mut asked: Asked, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    asked.params = Urls::parse_query(&body);
    let build = move |asked: &Asked| {
        let (board, field) = (asked.board(), |name| asked.params.get(name).unwrap_or_default().into());
        let seconds = asked.params.get("seconds").map_or(Ok(NewShare::default().seconds), str::parse);
        let seconds = seconds.map_err(|_| Error::invalid("`seconds` is not a whole number", "choose from the list"))?;
        let share = NewShare { page: field("page"), query: field("query"), seconds };
        let mut made = board.create_share(&*asked.benchmark()?, share)?;
        if made.url.starts_with('/') {
            made.url.insert_str(0, &own_origin(&board.urls, &headers));
        }
        Ok(Reply::Page(Box::new(pages::shares(board, Some(&made))?)))
    };
    ([(header::CACHE_CONTROL, "no-store")], render::page(asked, build).await)
}

fn revoke(asked: &Asked) -> Result<String> {
    asked.board().revoke_share(asked.segment("id")).map(|()| asked.board().urls.path("/shares"))
}
