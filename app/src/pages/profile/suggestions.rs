//! Fields that look like noise, and that the profile does not yet ignore.

use cascadeboard_board::{
    Result, TrialProfileQuery,
    questions::{Noise, NoiseKind},
};
use cascadeboard_model::count;
use cascadeboard_present::words::sanitize;
use cascadeboard_score::Profile;
use leptos::prelude::*;

use crate::{components::Card, context::PageContext, prerender::Prerender};

const MOST_SUGGESTIONS: usize = 30;

pub struct Suggestions {
    caption: String,
    items: Vec<Suggestion>,
    ignore_all_url: String,
}

struct Suggestion {
    pattern: String,
    reason: String,
    ignore_url: String,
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
            pattern: sanitize(&noise.pattern),
            reason: format!("{} · in {}", why_noise(noise.kind), count(noise.samples, "sample")),
            ignore_url: ignoring_url(cx, trial, &[noise]),
        };
        let items: Vec<_> = unused.iter().map(item).collect();
        Ok((!items.is_empty()).then(|| Self { items, caption, ignore_all_url: ignoring_url(cx, trial, &unused) }))
    }
}

/// This page, with `more` ignored too.
fn ignoring_url(cx: &PageContext, trial: &Profile, more: &[&Noise]) -> String {
    let patterns = trial.ignore.iter().chain(more.iter().map(|noise| &noise.pattern));
    let lines = patterns.map(String::as_str).collect::<Vec<_>>().join("\n");
    cx.here_with(&TrialProfileQuery { base: Some(trial.base), ignore: vec![lines] })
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
    let Suggestions { items, caption, ignore_all_url } = suggestions;
    let actions = Some(view! { <a href=ignore_all_url>"Ignore all"</a> }.prerender());
    let items = items.into_iter().map(|suggestion| view! { <SuggestionItem suggestion /> });
    view! {
        <Card id="suggested" title="Suggested noise" caption actions>
            <ul>{items.collect_view()}</ul>
        </Card>
    }
}

#[component]
fn SuggestionItem(suggestion: Suggestion) -> impl IntoView {
    let Suggestion { pattern, reason, ignore_url } = suggestion;
    let label = format!("Ignore {pattern}");
    view! {
        <li class="flex items-baseline gap-3 border-t border-line px-4 py-1.5 first:border-0">
            <div class="min-w-0 flex-1">
                <code>{pattern}</code>
                <small class="block text-muted">{reason}</small>
            </div>
            <a href=ignore_url aria-label=label>
                "Ignore"
            </a>
        </li>
    }
    .prerender()
}
