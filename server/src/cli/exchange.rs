//! A command's request to the API and the reading of its response, alike in this process and over a network.

use std::io::{self, Write};

use axum::http::{HeaderMap, Method, Request, Response, StatusCode, header};
use cascadeboard_board::Urls;
use cascadeboard_model::Params;
use serde::de::DeserializeOwned;

use super::failure::{CliResult, Failure};
use crate::problem::Problem;

/// `path` is below `/api/v1`.
pub fn request<B>(method: Method, path: &str, params: &Params, media_type: &str, body: B) -> CliResult<Request<B>> {
    let request = Request::builder().method(method).uri(Urls::default().at(&format!("/api/v1{path}"), params));
    request.header(header::CONTENT_TYPE, media_type).body(body).map_err(Failure::other)
}

/// Writes the body to `out` as it arrives, unless the response is an error.
pub fn receive(
    response: Response<impl Iterator<Item = io::Result<Vec<u8>>>>,
    out: &mut dyn Write,
) -> CliResult<HeaderMap> {
    let (head, chunks) = response.into_parts();
    let mut problem = Vec::new();
    let out = if head.status.is_success() { out } else { &mut problem };
    for chunk in chunks {
        out.write_all(&chunk.map_err(|cause| Failure::other(format!("the answer broke off: {cause}")))?)?;
    }
    out.flush()?;
    if head.status.is_success() { Ok(head.headers) } else { Err(refusal(head.status, &problem)) }
}

pub fn parsed<T: DeserializeOwned>(answer: &[u8]) -> CliResult<T> {
    serde_json::from_slice(answer).map_err(|error| {
        Failure::with_help(
            format!("the server's answer makes no sense: {error}"),
            "check that --server names a cascadeboard of this version",
        )
    })
}

/// An error that is not problem JSON comes from a proxy, or from another program.
fn refusal(status: StatusCode, body: &[u8]) -> Failure {
    serde_json::from_slice::<Problem>(body).map(Failure::from).unwrap_or_else(|_| {
        let help = match status {
            StatusCode::PAYLOAD_TOO_LARGE => "raise the proxy's limit on uploads",
            _ => "check that --server has the right scheme, host and base path, and that the server runs",
        };
        Failure::with_help(format!("the server answered {status}"), help)
    })
}
