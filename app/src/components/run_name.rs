//! A run's name and marker.

use cascadeboard_model::RunRef;
use cascadeboard_present::{
    chart::{colour_index, shape_index},
    words::sanitize,
};
use leptos::prelude::*;

use crate::{islands::RunLabel, prerender::Prerender};

/// The marker's colour and shape are the same on every page.
#[component]
pub fn RunName(run: RunRef) -> impl IntoView {
    let RunLabel { name, class } = RunLabel::from(&run);
    view! { <span class=class>{name}</span> }.prerender()
}

impl From<&RunRef> for RunLabel {
    fn from(run: &RunRef) -> Self {
        let colour = colour_index(run).map_or("none".into(), |colour| colour.to_string());
        Self { name: sanitize(&run.label()), class: format!("run-name colour-{colour} shape-{}", shape_index(run)) }
    }
}
