//! Finds a page, a benchmark, a run, a sample or a part of the manual by name. The palette shows this page's list.

use cascadeboard_board::{Benchmark, Board, Result, access::Clearance};
use cascadeboard_model::{Keyword, Page, Params, Query, RunRef, ViewQuery, count, query};
use cascadeboard_present::words::{listed, shortened};
use leptos::prelude::*;

use super::{diff_query::DiffQuery, manual, tabs};
use crate::{Document, components::HiddenFields, environment::viewer_may, prerender::Prerender};

const MANUAL: &str = "manual page";
const MOST_OF_A_KIND: usize = 6;
const LONGEST_NAME: usize = 120;
/// Further words are not looked for.
const MOST_WORDS: usize = 8;

query! {
    pub struct FindQuery {
        "q" => search: Option<String>,
        /// The slug of the benchmark that the reader is in. Its things come first, and links to them keep the view.
        benchmark: Option<String>,
        view: ViewQuery,
    }
}

struct Hit {
    kind: &'static str,
    name: String,
    /// The benchmark that it is in.
    within: String,
    href: String,
    closeness: Closeness,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    Same,
    Starts,
    Holds,
    /// Some word is only in what is said of it, such as its benchmark's name.
    Described,
}

/// The closest hits of one kind, and how many there are.
struct Hits<'a> {
    kind: &'static str,
    words: &'a [String],
    most: usize,
    closest: Vec<Hit>,
    total: usize,
}

impl Hits<'_> {
    /// `other_words` find it too, together with its name.
    fn offer(&mut self, name: &str, within: &str, other_words: &str, href: impl FnOnce() -> String) {
        let lower = name.to_lowercase();
        if !self.words.iter().all(|word| lower.contains(word) || other_words.contains(word)) {
            return;
        }
        let closeness = match self.words {
            words if lower.split_whitespace().eq(words) => Closeness::Same,
            words if !words.iter().all(|word| lower.contains(word)) => Closeness::Described,
            [first, ..] if !lower.starts_with(first) => Closeness::Holds,
            _ => Closeness::Starts,
        };
        self.total += 1;
        let place = self.closest.partition_point(|hit| hit.closeness <= closeness);
        if place < self.most {
            let [name, within] = [name, within].map(|text| shortened(text, LONGEST_NAME));
            self.closest.insert(place, Hit { kind: self.kind, name, within, href: href(), closeness });
            self.closest.truncate(self.most);
        }
    }
}

pub fn find(board: &Board, params: &Params) -> Result<Document> {
    let query = FindQuery::parse(params)?;
    let search = query.search.clone().unwrap_or_default();
    let words: Vec<_> = search.to_lowercase().split_whitespace().take(MOST_WORDS).map(String::from).collect();
    let mut kinds = ["page", "benchmark", "run", "sample", MANUAL].map(|kind| Hits {
        kind,
        words: &words,
        most: MOST_OF_A_KIND,
        closest: Vec::new(),
        total: 0,
    });
    let is_current = |benchmark: &Benchmark| query.benchmark.as_ref() == Some(&benchmark.row.slug);
    let mut all = board.benchmarks();
    all.sort_by_key(|benchmark| !is_current(benchmark));
    for benchmark in &all {
        offer_contents(board, benchmark, is_current(benchmark).then_some(&query.view), &mut kinds);
    }
    let import = board.urls.path("/import");
    if !words.is_empty() {
        kinds[0].offer("Import", "", "upload", || import.clone());
        for (name, title) in manual::titles() {
            let url = board.urls.path(&format!("/manual/{name}"));
            kinds[4].offer(title, "", "manual help", || url.clone());
            for (heading, anchor) in manual::headings(name) {
                kinds[4].offer(heading, title, "", || format!("{url}#{anchor}"));
            }
        }
    }
    let cut = kinds.iter().filter(|hits| hits.total > hits.closest.len());
    let cut: Vec<_> = cut.map(|hits| format!("{} of {}", hits.closest.len(), count(hits.total, hits.kind))).collect();
    let mut hits: Vec<_> = kinds.into_iter().flat_map(|hits| hits.closest).collect();
    // A heading of the manual often has the name of what the reader wants, which goes first.
    hits.sort_by_key(|hit| (hit.kind == MANUAL, hit.closeness));
    let (action, kept) = (board.urls.path("/find"), FindQuery { search: None, ..query }.params());
    Ok(Document::new("Find", "Find a page, a benchmark, a run or a sample by name.", move || {
        hits.retain(|hit| hit.href != import || viewer_may(Clearance::Write));
        let remark = match (&hits[..], &cut[..]) {
            ([], _) => Some("Nothing has that name.".into()),
            (_, []) => None,
            _ => Some(format!("This lists {}. Type more to find the rest.", listed(cut))),
        };
        view! { <FindPage action kept search hits remark /> }.prerender()
    }))
}

/// `view` is given for the benchmark that the reader is in. With nothing typed, only its pages and the benchmarks are listed.
fn offer_contents(board: &Board, benchmark: &Benchmark, view: Option<&ViewQuery>, kinds: &mut [Hits; 5]) {
    let [pages, benchmarks, runs, samples, _] = kinds;
    let (urls, slug, name) = (&board.urls, &benchmark.row.slug, &*benchmark.row.name);
    let (is_blank, lower) = (pages.words.is_empty(), name.to_lowercase());
    benchmarks.offer(name, "", "", || urls.page(slug, Page::Leaderboard, &Params::default()));
    if is_blank && view.is_none() {
        return;
    }
    let view = view.cloned().unwrap_or_default();
    pages.most = if is_blank { usize::MAX } else { MOST_OF_A_KIND };
    for (page, _, label) in tabs::of_benchmark(benchmark) {
        pages.offer(label, name, &format!("{lower} {}", page.key()), || urls.page(slug, page, &view.params()));
    }
    if is_blank {
        return;
    }
    for run in benchmark.runs.iter().rev() {
        runs.offer(&RunRef::from(run).label(), name, &lower, || urls.run(slug, &run.id, &view.params()));
    }
    // A damaged benchmark has no samples to find, and its own pages say why.
    for id in benchmark.sample_ids().into_iter().flatten() {
        samples.offer(id, name, "", || urls.page(slug, Page::Diff, &DiffQuery::of_sample(view.clone(), id).params()));
    }
}

#[component]
fn FindPage(action: String, kept: Params, search: String, hits: Vec<Hit>, remark: Option<String>) -> impl IntoView {
    let link = |(place, Hit { kind, name, within, href, .. })| {
        let about = if within.is_empty() { kind.into() } else { format!("{kind} in {within}") };
        view! {
            <li>
                <a id=format!("found-{place}") href=href>
                    <span>{name}</span>
                    <small>{about}</small>
                </a>
            </li>
        }
    };
    view! {
        <h1>"Find"</h1>
        <form class="toolbar mt-3" method="get" action=action>
            <input id="search" r#type="search" name="q" value=search aria-label="A page, benchmark, run or sample" />
            <HiddenFields params=kept />
            <button class="button">"Find"</button>
        </form>
        <div id="found" class="found card max-w-2xl">
            <ul>{hits.into_iter().enumerate().map(link).collect_view()}</ul>
            {remark.map(|remark| view! { <p>{remark}</p> })}
        </div>
    }
    .prerender()
}
