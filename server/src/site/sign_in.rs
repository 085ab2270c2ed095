//! Signing in and out, and what a browser sees when it is turned away.

use axum::{
    body::Bytes,
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Redirect, Response},
};
use cascadeboard_app::pages;
use cascadeboard_board::{
    Urls,
    access::{Credential, SESSION_SECONDS},
};

use super::{forms::BackField, render};
use crate::{
    auth::{Clearance, Routes, cookies},
    operations::client_address::ClientAddress,
    problem::Problem,
    state::{AppState, RequestContext},
};

pub fn routes() -> Routes<AppState> {
    Routes::new().get("/sign-in", Clearance::Anyone, form).post("/sign-in", Clearance::Anyone, sign_in).post(
        "/sign-out",
        Clearance::Anyone,
        sign_out,
    )
}

/// Shows the sign-in form in place of a page that needs a token. Signing in leads back to that page.
pub async fn refusal(state: &AppState, problem: &Problem, ending: Option<&str>, request: &Parts) -> Response {
    if problem.status_code() != StatusCode::UNAUTHORIZED {
        return render::problem(state, problem, "").await;
    }
    let wanted = request.uri.path_and_query().filter(|_| request.method.is_safe());
    let back = state.board.urls.path(wanted.map_or("/", |wanted| wanted.as_str()));
    let urls = &state.board.urls;
    let page =
        ending.map_or_else(|| pages::sign_in(urls, &back, None), |ending| pages::link_ended(urls, ending, &back));
    (problem.headers(), render::document(state, StatusCode::UNAUTHORIZED, page, 0).await).into_response()
}

/// The form's `back`, if that is on this site, and else the first page.
pub(super) fn back(context: &RequestContext) -> String {
    let home = context.board().urls.path("/");
    let is_ours = |address: &String| {
        address.starts_with(&home)
            && !address.starts_with("//")
            && address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    context.query().ok().and_then(|BackField { back }| back).filter(is_ours).unwrap_or(home)
}

async fn form(context: RequestContext) -> Response {
    render::document(&context.state, StatusCode::OK, pages::sign_in(&context.board().urls, &back(&context), None), 0)
        .await
}

async fn sign_in(mut context: RequestContext, client: ClientAddress, headers: HeaderMap, body: Bytes) -> Response {
    // A token in the query would end up in a proxy's log.
    context.params = Urls::parse_query(&body);
    let (state, back) = (context.state.clone(), back(&context));
    let urls = &state.board.urls;
    match start_session(context, client).await {
        Ok(secret) => (cookies::set(urls, &headers, cookies::SESSION, &secret, SESSION_SECONDS), Redirect::to(&back))
            .into_response(),
        Err(problem) => {
            let refusal =
                format!("Not signed in: {}; {}.", problem.detail, problem.help.as_deref().unwrap_or("try again"));
            let page = pages::sign_in(urls, &back, Some(&refusal));
            (problem.headers(), render::document(&state, problem.status_code(), page, 0).await).into_response()
        }
    }
}

async fn start_session(context: RequestContext, client: ClientAddress) -> Result<String, Problem> {
    let secret = context.params.get("token").unwrap_or_default().trim();
    let Some(Credential::Token(token)) = context.state.authenticator.attempt(client, secret).await? else {
        return Err(Problem::wrong_token());
    };
    context.blocking(move |context| context.board().start_session(&token)).await
}

async fn sign_out(context: RequestContext, headers: HeaderMap) -> Response {
    let (state, secret) = (context.state.clone(), cookies::values(&headers, cookies::SESSION).next());
    let urls = &state.board.urls;
    match context.blocking(move |context| secret.map_or(Ok(()), |secret| context.board().end_session(&secret))).await {
        Ok(()) => {
            (cookies::set(urls, &headers, cookies::SESSION, "", 0), Redirect::to(&urls.path("/"))).into_response()
        }
        Err(problem) => render::problem(&state, &problem, "").await,
    }
}
