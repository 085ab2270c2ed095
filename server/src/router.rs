//! Puts the API and the site together behind the guard, under the base path.

use std::{any::Any, sync::Arc};

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderValue, StatusCode, header},
    middleware::{Next, from_fn, from_fn_with_state, map_response},
    response::{IntoResponse, Response},
};
use cascadeboard_board::access::Viewer;
use tower::ServiceExt;
use tower_http::catch_panic::CatchPanicLayer;

use crate::{
    api,
    auth::{self, Access, Policy},
    monitoring,
    operations::{caching, log, metrics},
    problem::Problem,
    site,
    state::AppState,
};

/// Of any request but an upload.
pub(crate) const MOST_BODY_BYTES: usize = 1 << 20;

pub fn router(state: AppState) -> Router {
    let (routes, policy) = api::routes().merge(site::routes()).merge(monitoring::routes()).into_parts();
    with_middleware(routes.route_layer(from_fn_with_state(state.clone(), api::warnings::add)), policy, state)
}

fn with_middleware(routes: Router<AppState>, policy: Policy, state: AppState) -> Router {
    let base = state.board.urls.base().to_owned();
    let routes = routes
        .fallback(site::not_found)
        .method_not_allowed_fallback(async || {
            Problem::new(StatusCode::METHOD_NOT_ALLOWED, "this address does not take that method", None)
        })
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(from_fn(caching::revalidate))
        .layer(from_fn_with_state((state.clone(), Arc::new(policy)), guard))
        .layer(CatchPanicLayer::custom(on_panic))
        .layer(map_response(with_safe_headers))
        .layer(from_fn_with_state(state.metrics.clone(), log::observe))
        .with_state(state);
    Router::new().fallback_service(routes.map_request(move |request| without_base(request, &base)))
}

pub(crate) fn on_panic(_: Box<dyn Any + Send>) -> Response {
    Problem::new(StatusCode::INTERNAL_SERVER_ERROR, "cascadeboard has a bug, which its log describes", None)
        .into_response()
}

/// Refuses a request, or hands its route the state as the viewer may see it.
async fn guard(State((state, policy)): State<(AppState, Arc<Policy>)>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    let mut access = Access { viewer: Viewer::Stranger, board: state.board.clone(), ending: None };
    let authorized = auth::authorize(&mut access, &state.authenticator, state.auth_config, &policy, &head).await;
    let state = AppState { viewer: access.viewer.clone(), board: access.board, ..state };
    let is_for_program = head.uri.path().starts_with("/api/") || head.uri.path() == metrics::ROUTE;
    let mut response = match authorized {
        Ok(()) => {
            head.extensions.insert(state);
            next.run(Request::from_parts(head, body)).await
        }
        Err(problem) if is_for_program => problem.into_response(),
        Err(problem) => site::refusal(&state, &problem, access.ending, &head).await,
    };
    if access.viewer.has_credential() {
        // Else Back would show it from the browser's cache, after a sign-out too.
        response.headers_mut().entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("private, no-store"));
    }
    // For the log.
    response.extensions_mut().insert(access.viewer);
    response
}

/// A header that the route has set stays, such as a page's content security policy.
async fn with_safe_headers(mut response: Response) -> Response {
    let defaults = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; frame-ancestors 'none'"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    for (name, value) in defaults {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// A proxy may pass the base path on or strip it, so both forms are served.
fn without_base(mut request: Request, base: &str) -> Request {
    let target = request.uri().path_and_query().map_or("/", |target| target.as_str());
    let rest =
        target.strip_prefix(base).filter(|rest| !base.is_empty() && (rest.is_empty() || rest.starts_with(['/', '?'])));
    if let Some(uri) = rest.and_then(|rest| format!("/{}", rest.trim_start_matches('/')).parse().ok()) {
        *request.uri_mut() = uri;
    }
    request
}

#[cfg(test)]
mod tests {
    use axum::{body::Body, routing::get};
    use cascadeboard_board::{
        Board, Urls,
        access::{NewToken, Role},
    };
    use cascadeboard_testing::ScratchDatabase;

    use super::*;
    use crate::auth::{Clearance, Routes};

    #[test]
    fn a_route_or_a_method_that_declares_no_role_is_for_admins_alone() {
        let (database, runtime) = (ScratchDatabase::create(), tokio::runtime::Runtime::new().unwrap());
        let board = Board::open(&database.address, runtime.handle().clone(), Urls::default()).unwrap();
        let [writer, admin] = [("writer", Role::Write), ("admin", Role::Admin)]
            .map(|(name, role)| board.create_token(&NewToken { name: name.into(), role }).unwrap().secret);
        let (routes, policy) = Routes::new().get("/declared", Clearance::Read, async || ()).under("/api").into_parts();
        let routes = routes.route("/api/undeclared", get(async || ()));
        let router = with_middleware(routes, policy, AppState::new(board));
        let statuses = |method: &str, path: &str| {
            [&writer, &admin].map(|secret| {
                let request = Request::builder().method(method).uri(path);
                let request = request.header(header::AUTHORIZATION, format!("Bearer {secret}")).body(Body::empty());
                runtime.block_on(router.clone().oneshot(request.unwrap())).unwrap().status().as_u16()
            })
        };
        assert_eq!(statuses("GET", "/api/declared"), [200, 200]);
        assert_eq!(statuses("HEAD", "/api/declared"), [200, 200]);
        assert_eq!(statuses("POST", "/api/declared"), [403, 405]);
        assert_eq!(statuses("GET", "/api/undeclared"), [403, 200]);
    }
}
