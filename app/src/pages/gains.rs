//! What should be fixed next, and what is that worth?

use cascadeboard_board::{
    Result,
    questions::{Focus, Gain, Gains, GainsBy, RuleMisses},
};
use cascadeboard_model::{Keyword, count, query, with_commas};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    sentence,
    table::{Cell, Look, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::{focused, with_reference_lines},
    wording::Finding,
};
use crate::{
    components::{ChartCard, Control, DataTable, Stat, Stats},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "What to fix";
const NAME: &str = "gains";
const LISTED: usize = 20;

query! {
    pub struct GainsQuery {
        focus: Focus,
        /// The default is `rule` if the benchmark names its rules, and else `table`.
        by: Option<GainsBy>,
    }
}

struct GainsData {
    stats: Vec<Stat>,
    table: Table,
    curve: Option<Chart>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (query, all) = (cx.query::<GainsQuery>()?, cx.scope()?.in_its_metric().best_first());
    let scope = focused(cx, all.clone(), &query.focus)?;
    // A perfect run has nothing to fix.
    let mut runs = scope.runs().zip(scope.estimates());
    let run = runs.find(|(_, score)| score.mean.is_some_and(|mean| mean < 1.0)).map(|(run, _)| run);
    let run = run.or(scope.runs().next()).map_or("", |run| &run.id);
    let usual = if scope.has_rules()? { GainsBy::Rule } else { GainsBy::Table };
    let by = query.by.unwrap_or(usual);

    let kinds = GainsBy::ALL.iter().filter(|kind| **kind != GainsBy::Rule || [usual, by].contains(kind));
    let mut offered = with_reference_lines(&all);
    offered.extend(scope.runs().filter(|run| !offered.contains(run)).cloned().collect::<Vec<_>>());
    let own = [
        Control::run("focus", "Run", &offered, run),
        Control::with_default(
            cx,
            "by",
            "Fix by",
            usual.key(),
            kinds.map(|kind| (kind.key().into(), kind.key().into())),
        ),
    ];
    let controls = own.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect();
    if scope.metric.is_custom() {
        let finding = "A reported metric cannot be worked out again with a fix.";
        return Ok(PageData::unsupported(
            TITLE,
            finding,
            "Choose a metric that is computed here, such as IoU.",
            controls,
        ));
    }
    if by == GainsBy::Rule && usual != GainsBy::Rule {
        let finding = "This benchmark does not say which rules made its changes.";
        return Ok(PageData::unsupported(
            TITLE,
            finding,
            "Fix by table or by field, or give each change a \"rule\".",
            controls,
        ));
    }

    let gains = scope.gains(run, by)?;
    let data = GainsData { stats: stats(cx, &gains), table: table(cx, &gains), curve: curve(cx, &gains) };
    let finding = Finding::from(finding(&gains)).with_caveats(caveats::of_the_metric(&scope));
    let settled = GainsQuery { focus: Focus { runs: vec![run.into()] }, by: None };
    Ok(PageData::new(TITLE, finding, controls, data).about([&gains.run]).settling(&settled))
}

impl PageBody for GainsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table(&self.table).charts(&self.curve)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <GainsPage data=*self /> }.prerender()
    }
}

#[component]
fn GainsPage(data: GainsData) -> impl IntoView {
    let GainsData { stats, table, curve } = data;
    view! {
        <Stats stats />
        <DataTable table />
        {curve.map(|chart| view! { <ChartCard chart /> })}
    }
}

/// Four places, since gains are small and their order matters.
fn written(gain: Option<f64>) -> String {
    match gain {
        Some(gain) if gain > 0.0 && gain < 0.00005 => "<0.0001".into(),
        Some(gain) => format!("{gain:+.4}"),
        None => words::MISSING.into(),
    }
}

fn finding(gains: &Gains) -> String {
    let (name, metric, by) = (sentence::name(&gains.run), gains.metric.label(), gains.by.key());
    let Some(score) = gains.score else { return format!("{name} has no scored sample in this view.") };
    let best = gains.items.first().filter(|best| best.samples > 0);
    let fix = match best {
        Some(best) => format!(
            "Getting the {by} “{}” right would raise the {metric} of {name} most: from {} to {}.",
            words::shortened(&best.key, 80),
            words::score(Some(score)),
            words::score(Some(score + best.gain))
        ),
        None => format!("No single {by} would raise the {metric} of {name}, which is {}.", words::score(Some(score))),
    };
    match gains.failed_calls.as_ref().filter(|failed| failed.gain > best.map_or(0.0, |best| best.gain)) {
        Some(failed) => format!(
            "{fix} Its {} may be worth more: up to {}.",
            count(failed.calls, "failed call"),
            words::signed(Some(failed.gain))
        ),
        None => fix,
    }
}

