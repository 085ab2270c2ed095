//! The filters that narrow the page, each as a link that removes it.

use cascadeboard_board::questions::SampleQuery;
use cascadeboard_model::{Filter, Keyword, Params, Query, RunFilter};
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use super::{CURSOR_KEY, control::SEARCH_KEY};
use crate::{context::PageContext, prerender::Prerender};

const LONGEST_VALUE: usize = 60;

/// The parameters of the samples page that its own controls show.
const SHOWN_BY_CONTROLS: [&str; 3] = ["sort", SEARCH_KEY, "status"];

pub struct Chip {
    text: String,
    /// This page without the filter.
    href: String,
}

pub fn load(cx: &PageContext) -> Vec<Chip> {
    let mut keys = SampleQuery::keys();
    keys.retain(|key| !SHOWN_BY_CONTROLS.contains(key));
    keys.extend(Filter::ALL.iter().map(|filter| filter.key()));
    keys.extend(RunFilter::ALL.iter().map(|filter| filter.key()));
    cx.params.iter().filter(|(key, _)| keys.contains(key)).map(|(key, value)| chip(cx, key, value)).collect()
}

fn chip(cx: &PageContext, key: &str, value: &str) -> Chip {
    let rest: Params = cx.params.iter().filter(|pair| *pair != (key, value)).collect();
    Chip {
        text: format!("{}: {}", key.replace('_', " "), shortened(value, LONGEST_VALUE)),
        href: cx.at(&cx.below, &rest.without(CURSOR_KEY)),
    }
}

#[component]
pub fn Chips(chips: Vec<Chip>) -> impl IntoView {
    let has_any = !chips.is_empty();
    let links = chips.into_iter().map(|Chip { text, href }| {
        let description = format!("Remove {text}");
        view! {
            <a class="chip" href=href aria-label=description>
                {text}
            </a>
        }
    });
    has_any.then(|| view! { <div class="mb-4 flex flex-wrap gap-1.5">{links.collect_view()}</div> }).prerender()
}
