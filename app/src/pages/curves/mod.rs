//! How does the score grow as a training goes on?

mod chart;

use cascadeboard_board::{
    Result, Scope,
    questions::{BestCheckpoint, BestOfGroup, Curve, CurveAxis, CurvePoint, Curves, CurvesQuery},
};
use cascadeboard_model::{GroupBy, Page, count, query::QueryValue};
use cascadeboard_present::{
    chart::Chart,
    sentence,
    table::{Cell, Table},
    words,
};
use cascadeboard_score::stats::GroupEstimate;
use leptos::prelude::*;

use self::chart::{name_of, point_url, x_in_words};
use super::{PageBody, PageData, figures::highest, grouping, groups::GroupsQuery, wording::Finding};
use crate::{
    components::{Caveat, ChartCard, Control, DataTable, Link},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Curves";

struct CurvesData {
    chart: Chart,
    best: Option<Table>,
    /// If there are two groups to test.
    compare_url: Option<String>,
    points: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (mut query, scope) = (cx.query::<CurvesQuery>()?, cx.scope()?.in_its_metric());
    let axes = scope.curve_axes();
    let x = query.x.get_or_insert_with(|| axes[0].clone()).tag().map(|tag| GroupBy::Tag(tag.into()));
    let usual_by = scope
        .groupings()
        .into_iter()
        .find(|by| Some(by) != x.as_ref() && !cx.benchmark.run_tags().is_within_recipe(by));
    let by_options = grouping::options(&scope, query.by.as_ref());
    let ungrouped = usual_by.is_none().then(|| (String::new(), "nothing".into()));
    query.by = query.by.or(usual_by.clone());
    let controls = [
        Control::select(
            cx,
            "x",
            "Against",
            "",
            axes.iter().map(|axis| (axis.to_text(), axis.tag().unwrap_or("time of import"))),
        ),
        Control::with_default(
            cx,
            "by",
            "Group by",
            &usual_by.map(|by| by.to_string()).unwrap_or_default(),
            ungrouped.into_iter().chain(by_options),
        ),
        grouping::best_on_control(cx, "choose none")?,
    ];
    let each_split =
        Control::Switch { name: "splits", label: "Each split", help: "Give each split a curve of its own." };
    let each_split = (query.splits || cx.benchmark.contents()?.has_splits).then_some(each_split);
    let controls = Control::of_runs(cx, controls.into_iter().chain(each_split));

    let curves = scope.curves(&query)?;
    if curves.groups.is_empty() {
        let advice = "Tag each checkpoint with a number, such as epoch=7, or widen the view.";
        return Ok(PageData::unsupported(
            TITLE,
            "No run of this view has both a score and a place on this axis.",
            advice,
            controls,
        ));
    }
    let compared = GroupsQuery {
        view: cx.view.clone(),
        by: query.by.clone(),
        best_on: query.best_on.clone(),
        ..GroupsQuery::default()
    };
    let data = CurvesData {
        chart: chart::chart(cx, &curves),
        best: query.best_on.as_ref().map(|split| best_table(cx, &curves, split)),
        compare_url: query
            .by
            .as_ref()
            .filter(|by| curves.has_known_seeds && scope.group_keys(by).len() > 1)
            .map(|_| cx.page_url(Page::CompareGroups, &compared)),
        points: points_table(cx, &curves),
    };
    let finding = Finding::from(finding(&scope, &curves, query.best_on.as_deref())).with_caveats(grouping::caveats(
        cx,
        &scope,
        &curves.warnings,
    ));
    let untagged = (!curves.has_known_seeds).then(|| {
        Caveat::plain("Some runs have no tag of their seed or their epoch, so Groups and Table take each for a seed of its own. If they are checkpoints, tag them like seed=1.")
    });
    Ok(PageData::new(TITLE, finding.with_caveats(untagged), controls, data).settling(&query))
}

impl PageBody for CurvesData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).tables(&self.best).table(&self.points)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <CurvesPage data=*self /> }.prerender()
    }
}

#[component]
fn CurvesPage(data: CurvesData) -> impl IntoView {
    let CurvesData { chart, best, compare_url, points } = data;
    let compare = compare_url.map(|href| view! { <p>"A gap between curves can be chance. "<Link href>"Test one group against another"</Link></p> });
    view! {
        <ChartCard chart />
        {compare}
        {best.map(|table| view! { <DataTable table /> })}
        <DataTable table=points />
    }
}

