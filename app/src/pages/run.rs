//! The link for a review: one run's scores, its charts, its worst samples, and where it came from.

use cascadeboard_board::{
    Error, Result, RunRow, Scope, Status,
    questions::{Detail, Focus, Leaderboard, Standing},
};
use cascadeboard_model::{Metric, Page, RunKind, RunRef, count, query, with_commas};
use cascadeboard_present::words;
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    compare_query::CompareQuery,
    figures::{Drawn, FocusedView, metrics_in_order},
    leaderboard::{SmallCharts, SmallChartsRow, small_charts},
    notes::{Notes, NotesCard},
    origin::{Origin, OriginCard},
    samples::{WorstSamples, WorstSamplesCard},
    wording::{self, Finding},
};
use crate::{
    components::{Control, Notice, Sentence, Stat, Stats, Tone},
    context::PageContext,
    downloads::Downloads,
    environment::is_site,
    prerender::Prerender,
};

query! {
    pub struct RunQuery {
        /// The run to compare with. The default is this one's predecessor, or else the best other run.
        base: Option<String>,
    }
}

struct RunData {
    is_archived: bool,
    skipped_records: usize,
    stats: Vec<Stat>,
    against_base: Option<AgainstBase>,
    charts: SmallCharts,
    /// `None` for a reader who may see only scores.
    worst: Option<WorstSamples>,
    /// `None` for a reference line.
    stored: Option<(Origin, Notes)>,
}

struct AgainstBase {
    text: String,
    compare_url: String,
    gains_url: Option<String>,
}

pub fn load(cx: &PageContext, row: &RunRow) -> Result<PageData> {
    let query = cx.query::<RunQuery>()?;
    let named: Vec<_> = [row.id.as_str()].into_iter().chain(query.base.as_deref()).collect();
    let all = cx.board.scope_with(&cx.benchmark, &cx.view, &named)?;
    let leaderboard = all.leaderboard_with(Detail::Run(row.id.clone()))?.without_meaningless_rank();
    let standing = leaderboard.runs.iter().find(|standing| standing.run.id == row.id);
    let standing = standing.ok_or_else(|| Error::internal("a run left its scope"))?;
    let base = choose_base(&all, &leaderboard, row, &query);
    let alone = all.with_runs([row.id.as_str()]);
    let data = RunData {
        is_archived: row.archived,
        skipped_records: row.provenance.skipped,
        stats: stats(cx, standing),
        against_base: base.as_ref().map(|base| against_base(cx, &all, base, &standing.run)).transpose()?,
        charts: small_charts(cx, &alone, &Drawn::of(&alone, &[]), Focus { runs: vec![row.id.to_string()] })?,
        worst: cx
            .benchmark
            .offers(Page::Samples)
            .then(|| WorstSamples::load(cx, "Worst samples", &standing.sample_set))
            .transpose()?,
        stored: row.baseline().is_none().then(|| (Origin::of_run(cx, row), Notes::on_run(cx, &row.id))),
    };
    let controls = Control::scoring(cx).into_iter().chain([Control::Filters]).collect();
    let finding = Finding::from(finding(&leaderboard, standing)).with_caveats(caveats::of_runs(cx, &alone));
    let page = PageData::new(standing.run.label(), finding, controls, data).about([&standing.run]);
    Ok(page.settling(&RunQuery { base: base.map(|base| base.id.into()) }))
}

impl PageBody for RunData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().charts(&self.charts.charts).tables(self.worst.as_ref().map(|worst| &worst.table))
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <RunPage data=*self /> }.prerender()
    }
}

#[component]
fn RunPage(data: RunData) -> impl IntoView {
    let RunData { is_archived, skipped_records, stats, against_base, charts, worst, stored } = data;
    let stored = stored.map(|(origin, notes)| {
        view! {
            <div class="grid items-start gap-4 lg:grid-cols-2">
                <OriginCard origin />
                <NotesCard notes />
            </div>
        }
    });
    let archived = is_archived
        .then(|| view! { <Notice>"This run is archived: it has no rank, and is left out of views that do not name it."</Notice> });
    let skipped = (skipped_records > 0).then(|| {
        let text =
            format!("The import skipped {} of its file that could not be read.", count(skipped_records, "record"));
        view! { <Notice tone=Tone::Warning>{text}</Notice> }
    });
    let against_base = against_base.map(|AgainstBase { text, compare_url, gains_url }| {
        view! {
            <Notice>
                <Sentence text />
                {is_site().then(|| view! { <a href=compare_url>"See what moved"</a> })}
                {gains_url
                    .filter(|_| is_site())
                    .map(|href| {
                        view! {
                            " · "
                            <a href=href>"What to fix"</a>
                        }
                    })}
            </Notice>
        }
    });
    view! {
        {archived}
        {skipped}
        <Stats stats />
        {against_base}
        <SmallChartsRow charts />
        {worst.map(|samples| view! { <WorstSamplesCard samples /> })}
        {stored}
    }
}

