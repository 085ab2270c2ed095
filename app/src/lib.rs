//! Pages, charts and islands. Internal to cascadeboard: not a stable API.
//!
//! A page is complete as the server renders it. Only the islands are compiled for the browser.

#![recursion_limit = "256"]

#[cfg(feature = "ssr")]
mod charts;
#[cfg(feature = "ssr")]
mod components;
#[cfg(feature = "ssr")]
mod context;
#[cfg(feature = "ssr")]
mod document;
mod islands;
#[cfg(feature = "ssr")]
pub mod pages;
#[cfg(feature = "ssr")]
mod shell;
#[cfg(feature = "ssr")]
pub mod table;
#[cfg(feature = "ssr")]
pub mod words;

#[cfg(feature = "ssr")]
pub use {
    document::{Document, Download, Reply},
    shell::{Site, shell},
};
