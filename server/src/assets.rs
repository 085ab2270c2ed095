//! The stylesheet, the wasm, the files of `public/` and Leptos' settings, which are all inside the binary.

use cascadeboard_app::Site;
use cascadeboard_board::Urls;
use leptos::config::{LeptosOptions, get_config_from_str};
use rust_embed::Embed;

pub const STYLESHEET: &str = include_str!("../../style/generated.css");

/// cargo-leptos builds the stylesheet and the wasm into its site folder, and builds them again on every change.
pub const UNDER_CARGO_LEPTOS: bool = option_env!("LEPTOS_SITE_ROOT").is_some();

#[derive(Embed)]
#[folder = "../public"]
pub struct Public;

#[derive(Embed)]
#[folder = "$OUT_DIR/pkg"]
pub struct Islands;

fn has_islands() -> bool {
    UNDER_CARGO_LEPTOS || Islands::iter().next().is_some()
}

/// Leptos.toml's settings, which cargo-leptos overrides through the environment.
pub fn leptos_options() -> LeptosOptions {
    get_config_from_str(include_str!("../../Leptos.toml")).expect("Leptos.toml and the LEPTOS_ variables are valid")
}

pub fn site(urls: Urls) -> Site {
    Site { urls, options: leptos_options(), has_islands: has_islands() }
}
