//! Making, opening, listing and revoking share links in a browser.

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::{PageResponse, pages};
use cascadeboard_board::{
    Error, Result, Urls,
    access::{Credential, NewShare, ShareState},
};
use cascadeboard_model::query;

use super::{forms, render};
use crate::{
    auth::{Clearance, Routes, cookies, own_origin},
    problem::Problem,
    state::{AppState, RequestContext},
};

/// The server checks the link's own expiry on every request, and opening the link again renews the cookie.
const COOKIE_SECONDS: u32 = 30 * 24 * 3600;

pub fn routes() -> Routes<AppState> {
    Routes::new()
        .get("/share/{secret}", Clearance::Anyone, open)
        .get("/shares", Clearance::Admin, list)
        .post("/shares/{id}/revoke", Clearance::Admin, |context, body| forms::submit(context, body, revoke))
        .post("/b/{b}/shares", Clearance::Admin, create)
}

async fn open(context: RequestContext, headers: HeaderMap) -> Response {
    match enter(&context, &headers).await {
        Ok(response) => response,
        Err(problem) => render::problem(&context.state, &problem, "").await,
    }
}

/// Moves the secret into a cookie, so that it does not stay in the address bar.
async fn enter(context: &RequestContext, headers: &HeaderMap) -> Result<Response, Problem> {
    let (urls, secret) = (&context.board().urls, context.segment("secret"));
    let gone = |detail| Problem::new(StatusCode::GONE, detail, Some("ask whoever sent it for a new one".into()));
    match context.state.authenticator.find(secret).await? {
        Some(Credential::Share { id, link, state: ShareState::Active }) => {
            let cookie = cookies::set(urls, headers, &format!("{}{id}", cookies::SHARE_PREFIX), secret, COOKIE_SECONDS);
            Ok((cookie, Redirect::to(&urls.path(&format!("/s/{}", link.id)))).into_response())
        }
        Some(Credential::Share { state: ShareState::Expired, .. }) => Err(gone("this share link has expired")),
        Some(Credential::Share { state: ShareState::Revoked, .. }) => Err(gone("this share link was revoked")),
        _ => Err(Error::not_found("there is no such share link", "check that all of it was copied").into()),
    }
}

async fn list(context: RequestContext) -> Response {
    render::page(context, |context| Ok(PageResponse::Page(Box::new(pages::shares(context.board(), None)?)))).await
}

query! {
    struct ShareForm {
        link: forms::LinkForm,
        seconds: Option<String>,
    }
}

/// Answers with the page itself, since the address of a redirect would have to carry the secret.
async fn create(mut context: RequestContext, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    context.params = Urls::parse_query(&body);
    let build = move |context: &RequestContext| {
        let (board, ShareForm { link, seconds }) = (context.board(), context.query()?);
        let seconds = seconds.as_deref().map_or(Ok(NewShare::default().seconds), str::parse);
        let seconds = seconds.map_err(|_| Error::invalid("`seconds` is not a whole number", "choose from the list"))?;
        let share = NewShare { page: link.page.unwrap_or_default(), query: link.query.unwrap_or_default(), seconds };
        let mut made = board.create_share(&*context.benchmark()?, share)?;
        if made.url.starts_with('/') {
            made.url.insert_str(0, &own_origin(&board.urls, &headers));
        }
        Ok(PageResponse::Page(Box::new(pages::shares(board, Some(&made))?)))
    };
    ([(header::CACHE_CONTROL, "no-store")], render::page(context, build).await)
}

fn revoke(context: &RequestContext) -> Result<String> {
    context.board().revoke_share(context.segment("id")).map(|()| context.board().urls.path("/shares"))
}
