//! Stands before every route, and hands it the state as its viewer may see it.

use std::sync::Arc;

use axum::{
    extract::{MatchedPath, Request, State},
    http::{StatusCode, header, request::Parts},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cascadeboard_board::access::{Clearance, Key, ShareState, Viewer};
use cascadeboard_model::Keyword;

use super::{cookies, origin, policy};
use crate::{AppState, operations::health, problem::Problem, site};

/// Bounds the work that one request's cookies can cause.
const MOST_COOKIES: usize = 50;

pub async fn guard(State(mut state): State<AppState>, request: Request, next: Next) -> Response {
    let (mut head, body) = request.into_parts();
    state.viewer = Viewer::Stranger;
    let admitted = admit(&mut state, &head).await;
    let viewer = state.viewer.clone();
    let mut response = match admitted {
        Ok(()) => {
            head.extensions.insert(state);
            next.run(Request::from_parts(head, body)).await
        }
        Err(problem) if head.uri.path().starts_with("/api/") || head.uri.path() == "/metrics" => {
            problem.into_response()
        }
        Err(problem) => site::refusal(&state, &problem, &head).await,
    };
    // For the log.
    response.extensions_mut().insert(viewer);
    response
}

async fn admit(state: &mut AppState, request: &Parts) -> Result<(), Problem> {
    let route = request.extensions.get::<MatchedPath>().map(MatchedPath::as_str);
    let (urls, admission) = (&state.board.urls, state.admission);
    origin::check_origin(urls, &request.method, &request.headers)?;
    // A load balancer asks by address, and must get its answer when the keyring cannot be read.
    if route == Some("/healthz") && admission.is_exposed {
        return Ok(());
    }
    let keyring = state.door.keyring().await?;
    if admission.asks_for_no_token(&keyring) {
        // On a network the server cannot know its own names unless it is told one.
        if !admission.is_exposed || !urls.origin().is_empty() {
            origin::check_host(urls, &request.headers)?;
        }
        state.viewer = Viewer::Owner;
    } else if !route.is_some_and(site::is_asset) {
        identify(state, request).await?;
    }
    // With no route there is only a 404 to see.
    require(&state.viewer, route.map_or(Clearance::Share, |route| policy::needed(&request.method, route)))?;
    if !request.method.is_safe() {
        // Said at once, and not after a long upload.
        health::check(&state.board).await?;
    }
    Ok(())
}

async fn identify(state: &mut AppState, request: &Parts) -> Result<(), Problem> {
    let mut links = Vec::new();
    for key in keys(state, request).await? {
        match key {
            Key::Token(token) | Key::Session(token) => {
                state.viewer = Viewer::Member { name: token.name, role: token.role };
                return Ok(());
            }
            Key::Share { link, state: ShareState::Active, .. } => links.push(link),
            Key::Share { .. } => {}
        }
    }
    if state.admission.public_read {
        state.viewer = Viewer::Public;
    } else if !links.is_empty() {
        state.viewer = Viewer::Guest;
        state.board = Arc::new(state.board.narrowed(links));
    }
    Ok(())
}

async fn keys(state: &AppState, request: &Parts) -> Result<Vec<Key>, Problem> {
    // Other schemes are left alone, since a proxy may ask for a password of its own.
    let given = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((_, secret)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        let key = state.door.find(secret.trim()).await?;
        return Ok(vec![key.ok_or_else(Problem::wrong_token)?]);
    }
    let named = |prefix| cookies::values(&request.headers, prefix);
    let secrets: Vec<_> = named(cookies::SESSION).chain(named(cookies::SHARE_PREFIX)).take(MOST_COOKIES).collect();
    let keyring = state.door.keyring().await?;
    let mut keys: Vec<_> = secrets.iter().filter_map(|secret| keyring.find(secret)).collect();
    let has_session = keys.iter().any(|key| matches!(key, Key::Session(_)));
    if !has_session && let Some(unknown) = secrets.iter().find(|secret| keyring.find(secret).is_none()) {
        // A stale cookie must not keep its holder from what is open to all while the database is down.
        keys.extend(state.door.find(unknown).await.ok().flatten());
    }
    Ok(keys)
}

fn require(viewer: &Viewer, needed: Clearance) -> Result<(), Problem> {
    if viewer.clearance() >= needed {
        return Ok(());
    }
    let needs = format!("this needs a token with the {} role", needed.max(Clearance::Read).key());
    let how = "sign in, send the header `Authorization: Bearer TOKEN`, or for a command set CASCADEBOARD_TOKEN";
    Err(match viewer {
        Viewer::Member { role, .. } => Problem::new(
            StatusCode::FORBIDDEN,
            format!("{needs}, and yours has {}", role.key()),
            Some("ask an admin for one".into()),
        ),
        Viewer::Guest => Problem::new(StatusCode::FORBIDDEN, format!("{needs}, not a share link"), Some(how.into())),
        _ => Problem::new(StatusCode::UNAUTHORIZED, needs, Some(how.into())),
    })
}
