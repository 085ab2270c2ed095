//! The mark on a benchmark whose data was generated.

use leptos::prelude::*;

use crate::prerender::Prerender;

#[component]
pub fn SimulatedBadge() -> impl IntoView {
    view! {
        <span class="badge warning" title="This data was generated, not recorded on a real system.">
            "simulated"
        </span>
    }
    .prerender()
}
