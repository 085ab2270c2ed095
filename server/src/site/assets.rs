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
    let media_type = mime_guess::from_path(name).first_or_octet_stream();
    let charset = if media_type.type_() == mime_guess::mime::TEXT { "; charset=utf-8" } else { "" };
    ([(header::CONTENT_TYPE, format!("{media_type}{charset}")), (header::CACHE_CONTROL, "no-cache".into())], content)
        .into_response()
}
