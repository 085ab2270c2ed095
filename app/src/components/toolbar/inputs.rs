//! Each control with its present value, and its markup.

use cascadeboard_board::Result;
use cascadeboard_model::Params;
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use super::{
    Control,
    control::SEARCH_KEY,
    filters::{Filters, FiltersData},
    runs::{Runs, RunsData},
};
use crate::{components::HiddenFields, context::PageContext, islands::SearchBox, prerender::Prerender};

const LONGEST_OPTION: usize = 44;

pub enum Input {
    Hidden(Params),
    Select {
        name: &'static str,
        label: &'static str,
        help: &'static str,
        options: Vec<(String, String)>,
        chosen: String,
    },
    Switch {
        name: &'static str,
        label: &'static str,
        help: &'static str,
        is_on: bool,
    },
    Search {
        value: String,
        placeholder: &'static str,
    },
    Runs(RunsData),
    Filters(FiltersData),
}

/// The parameters that few readers change. They are behind one control.
const SETTINGS: [&str; 5] = ["profile", "failed", "trials", "common", "baselines"];

impl Input {
    pub fn is_setting(&self) -> bool {
        matches!(self, Self::Select { name, .. } | Self::Switch { name, .. } if SETTINGS.contains(name))
    }

    /// Its parameter and its value in words, unless that is the default.
    pub fn departure(&self) -> Option<(&'static str, String)> {
        match self {
            Self::Select { name, label, options, chosen, .. } if !chosen.is_empty() => {
                let (_, text) = options.iter().find(|(value, _)| value == chosen)?;
                Some((name, format!("{}: {}", label.to_lowercase(), shortened(text, LONGEST_OPTION))))
            }
            Self::Switch { name, label, is_on: true, .. } => Some((name, label.to_lowercase())),
            _ => None,
        }
    }

    pub fn load(cx: &PageContext, control: Control) -> Result<Self> {
        Ok(match control {
            Control::Select { name, options, chosen, .. } if options.len() < 2 => {
                Self::Hidden(Params::default().with(name, chosen))
            }
            Control::Select { name, label, help, options, chosen } => {
                Self::Select { name, label, help, options, chosen }
            }
            Control::Switch { name, label, help } => Self::Switch { name, label, help, is_on: cx.params.switch(name)? },
            Control::Search(placeholder) => {
                Self::Search { value: cx.params.get(SEARCH_KEY).unwrap_or_default().into(), placeholder }
            }
            Control::Runs => Self::Runs(RunsData::load(cx)?),
            Control::RunFilters => RunsData::of_filters(cx).map_or(Self::Hidden(Params::default()), Self::Runs),
            Control::Filters => Self::Filters(FiltersData::load(cx)?),
        })
    }
}

#[component]
pub fn ToolbarInput(input: Input) -> impl IntoView {
    match input {
        Input::Hidden(params) => view! { <HiddenFields params /> }.prerender(),
        Input::Select { name, label, help, options, chosen } => {
            view! { <Select name label help options chosen /> }.prerender()
        }
        Input::Switch { name, label, help, is_on } => view! { <Switch name label help is_on /> }.prerender(),
        Input::Search { value, placeholder } => view! { <SearchBox value placeholder /> }.prerender(),
        Input::Runs(data) => view! { <Runs data /> }.prerender(),
        Input::Filters(data) => view! { <Filters data /> }.prerender(),
    }
}

/// The id lets a page swap keep the focus on it.
#[component]
fn Select(
    name: &'static str,
    label: &'static str,
    help: &'static str,
    options: Vec<(String, String)>,
    chosen: String,
) -> impl IntoView {
    let options = options.into_iter().map(|(value, text)| {
        let selected = value == chosen;
        view! {
            <option value=value selected=selected>
                {shortened(&text, LONGEST_OPTION)}
            </option>
        }
    });
    view! {
        <label class="control" title=(!help.is_empty()).then_some(help)>
            <span>{label}</span>
            <select id=format!("choose-{name}") name=name>
                {options.collect_view()}
            </select>
        </label>
    }
    .prerender()
}

#[component]
fn Switch(name: &'static str, label: &'static str, help: &'static str, is_on: bool) -> impl IntoView {
    view! {
        <label class="control switch" title=help>
            <input id=format!("choose-{name}") type="checkbox" name=name value="true" checked=is_on />
            {label}
        </label>
    }
    .prerender()
}
