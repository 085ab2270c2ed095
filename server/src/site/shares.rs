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
use cascadeboard_model::{Disclosure, query};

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
        // The address that the page of a new link is left at.
        .get("/b/{b}/shares", Clearance::Admin, list)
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
    match context.state.authenticator.find(secret).await? {
        Some(Credential::Share { id, grant, state: ShareState::Active }) => {
            let cookie = cookies::set(urls, headers, &format!("{}{id}", cookies::SHARE_PREFIX), secret, COOKIE_SECONDS);
            Ok((cookie, Redirect::to(&urls.short_link(&grant.link.id))).into_response())
        }
        Some(Credential::Share { state, .. }) => {
            let page = pages::link_ended(urls, state.ending().unwrap_or_default(), &urls.path("/"));
            Ok(render::document(&context.state, StatusCode::GONE, page, 0).await)
        }
        _ => Err(Error::not_found("there is no such share link", "check that all of it was copied").into()),
    }
}

async fn list(context: RequestContext) -> Response {
    render::page(context, |context| Ok(PageResponse::Page(Box::new(pages::shares(context.board(), None)?)))).await
}

query! {
    struct ShareForm {
        link: forms::LinkForm,
        name: Option<String>,
        seconds: Option<String>,
        shows: Disclosure,
        /// The short link whose runs the form listed.
        listed: Option<String>,
        /// The database's, when the form was shown. Making a link raises it, so the next form makes another.
        revision: Option<String>,
    }
}

/// Answers with the page itself, since the address of a redirect would have to carry the secret.
async fn create(mut context: RequestContext, headers: HeaderMap, body: Bytes) -> impl IntoResponse {
    context.params = Urls::parse_query(&body);
    let build = move |context: &RequestContext| {
        let (board, ShareForm { link, name, seconds, shows, listed, revision }) = (context.board(), context.query()?);
        let seconds = seconds.as_deref().map_or(Ok(NewShare::default().seconds), str::parse);
        let seconds = seconds.map_err(|_| Error::invalid("`seconds` is not a whole number", "choose from the list"))?;
        let (page, query) = (link.page.unwrap_or_default(), link.query.unwrap_or_default());
        let (benchmark, share) =
            (context.benchmark()?, NewShare { page, query, name: name.unwrap_or_default(), seconds, shows });
        if listed
            .is_some_and(|listed| board.preview_share(&benchmark, &share).is_ok_and(|now| now.link != listed.as_str()))
        {
            let message = "no link was made, since the page's runs are no longer those that the form listed";
            return Err(Error::invalid(message, "go back, reload the page, and look at the list again"));
        }
        // The session's secret makes the link's unguessable, and the form makes it the same on a reload.
        let session =
            cookies::values(&headers, cookies::SESSION).find(|secret| context.state.authenticator.is_session(secret));
        let seed =
            revision.and(session).map(|session| [session.as_bytes(), benchmark.row.id.as_bytes(), &body].concat());
        let mut made = board.create_share(&benchmark, &share, seed.as_deref())?;
        if made.url.starts_with('/') {
            made.url.insert_str(0, &own_origin(&board.urls, &headers));
        }
        Ok(PageResponse::Page(Box::new(pages::shares(
            board,
            Some(&made).filter(|made| made.share.state == ShareState::Active),
        )?)))
    };
    ([(header::CACHE_CONTROL, "no-store")], render::page(context, build).await)
}

fn revoke(context: &RequestContext) -> Result<String> {
    context.board().revoke_share(context.segment("id")).map(|()| context.board().urls.path("/shares"))
}
