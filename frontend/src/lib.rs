//! The wasm module's entry point. Internal to cascadeboard: not a stable API.
//!
//! This is a crate of its own because a `cdylib` has to be linked before anything that depends on it can compile.

#![cfg(feature = "hydrate")]

/// Leptos's script calls this, and then the function that the app exports for each island.
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    cascadeboard_app::start();
}
