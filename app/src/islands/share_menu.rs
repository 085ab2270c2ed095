//! The "Share" button and its panel.

use leptos::prelude::*;

use super::{Disposable, popover::Popover};

#[island]
pub fn ShareMenu(children: Children) -> impl IntoView {
    Disposable(view! {
        <Popover id="share" summary="Share" summary_class="button">
            <div class="panel at-end w-72 p-3">{children()}</div>
        </Popover>
    })
}
