//! The form that holds the view. It is a plain GET form, so every choice ends up in the URL.

mod chips;
mod choices;
mod control;
mod filters;
mod inputs;
mod runs;

use cascadeboard_board::Result;
use cascadeboard_model::Params;
pub use control::Control;
use leptos::prelude::*;

use self::{
    chips::{Chip, Chips},
    inputs::{Input, ToolbarInput},
};
use super::HiddenFields;
use crate::{
    context::PageContext,
    environment::CURSOR_KEY,
    islands::{Dropdown, ViewForm},
    prerender::Prerender,
};

pub struct ToolbarData {
    action: String,
    inputs: Vec<Input>,
    settings: Vec<Input>,
    /// The page's parameters that no input sets.
    carried: Params,
    chips: Vec<Chip>,
}

impl ToolbarData {
    /// `None` for a page with no controls.
    pub fn load(cx: &PageContext, controls: Vec<Control>) -> Result<Option<Self>> {
        if controls.is_empty() {
            return Ok(None);
        }
        let controls = Control::without_idle_picker(cx, Control::revealing_common(cx, controls));
        let mut chips = chips::load(cx, &controls);
        let replaced = controls.iter().flat_map(Control::keys).chain([CURSOR_KEY]);
        let carried = replaced.fold(cx.params.clone(), Params::without);
        let inputs = controls.into_iter().map(|control| Input::load(cx, control)).collect::<Result<Vec<_>>>()?;
        let (settings, inputs): (Vec<_>, _) = inputs.into_iter().partition(Input::is_setting);
        chips.extend(settings.iter().filter_map(Input::departure).map(|setting| Chip::of_setting(cx, setting)));
        Ok(Some(Self { action: cx.at(&cx.below, &Params::default()), inputs, settings, carried, chips }))
    }
}

#[component]
pub fn Toolbar(data: ToolbarData) -> impl IntoView {
    let ToolbarData { action, inputs, settings, carried, chips } = data;
    let inputs = inputs.into_iter().map(|input| view! { <ToolbarInput input /> }).collect_view();
    let fields = view! {
        {inputs}
        {(!settings.is_empty()).then(|| view! { <Settings settings /> })}
        <HiddenFields params=carried />
    }
    .prerender();
    view! {
        <ViewForm action>{fields}</ViewForm>
        <Chips chips />
    }
    .prerender()
}

#[component]
fn Settings(settings: Vec<Input>) -> impl IntoView {
    let panel = view! {
        <div class="panel">
            {settings.into_iter().map(|input| view! { <ToolbarInput input /> }).collect_view()}
            <button class="button primary without-islands">"Apply"</button>
        </div>
    }
    .prerender();
    view! {
        <Dropdown id="settings" class="popover settings" summary="Settings" summary_class="control">
            {panel}
        </Dropdown>
    }
    .prerender()
}
