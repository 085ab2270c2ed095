//! Pages, charts and islands. Internal to cascadeboard: not a stable API.
//!
//! A page is complete as the server renders it. Only the islands are compiled for the browser.

#![recursion_limit = "256"]

mod browser;
#[cfg(feature = "ssr")]
mod chart_choice;
#[cfg(feature = "ssr")]
mod components;
#[cfg(feature = "ssr")]
mod context;
#[cfg(feature = "ssr")]
mod document;
#[cfg(feature = "ssr")]
mod downloads;
#[cfg(feature = "ssr")]
mod environment;
pub mod islands;
#[cfg(feature = "ssr")]
pub mod pages;
#[cfg(feature = "ssr")]
mod prerender;
#[cfg(feature = "ssr")]
mod shell;

#[cfg(feature = "hydrate")]
pub use browser::start;
#[cfg(feature = "ssr")]
pub use {
    components::FormRefusal,
    document::{Document, PageResponse},
    downloads::Download,
    shell::{Site, shell},
};
