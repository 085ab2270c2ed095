//! Is one recipe better than another, over their seeds?

use cascadeboard_board::{
    Result, Scope,
    findings::Certainty,
    questions::{Detail, Group, GroupComparison, GroupSide, NO_KEY, SeedScore},
};
use cascadeboard_model::{GroupBy, Metric, ViewQuery, count, query};
use cascadeboard_present::{
    sentence,
    table::{Cell, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::metrics_in_order,
    grouping,
    wording::{self, Finding},
};
use crate::{
    components::{Caveat, Control, DataTable, Stat, Stats},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

query! {
    pub struct GroupsQuery {
        view: ViewQuery,
        /// The default is what likeliest names a recipe.
        by: Option<GroupBy>,
        /// The default is the best group other than the candidate.
        base: Option<String>,
        /// The default is the best group other than the base.
        candidate: Option<String>,
        best_on: Option<String>,
    }
}

impl GroupsQuery {
    pub fn of(view: ViewQuery, comparison: &GroupComparison, best_on: Option<&str>) -> Self {
        let [base, candidate] = [&comparison.base, &comparison.candidate].map(|side| Some(side.key.clone()));
        Self { view, by: Some(comparison.by.clone()), base, candidate, best_on: best_on.map(Into::into) }
    }
}

struct GroupsData {
    stats: Vec<Stat>,
    summary: Table,
    seeds: Table,
    groups: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (mut query, scope) = (cx.query::<GroupsQuery>()?, cx.scope()?);
    let (options, usual) = (grouping::options(&scope, query.by.as_ref()), scope.groupings().into_iter().next());
    let mut controls = vec![Control::with_default(
        cx,
        "by",
        "Group by",
        &usual.as_ref().map(ToString::to_string).unwrap_or_default(),
        options,
    )];
    let by = query.by.clone().or(usual);
    let Some((by, keys)) = by.as_ref().map(|by| (by, scope.group_keys(by))).filter(|(_, keys)| keys.len() > 1) else {
        let advice = "Give the runs a method, a model or a tag such as recipe=A, and tag each seed's runs like seed=1.";
        return Ok(PageData::unsupported(
            "Groups",
            "This view does not have two groups of runs to compare.",
            advice,
            Control::of_runs(cx, controls),
        ));
    };
    let unknown = grouping::known_choices([&mut query.base, &mut query.candidate], &keys, by.noun());
    let best_on = query.best_on.as_deref();
    let mut groups = scope.clone().in_its_metric().groups(by, best_on, Detail::LEADER)?.groups;
    let merit = |group: &Group| group.metrics[&scope.metric].estimate.merit().unwrap_or(f64::MIN);
    groups.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
    let best_besides = |other: Option<&str>| {
        let mut best_first = groups.iter().filter_map(|group| group.key.as_deref()).chain(keys.iter().copied());
        best_first.find(|key| Some(*key) != other).unwrap_or_default()
    };
    let candidate = query.candidate.as_deref().unwrap_or_else(|| best_besides(query.base.as_deref()));
    let base = query.base.as_deref().unwrap_or_else(|| best_besides(Some(candidate)));
    let comparison = scope.compare_groups(by, [base, candidate], best_on)?;

    for (name, label, chosen) in [("base", "Base", base), ("candidate", "Candidate", candidate)] {
        let options = keys.iter().map(|&key| (key.into(), key.into())).collect();
        controls.push(Control::Select { name, label, help: "", options, chosen: chosen.into() });
    }
    controls.push(grouping::best_on_control(cx, "all, averaged")?);
    let data = GroupsData {
        stats: stats(&comparison, scope.metric),
        summary: summary(cx, &comparison, best_on),
        seeds: seeds(cx, &comparison),
        groups: all_groups(cx, by, &groups, &comparison.view),
    };
    let finding = finding(cx, &scope, &comparison, best_on).with_caveats(unknown);
    let title = format!("{candidate} against {base}, by {}", by.noun());
    let settled = GroupsQuery::of(ViewQuery::default(), &comparison, None);
    Ok(PageData::new(title, finding, Control::of_runs(cx, controls), data).settling(&settled))
}

impl PageBody for GroupsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().tables([&self.summary, &self.seeds, &self.groups])
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <GroupsPage data=*self /> }.prerender()
    }
}

#[component]
fn GroupsPage(data: GroupsData) -> impl IntoView {
    let GroupsData { stats, summary, seeds, groups } = data;
    view! {
        <Stats stats />
        <DataTable table=summary />
        <DataTable table=seeds />
        <DataTable table=groups />
    }
}

