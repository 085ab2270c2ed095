//! Is the benchmark itself sound?

use cascadeboard_board::{
    Result, TrialProfileQuery,
    questions::{Health, Noise, NoiseKind, SampleSet, SizeCount, Suspects, Suspicion, ToolMix},
};
use cascadeboard_model::{Page, ViewQuery, count, with_commas};
use cascadeboard_present::{
    chart::{Axis, Chart, Mark, Plot, Scale, Series, Size, Style},
    table::{Cell, Look, Table},
    words,
};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    diff_query::DiffQuery,
    origin::{Origin, OriginCard},
    profile::{ProfileQuery, why_noise},
    wording::Finding,
};
use crate::{
    components::{Caveat, ChartCard, CutFooter, DataTable, Link, Stat, Stats},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

const TITLE: &str = "Data checks";
const STEPS_SHOWN: usize = 15;
const NOISE_SHOWN: usize = 30;

struct HealthData {
    stats: Vec<Stat>,
    suspects: Option<Table>,
    sizes: Chart,
    origin: Origin,
    tools: Option<Table>,
    /// If the table lacks steps: how many it has, and the address that shows all.
    steps_cut: Option<(String, String)>,
    noise: Option<Table>,
    without_noise_url: String,
}

/// The page of a benchmark that has no changes to check.
struct OriginOnly(Origin);

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (health, task, origin) = (cx.benchmark.health()?, cx.task(), Origin::of_benchmark(cx));
    if health.changes == 0 && !task.scores_changes() {
        let finding = format!("{}: {}.", task.label(), count(health.samples, "sample"));
        return Ok(PageData::new(
            TITLE,
            Finding::from(finding).with_caveats(unfollowed(cx)),
            Vec::new(),
            OriginOnly(origin),
        )
        .about([]));
    }
    let data = HealthData {
        stats: stats(cx, health),
        suspects: (!health.suspects.is_empty()).then(|| suspects(cx, health)),
        sizes: Chart::plot("sizes", "Changes in a sample", sizes(cx, health)),
        origin,
        tools: (!health.tools.is_empty()).then(|| tools(cx, health)),
        steps_cut: (health.steps.len() > cx.limit("tools", STEPS_SHOWN)).then(|| {
            let text = format!("{STEPS_SHOWN} of {}", count(health.steps.len(), "step"));
            (text, cx.current_page().whole_url(&cx.board.urls, "tools") + "#tools")
        }),
        noise: (!health.noise.is_empty() && task.has_page(Page::Profile)).then(|| noise(cx, health)),
        without_noise_url: without_noise_url(cx, health),
    };
    let finding = Finding::from(finding(health)).with_caveats(unfollowed(cx));
    Ok(PageData::new(TITLE, finding, Vec::new(), data).about([]))
}

fn unfollowed(cx: &PageContext) -> Option<Caveat> {
    let is_narrowed = cx.view != cx.view.unfiltered() || cx.view.profile.unless_raw().is_some();
    let text = "This page does not follow the view's filters or profile: it covers the whole benchmark, as imported.";
    is_narrowed.then(|| Caveat::plain(format!("{text}{}", cx.hint(" So do the lists that it opens."))))
}

impl PageBody for HealthData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.sizes).tables(&self.tools).tables(&self.noise).tables(&self.suspects)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <HealthPage data=*self /> }.prerender()
    }
}

impl PageBody for OriginOnly {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        let Self(origin) = *self;
        view! { <OriginCard origin /> }.prerender()
    }
}

#[component]
fn HealthPage(data: HealthData) -> impl IntoView {
    let HealthData { stats, suspects, sizes, origin, tools, steps_cut, noise, without_noise_url } = data;
    let steps_cut = steps_cut.map(|(text, href)| view! { <CutFooter text href label="Show all" /> });
    let noise = noise.map(|table| {
        let is_long = table.cut_in_words().is_some() || table.rows.len() > NOISE_SHOWN;
        let which = if is_long { format!("the first {NOISE_SHOWN}") } else { "these fields".into() };
        view! {
            <DataTable table>
                <footer>
                    <Link href=without_noise_url>{format!("See the scores without {which}")}</Link>
                </footer>
            </DataTable>
        }
    });
    view! {
        <Stats stats />
        {suspects.map(|table| view! { <DataTable table /> })}
        <div class="grid items-start gap-4 lg:grid-cols-[2fr_3fr]">
            <ChartCard chart=sizes />
            <OriginCard origin />
        </div>
        {tools.map(|table| view! { <DataTable table>{steps_cut}</DataTable> })}
        {noise}
    }
}

