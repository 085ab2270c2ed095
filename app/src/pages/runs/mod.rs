//! Every run of a benchmark, with those that are archived.

mod bulk;

use std::collections::HashSet;

use cascadeboard_board::{Result, RunRow, RunSelection, RunState, Scope, access::Clearance, questions::SampleSet};
use cascadeboard_model::{Keyword, Page, Query, RunFilter, RunRef, ViewQuery, count, query, quoted, with_commas};
use cascadeboard_present::{
    table::{Cell, Look, PostAction, Table},
    words,
};
use leptos::prelude::*;

use self::bulk::{Bulk, BulkCard};
use super::{PageBody, PageData, figures::run_cell, wording::Finding};
use crate::{
    components::{Card, Caveat, Control, Cursor, DataTable, Link, Notice, Pager, PagerFooter, RunWindow},
    context::PageContext,
    downloads::Downloads,
    environment::viewer_may,
    prerender::Prerender,
};

query! {
    struct ArchiveForm {
        /// `true` or `false`.
        archived: String,
        back: String,
    }
}

query! {
    struct ImportTarget {
        benchmark: String,
    }
}

query! {
    pub struct RunsQuery {
        /// Words of a run's name, model, method, tags or labels.
        "q" => search: Option<String>,
        state: Option<RunState>,
        /// As `name:value`.
        except_tag: Vec<String>,
        /// Ask whether to delete the listed runs.
        delete: bool,
        cursor: Cursor,
    }
}

struct RunsData {
    /// `None` if the benchmark has no runs.
    table: Option<Table>,
    pager: Option<Pager>,
    bulk: Option<Bulk>,
    command: String,
    import_url: String,
}

/// The benchmark has runs, but the view leaves them all out.
struct NoneChosen {
    runs_url: String,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let runs = &cx.benchmark.runs;
    if runs.is_empty() {
        return Ok(none_chosen(cx));
    }
    let query = cx.query::<RunsQuery>()?;
    let search = query.search.filter(|search| !search.trim().is_empty());
    let (filters, state, except_tag) = (cx.view.run_filters.clone(), query.state, query.except_tag);
    let is_filtered = !filters.is_empty() || state.is_some() || !except_tag.is_empty();
    let is_whole = search.is_none() && !is_filtered;
    let selection = RunSelection { runs: Vec::new(), search, filters, state, except_tag, all: is_whole };
    let listed: Vec<_> = cx.benchmark.select_runs(&selection)?.into_iter().rev().collect();
    let archived = match runs.iter().filter(|run| run.archived).count() {
        0 => "none is".into(),
        1 => "1 is".into(),
        many => format!("{many} are"),
    };
    let mut finding = format!("{}, of which {archived} archived.", count(runs.len(), "run"));
    if !is_whole {
        let what = if is_filtered { "filters leave" } else { "search finds" };
        finding = format!("The {what} {} of {}.", with_commas(listed.len()), count(runs.len(), "run"));
    }
    let search = Control::Search("Search names, models, tags");
    let window = RunWindow::of(cx, "runs", listed.len())?;
    let (table, pager) = window.cut(cx, table(cx, &listed[window.needed()])?);
    let controls = [search, Control::RunFilters].into_iter().chain(sparing_controls(cx, &selection));
    let controls = controls.chain(Control::scoring(cx)).chain([Control::Filters]).collect();
    let data = RunsData { pager, bulk: Bulk::load(cx, &selection, query.delete)?, ..RunsData::new(cx, Some(table)) };
    let named = (!cx.view.runs.is_empty()).then(|| {
        Caveat::plain("The runs that are picked on other pages do not narrow this list, or what its buttons change.")
    });
    // The control has room for one.
    let spared = (selection.except_tag.len() > 1).then(|| {
        Caveat::plain(format!(
            "Left out are the runs tagged {}.",
            selection.except_tag.iter().map(|tag| quoted(tag)).collect::<Vec<_>>().join(" or ")
        ))
    });
    Ok(PageData::new("Runs", Finding::from(finding).with_caveats(named.into_iter().chain(spared)), controls, data)
        .about([]))
}

fn sparing_controls(cx: &PageContext, selection: &RunSelection) -> impl Iterator<Item = Control> {
    const MOST_OFFERED: usize = 200;
    let states = [("", "any"), (RunState::Shown.key(), "shown"), (RunState::Archived.key(), "archived")];
    let has_states = selection.state.is_some() || cx.benchmark.runs.iter().any(|run| run.archived);
    let tags = cx.benchmark.run_tags();
    // A mark such as `keep` has few values.
    let mut names = Vec::from_iter(tags.names());
    names.sort_by_key(|name| tags.values(name).len());
    let all = names.into_iter().flat_map(|name| tags.values(name).iter().map(move |value| format!("{name}:{value}")));
    let mut offered = Vec::from_iter(all.take(MOST_OFFERED));
    offered.extend(selection.except_tag.first().filter(|given| !offered.contains(given)).cloned());
    let except = (!offered.is_empty() && selection.except_tag.len() < 2).then(|| {
        let options = ["nothing".to_owned()].into_iter().chain(offered).map(|tag| (tag.clone(), tag));
        Control::select(cx, "except_tag", "Except", "Leave out the runs with this tag.", options)
    });
    has_states.then(|| Control::select(cx, "state", "State", "", states)).into_iter().chain(except)
}