pub fn finding(cx: &PageContext, scope: &Scope, comparison: &GroupComparison, best_on: Option<&str>) -> Finding {
    let GroupComparison { base, candidate, metrics, warnings, view, .. } = comparison;
    let (difference, names) = (&metrics[&scope.metric], [base, candidate].map(|side| sentence::group_name(&side.key)));
    let sentence = wording::of_difference(
        [&names[0], &names[1]],
        difference,
        Certainty::of(&difference.contrast(), 1),
        scope.metric,
    );
    let basis = match [base.seeds, candidate.seeds] {
        [0, _] | [_, 0] => String::new(),
        [1, 1] => " With one seed a side, that counts the samples alone.".into(),
        [ours, theirs] if ours == theirs => format!(" That counts the samples, and {} a side.", count(ours, "seed")),
        [of_base, ours] => format!(" That counts the samples, and {} against {of_base}.", count(ours, "seed")),
    };
    let best = best_on.map(|split| format!(" {}", grouping::about_best(split, view))).unwrap_or_default();
    let compared = scope.with_runs(base.runs.iter().chain(&candidate.runs).map(|run| run.id.as_str()));
    let unmatched = Some(base.unmatched + candidate.unmatched).filter(|samples| *samples > 0).map(|samples| {
        Caveat::plain(format!("Left out of the comparison: {} scored on only one side.", count(samples, "sample")))
    });
    Finding::from(format!("{sentence}{basis}{best}"))
        .with_caveats(grouping::caveats(cx, &compared, warnings))
        .with_caveats(unmatched.into_iter().chain(caveats::few_clusters(&difference.estimate)))
}

fn stats(comparison: &GroupComparison, metric: Metric) -> Vec<Stat> {
    let difference = &comparison.metrics[&metric];
    let side = |label: &str, side: &GroupSide| {
        let score = &side.metrics[&metric];
        let spread = score.sd.map_or(String::new(), |sd| format!(", SD {}", words::score(Some(sd))));
        Stat::new(
            format!("{label}: {}", words::shortened(&side.key, 24)),
            words::score(score.estimate.mean),
            count(score.seeds, "seed") + &spread,
        )
    };
    vec![
        Stat::new("Difference", words::signed(difference.estimate.mean), words::signed_interval(&difference.estimate))
            .explained("The candidate's mean over its seeds, minus the base's."),
        Stat::new("p", words::p_value(difference.p), format!("over {}", caveats::clusters(&difference.estimate)))
            .explained("How often equal recipes would differ this much, either way."),
        side("Base", &comparison.base),
        side("Candidate", &comparison.candidate),
    ]
}

pub fn summary(cx: &PageContext, comparison: &GroupComparison, best_on: Option<&str>) -> Table {
    let GroupComparison { base, candidate, metrics, .. } = comparison;
    let row = |metric: &Metric| {
        let [of_base, of_candidate] = [base, candidate].map(|side| Cell::score(side.metrics[metric].estimate));
        let difference = &metrics[metric];
        [
            Cell::text(cx.metric_label(*metric)),
            of_base,
            of_candidate,
            Cell::difference(difference.estimate),
            Cell::number(difference.p, words::p_value),
        ]
    };
    let samples = count(metrics[&cx.metric()].estimate.n, "sample");
    let table = Table::new("comparison", "The mean over seeds")
        .captioned(format!(
            "The base is {}, and the candidate {}, on {samples}. {}",
            base.key,
            candidate.key,
            grouping::ABOUT_INTERVALS
        ))
        .in_fixed_order()
        .columns(["Metric", "Base", "Candidate", "Difference", "p"])
        .rows(metrics_in_order(cx, metrics).iter().map(row))
        .about("Base group", &base.key)
        .about("Candidate group", &candidate.key);
    best_on.into_iter().fold(table, |table, split| table.about("Best on", split))
}

fn seeds(cx: &PageContext, comparison: &GroupComparison) -> Table {
    let row = |side: &GroupSide, SeedScore { seed, runs, score }: &SeedScore| {
        let name = match &runs[..] {
            [only] => Cell::run(only),
            _ => Cell::text(count(runs.len(), "run")),
        };
        [
            Cell::text(&side.key),
            Cell::optional(seed.as_ref()),
            name.link(grouping::runs_url(cx, &comparison.view, runs, &[])),
            Cell::score(score.estimate),
        ]
    };
    let rows = [&comparison.base, &comparison.candidate]
        .into_iter()
        .flat_map(|side| side.seed_scores.iter().map(move |seed| row(side, seed)));
    Table::new("seeds", "Each seed")
        .captioned("Its own 95% interval counts the samples alone.")
        .columns(["Group", "Seed", "Run", &cx.metric_label(cx.metric())])
        .rows(rows)
        .without_empty_columns()
}

fn all_groups(cx: &PageContext, by: &GroupBy, groups: &[Group], view: &ViewQuery) -> Table {
    let metric = cx.metric();
    let row = |group: &Group| {
        let (score, runs) = (&group.metrics[&metric], Vec::from_iter(group.runs.iter().map(|run| run.run.clone())));
        let href = grouping::runs_url(cx, view, &runs, &[(by, group.key.as_deref())]);
        let lead = [
            grouping::key_cell(group.key.as_deref()),
            Cell::score_with_n(score.estimate),
            Cell::count(runs.len()).link(href),
            Cell::count(group.seeds),
        ];
        lead.into_iter().chain(grouping::spread_cells(score))
    };
    let without = groups
        .iter()
        .any(|group| group.key.is_none())
        .then(|| format!(" The runs with no {} are under “{NO_KEY}”.", by.noun()));
    let table = Table::new("groups", "All groups")
        .captioned(format!(
            "Each is scored on the samples that all of its runs have. {}{}",
            grouping::ABOUT_INTERVALS,
            without.unwrap_or_default()
        ))
        .columns(["Group", &cx.metric_label(metric), "Runs", "Seeds"]);
    grouping::with_spread(table).rows(groups.iter().map(row))
}
