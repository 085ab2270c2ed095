//! Fields that look like noise, and that the profile does not yet ignore.

use cascadeboard_board::{
    Result,
    questions::{Noise, NoiseKind},
};
use cascadeboard_model::count;
use cascadeboard_present::words::sanitize;
use cascadeboard_score::Profile;
use leptos::prelude::*;

use super::forms::FORM_ID;
use crate::{components::Card, context::PageContext, prerender::Prerender};

const MOST_SUGGESTIONS: usize = 30;

pub struct Suggestions {
    caption: String,
    items: Vec<Suggestion>,
}

struct Suggestion {
    pattern: String,
    reason: String,
}

impl Suggestions {
    /// `None` if there is nothing to suggest.
    pub fn load(cx: &PageContext, trial: &Profile) -> Result<Option<Self>> {
        let noise = &cx.benchmark.health()?.noise;
        let mut unused: Vec<_> = noise.iter().filter(|noise| !trial.ignore.contains(&noise.pattern)).collect();
        let caption = match unused.len() {
            ..=MOST_SUGGESTIONS => String::new(),
            all => format!("{MOST_SUGGESTIONS} of {}. The next appear as these are ignored.", count(all, "pattern")),
        };
        unused.truncate(MOST_SUGGESTIONS);
        let item = |noise: &&Noise| Suggestion {
            pattern: noise.pattern.clone(),
            reason: format!("{} · in {}", why_noise(noise.kind), count(noise.samples, "sample")),
        };
        let items: Vec<_> = unused.iter().map(item).collect();
        Ok((!items.is_empty()).then_some(Self { items, caption }))
    }
}

pub fn why_noise(kind: NoiseKind) -> &'static str {
    match kind {
        NoiseKind::Background => "changes under most tools, whatever the action",
        NoiseKind::Clock => "holds only clock times",
        NoiseKind::Bookkeeping => "the platform's own bookkeeping",
        NoiseKind::Workflow => "the workflow engine's own tables",
    }
}

#[component]
pub fn SuggestionsCard(suggestions: Suggestions) -> impl IntoView {
    let Suggestions { items, caption } = suggestions;
    let all = items.iter().map(|item| item.pattern.as_str()).collect::<Vec<_>>().join("\n");
    let actions = Some(view! { <IgnoreButton patterns=all text="Ignore all" /> }.prerender());
    let items = items.into_iter().map(|suggestion| view! { <SuggestionItem suggestion /> });
    view! {
        <Card id="suggested" title="Suggested noise" caption actions>
            <ul>{items.collect_view()}</ul>
        </Card>
    }
}

#[component]
fn SuggestionItem(suggestion: Suggestion) -> impl IntoView {
    let Suggestion { pattern, reason } = suggestion;
    let name = sanitize(&pattern);
    let label = format!("Ignore {name}");
    view! {
        <li class="flex items-baseline gap-3 border-t border-line px-4 py-1.5 first:border-0">
            <div class="min-w-0 flex-1">
                <code>{name}</code>
                <small class="block text-muted">{reason}</small>
            </div>
            <IgnoreButton patterns=pattern text="Ignore" label />
        </li>
    }
    .prerender()
}

/// It sends the form of patterns, and so adds to whatever is typed there.
#[component]
fn IgnoreButton(patterns: String, text: &'static str, #[prop(optional)] label: Option<String>) -> impl IntoView {
    view! {
        <button class="link" form=FORM_ID formnovalidate name="ignore" value=patterns aria-label=label>
            {text}
        </button>
    }
    .prerender()
}