fn table(cx: &PageContext, runs: &[&RunRow]) -> Result<Table> {
    // An archived run is not scored until a view names it.
    let scored: Vec<_> = runs.iter().filter(|run| !run.archived).map(|run| run.id.as_str()).collect();
    // A run outside the view would narrow the samples that are common to the others, so it is scored by itself.
    let chosen: HashSet<_> =
        cx.board.chosen_runs(&cx.benchmark, &cx.view)?.into_iter().map(|run| run.id.as_str()).collect();
    let is_together = |id: &&str| !cx.view.common || chosen.contains(id);
    let scopes = scored
        .chunk_by(|a, b| is_together(a) && is_together(b))
        .map(|runs| cx.board.scope_focused(&cx.benchmark, &cx.view, runs));
    let scopes = scopes.collect::<Result<Vec<_>>>()?;
    let mut scores = scopes.iter().flat_map(Scope::estimates);
    let mut score = |run: &RunRow| match (!run.archived).then(|| scores.next()).flatten() {
        Some(score) => Cell::score_with_n(score).link(cx.samples_url(&SampleSet::of(&run.into()))),
        None => Cell::missing(),
    };
    let caption = "Each score is over the run's own samples, so rank them on the leaderboard. An archived run keeps its page, where its score is, and is left out of views that do not name it.";
    let mut table = Table::new("runs", "Runs")
        .captioned(caption)
        .columns(["Run", "Model", "Method", "Tags", "Labels", "Imported", "State"])
        .appended(if cx.metric().is_custom() {
            cx.metric_label(cx.metric()).into()
        } else {
            cx.metric().label().to_owned()
        })
        .rows(runs.iter().map(|run| row(cx, run).into_iter().chain([score(run)])));
    // A file has the score last, since scripts rely on the places of the other columns.
    if cx.wanted.is_none() {
        table.columns[1..].rotate_right(1);
        table.rows.iter_mut().for_each(|row| row[1..].rotate_right(1));
    }
    Ok(table.without_empty_columns())
}

/// Stands in for any page that needs runs.
pub fn none_chosen(cx: &PageContext) -> PageData {
    if cx.benchmark.runs.is_empty() {
        return PageData::new("No runs", "This benchmark has no runs yet.", Vec::new(), RunsData::new(cx, None));
    }
    let runs_url = cx.page_url(Page::Runs, &ViewQuery::default());
    PageData::new("No runs", "This view has no runs.", vec![Control::Runs], NoneChosen { runs_url })
}

impl RunsData {
    fn new(cx: &PageContext, table: Option<Table>) -> Self {
        let benchmark = cx.benchmark.row.slug.clone();
        let command = format!("cascadeboard import run predictions.jsonl --benchmark {benchmark}");
        Self {
            table,
            pager: None,
            bulk: None,
            command,
            import_url: cx.board.urls.at("/import", &ImportTarget { benchmark }.params()),
        }
    }
}

impl PageBody for RunsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().tables(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <RunsPage data=*self /> }.prerender()
    }
}

impl PageBody for NoneChosen {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        view! {
            <Notice>
                "Its runs are archived, or a filter leaves none. "<Link href=self.runs_url>"See all runs"</Link>
            </Notice>
        }
        .prerender()
    }
}

#[component]
fn RunsPage(data: RunsData) -> impl IntoView {
    let RunsData { table, pager, bulk, command, import_url } = data;
    view! {
        {bulk.map(|bulk| view! { <BulkCard bulk /> })}
        {table.map(|table| view! { <DataTable table>{pager.map(|pager| view! { <PagerFooter pager /> })}</DataTable> })}
        {viewer_may(Clearance::Write).then(|| view! { <AddRunCard command import_url /> })}
    }
}

#[component]
fn AddRunCard(command: String, import_url: String) -> impl IntoView {
    view! {
        <Card id="add" title="Add a run">
            <div class="flex flex-wrap items-center gap-3 p-4">
                <a class="button primary" href=import_url>
                    "Import a file"
                </a>
                "or run"
                <pre tabindex="0">{command}</pre>
            </div>
        </Card>
    }
}

fn row(cx: &PageContext, run: &RunRow) -> [Cell; 7] {
    [
        run_cell(cx, &RunRef::from(run)),
        filter_cell(cx, run, RunFilter::Model),
        filter_cell(cx, run, RunFilter::Method),
        filter_cell(cx, run, RunFilter::Tag),
        filter_cell(cx, run, RunFilter::Label),
        Cell::text(words::moment(&run.created)).look(Look::Faint),
        Cell::text(if run.archived { "archived" } else { "shown" }).action(archive_action(cx, run)),
    ]
}

fn filter_cell(cx: &PageContext, run: &RunRow, filter: RunFilter) -> Cell {
    match &cx.benchmark.run_values(run, filter)[..] {
        [only] if !run.archived => Cell::text(only).link(filtered_leaderboard_url(cx, filter, only)),
        values => Cell::text(values.join(", ")),
    }
}

/// The leaderboard of the runs that have this value, whichever runs the view names.
pub fn filtered_leaderboard_url(cx: &PageContext, filter: RunFilter, value: &str) -> String {
    let mut view = ViewQuery { runs: Vec::new(), ..cx.view.clone() };
    view.run_filters.retain(|(other, _)| *other != filter);
    view.run_filters.push((filter, value.into()));
    cx.page_url(Page::Leaderboard, &view)
}

/// The button that archives the run, or brings it back.
pub fn archive_action(cx: &PageContext, run: &RunRow) -> PostAction {
    let form = ArchiveForm { archived: (!run.archived).to_string(), back: cx.own_url() };
    PostAction {
        label: if run.archived { "Bring back" } else { "Archive" },
        url: cx.at(&format!("{}/{}/archive", Page::Runs.key(), run.id), &form.params()),
    }
}
