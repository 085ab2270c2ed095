//! Which cases should I read?

mod table;
mod worst;

use cascadeboard_board::{
    Result, Scope, Status,
    labels::Progress,
    questions::{DifferenceRange, SampleList, SampleListQuery, SampleQuery, Sort},
};
use cascadeboard_model::{Keyword, Page, RunRef, count, query};
use cascadeboard_present::{sentence, table::Table};
use leptos::prelude::*;

use self::table::SampleTable;
pub use self::worst::{WorstSamples, WorstSamplesCard};
use super::{
    PageBody, PageData,
    labels::{ListLabelling, ListLabellingForm},
};
use crate::{
    components::{Control, Cursor, DataTable, Pager, PagerFooter},
    context::{PageContext, SHOWN_RUNS},
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Samples";
const PAGE_SIZE: usize = 50;

query! {
    pub struct SamplesQuery {
        list: SampleListQuery,
        cursor: Cursor,
    }
}

/// The page of `list` that has its row number `place`, at that row.
pub fn row_url(cx: &PageContext, list: SampleListQuery, place: usize) -> String {
    let start = (place - 1) / PAGE_SIZE * PAGE_SIZE;
    let query = SamplesQuery { list, cursor: Cursor { after: (start > 0).then(|| start.to_string()) } };
    format!("{}#{}", cx.page_url(Page::Samples, &query), Table::row_anchor(place))
}

struct SamplesData {
    labelling: Option<ListLabelling>,
    page: Table,
    pager: Option<Pager>,
    /// A download holds the whole list, not a page of it.
    whole: SampleTable,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let SamplesQuery { list: query, cursor } = cx.query()?;
    let scope = cx.board.scope_of_list(&cx.benchmark, &query)?;
    let scope = if query.own_runs().is_empty() { scope.best_first() } else { scope };
    let list = scope.samples(&query.samples, cursor.after.as_deref(), PAGE_SIZE, SHOWN_RUNS)?;
    let finding = finding(&scope, &query.samples, &list);
    let labelling = ListLabelling::load(cx, &query, &Vec::from_iter(scope.runs()), list.total);
    let whole = SampleTable::new(TITLE, scope.clone(), query);
    let mut page = Table { first_row: Some(cursor.start().saturating_add(1)), ..whole.page(cx, &list) };
    page.rows.iter_mut().zip(&list.samples).for_each(|(row, sample)| row[0].tick = Some(sample.id.clone()));
    let data = SamplesData { labelling, page, pager: Pager::of(cx, cursor.start(), PAGE_SIZE, list.total), whole };
    Ok(PageData::new(TITLE, finding, controls(cx), data).about(scope.runs()))
}

impl PageBody for SamplesData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table_in_parts(&self.whole)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <SamplesPage labelling=self.labelling table=self.page pager=self.pager /> }.prerender()
    }
}

#[component]
fn SamplesPage(labelling: Option<ListLabelling>, table: Table, pager: Option<Pager>) -> impl IntoView {
    view! {
        {labelling.map(|labelling| view! { <ListLabellingForm labelling /> })}
        <DataTable table>{pager.map(|pager| view! { <PagerFooter pager /> })}</DataTable>
    }
}

fn controls(cx: &PageContext) -> Vec<Control> {
    let sorts = [
        (Sort::Worst, "worst first"),
        (Sort::Best, "best first"),
        (Sort::Disagreement, "most disagreement"),
        (Sort::Id, "by id"),
    ];
    let sort_help = "By the mean over the runs, or by the distance between them.";
    let statuses = [("any", "any")].into_iter().chain(Status::ALL.iter().map(|status| (status.key(), status.key())));
    let own = [
        Control::Search("Search ids, tools, fields"),
        Control::select(cx, "sort", "Sort", sort_help, sorts.map(|(sort, label)| (sort.key(), label))),
        Control::select(cx, "status", "Status", "Samples that have this status in any of the runs.", statuses),
    ];
    Control::of_runs(cx, own)
}

fn finding(scope: &Scope, query: &SampleQuery, list: &SampleList) -> String {
    let samples = count(list.total, "sample") + &difference_in_words(scope, query).unwrap_or_default();
    let runs: Vec<_> = scope.runs().collect();
    if runs.is_empty() {
        return format!("{samples}, with no run to score them.");
    }
    let inferred = if scope.tiers_inferred() { "inferred " } else { "" };
    let tier = query.tier.map(|tier| format!(" in {inferred}tier {}", tier.key()));
    let figure = format!("{}{}", scope.metric.per_sample().label(), tier.unwrap_or_default());
    let by = match runs[..] {
        [only] => format!("{figure} of {}", sentence::name(only)),
        _ => format!("mean {figure} of {}", count(runs.len(), "run")),
    };
    match query.sort {
        _ if list.total == 0 => "No sample matches.".into(),
        Sort::Worst => format!("{samples}, worst first ({by})."),
        Sort::Best => format!("{samples}, best first ({by})."),
        Sort::Disagreement => format!("{samples}, most disagreement first (the runs' range in {figure})."),
        Sort::Id => format!("{samples} by id, with each run's {figure}."),
    }
}

fn difference_in_words(scope: &Scope, query: &SampleQuery) -> Option<String> {
    let [base, candidate] =
        query.pair()?.map(|key| scope.benchmark.find_run(key).map(|run| sentence::name(&RunRef::from(run))));
    let (base, candidate) = base.zip(candidate)?;
    if let Some(progress) = query.progress {
        return Some(match progress {
            Progress::Fixed => format!(" on which {candidate} has a full score and {base} does not"),
            Progress::Better => format!(" on which {candidate} is better than {base}, short of a full score"),
            Progress::Same => format!(" on which {candidate} scores as {base} does"),
            Progress::Worse => format!(" on which {candidate} is worse than {base}"),
        });
    }
    Some(match query.difference? {
        range if range == DifferenceRange::regressions(scope.range()) => {
            format!(" on which {candidate} is worse than {base}")
        }
        range if range == DifferenceRange::gains(scope.range()) => {
            format!(" on which {candidate} is better than {base}")
        }
        DifferenceRange::NONE => format!(" on which {candidate} scores as {base} does"),
        DifferenceRange { from, to } => format!(" on which {candidate} minus {base} is from {from} to {to}"),
    })
}
