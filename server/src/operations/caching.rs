//! Gives responses an ETag, and answers 304 to a client that has the current one.

use axum::{
    body::{Body, HttpBody, to_bytes},
    extract::Request,
    http::{HeaderValue, StatusCode, header},
    middleware::Next,
    response::{IntoResponse, Response},
};
use cascadeboard_board::Error;

use crate::problem::Problem;

pub async fn revalidate(request: Request, next: Next) -> Response {
    let (is_read, known) = (request.method().is_safe(), request.headers().get(header::IF_NONE_MATCH).cloned());
    let response = next.run(request).await;
    // A page has a new nonce each time, and a stream would have to be held whole.
    let is_page =
        response.headers().get(header::CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/html"));
    if !is_read || response.status() != StatusCode::OK || is_page || response.body().size_hint().exact().is_none() {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let content = match to_bytes(body, usize::MAX).await {
        Ok(content) => content,
        Err(cause) => return Problem::from(Error::internal(cause)).into_response(),
    };
    let tag = format!("\"{:016x}\"", xxhash_rust::xxh3::xxh3_64(&content));
    // Weak, since the bytes that are sent depend on the compression.
    head.headers.extend(HeaderValue::try_from(format!("W/{tag}")).map(|tag| (header::ETAG, tag)));
    if known.is_some_and(|known| known.to_str().is_ok_and(|tags| tags == "*" || tags.contains(&tag))) {
        head.status = StatusCode::NOT_MODIFIED;
        head.headers.remove(header::CONTENT_LENGTH);
        return Response::from_parts(head, Body::empty());
    }
    Response::from_parts(head, content.into())
}
