//! Identifies a request's viewer, and checks them against the clearance that its route needs.

use std::sync::Arc;

use axum::{
    extract::MatchedPath,
    http::{StatusCode, header, request::Parts},
};
use cascadeboard_board::{
    Board,
    access::{Clearance, Credential, ShareState, Viewer},
};
use cascadeboard_model::{Disclosure, Keyword};

use super::{
    authenticator::{AuthConfig, Authenticator},
    cookies, origin,
    routes::Policy,
};
use crate::{operations::health, problem::Problem};

/// Bounds the work that one request's cookies can cause.
const MOST_COOKIES: usize = 50;

/// Who is asking, and the board as they may see it.
pub struct Access {
    pub viewer: Viewer,
    pub board: Arc<Board>,
    /// What to say in place of a refusal, to one who came by a share link that no longer works.
    pub ending: Option<&'static str>,
}

/// Fills in `access`, which starts as a stranger's. A refusal fills it in too, since its page and the log name the viewer.
pub async fn authorize(
    access: &mut Access,
    authenticator: &Arc<Authenticator>,
    config: AuthConfig,
    policy: &Policy,
    request: &Parts,
) -> Result<(), Problem> {
    let route = request.extensions.get::<MatchedPath>().map(MatchedPath::as_str);
    let urls = &access.board.urls;
    origin::check_origin(urls, &request.method, &request.headers)?;
    // A load balancer asks by IP address, and must get its answer when the keyring cannot be read.
    if route == Some(health::ROUTE) && config.is_exposed {
        return Ok(());
    }
    let is_asset = route.is_some_and(|route| policy.is_asset(route));
    if !is_asset {
        authenticator.look_for_changes().await;
    }
    // With no route there is only a 404 to see.
    let needed = route.map_or(Clearance::Scores, |route| policy.needed(&request.method, route));
    if config.asks_for_no_token(&*authenticator.keyring().await?) {
        // On a network the server cannot know its own host names unless it is told one.
        if !config.is_exposed || !urls.origin().is_empty() {
            origin::check_host(urls, &request.headers)?;
        }
        access.viewer = Viewer::Owner;
    } else if !is_asset {
        identify(access, config, credentials(authenticator, request).await?, &request.uri.to_string(), needed);
    }
    if let Some(ending) = access.ending.filter(|_| matches!(needed, Clearance::Scores | Clearance::Share)) {
        return Err(Problem::new(StatusCode::UNAUTHORIZED, ending, Some("ask whoever sent it for a new one".into())));
    }
    access.ending = None;
    require(&access.viewer, needed)?;
    if !request.method.is_safe() {
        // A database that is down is reported at once, and not after a long upload.
        health::check(&access.board).await?;
    }
    Ok(())
}

fn identify(access: &mut Access, config: AuthConfig, credentials: Vec<Credential>, address: &str, needed: Clearance) {
    let (mut links, mut ended) = (Vec::new(), Vec::new());
    for credential in credentials {
        match credential {
            Credential::Token(token) | Credential::Session(token) => {
                access.viewer = Viewer::Member { token: token.id, name: token.name, role: token.role };
                return;
            }
            Credential::Share { grant, state: ShareState::Active, .. } => links.push(grant),
            Credential::Share { grant, state, .. } => ended.push((grant.link.id, state)),
        }
    }
    if config.public_read {
        access.viewer = Viewer::Public;
        return;
    }
    // The pages of a link have its id in their address, which tells the links of one browser apart.
    ended.retain(|(id, _)| links.iter().all(|grant| grant.link.id != *id));
    let named = ended.iter().find(|(id, _)| address.contains(id.as_str()));
    access.ending = named.or(ended.last().filter(|_| links.is_empty())).and_then(|(_, state)| state.ending());
    if !links.is_empty() {
        let scores_only = links.iter().all(|grant| grant.shows == Disclosure::Scores);
        // A route that has not declared itself fit for a scores-only link gets nothing through one.
        links.retain(|grant| needed <= Clearance::Scores || grant.shows > Disclosure::Scores);
        (access.viewer, access.board) =
            (Viewer::Guest { scores_only }, Arc::new(access.board.narrowed(links, address)));
    }
}

/// The tokens, sessions and share links that the request's secrets stand for.
async fn credentials(authenticator: &Arc<Authenticator>, request: &Parts) -> Result<Vec<Credential>, Problem> {
    // Other schemes are left alone, since a proxy may ask for a password of its own.
    let given = request.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    if let Some((_, secret)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) {
        let credential = authenticator.find(secret.trim()).await?;
        return Ok(vec![credential.ok_or_else(Problem::wrong_token)?]);
    }
    let named = |prefix| cookies::values(&request.headers, prefix);
    let secrets: Vec<_> = named(cookies::SESSION).chain(named(cookies::SHARE_PREFIX)).take(MOST_COOKIES).collect();
    let keyring = authenticator.keyring().await?;
    let mut credentials: Vec<_> = secrets.iter().filter_map(|secret| keyring.find(secret)).collect();
    let has_session = credentials.iter().any(|credential| matches!(credential, Credential::Session(_)));
    if !has_session && let Some(unknown) = secrets.iter().find(|secret| keyring.find(secret).is_none()) {
        // A stale cookie must not keep its holder from what is open to all while the database is down.
        credentials.extend(authenticator.find(unknown).await.ok().flatten());
    }
    Ok(credentials)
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
        Viewer::Guest { scores_only: true } if needed == Clearance::Share => {
            Problem::new(StatusCode::FORBIDDEN, "this share link shows scores only", Some("ask whoever sent it".into()))
        }
        Viewer::Guest { .. } => {
            Problem::new(StatusCode::FORBIDDEN, format!("{needs}, not a share link"), Some(how.into()))
        }
        _ => Problem::new(StatusCode::UNAUTHORIZED, needs, Some(how.into())),
    })
}
