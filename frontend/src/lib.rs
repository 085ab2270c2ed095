//! The wasm module's entry point. Internal to cascadeboard: not a stable API.
//!
//! This is a crate of its own because a `cdylib` has to be linked before anything that depends on it can compile.

#![cfg(feature = "hydrate")]

// Linking the app is what exports its islands.
use cascadeboard_app as _;

#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
