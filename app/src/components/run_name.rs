//! A run's name and marker.

use cascadeboard_model::RunRef;
use cascadeboard_present::{
    chart::{colour_index, shape_index},
    words::sanitize,
};
use leptos::prelude::*;

use crate::prerender::Prerender;

/// The marker's colour and shape are the same on every page.
#[component]
pub fn RunName(run: RunRef) -> impl IntoView {
    let colour = colour_index(&run).map_or("none".into(), |colour| colour.to_string());
    let class = format!("run-name colour-{colour} shape-{}", shape_index(&run));
    view! { <span class=class>{sanitize(&run.name)}</span> }.prerender()
}
