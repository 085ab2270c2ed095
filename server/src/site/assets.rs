//! Serves the static files.

use std::borrow::Cow;

use axum::{
    extract::{Path, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};

use crate::{
    assets::{Islands, Public, STYLESHEET, UNDER_CARGO_LEPTOS},
    auth::Routes,
    state::AppState,
};

pub fn routes() -> Routes<AppState> {
    Public::iter().fold(Routes::new().asset("/pkg/{*name}", package), |routes, name| {
        let path = format!("/{name}");
        routes.asset(&path, async move || send(&name, Public::get(&name).map(|file| file.data)))
    })
}

async fn package(State(state): State<AppState>, Path(name): Path<String>) -> Response {
    let content = if UNDER_CARGO_LEPTOS && !name.contains("..") && !name.starts_with(['/', '\\']) {
        let options = &state.site.options;
        tokio::fs::read(format!("{}/{}/{name}", options.site_root, options.site_pkg_dir)).await.ok().map(Cow::Owned)
    } else if name == "cascadeboard.css" {
        Some(Cow::Borrowed(STYLESHEET.as_bytes()))
    } else {
        Islands::get(&name).map(|file| file.data)
    };
    send(&name, content)
}

fn send(name: &str, content: Option<Cow<'static, [u8]>>) -> Response {
    let Some(content) = content else { return StatusCode::NOT_FOUND.into_response() };
    let media_type = match name.rsplit('.').next() {
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    ([(header::CONTENT_TYPE, media_type), (header::CACHE_CONTROL, "no-cache")], content).into_response()
}
