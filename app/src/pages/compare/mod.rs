//! What did my change fix, and break?

mod detail;
mod overall;

use cascadeboard_board::{Result, Scope};
use cascadeboard_model::{RunRef, ViewQuery, query};
use cascadeboard_present::{chart::Chart, table::Table};
use leptos::prelude::*;

pub use self::overall::{caveats, finding, summary};
use super::{PageBody, PageData, show_all::ShowAll};
use crate::{
    components::{Caveat, Caveats, ChartCard, Control, DataTable, Stat, Stats},
    context::PageContext,
    downloads::Downloads,
    environment::is_site,
    prerender::Prerender,
};

query! {
    pub struct CompareQuery {
        view: ViewQuery,
        /// The default is the candidate's predecessor, or else the best other run.
        base: Option<String>,
        /// The default is the best run other than the base.
        candidate: Option<String>,
        slices: ShowAll,
    }
}

impl CompareQuery {
    pub fn of_pair(view: ViewQuery, base: &RunRef, candidate: &RunRef) -> Self {
        Self { view, base: Some(base.id.to_string()), candidate: Some(candidate.id.to_string()), ..Self::default() }
    }
}

struct CompareData {
    caveats: Vec<Caveat>,
    stats: Vec<Stat>,
    summary: Table,
    histogram: Chart,
    regressions: Table,
    gains: Table,
    slices: Table,
    /// `None` if the table has them all.
    all_slices: Option<AllSlices>,
    drivers: Option<Table>,
}

struct AllSlices {
    count: usize,
    href: String,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let query = cx.query::<CompareQuery>()?;
    let named: Vec<_> = query.base.iter().chain(&query.candidate).map(String::as_str).collect();
    let scope = cx.board.scope_with(&cx.benchmark, &cx.view, &named)?.best_first();
    let Some([base, candidate]) = choose_pair(&scope, &query) else {
        let (finding, advice) =
            ("A comparison needs two runs, and this view has one.", "Import another run, or choose more.");
        return Ok(PageData::unsupported("Compare", finding, advice, vec![Control::Runs]));
    };
    let comparison = scope.compare(&base.id, &candidate.id)?;
    let detail = scope.compare_in_detail(&base.id, &candidate.id)?;
    let slices = detail::slices(cx, &scope, &detail.slices, query.slices.0 || cx.wanted.is_some());
    let all_slices = (slices.rows.len() < detail.slices.len()).then(|| AllSlices {
        count: detail.slices.len(),
        href: cx.here_with(&CompareQuery { slices: ShowAll(true), ..query }) + "#slices",
    });
    let pair = [base.id.as_str(), candidate.id.as_str()];
    let data = CompareData {
        caveats: caveats(cx, &scope, &comparison),
        stats: overall::stats(&comparison, scope.metric),
        summary: summary(cx, &comparison),
        histogram: Chart::plot("differences", "Differences by sample", detail::histogram(cx, &detail)),
        regressions: detail::movers(cx, "regressions", "Largest regressions", pair, &detail.regressions),
        gains: detail::movers(cx, "gains", "Largest gains", pair, &detail.gains),
        slices,
        all_slices,
        drivers: (!detail.fields.is_empty()).then(|| detail::drivers(cx, scope.metric, &detail.fields)),
    };
    let title = format!("{} against {}", candidate.name, base.name);
    let page = PageData::new(title, finding(&comparison, scope.metric), controls(cx, &scope, pair), data);
    Ok(page.settling(&CompareQuery::of_pair(ViewQuery::default(), &base, &candidate)))
}

impl PageBody for CompareData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
            .table(&self.summary)
            .chart(&self.histogram)
            .tables([&self.regressions, &self.gains, &self.slices])
            .tables(&self.drivers)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ComparePage data=*self /> }.prerender()
    }
}

#[component]
fn ComparePage(data: CompareData) -> impl IntoView {
    let CompareData { caveats, stats, summary, histogram, regressions, gains, slices, all_slices, drivers } = data;
    let all_slices = all_slices.filter(|_| is_site()).map(|AllSlices { count, href }| {
        view! {
            <footer>
                <a href=href>{format!("Show all {count}")}</a>
            </footer>
        }
    });
    view! {
        <Caveats caveats />
        <div class="grid gap-4 lg:grid-cols-[7fr_4fr]">
            <div class="stack grid-rows-[auto_1fr] content-stretch">
                <Stats stats />
                <DataTable table=summary />
            </div>
            <ChartCard chart=histogram />
        </div>
        <div class="grid gap-4 lg:grid-cols-2">
            <DataTable table=regressions />
            <DataTable table=gains />
        </div>
        <DataTable table=slices>{all_slices}</DataTable>
        {drivers.map(|table| view! { <DataTable table /> })}
    }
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
    let pickers = [
        Control::run("base", "Base", scope.runs(), base),
        Control::run("candidate", "Candidate", scope.runs(), candidate),
    ];
    pickers.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect()
}
