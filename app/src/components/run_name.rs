//! A run's name and marker.

use cascadeboard_model::RunRef;
use cascadeboard_present::{chart::marker_class, words::sanitize};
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
        Self { name: sanitize(&run.label()), class: marker_class(run) }
    }
}
