//! The filters and settings that the page is under, each as a link that removes it.

use cascadeboard_board::questions::{Focus, SampleQuery, Streak};
use cascadeboard_model::{Exclusion, Filter, Keyword, Page, Params, Query, RunFilter, RunRef, count};
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use super::{CURSOR_KEY, Control};
use crate::{context::PageContext, prerender::Prerender};

const LONGEST_VALUE: usize = 60;
/// More values of one filter share a chip, since each chip holds the whole address.
const MOST_OF_A_KIND: usize = 12;

pub struct Chip {
    text: String,
    /// This page without the filter.
    href: String,
    /// What the opposite of the filter does, and this page with that in its place.
    opposite: Option<(&'static str, String)>,
}

impl Chip {
    pub fn of_setting(cx: &PageContext, (key, text): (&str, String)) -> Self {
        Self { text, href: cx.here_without(&[key, CURSOR_KEY]), opposite: None }
    }
}

pub fn load(cx: &PageContext, controls: &[Control]) -> Vec<Chip> {
    let mut keys = [SampleQuery::keys(), Focus::keys()].concat();
    // The candidate's chip stands for the base too.
    keys.retain(|key| !["sort", "base"].contains(key) && !controls.iter().any(|control| control.keys().contains(key)));
    // Groups' names are no runs' names, and each has a control.
    keys.retain(|key| cx.given(key).is_some() && cx.below != Page::CompareGroups.key());
    keys.extend(Control::Filters.keys());
    keys.extend(RunFilter::ALL.iter().map(|filter| filter.key()));
    let mut chips = Vec::new();
    for (key, value) in cx.params.iter().filter(|(key, _)| keys.contains(key)) {
        match cx.params.all(key).count() {
            values if key == "streak" && values == Streak::ALL.len() => {
                let text = "every earlier step is scored".to_owned();
                if chips.iter().all(|chip: &Chip| chip.text != text) {
                    chips.push(Chip::of_setting(cx, (key, text)));
                }
            }
            ..=MOST_OF_A_KIND => chips.push(chip(cx, key, value)),
            values => {
                let text = format!("{}: {}", key.replace('_', " "), count(values, "value"));
                if chips.iter().all(|chip: &Chip| chip.text != text) {
                    chips.push(Chip::of_setting(cx, (key, text)));
                }
            }
        }
    }
    chips
}

fn chip(cx: &PageContext, key: &str, value: &str) -> Chip {
    let short = |text: &str| shortened(text, LONGEST_VALUE);
    let run = |key: &str| short(&cx.benchmark.find_run(key).map_or(key.into(), |run| RunRef::from(run).label()));
    let (text, dependent): (_, &[_]) = match key {
        "candidate" => {
            let base = cx.params.get("base").unwrap_or_default();
            (format!("{} against {}", run(value), run(base)), &["base", "difference", "progress"])
        }
        "difference" if value == "-1..0" && !cx.metric().is_custom() => ("worse".into(), &[]),
        "difference" if value == "0..1" && !cx.metric().is_custom() => ("better".into(), &[]),
        "difference" if value == "0..0" => ("the same".into(), &[]),
        "difference" => (format!("differs by {}", short(&value.replacen("..", " to ", 1))), &[]),
        "focus" => (format!("run: {}", run(value)), &[]),
        "last_step" => (format!("up to step {}", short(value)), &[]),
        "streak" => (format!("trajectory: {}", short(&value.replace('_', " "))), &[]),
        "scored" => ("scored samples".into(), &[]),
        "failed_trial" => ("a trial failed".into(), &[]),
        "fix" => (format!("raised by fixing the {}", short(&value.replacen(':', " ", 1))), &[]),
        "suspect" => (format!("doubtful truth: {}", short(&value.replace('_', " "))), &[]),
        "slice" => (short(&value.replacen(':', ": ", 1)), &[]),
        _ => (format!("{}: {}", key.replace('_', " "), short(value)), &[]),
    };
    let rest: Params = cx.params.iter().filter(|pair| *pair != (key, value) && !dependent.contains(&pair.0)).collect();
    let rest = rest.without(CURSOR_KEY);
    let opposite = match (Filter::parse(key, key), Exclusion::parse(key, key)) {
        (Ok(filter), _) => Some(("leave out instead", filter.opposite().key())),
        (_, Ok(not)) => Some(("keep only these", not.opposite().key())),
        _ => None,
    };
    let opposite = opposite.map(|(label, key)| (label, cx.at(&cx.below, &rest.iter().chain([(key, value)]).collect())));
    Chip { text, href: cx.at(&cx.below, &rest), opposite }
}

#[component]
pub fn Chips(chips: Vec<Chip>) -> impl IntoView {
    let has_any = !chips.is_empty();
    let links = chips.into_iter().map(|Chip { text, href, opposite }| {
        let opposite = opposite.map(|(label, href)| {
            view! {
                <a class="quiet-link mr-2 text-xs/6" href=href title=text.clone() data-swap="">
                    {label}
                </a>
            }
        });
        let description = format!("Remove {text}");
        view! {
            <a class="chip" href=href aria-label=description data-swap="">
                {text}
            </a>
            {opposite}
        }
    });
    has_any.then(|| view! { <div class="mb-4 flex flex-wrap gap-1.5">{links.collect_view()}</div> }).prerender()
}