fn stats(cx: &PageContext, gains: &Gains) -> Vec<Stat> {
    let rise = |score: Option<f64>| words::signed(score.zip(gains.score).map(|(after, before)| after - before));
    let together = gains.curve.get(4).or(gains.curve.last()).filter(|point| point.k > 1).map(|point| {
        Stat::new(format!("With the top {} fixed", point.k), words::score(Some(point.score)), rise(Some(point.score)))
    });
    let ceiling = Stat::new("With every answer right", words::score(gains.ceiling), rise(gains.ceiling))
        .explained("Failed calls stay failed.");
    let failed = gains.failed_calls.as_ref().map(|failed| {
        Stat::new(
            "Failed calls",
            words::signed(Some(failed.gain)),
            format!("at most, from {}", count(failed.calls, "call")),
        )
        .explained("The gain if each had given the truth. No fix in the list touches them.")
        .link(cx.samples_url(&failed.sample_set))
    });
    let now = Stat::new("Now", words::score(gains.score), gains.metric.label());
    [Some(now), together, Some(ceiling), failed].into_iter().flatten().collect()
}

fn table(cx: &PageContext, gains: &Gains) -> Table {
    let largest = gains.items.first().map_or(0.0, |best| best.gain).max(f64::MIN_POSITIVE);
    let row = |(place, item): (usize, &Gain)| {
        let misses = item.misses.map(|RuleMisses { denied, never_read, misread, after_another_miss }| {
            [denied, never_read, misread, after_another_miss].map(Cell::count)
        });
        let samples = cx.samples_url(&gains.sample_set(item)).filter(|_| item.samples > 0);
        let figures = [
            Cell::code(&item.key),
            Cell::number(Some(item.gain), written).look(Look::Heat(item.gain / largest)),
            Cell::number(item.gain_with_consequences, written),
            Cell::number(gains.curve.get(place).map(|point| point.score), words::score),
            Cell::count(item.samples).link(samples),
        ];
        figures.into_iter().chain(misses.unwrap_or_else(|| [(); 4].map(|()| Cell::missing()))).collect::<Vec<_>>()
    };
    let by = gains.by.key();
    let of_rules = if gains.by == GainsBy::Rule { " No rule's fix removes an invented field." } else { "" };
    let caption = format!(
        "A gain is how far {} would rise on these samples if the run's predictions for that {by} were replaced by the truth.{of_rules}",
        gains.metric.label()
    );
    Table::new(NAME, format!("Gains by {by}"))
        .captioned(caption)
        .in_fixed_order()
        .about("Run", gains.run.label())
        .columns([words::capitalised(by), "Gain".into()])
        .explained("With what follows", "The gain if every change that follows from the rule's were right too.")
        .explained("Score with those above", "The score with this fix and all above it. Gains do not add up.")
        .explained("Samples", "How many samples would score higher.")
        .explained("Denied", "Missed fields, where the run was denied access to the rule.")
        .explained("Never read", "Missed fields, where the run never read the rule.")
        .explained("Misread", "Missed fields, where the run read the rule.")
        .explained("After a miss", "Missed fields, where the run had missed the change that set the rule off.")
        .rows(gains.items.iter().take(cx.limit(NAME, LISTED)).enumerate().map(row))
        .out_of(gains.items.len(), by)
        .without_empty_columns()
}

fn curve(cx: &PageContext, gains: &Gains) -> Option<Chart> {
    let (now, last) = (gains.score?, gains.curve.last()?.k);
    let mark = |k: usize, y: f64, place, href| Mark {
        x: k as f64,
        y,
        place,
        figure: words::score(Some(y)),
        href,
        ..Mark::default()
    };
    let fixed = gains.curve.iter().zip(&gains.items).map(|(point, item)| {
        let place = format!(" after fix {}, {}", with_commas(point.k), words::shortened(&item.key, 60));
        mark(point.k, point.score, place, cx.samples_url(&gains.sample_set(item)))
    });
    let marks = [mark(0, now, " as it is".into(), None)].into_iter().chain(fixed).collect();
    let plot = Plot {
        size: Size::Full,
        style: Style::Curves,
        x: Axis::of_numbers(format!("{}s fixed", words::capitalised(gains.by.key())), 0.0..last as f64, true),
        y: Scale::of_scores(cx.metric_label(gains.metric)),
        series: vec![Series { run: Some(gains.run.clone()), marks }],
    };
    let caption = "The fixes are taken in the order of the list. They share samples, so their gains do not add up.";
    Some(
        Chart::plot("fixes", format!("{} after the top k fixes together", gains.metric.label()), plot)
            .captioned(caption),
    )
}
