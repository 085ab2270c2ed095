//! Turns what a page's function gives into a response.

use std::sync::{Arc, Mutex, Once};

use axum::{
    body::Body,
    http::{HeaderValue, Request, StatusCode, header},
    response::{IntoResponse, Response},
};
use cascadeboard_app::{Document, Download, PageResponse, pages, shell};
use cascadeboard_board::Result;
use leptos::{nonce::Nonce, prelude::*};
use tokio::runtime::Handle;

use crate::{
    problem::Problem,
    state::{AppState, RequestContext},
};

/// Leptos cannot render until its executor is set up, which listing routes does.
pub fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| _ = leptos_axum::generate_route_list(|| ()));
}

/// Loads and renders a page off the async threads. An error becomes a page too.
pub async fn page(
    context: RequestContext,
    build: impl FnOnce(&RequestContext) -> Result<PageResponse> + Send + 'static,
) -> Response {
    let (state, slug) = (context.state.clone(), context.segment("b").to_owned());
    // Read before the page is built, so that a change meanwhile makes the page look stale, and never fresh.
    let revision = state.board.revision();
    let respond = move |context: &RequestContext| {
        Ok(match build(context)? {
            PageResponse::Page(page) => {
                Handle::current().block_on(document(&context.state, StatusCode::OK, *page, revision))
            }
            PageResponse::File(file) => download(file),
        })
    };
    match context.blocking(respond).await {
        Ok(response) => response,
        Err(fault) => problem(&state, &fault, &slug).await,
    }
}

/// `slug` is that of the benchmark that the request was for, if any.
pub async fn problem(state: &AppState, problem: &Problem, slug: &str) -> Response {
    let title = match problem.status_code() {
        StatusCode::NOT_FOUND => "Not found",
        StatusCode::GONE => "Deleted",
        StatusCode::FORBIDDEN => "Not allowed",
        StatusCode::BAD_REQUEST => "That request cannot be met",
        _ => &problem.title,
    };
    let slug = Some(slug).filter(|slug| state.board.benchmarks().iter().any(|benchmark| benchmark.row.slug == *slug));
    document(
        state,
        problem.status_code(),
        pages::problem(&state.board, title, &problem.detail, problem.help.as_deref(), slug),
        0,
    )
    .await
}

pub async fn document(state: &AppState, status: StatusCode, document: Document, revision: i64) -> Response {
    let (nonce, site, viewer) = (Nonce::new(), state.site.clone(), state.viewer.clone());
    let access = state.access_mark();
    let reloading = if std::env::var_os("LEPTOS_WATCH").is_some() { " ws:" } else { "" };
    let policy = format!(
        "default-src 'none'; script-src 'self' 'nonce-{nonce}' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self'; \
         connect-src 'self'{reloading}; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    );
    // Leptos asks for a function that it could call again, and calls it once.
    let document = Arc::new(Mutex::new(Some(document)));
    let app = move || {
        document
            .lock()
            .ok()
            .and_then(|mut held| held.take())
            .map(|document| shell(&site, &viewer, document, revision, access.clone()))
    };
    let render = leptos_axum::render_app_async_with_context(move || provide_context(nonce.clone()), app);
    let mut response = render(Request::new(Body::empty())).await;
    *response.status_mut() = status;
    response
        .headers_mut()
        .extend(HeaderValue::try_from(policy).map(|policy| (header::CONTENT_SECURITY_POLICY, policy)));
    response
}

fn download(Download { file_name, media_type, content }: Download) -> Response {
    let disposition = if media_type.starts_with("text/csv") { "attachment" } else { "inline" };
    let headers = [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("{disposition}; filename=\"{file_name}\"")),
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'".into()),
    ];
    (headers, content).into_response()
}
