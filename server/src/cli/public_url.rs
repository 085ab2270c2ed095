//! A server's address and base path, as the flags give them.

use axum::http::Uri;

pub fn parse_base_path(text: &str) -> Result<String, String> {
    let segments: Vec<_> = text.split('/').filter(|segment| !segment.is_empty()).collect();
    let is_plain = |segment: &&str| {
        !segment.starts_with('.') && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte))
    };
    if !segments.iter().all(is_plain) {
        return Err("a base path has only letters, digits, hyphens, underscores and dots between its slashes".into());
    }
    Ok(segments.iter().flat_map(|segment| ["/", segment]).collect())
}

#[derive(Clone, Default)]
pub struct PublicUrl {
    pub origin: String,
    pub path: String,
}

impl PublicUrl {
    pub fn parse(text: &str) -> Result<Self, String> {
        let uri: Option<Uri> = text.parse().ok();
        match uri.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.authority()?, uri.path()))) {
            Some((scheme @ ("http" | "https"), host, path)) if !host.as_str().contains('@') => {
                Ok(Self { origin: format!("{scheme}://{host}"), path: parse_base_path(path)? })
            }
            _ => Err("write it like https://example.com/tools/board".into()),
        }
    }
}