fn finding(leaderboard: &Leaderboard, standing: &Standing) -> String {
    let (estimate, ranked) = (&standing.metrics[&leaderboard.metric], leaderboard.ranked().count());
    let place = match (standing.rank, standing.rank_range) {
        _ if estimate.n == 0 => return "No sample of this view is scored.".into(),
        _ if let RunKind::Baseline(line) = standing.run.kind => {
            format!(
                ". This is a reference line, with no model and no rank. {}",
                line.explanation().trim_end_matches('.')
            )
        }
        _ if standing.run.archived => ", with no rank since it is archived".into(),
        _ if leaderboard.runs.iter().filter(|other| !other.run.is_baseline()).count() == 1 => String::new(),
        (Some(_), _) if ranked == 1 => ", and no other run can be ranked with it".into(),
        (Some(rank), Some([best, worst])) if best < worst => {
            format!(", rank {rank} of {ranked}, and anywhere from {best} to {worst} within the noise")
        }
        (Some(rank), _) => format!(", rank {rank} of {ranked}"),
        (None, _) => format!(", unranked since it was {}", standing.unranked.as_deref().unwrap_or_default()),
    };
    format!("{} {} ({}){place}.", leaderboard.metric.label(), words::score(estimate.mean), words::interval(estimate))
}

fn stats(cx: &PageContext, standing: &Standing) -> Vec<Stat> {
    let task = cx.task();
    let score = |metric: &Metric| {
        let estimate = &standing.metrics[metric];
        Stat::new(task.metric_label(*metric), words::score(estimate.mean), words::interval(estimate))
            .explained(task.explain(*metric))
    };
    let is_given = |metric: &&Metric| !metric.is_custom() || standing.metrics[metric].n > 0;
    let statuses = [Status::Answered, Status::Failed, Status::Absent].map(|status| status_stat(cx, standing, status));
    metrics_in_order(cx, &standing.metrics).iter().filter(is_given).map(score).chain(statuses).collect()
}

fn status_stat(cx: &PageContext, standing: &Standing, status: Status) -> Stat {
    let coverage = standing.coverage;
    let (label, number) = match status {
        Status::Answered => ("Answered", coverage.answered),
        Status::Failed => ("Failed", coverage.failed),
        Status::Absent => ("Absent", coverage.absent),
    };
    let all = coverage.answered + coverage.failed + coverage.absent;
    let remark = if status == Status::Failed && coverage.failed_trials > number {
        format!("{} of {} failed", with_commas(coverage.failed_trials), count(coverage.trials, "trial"))
    } else {
        format!("{} of {}", words::percent(words::share(number, all)), count(all, "sample"))
    };
    let samples = standing.sample_set.clone().with_status(status);
    Stat::new(label, with_commas(number), remark).link(cx.samples_url(&samples).filter(|_| number > 0))
}

fn choose_base(all: &Scope, leaderboard: &Leaderboard, row: &RunRow, query: &RunQuery) -> Option<RunRef> {
    let named = query.base.as_ref().and_then(|key| all.benchmark.find_run(key)).map(RunRef::from);
    let best_other = || leaderboard.runs.iter().map(|other| &other.run).find(|other| other.id != row.id).cloned();
    named.or_else(|| all.predecessor(&row.id)).or_else(best_other)
}

fn against_base(cx: &PageContext, all: &Scope, base: &RunRef, run: &RunRef) -> Result<AgainstBase> {
    let pair = all.pair_finding(&base.id, &run.id)?;
    let (difference, check) = (&pair.difference, all.pair_noise_check(&base.id, &run.id, cx.patience())?);
    let text = format!(
        "{} This run is better on {}, worse on {} and the same on {}. ",
        wording::of_pair(&pair, all.metric).with_reversal(&check, None).text,
        count(difference.better, "sample"),
        with_commas(difference.worse),
        with_commas(difference.same)
    );
    let compare_url = cx.page_url(Page::Compare, &CompareQuery::of_pair(cx.view.clone(), base, run));
    let gains_url = cx.offered_url(
        Page::Gains,
        &FocusedView { view: cx.view.clone(), focus: Focus { runs: vec![run.id.to_string()] } },
    );
    Ok(AgainstBase { text, compare_url, gains_url })
}
