//! Tacit's pages and islands. Nothing here touches a disk or a database.
//!
//! With the `ssr` feature this crate renders pages on the server. With `hydrate` it is a browser
//! bundle, which holds only the islands.

// Leptos components take their props by value, and nest their views deeply.
#![allow(clippy::needless_pass_by_value)]
#![recursion_limit = "256"]

pub mod components;
pub mod islands;
#[cfg(feature = "ssr")]
pub mod pages;
#[cfg(feature = "ssr")]
pub mod routes;

/// Hydrates the page's islands. The browser calls this once it has loaded the bundle.
#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    leptos::mount::hydrate_islands();
}
