//! Signing in and out, and what a browser sees when it is turned away.

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, StatusCode, request::Parts},
    response::{IntoResponse, Redirect, Response},
    routing::{get, post},
};
use cascadeboard_app::pages;
use cascadeboard_board::{
    Urls,
    access::{Key, SESSION_SECONDS},
};

use super::render;
use crate::{
    AppState,
    access::{Caller, cookies},
    problem::Problem,
    state::Asked,
};

pub fn routes() -> Router<AppState> {
    Router::new().route("/sign-in", get(form).post(sign_in)).route("/sign-out", post(sign_out))
}

/// The form stands in place of the page that was wanted, and leads back to it.
pub async fn refusal(state: &AppState, problem: &Problem, request: &Parts) -> Response {
    if problem.status_code() != StatusCode::UNAUTHORIZED {
        return render::problem(state, problem, "").await;
    }
    let wanted = request.uri.path_and_query().filter(|_| request.method.is_safe());
    let back = state.board.urls.path(wanted.map_or("/", |wanted| wanted.as_str()));
    let page = pages::sign_in(&state.board.urls, &back, None);
    (problem.headers(), render::document(state, StatusCode::UNAUTHORIZED, page, 0).await).into_response()
}

/// The form's `back`, if that is on this site, and else the first page.
fn back(asked: &Asked) -> String {
    let home = asked.board().urls.path("/");
    let is_ours = |address: &&str| {
        address.starts_with(&home)
            && !address.starts_with("//")
            && address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    asked.params.get("back").filter(is_ours).map_or(home.clone(), Into::into)
}

async fn form(asked: Asked) -> Response {
    render::document(&asked.state, StatusCode::OK, pages::sign_in(&asked.board().urls, &back(&asked), None), 0).await
}

async fn sign_in(mut asked: Asked, caller: Caller, headers: HeaderMap, body: Bytes) -> Response {
    // A token in the query would end up in a proxy's log.
    asked.params = Urls::parse_query(&body);
    let (state, back) = (asked.state.clone(), back(&asked));
    let urls = &state.board.urls;
    match start_session(asked, caller).await {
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

async fn start_session(asked: Asked, caller: Caller) -> Result<String, Problem> {
    let secret = asked.params.get("token").unwrap_or_default().trim();
    let Some(Key::Token(token)) = asked.state.door.attempt(caller, secret).await? else {
        return Err(Problem::wrong_token());
    };
    asked.blocking(move |asked| asked.board().start_session(&token)).await
}

async fn sign_out(asked: Asked, headers: HeaderMap) -> Response {
    let (state, secret) = (asked.state.clone(), cookies::values(&headers, cookies::SESSION).next().map(String::from));
    let urls = &state.board.urls;
    match asked.blocking(move |asked| secret.map_or(Ok(()), |secret| asked.board().end_session(&secret))).await {
        Ok(()) => {
            (cookies::set(urls, &headers, cookies::SESSION, "", 0), Redirect::to(&urls.path("/"))).into_response()
        }
        Err(problem) => render::problem(&state, &problem, "").await,
    }
}
