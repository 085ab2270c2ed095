//! An error as an HTTP response: the problem details of RFC 9457.

use axum::{
    Json,
    http::{HeaderMap, HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use cascadeboard_board::{Error, ErrorKind};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// How long a caller who has failed too often must wait, at most.
pub const RETRY_SECONDS: u64 = 60;

#[derive(Debug, Clone, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    pub title: String,
    pub status: u16,
    /// What was wrong, and where. A refused import has one fault a line.
    pub detail: String,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>, help: Option<String>) -> Self {
        Self {
            title: status.canonical_reason().unwrap_or_default().into(),
            status: status.as_u16(),
            detail: detail.into(),
            help,
        }
    }

    pub fn wrong_token() -> Self {
        let help = "check that all of it was copied, or ask an admin for a new one";
        Self::new(StatusCode::UNAUTHORIZED, "that token is wrong, or was revoked", Some(help.into()))
    }

    /// The headers that the status requires.
    pub fn headers(&self) -> HeaderMap {
        HeaderMap::from_iter(match self.status_code() {
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, RETRY_SECONDS.into())),
            _ => None,
        })
    }

    pub fn status_code(&self) -> StatusCode {
        StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR)
    }
}

impl From<&Error> for Problem {
    fn from(error: &Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Deleted => StatusCode::GONE,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        if status.is_server_error() {
            tracing::error!(%error, "a request failed");
        }
        Self::new(status, error.to_string(), error.help())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self::from(&error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        (self.status_code(), self.headers(), [(header::CONTENT_TYPE, "application/problem+json")], Json(self))
            .into_response()
    }
}
