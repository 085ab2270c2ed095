//! What did a new version of the benchmark change?

use cascadeboard_board::{
    Result,
    questions::{ChangedSample, RankMove, Revision, SampleChange},
};
use cascadeboard_model::{Keyword, Page, Params, Query, ViewQuery, count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
    words::{self, sanitize},
};
use leptos::prelude::*;

use super::{PageBody, PageData, diff_query::DiffQuery, wording::Finding};
use crate::{
    components::{Caveat, Control, DataTable, Notice, Tone},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Versions";
const SAMPLES: &str = "changed";
const LISTED: usize = 100;

struct VersionsData([Table; 2]);

/// Of this version against the one before, or for a first version, of the next against it.
pub fn load(cx: &PageContext) -> Result<PageData> {
    let later = cx.board.earlier_version(&cx.benchmark).map(|_| cx.benchmark.clone());
    let Some(later) = later.or_else(|| cx.board.later_version(&cx.benchmark)) else {
        let advice = "To correct its truth, run cascadeboard import benchmark FILE --revises NAME.";
        return Ok(PageData::unsupported(TITLE, "This benchmark has no other version.", advice, Vec::new()));
    };
    let revision = cx.board.changes_in(&later, &cx.view)?;
    let title = format!("From {} to {}", revision.earlier.name, revision.later.name);
    let data = VersionsData([ranks(cx, &revision), samples(cx, &revision)]);
    let is_filtered = settings(cx) != ViewQuery { reference: None, ..cx.view.clone() };
    let unfiltered = Caveat::plain("This page has all samples and runs, whatever the view's filters.");
    let finding = Finding::from(finding(&revision)).with_caveats(is_filtered.then_some(unfiltered));
    Ok(PageData::new(title, finding, Control::scoring(cx), data).about(revision.runs.iter().map(|one| &one.run)))
}

impl PageBody for VersionsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().tables(&self.0)
    }

    fn render(self: Box<Self>) -> AnyView {
        self.0.map(|table| view! { <DataTable table /> }).prerender()
    }
}

fn in_words(change: SampleChange) -> &'static str {
    match change {
        SampleChange::Truth => "with another truth",
        SampleChange::Added => "added",
        SampleChange::Removed => "removed",
        SampleChange::Other => "changed in something else",
    }
}

fn finding(Revision { samples, runs, .. }: &Revision) -> String {
    let of_kind = |&change: &SampleChange| {
        let number = samples.iter().filter(|sample| sample.change == change).count();
        (number > 0).then(|| format!("{} {}", with_commas(number), in_words(change)))
    };
    let kinds = words::listed(SampleChange::ALL.iter().filter_map(of_kind));
    let leaders = |rank: fn(&RankMove) -> Option<usize>| {
        Vec::from_iter(runs.iter().filter(|one| rank(one) == Some(1)).map(|one| &one.run))
    };
    let (before, after) = (leaders(|one| one.rank_before), leaders(|one| one.rank_after));
    let ranks = match runs.iter().filter(|one| one.rank_before != one.rank_after).count() {
        _ if runs.is_empty() => "No run is in both versions.".into(),
        0 => "No run's rank moves.".into(),
        moved if before == after || before.is_empty() || after.is_empty() => {
            format!("The rank moves for {}.", count(moved, "run"))
        }
        moved => {
            let [before, after] = [before, after].map(sentence::names);
            format!("The rank moves for {}, and first place goes from {before} to {after}.", count(moved, "run"))
        }
    };
    format!("The later version differs in {}: {kinds}. {ranks}", count(samples.len(), "sample"))
}

fn ranks(cx: &PageContext, revision: &Revision) -> Table {
    let row = |one: &RankMove| {
        let gap = one.score_after.mean.zip(one.score_before.mean).map(|(after, before)| after - before);
        let has_moved = one.rank_before != one.rank_after;
        [
            Cell::run(&one.run).link(cx.board.urls.run(&revision.later.slug, &one.run.id, &settings(cx).params())),
            Cell::whole(one.rank_before),
            Cell::whole(one.rank_after).look(if has_moved { Look::Warning } else { Look::Plain }),
            Cell::score(one.score_before),
            Cell::score(one.score_after),
            gap.map_or(Cell::missing(), |gap| Cell::change(gap, one.score_after.range)),
        ]
    };
    let metric = revision.metric.label();
    Table::new("ranks", "How ranks moved")
        .captioned("The runs that both versions have, ranked among themselves on all samples. Their predictions are the same in both.")
        .columns(["Run".into(), "Rank before".into(), "Rank after".into(), format!("{metric} before"), format!("{metric} after"), "Change".into()])
        .rows(revision.runs.iter().map(row))
}

/// The view without what names this version's runs or samples.
fn settings(cx: &PageContext) -> ViewQuery {
    ViewQuery { runs: Vec::new(), pin: None, run_filters: Vec::new(), reference: None, ..cx.view.unfiltered() }
}

fn samples(cx: &PageContext, revision: &Revision) -> Table {
    let row = |sample: &ChangedSample| {
        let side = |slug: &str, changes: Option<u32>| {
            let href = cx.board.urls.page(slug, Page::Diff, &DiffQuery::of_sample(settings(cx), &sample.id).params());
            let text =
                |changes| if cx.task().scores_changes() { count(changes as usize, "change") } else { "open".into() };
            changes.map_or(Cell::text(""), |changes| Cell::text(text(changes)).link(href))
        };
        [
            Cell::code(&sample.id),
            Cell::text(in_words(sample.change).trim_start_matches("with ")),
            side(&revision.earlier.slug, sample.changes_before),
            side(&revision.later.slug, sample.changes_after),
        ]
    };
    Table::new(SAMPLES, "Samples that changed")
        .in_fixed_order()
        .columns(["Sample", "How", "Before", "After"])
        .rows(revision.samples.iter().take(cx.limit(SAMPLES, LISTED)).map(row))
        .out_of(revision.samples.len(), "sample")
}

/// Tells a page's reader of the benchmark's other versions.
pub struct OtherVersion {
    is_later: bool,
    name: String,
    href: String,
    changes_url: Option<String>,
}

/// Every page tells of a later version, and the leaderboard and the data checks of an earlier one.
pub fn notice(cx: &PageContext, page: Page) -> Option<OtherVersion> {
    let next = cx.board.later_version(&cx.benchmark);
    let earlier =
        || cx.board.earlier_version(&cx.benchmark).filter(|_| matches!(page, Page::Leaderboard | Page::Health));
    let other = next.clone().map(|next| cx.board.latest_version(next)).or_else(earlier)?;
    let url = |slug: &str, page| cx.board.urls.page(slug, page, &Params::default());
    Some(OtherVersion {
        is_later: next.is_some(),
        name: sanitize(&other.row.name),
        href: url(&other.row.slug, Page::Leaderboard),
        changes_url: cx
            .benchmark
            .offers(Page::Versions)
            .then(|| url(&next.as_ref().unwrap_or(&cx.benchmark).row.slug, Page::Versions)),
    })
}

#[component]
pub fn VersionNotice(notice: OtherVersion) -> impl IntoView {
    let OtherVersion { is_later, name, href, changes_url } = notice;
    let (tone, text) = if is_later {
        (Tone::Warning, "This is an earlier version. The latest is ")
    } else {
        (Tone::Info, "This version revises ")
    };
    view! {
        <div class="mb-4">
            <Notice tone>
                {text}<a href=href>{name}</a>". "
                {changes_url.map(|href| view! { <a href=href>"See what changed"</a> })}
            </Notice>
        </div>
    }
    .prerender()
}