fn finding(health: &Health) -> String {
    let suspect = health.noise.iter().find(|noise| noise.kind == NoiseKind::Background).or(health.noise.first());
    let noise = suspect.map_or("no field looks like noise".into(), |noise| {
        format!("{} looks like noise, and is in {}", noise.pattern, count(noise.samples, "sample"))
    });
    let doubted = health.suspects.first().map(|suspects| format!(" {}", about_suspects(suspects))).unwrap_or_default();
    format!(
        "Of all {}, {} changed nothing; {noise}.{doubted}",
        count(health.samples, "sample"),
        with_commas(health.empty_samples)
    )
}

fn why_suspect(kind: Suspicion) -> &'static str {
    match kind {
        Suspicion::OnlyNoise => "the log holds nothing but fields that look like noise",
        Suspicion::Empty => "the log is empty, though the same tool nearly always changes something",
        Suspicion::Oversized => "the log is at least ten times as long as is usual for its tool",
    }
}

fn about_suspects(suspects: &Suspects) -> String {
    format!("The truth may be wrong in {}: {}.", count(suspects.samples, "sample"), why_suspect(suspects.kind))
}

/// What someone who has only a report must know of the benchmark itself.
pub fn warnings(cx: &PageContext) -> Result<Vec<Caveat>> {
    let (health, provenance) = (cx.benchmark.health()?, &cx.benchmark.row.provenance);
    let later = cx
        .board
        .later_version(&cx.benchmark)
        .map(|later| format!("This benchmark has a later version, {}.", later.row.name))
        .or_else(|| caveats::of_a_withheld_version(cx).map(|caveat| caveat.text));
    let skipped =
        (provenance.skipped > 0).then(|| format!("Its import skipped {}.", count(provenance.skipped, "record")));
    let of_import = provenance
        .warnings
        .iter()
        .map(|one| format!("Its import warned: {} ({}).", one.message, count(one.count, "time")));
    let background =
        health.noise.iter().filter(|noise| noise.kind == NoiseKind::Background).map(|noise| &noise.pattern);
    let background = Some(Vec::from_iter(background)).filter(|patterns| !patterns.is_empty()).map(|patterns| {
        let which =
            if cx.benchmark.is_scores_only() { count(patterns.len(), "field") } else { words::listed(patterns) };
        format!("The audit log has what looks like background noise: {which}.")
    });
    let texts = later.into_iter().chain(skipped).chain(of_import).chain(background);
    Ok(texts.chain(health.suspects.iter().map(about_suspects)).map(Caveat::plain).collect())
}

fn suspects(cx: &PageContext, health: &Health) -> Table {
    let row = |suspects: &Suspects| {
        let first = suspects
            .examples
            .first()
            .map(|id| Cell::code(id).link(cx.page_url(Page::Diff, &DiffQuery::of_sample(cx.view.clone(), id))));
        [
            Cell::text(words::capitalised(why_suspect(suspects.kind))),
            Cell::count(suspects.samples).link(unfiltered_url(cx, &suspects.sample_set())),
            first.unwrap_or(Cell::text("")),
        ]
    };
    let advice =
        cx.hint(" Open a list, label the wrong ones, and leave them out with not_label until the truth is corrected.");
    Table::new("suspects", "Likely wrong truth")
        .captioned(format!("These logs may not show what their action did.{advice}"))
        .columns(["Why", "Samples", "The first"])
        .rows(health.suspects.iter().map(row))
}

