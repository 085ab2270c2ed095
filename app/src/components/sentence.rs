//! A sentence with its runs' names in bold.

use cascadeboard_present::sentence::pieces;
use leptos::prelude::*;

use crate::prerender::Prerender;

#[component]
pub fn Sentence(text: String) -> impl IntoView {
    let piece = |(piece, is_name): (String, bool)| {
        if is_name { view! { <strong>{piece}</strong> }.prerender() } else { piece.prerender() }
    };
    pieces(&text).into_iter().map(piece).collect_view().prerender()
}
