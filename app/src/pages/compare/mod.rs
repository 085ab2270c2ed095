//! What did my change fix, and break?

mod detail;
mod overall;

use cascadeboard_board::{
    Result, Scope,
    access::Clearance,
    questions::{ComparisonDetail, Mover},
};
use cascadeboard_model::{Baseline, Page, RunRef, ViewQuery, count};
use cascadeboard_present::{chart::Chart, table::Table};
use leptos::prelude::*;

pub use self::overall::{finding, summary};
use super::{PageBody, PageData, compare_query::CompareQuery, figures::with_reference_lines, reviews::ReviewsQuery};
use crate::{
    components::{Caveat, ChartCard, Control, CutFooter, DataTable, Folded, Stat, Stats, TableGrid},
    context::PageContext,
    downloads::Downloads,
    environment::{Medium, viewer_may},
    prerender::Prerender,
};

struct CompareData {
    stats: Vec<Stat>,
    summary: Table,
    histogram: Chart,
    /// The regressions and the gains. Empty for a reader who may see only scores.
    movers: Vec<Movers>,
    review_url: Option<String>,
    slices: Table,
    /// The slices that a report folds away, since it has no link to them.
    other_slices: Option<Table>,
    drivers: Option<Table>,
}

struct Movers {
    table: Table,
    /// If the table lacks some: how many it has, and the list of all.
    cut: Option<(String, Option<String>)>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let query = cx.query::<CompareQuery>()?;
    let named: Vec<_> = query.base.iter().chain(&query.candidate).map(String::as_str).collect();
    let scope = cx.board.scope_with(&cx.benchmark, &cx.view, &named)?.best_first();
    let Some([base, candidate]) = choose_pair(&scope, &query) else {
        let (finding, advice) =
            ("A comparison needs two runs, and this view has one.", "Import another run, or choose more.");
        let (lookup, only) = (Baseline::Lookup.into(), scope.runs().find(|run| !run.is_baseline()));
        let offer = only.filter(|_| cx.benchmark.can_name(&lookup)).map(|only| {
            let href = cx.page_url(Page::Compare, &CompareQuery::of_pair(cx.view.clone(), &lookup, only));
            Caveat::plain("A reference line can be the base.").linked("Compare with lookup", href)
        });
        let page = PageData::unsupported("Compare", finding, advice, vec![Control::Runs]);
        return Ok(PageData { caveats: Vec::from_iter(offer), ..page });
    };
    let comparison = scope.compare(&base.id, &candidate.id)?;
    let fields = cx.limit("fields", ComparisonDetail::FIELDS_LISTED);
    let detail = scope.compare_in_detail(&base.id, &candidate.id, fields)?;
    let about = |table: Table| table.about("Base run", base.label()).about("Candidate run", candidate.label());
    let shown =
        if query.slices.0 { usize::MAX } else { cx.limit("slices", detail::slices_worth_showing(&detail.slices)) };
    let (first, others) = detail.slices.split_at(shown.min(detail.slices.len()));
    let slices = |listed| about(detail::slices(cx, &scope, [&base, &candidate], &detail.slices, listed));
    let difference = &comparison.metrics[&scope.metric];
    let movers = |name, title, movers: &[Mover], total: usize| {
        let text = format!("{} of {}", movers.len(), count(total, "sample"));
        let cut =
            movers.first().filter(|_| total > movers.len()).map(|first| (text, cx.samples_url(&first.sample_set)));
        let table = about(detail::movers(cx, &scope, name, title, [&base.id, &candidate.id], movers));
        let in_files = cut.as_ref().filter(|_| cx.wanted.is_some()).map(|(text, _)| format!("{text}."));
        Movers { table: table.captioned(in_files.unwrap_or_default()), cut }
    };
    let pair = [base.id.as_str(), candidate.id.as_str()];
    let data = CompareData {
        stats: overall::stats(cx, &comparison, scope.metric),
        summary: summary(cx, &comparison),
        histogram: Chart::plot("differences", "Differences by sample", detail::histogram(cx, &detail)).captioned(
            if cx.wanted.is_some() {
                format!("The candidate is {}, and the base {}.", candidate.label(), base.label())
            } else {
                String::new()
            },
        ),
        movers: match cx.benchmark.offers(Page::Samples) {
            true => vec![
                movers("regressions", "Largest regressions", &detail.regressions, difference.worse),
                movers("gains", "Largest gains", &detail.gains, difference.better),
            ],
            false => Vec::new(),
        },
        review_url: cx.offered_url(Page::Reviews, &ReviewsQuery::starting(&cx.view, pair)),
        slices: slices(first).out_of(detail.slices.len(), "slice"),
        other_slices: (cx.medium == Medium::Report && !others.is_empty()).then(|| slices(others)),
        drivers: (!detail.fields.is_empty())
            .then(|| about(detail::drivers(cx, scope.metric, &detail.fields)).out_of(detail.fields_total, "field")),
    };
    let title = format!("{} against {}", candidate.label(), base.label());
    let page = PageData::new(title, finding(cx, &scope, &comparison)?, controls(cx, &scope, pair), data)
        .about([&base, &candidate]);
    Ok(page.settling(&CompareQuery::of_pair(ViewQuery::default(), &base, &candidate)))
}

