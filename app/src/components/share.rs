//! The form that makes a share link to this page, with what the link would show.

use cascadeboard_board::access::{DEFAULT_SHARE_DAYS, LONGEST_SHARE_NAME, SharePreview};
use cascadeboard_model::{Disclosure, Keyword, Params, count, with_commas};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use super::HiddenFields;
use crate::{islands::Dropdown, prerender::Prerender};

const OFFERED_DAYS: [usize; 5] = [1, 7, 14, 30, 90];
const SECONDS_A_DAY: usize = 24 * 3600;

const MOST_NAMED: usize = 200;

const DISCLOSURES: [(Disclosure, &str, &str); 3] = [
    (Disclosure::Scores, "Scores only", "No sample, field, value or raw output."),
    (Disclosure::NoNotes, "Scores and samples", "They can export the whole truth."),
    (Disclosure::All, "Scores, samples and notes", "Also the team's notes and labels."),
];

pub struct ShareOffer {
    pub preview: SharePreview,
    /// The database's.
    pub revision: i64,
}

/// `target` are the fields that describe the page.
#[component]
pub fn Share(action: String, target: Params, offer: ShareOffer) -> impl IntoView {
    let ShareOffer { preview: SharePreview { link, runs, least, may_quote_rules }, revision } = offer;
    let fields = target.with("listed", link.as_str()).with("revision", revision.to_string());
    let lifetimes = OFFERED_DAYS.map(|days| {
        let is_default = days == DEFAULT_SHARE_DAYS as usize;
        view! {
            <option value=days * SECONDS_A_DAY selected=is_default>
                {count(days, "day")}
            </option>
        }
    });
    let preset = least.max(if may_quote_rules { Disclosure::Scores } else { Disclosure::NoNotes });
    let of_rules = may_quote_rules.then(|| {
        view! {
            <small class="font-medium text-warn">
                "With samples, a model's raw output may quote your instance's rule scripts."
            </small>
        }
    });
    let choice = |(shows, label, what): (Disclosure, &'static str, &'static str)| {
        view! {
            <label class="choice">
                <input
                    r#type="radio"
                    name="shows"
                    value=shows.key()
                    checked=shows == preset
                    disabled=shows.lt(&least)
                />
                <span>{label}<small>{what}</small></span>
            </label>
        }
    };
    let form = view! {
        <form class="panel at-end grid w-72 gap-3 p-3" method="post" action=action>
            <HiddenFields params=fields />
            <SharedRuns runs />
            <fieldset class="grid gap-1">
                <legend class="sr-only">"What it shows"</legend>
                {DISCLOSURES.map(choice)}
                {of_rules}
                <small class="text-muted">"Each shows what this page is filtered by, such as a label's name."</small>
            </fieldset>
            <label class="field">
                <span>"Name"</span>
                <input
                    r#type="text"
                    name="name"
                    placeholder="Who it is for"
                    pattern=format!(r"\P{{Cc}}{{0,{LONGEST_SHARE_NAME}}}")
                    title=format!("Up to {LONGEST_SHARE_NAME} characters that can be printed")
                />
            </label>
            <label class="field">
                <span>"For"</span>
                <select name="seconds">{lifetimes}</select>
            </label>
            <button class="button primary justify-center">"Make a share link"</button>
        </form>
    }
    .prerender();
    view! {
        <Dropdown id="share" class="popover" summary="Share" summary_class="button">
            {form}
        </Dropdown>
    }
    .prerender()
}

#[component]
fn SharedRuns(runs: Vec<String>) -> impl IntoView {
    let which = match runs.len() {
        0 => "no run.".into(),
        1 => "this run:".into(),
        number => format!("these {}:", count(number, "run")),
    };
    let more = runs.len().checked_sub(MOST_NAMED + 1).map(|more| format!("and {} more", with_commas(more + 1)));
    let names =
        runs.iter().take(MOST_NAMED).chain(&more).map(|name| view! { <li>{sanitize(name)}</li> }).collect_view();
    let list = (!runs.is_empty()).then(|| {
        view! {
            <ul
                id="shared-runs"
                class="max-h-40 list-inside list-disc overflow-y-auto font-medium wrap-anywhere"
                tabindex="0"
            >
                {names}
            </ul>
        }
    });
    view! {
        <p>"Whoever has the link can read this benchmark with " {which}</p>
        {list}
    }
    .prerender()
}
