//! `pipe`: the API and the pages over standard input and output, for the Python package. It opens no port that others could reach.

use axum::{
    Router,
    extract::{DefaultBodyLimit, Request, State},
    middleware::{Next, from_fn_with_state},
    response::{IntoResponse, Response},
};
use cascadeboard_board::Error;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::TokioIo;
use tokio::{io, task::spawn_blocking};
use tower::ServiceExt;
use tower_http::catch_panic::CatchPanicLayer;

use super::{CliResult, Context, Failure, say};
use crate::{
    api,
    problem::Problem,
    router::{MOST_BODY_BYTES, on_panic},
    site,
    state::AppState,
};

/// Prints where the pages are, and then speaks HTTP/1.1 until its input ends.
pub fn serve(context: &Context) -> CliResult {
    let state = context.open()?.clone();
    // Whoever can open the database may do anything, so no guard stands before these routes.
    let routes: Router = api::routes()
        .merge(site::routes())
        .into_parts()
        .0
        .route_layer(from_fn_with_state(state.clone(), api::warnings::add))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .layer(from_fn_with_state(state.clone(), catch_up))
        .layer(CatchPanicLayer::custom(on_panic))
        .with_state(state);
    say(context.site())?;
    let stream = TokioIo::new(io::join(io::stdin(), io::stdout()));
    let connection =
        http1::Builder::new().serve_connection(stream, service_fn(|request| routes.clone().oneshot(request)));
    context.runtime.block_on(connection).map_err(Failure::other)
}

/// Other processes write to the database too.
async fn catch_up(State(state): State<AppState>, request: Request, next: Next) -> Response {
    // On a thread of its own: blocking this one again would swallow the wake-up of standard input.
    let refreshed = spawn_blocking(move || state.board.refresh()).await;
    match refreshed.unwrap_or_else(|panic| Err(Error::internal(panic))) {
        Ok(()) => next.run(request).await,
        Err(error) => Problem::from(error).into_response(),
    }
}