fn stats(cx: &PageContext, health: &Health) -> Vec<Stat> {
    let units =
        [(health.trajectories, "trajectory"), (health.worlds, "world")].into_iter().filter(|(number, _)| *number > 0);
    let units: Vec<_> = units.map(|(number, noun)| count(number, noun)).collect();
    let share =
        |label: &str, part, whole| Stat::new(label, with_commas(part), words::percent(words::share(part, whole)));
    vec![
        Stat::new("Samples", with_commas(health.samples), units.join(", ")),
        Stat::new("Changes", with_commas(health.changes), format!("median {} a sample", health.median_changes)),
        Stat::new("Largest sample", with_commas(health.most_changes as usize), "changes")
            .link(cx.page_url(Page::Diff, &DiffQuery::of_sample(cx.view.clone(), &health.largest))),
        share("Empty samples", health.empty_samples, health.samples)
            .explained("Samples that changed nothing. Each scores 0 or 1.")
            .link((health.empty_samples > 0).then(|| unfiltered_url(cx, &health.empty_sample_set()))),
        share("Repeated changes", health.repeated_changes, health.changes).explained(
            "Changes with the table, field and values of an earlier one in their sample. Scores count them once.",
        ),
        share("Repeated samples", health.repeated_samples, health.samples)
            .explained("Samples with the same action and changes as an earlier one."),
    ]
}

fn sizes(cx: &PageContext, health: &Health) -> Plot {
    let mark = |(place, bucket): (u32, &SizeCount)| Mark {
        x: place.into(),
        y: bucket.samples as f64,
        place: format!("{} changes", bucket.size),
        figure: count(bucket.samples, "sample"),
        href: Some(unfiltered_url(cx, &bucket.sample_set())),
        ..Mark::default()
    };
    let marks: Vec<_> = (0..).zip(&health.sizes).map(mark).collect();
    Plot {
        size: Size::Small,
        style: Style::Bars(0.8),
        x: Axis::of_names(
            "Changes",
            health.sizes.iter().map(|one| format!("{}\n{}", one.size, with_commas(one.samples))),
        ),
        y: Scale::Fixed(Axis::up_to("Samples", marks.iter().map(|mark| mark.y).fold(5.0, f64::max))),
        series: vec![Series { run: None, marks }],
    }
}

fn noise(cx: &PageContext, health: &Health) -> Table {
    let row = |Noise { pattern, kind, samples }: &Noise| {
        [
            Cell::code(pattern),
            Cell::text(why_noise(*kind)),
            Cell::count(*samples),
            Cell::number(words::share(*samples, health.samples), words::percent),
        ]
    };
    Table::new("noise", "Fields that look like noise")
        .columns(["Pattern", "Why", "Samples", "Share"])
        .rows(health.noise.iter().take(cx.limit("noise", NOISE_SHOWN)).map(row))
        .out_of(health.noise.len(), "pattern")
}

fn without_noise_url(cx: &PageContext, health: &Health) -> String {
    let patterns: Vec<_> = health.noise.iter().take(NOISE_SHOWN).map(|noise| noise.pattern.as_str()).collect();
    let trial = TrialProfileQuery { base: None, ignore: vec![patterns.join("\n")] };
    cx.page_url(Page::Profile, &ProfileQuery { name: None, view: cx.view.clone(), trial })
}

fn tools(cx: &PageContext, health: &Health) -> Table {
    let steps = health.steps.len().min(cx.limit("tools", STEPS_SHOWN));
    let row = |mix: &ToolMix| {
        let name = mix.tool.as_ref().map_or(Cell::text("all others"), Cell::code);
        [name].into_iter().chain((0..steps).map(|step| tool_cell(cx, health, mix, step))).collect::<Vec<_>>()
    };
    Table::new("tools", "The mix of tools by step")
        .captioned("Samples that use each tool. Where the mix changes with the step, a horizon curve shows the kind of action as well as depth.")
        .in_fixed_order()
        .columns(["Tool"])
        .columns(health.steps[..steps].iter().map(|step| format!("Step {step}")))
        .rows(health.tools.iter().map(row))
}

/// `step` is an index into `health.steps`.
fn tool_cell(cx: &PageContext, health: &Health, mix: &ToolMix, step: usize) -> Cell {
    let samples = mix.samples[step];
    if samples == 0 {
        return Cell::count(0);
    }
    let share = words::share(samples, health.tools.iter().map(|other| other.samples[step]).sum());
    let href = mix.sample_set(&health.steps[step]).map(|set| unfiltered_url(cx, &set));
    Cell::count(samples).link(href).look(Look::Heat(share.unwrap_or_default()))
}

/// This page's figures cover all samples, so the lists behind them must too.
fn unfiltered_url(cx: &PageContext, samples: &SampleSet) -> String {
    let view = ViewQuery { profile: Default::default(), ..cx.view.unfiltered() };
    cx.page_url(Page::Samples, &samples.within(&view))
}
