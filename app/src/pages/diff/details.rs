//! The cards below a diff: the sample's action and state, and each run's raw output, error and trace.

use cascadeboard_board::questions::Case;
use cascadeboard_model::{Change, Extra, Json, Sample, Task, Usage, count, episode::Episode, with_commas};
use cascadeboard_present::words;
use leptos::prelude::*;

use super::{
    episode,
    raw::{RawBlock, RawText, TraceEntry, TraceList},
};
use crate::{
    components::{Card, CutFooter, Facts, Folded},
    context::PageContext,
    prerender::Prerender,
};

/// A trace is shown up to this many entries or bytes, unless the reader asks for all.
const TRACE_ENTRIES: usize = 150;
const TRACE_BYTES: usize = 150_000;
const TRACE_LIST: &str = "trace";

/// One card.
pub struct Details {
    id: String,
    title: String,
    pairs: Vec<(String, String)>,
    folds: Vec<Fold>,
}

struct Fold {
    summary: String,
    content: FoldContent,
}

enum FoldContent {
    Text(RawText),
    /// `cut` says how many entries are shown, and has the address that shows all.
    Trace {
        entries: Vec<TraceEntry>,
        cut: Option<(String, String)>,
        is_open: bool,
    },
}

impl Fold {
    fn text(summary: &str, text: &str) -> Self {
        Self { summary: summary.into(), content: FoldContent::Text(RawText::new(text)) }
    }

    fn json(summary: &str, json: &Json) -> Self {
        Self { summary: summary.into(), content: FoldContent::Text(RawText::of_json(json)) }
    }

    /// `card` is the id of the card that it is in.
    fn trace(cx: &PageContext, card: &str, trace: &Json) -> Self {
        let Some(entries) = trace.items() else { return Self::json("Trace", trace) };
        let is_query = |entry: &&Json| entry.get("role").is_some_and(|role| role.text() == "tool");
        let length = match entries.iter().filter(is_query).count() {
            0 => count(entries.len(), "entry"),
            queries => count(queries, "query"),
        };
        let mut room = cx.limit(TRACE_LIST, TRACE_BYTES);
        let has_room = |entry: &&Json| {
            let had_room = room > 0;
            room = room.saturating_sub(entry.as_str().len());
            had_room
        };
        let shown: Vec<_> = entries
            .iter()
            .take(cx.limit(TRACE_LIST, TRACE_ENTRIES))
            .take_while(has_room)
            .map(TraceEntry::new)
            .collect();
        let cut = (shown.len() < entries.len()).then(|| {
            let text = format!("The first {} of {}", with_commas(shown.len()), count(entries.len(), "entry"));
            (text, format!("{}#{card}", cx.current_page().whole_url(&cx.board.urls, TRACE_LIST)))
        });
        let content = FoldContent::Trace { entries: shown, cut, is_open: cx.limit(TRACE_LIST, 0) > 0 };
        Self { summary: format!("Trace: {length}"), content }
    }
}

impl Details {
    /// The sample's card, and then each prediction's. Those that would be empty are left out.
    pub fn all(cx: &PageContext, sample: &Sample, cases: &[Case]) -> Vec<Self> {
        let has_timelines = !cx.task().has_truth() && episode::task(sample).is_some();
        let predictions = cases.iter().map(|case| Self::of_prediction(cx, case, has_timelines));
        let cards = [Self::of_sample(cx.task(), sample, has_timelines)].into_iter().chain(predictions);
        cards.filter(|card| !card.pairs.is_empty() || !card.folds.is_empty()).collect()
    }