impl PageBody for CompareData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
            .table(&self.summary)
            .chart(&self.histogram)
            .tables(self.movers.iter().map(|movers| &movers.table))
            .table(&self.slices)
            .tables(&self.drivers)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ComparePage data=*self /> }.prerender()
    }
}

#[component]
fn ComparePage(data: CompareData) -> impl IntoView {
    let CompareData { stats, summary, histogram, movers, review_url, slices, other_slices, drivers } = data;
    let review = review_url.filter(|_| viewer_may(Clearance::Write));
    let review = review.map(|href| {
        view! {
            <footer>
                <a href=href>"Write a review of this pair"</a>
            </footer>
        }
    });
    let movers = (!movers.is_empty()).then(|| {
        let cards = movers.into_iter().map(|movers| view! { <MoversCard movers /> });
        view! { <div class="grid gap-4 lg:grid-cols-2">{cards.collect_view()}</div> }
    });
    let other_slices = other_slices.map(|table| {
        view! {
            <Folded summary=format!("The other {}", count(table.rows.len(), "slice"))>
                <TableGrid table />
            </Folded>
        }
    });
    view! {
        <div class="grid gap-4 lg:grid-cols-[7fr_4fr]">
            <div class="stack grid-rows-[auto_1fr] content-stretch">
                <Stats stats />
                <DataTable table=summary>{review}</DataTable>
            </div>
            <ChartCard chart=histogram />
        </div>
        {movers}
        <DataTable table=slices>{other_slices}</DataTable>
        {drivers.map(|table| view! { <DataTable table /> })}
    }
}

#[component]
fn MoversCard(movers: Movers) -> impl IntoView {
    let cut = movers.cut.map(|(text, href)| view! { <CutFooter text href label="List all" /> });
    view! { <DataTable table=movers.table>{cut}</DataTable> }.prerender()
}

/// The base and the candidate. `scope` has the best run first.
fn choose_pair(scope: &Scope, query: &CompareQuery) -> Option<[RunRef; 2]> {
    let named = |key: &Option<String>| scope.benchmark.find_run(key.as_ref()?).map(RunRef::from);
    let best_other_than = |other: Option<&RunRef>| scope.runs().find(|run| Some(*run) != other).cloned();
    let base = named(&query.base);
    let candidate = named(&query.candidate).or_else(|| best_other_than(base.as_ref()))?;
    let base = base.or_else(|| scope.predecessor(&candidate.id)).or_else(|| best_other_than(Some(&candidate)))?;
    Some([base, candidate])
}

fn controls(cx: &PageContext, scope: &Scope, [base, candidate]: [&str; 2]) -> Vec<Control> {
    let offered = with_reference_lines(scope);
    let pickers =
        [Control::run("base", "Base", &offered, base), Control::run("candidate", "Candidate", &offered, candidate)];
    pickers.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect()
}