/// It describes, and tests nothing: the page links to the test.
fn finding(scope: &Scope, curves: &Curves, best_on: Option<&str>) -> String {
    let (metric, best_end) = (curves.metric, words::best_end(scope.range()));
    let figure = |score: &GroupEstimate| {
        format!(
            "{} {} ({}, {})",
            metric.label(),
            words::score(score.estimate.mean),
            words::interval(&score.estimate),
            count(score.seeds, "seed")
        )
    };
    let best = highest(&curves.best, |group| group.metrics[&metric].estimate.merit());
    if let Some(((group, _), split)) = best.zip(best_on) {
        let name = sentence::group_name(&name_of(curves, group.key.as_deref(), None));
        let verb = if curves.best.len() > 1 { format!("is {best_end}, with") } else { "has".into() };
        return format!(
            "{} There {name} {verb} {}.",
            grouping::about_best(split, &curves.view_of_best),
            figure(&group.metrics[&metric])
        );
    }
    let ends = curves.groups.iter().filter_map(|curve| Some((curve, curve.points.last()?)));
    let Some(((curve, last), _)) = highest(ends, |(_, point)| point.metrics[&metric].estimate.merit()) else {
        return "No run has a score in this view.".into();
    };
    let name = sentence::group_name(&name_of(curves, curve.key.as_deref(), curve.split.as_deref()));
    let place = |point: &CurvePoint| x_in_words(&curves.axis, point.x);
    let ends = match curves.groups.len() {
        1 => "The curve ends".into(),
        all => format!("{name} ends {best_end} of {},", count(all, "curve")),
    };
    let start = curve.points.first().filter(|_| curve.points.len() > 1).map(|first| {
        format!(" It starts with {} at {}.", words::score(first.metrics[&metric].estimate.mean), place(first))
    });
    format!("{ends} with {} at {}.{}", figure(&last.metrics[&metric]), place(last), start.unwrap_or_default())
}

fn x_cell(axis: &CurveAxis, x: Option<f64>) -> Cell {
    match (axis, x) {
        (CurveAxis::Time, Some(x)) => Cell::text(x_in_words(axis, x)),
        _ => Cell::number(x, |x| x.map_or(words::MISSING.into(), |x| x.to_string())),
    }
}

fn x_heading(axis: &CurveAxis) -> String {
    axis.tag().map_or("Imported".into(), words::capitalised)
}

/// Empty if the runs are not grouped.
fn group_cell(curves: &Curves, key: Option<&str>) -> Cell {
    Cell::optional(curves.by.as_ref().map(|_| name_of(curves, key, None)))
}

fn best_table(cx: &PageContext, curves: &Curves, split: &str) -> Table {
    let view = &curves.view_of_best;
    let row = |group: &BestOfGroup, BestCheckpoint { run, seed, x, chosen_with, score }: &BestCheckpoint| {
        [
            group_cell(curves, group.key.as_deref()),
            Cell::optional(seed.as_ref()),
            Cell::run(run).link(grouping::runs_url(cx, view, std::slice::from_ref(run), &[])),
            x_cell(&curves.axis, *x),
            Cell::number(*chosen_with, words::score),
            Cell::number(*score, words::score),
            grouping::score_cell(&group.metrics[&curves.metric]),
        ]
    };
    Table::new("best", "Best checkpoints")
        .captioned(format!("{} {}", grouping::about_best(split, view), grouping::ABOUT_INTERVALS))
        .columns(["Group".into(), "Seed".into(), "Run".into(), x_heading(&curves.axis)])
        .explained("When chosen", "Its score on the split that it was chosen on, which flatters it.")
        .explained("Its score", "On the splits that it is reported on.")
        .explained("Group's mean", "The mean of the group's scores there.")
        .rows(curves.best.iter().flat_map(|group| group.runs.iter().map(move |run| row(group, run))))
        .without_empty_columns()
}

fn points_table(cx: &PageContext, curves: &Curves) -> Table {
    let row = |curve: &Curve, point: &CurvePoint| {
        let score = &point.metrics[&curves.metric];
        let lead = [
            group_cell(curves, curve.key.as_deref()),
            Cell::optional(curve.split.as_ref()),
            x_cell(&curves.axis, Some(point.x)),
            Cell::score_with_n(score.estimate),
            match (&curves.axis, &point.runs[..]) {
                // A time does not say which run it is.
                (CurveAxis::Time, [only]) => Cell::run(only),
                (_, runs) => Cell::count(runs.len()),
            }
            .link(point_url(cx, curve, point)),
            Cell::count(score.seeds),
        ];
        lead.into_iter().chain(grouping::spread_cells(score))
    };
    let table = Table::new("points", "Points")
        .captioned(format!("Each is the mean of its seeds. {}", grouping::ABOUT_INTERVALS))
        .columns(["Group", "Split", &x_heading(&curves.axis), &cx.metric_label(curves.metric), "Runs", "Seeds"]);
    grouping::with_spread(table)
        .rows(curves.groups.iter().flat_map(|curve| curve.points.iter().map(move |point| row(curve, point))))
        .without_empty_columns_but(&["SD"])
}