    fn of_sample(task: Task, sample: &Sample, has_timelines: bool) -> Self {
        let keys = [("World", &sample.world), ("Split", &sample.split), ("Trajectory", &sample.trajectory)];
        let keys = keys.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value.as_ref()?.to_string())));
        let tags = sample.tags.iter().map(|(name, value)| (name.to_string(), value.to_string()));
        let given = [("Action", &sample.action), ("State", &sample.state)].into_iter();
        let mut folds: Vec<_> = given.filter_map(|(name, json)| Some(Fold::json(name, json.as_ref()?))).collect();
        let mut unknown = sample.extra.clone();
        if super::cascade::shows_all_rules(sample) && task.scores_changes() {
            unknown.remove(Sample::RULES_KEY);
        }
        unknown.retain(|key, _| !has_timelines || !episode::SHOWN_KEYS.contains(&key.as_str()));
        folds.extend(unknown_keys(task, &unknown));
        folds.extend(other_columns(&sample.changes));
        Self { id: "sample".into(), title: "The sample".into(), pairs: keys.chain(tags).collect(), folds }
    }

    fn of_prediction(cx: &PageContext, case: &Case, has_timelines: bool) -> Self {
        let id = format!("prediction-{}", case.run.id);
        let raw = if case.repaired { "Raw output (its JSON had to be repaired)" } else { "Raw output" };
        let mut folds = Vec::from_iter(case.error.as_deref().map(|error| Fold::text("Error", error)));
        folds.extend(case.output.as_deref().map(|output| Fold::text(raw, output)));
        folds.extend(case.trace.as_ref().map(|trace| Fold::trace(cx, &id, trace)));
        let mut unknown = case.extra.clone();
        if has_timelines && Episode::among(&unknown).is_some() {
            unknown.remove(Episode::KEY);
        }
        folds.extend(unknown_keys(cx.task(), &unknown));
        Self { id, title: case.run.label(), pairs: spent(&case.usage), folds }
    }
}

fn spent(usage: &Usage) -> Vec<(String, String)> {
    let tokens = |tokens: u64| with_commas(tokens as usize);
    let figures = [
        ("Latency (ms)", usage.latency_ms.map(words::amount)),
        ("Input tokens", usage.input_tokens.map(tokens)),
        ("Output tokens", usage.output_tokens.map(tokens)),
        ("Cost (USD)", usage.cost_usd.map(words::amount)),
    ];
    figures.into_iter().filter_map(|(name, figure)| Some((name.into(), figure?))).collect()
}

fn unknown_keys(task: Task, extra: &Extra) -> impl Iterator<Item = Fold> {
    extra.iter().filter(move |(key, _)| !task.shows_key(key)).map(|(key, value)| Fold::json(key, value))
}

fn other_columns(changes: &[Change]) -> Option<Fold> {
    let with_more = changes.iter().filter(|change| !change.extra.is_empty());
    let line = |change: &Change| format!("{}.{}  {}", change.table, change.field, Json::of(&change.extra).as_str());
    let lines: Vec<_> = with_more.map(line).collect();
    (!lines.is_empty()).then(|| Fold::text("The audit rows' other columns", &lines.join("\n")))
}

#[component]
pub fn DetailCards(cards: Vec<Details>) -> impl IntoView {
    let cards = cards.into_iter().map(|details| view! { <DetailCard details /> });
    view! { <div class="grid items-start gap-4 lg:grid-cols-2">{cards.collect_view()}</div> }.prerender()
}

#[component]
fn DetailCard(details: Details) -> impl IntoView {
    let Details { id, title, pairs, folds } = details;
    let folds = folds.into_iter().map(|Fold { summary, content }| {
        let open = matches!(content, FoldContent::Trace { is_open: true, .. });
        let content = match content {
            FoldContent::Text(text) => view! { <RawBlock text /> }.prerender(),
            FoldContent::Trace { entries, cut, .. } => view! {
                <TraceList entries />
                {cut.map(|(text, href)| view! { <CutFooter text href label="Show all" /> })}
            }
            .prerender(),
        };
        view! {
            <Folded summary open>
                {content}
            </Folded>
        }
    });
    view! {
        <Card id title>
            <Facts pairs />
            <div class="folds">{folds.collect_view()}</div>
        </Card>
    }
}
