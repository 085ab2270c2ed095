//! The toolbar's filters on samples.

use leptos::prelude::*;

use super::{
    Disposable,
    popover::{ChoicePanel, Popover},
};

/// `children` are the groups of checkboxes. There can be a thousand, and the browser keeps their state by itself.
#[island]
pub fn FilterPanel(summary: String, children: Children) -> impl IntoView {
    Disposable(view! {
        <Popover id="choose-filters" summary>
            <ChoicePanel>{children()}</ChoicePanel>
        </Popover>
    })
}
