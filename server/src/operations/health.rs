//! Checks that the database answers.

use std::time::Duration;

use axum::http::StatusCode;
use cascadeboard_board::Board;

use crate::problem::Problem;

pub const ROUTE: &str = "/healthz";

/// The pool would go on retrying for longer than a load balancer waits.
const TIMEOUT: Duration = Duration::from_secs(3);

/// The cause is left to the log, since anyone may ask.
pub async fn check(board: &Board) -> Result<(), Problem> {
    match tokio::time::timeout(TIMEOUT, board.store().revision()).await {
        Ok(Ok(_)) => Ok(()),
        _ => Err(Problem::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the database is down",
            Some("try again when it is back: the server reconnects by itself".into()),
        )),
    }
}
