//! What kinds of mistake does each run make?

use cascadeboard_board::{
    DEEPEST, Result,
    questions::{Failures, FieldCount, Focus, Mistakes, RunFailures},
};
use cascadeboard_model::{Page, count};
use cascadeboard_present::{
    chart::{Chart, Segment, Stack, Stacked},
    sentence,
    table::{Cell, Look, Table},
    words,
};
use cascadeboard_score::{FailureClass, Retrieval};
use leptos::prelude::*;

use super::{
    PageBody, PageData, caveats,
    figures::{Drawn, highest, run_cell},
    mistakes::{self, MistakesQuery},
    wording::Finding,
};
use crate::{
    components::{ChartCard, Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

/// From right to most wrong: blues for fields that were named, oranges for those that were not.
const SEGMENTS: [(FailureClass, [u8; 3]); 9] = [
    (FailureClass::Exact, [0x5B, 0xBF, 0xA0]),
    (FailureClass::PartlyRight, [0xA8, 0xDD, 0xC8]),
    (FailureClass::SpellingOnly, [0xD3, 0xE7, 0xF7]),
    (FailureClass::WrongOld, [0xA5, 0xCB, 0xEC]),
    (FailureClass::WrongIdOrTime, [0xC4, 0xB8, 0xE6]),
    (FailureClass::WrongValue, [0x74, 0xA9, 0xDC]),
    (FailureClass::MissedField, [0xF7, 0xCF, 0x8F]),
    (FailureClass::MissedTable, [0xEE, 0x9B, 0x5A]),
    (FailureClass::FailedCall, [0xB4, 0xB9, 0xC0]),
];

struct FailuresData {
    chart: Chart,
    tables: Vec<Table>,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let (query, scope) = (cx.query::<MistakesQuery>()?, cx.scope()?.best_first());
    if query.mistakes != Mistakes::default() {
        return mistakes::load(cx, &scope, query);
    }
    let failures = scope.failures(cx.limit("missed", Failures::LISTED))?;
    let optional = [retrieval, depths, missed_by_all, errors].map(|table| table(cx, &failures));
    let optional = optional.into_iter().filter(|table| !table.rows.is_empty());
    let data = FailuresData {
        chart: chart(cx, &failures, &Drawn::of(&scope, &[])),
        tables: [classes(cx, &failures)].into_iter().chain(optional).collect(),
    };
    let finding = Finding::from(finding(&failures)).with_caveats(caveats::of_runs(cx, &scope));
    Ok(PageData::new("Failures", finding, Control::of_runs(cx, []), data))
}

impl PageBody for FailuresData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().chart(&self.chart).tables(&self.tables)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <FailuresPage data=*self /> }.prerender()
    }
}

#[component]
fn FailuresPage(data: FailuresData) -> impl IntoView {
    let FailuresData { chart, tables } = data;
    view! {
        <ChartCard chart />
        {tables.into_iter().map(|table| view! { <DataTable table /> }).collect_view()}
    }
}

fn finding(failures: &Failures) -> String {
    let leader = &failures.runs[0];
    let losses = leader
        .classes
        .iter()
        .filter(|(class, count)| **class != FailureClass::Exact && !class.is_invented() && **count > 0);
    let (name, of) = (sentence::name(&leader.run), |number| words::percent(words::share(number, leader.true_fields)));
    match highest(losses, |(_, count)| Some(**count as f64)) {
        None if leader.true_fields == 0 => format!("{name} has no true field to predict in this view."),
        None => format!("{name} gets every one of {} exactly.", count(leader.true_fields, "true field")),
        Some(((class, &lost), _)) => format!(
            "{name} gets {} of {} exactly; its commonest mistake on them is \"{}\", at {}.",
            of(leader.classes[&FailureClass::Exact]),
            count(leader.true_fields, "true field"),
            class.label().to_lowercase(),
            of(lost),
        ),
    }
}

fn mistakes_url(cx: &PageContext, run: &RunFailures, mistakes: Mistakes) -> String {
    let focus = Focus { runs: vec![run.run.id.to_string()] };
    cx.page_url(Page::Failures, &MistakesQuery { view: cx.view.clone(), focus, mistakes })
}

fn class_url(cx: &PageContext, run: &RunFailures, class: FailureClass) -> String {
    mistakes_url(cx, run, Mistakes { class: Some(class), ..Mistakes::default() })
}

fn chart(cx: &PageContext, failures: &Failures, drawn: &Drawn) -> Chart {
    let stack = |run: &RunFailures| Stack {
        run: run.run.clone(),
        segments: SEGMENTS.map(|(class, _)| segment(cx, run, class)).into(),
    };
    let stacked = Stacked {
        axis: "Share of the true fields".into(),
        parts: SEGMENTS.map(|(class, colour)| (class.label(), colour)).into(),
        stacks: drawn.pick(&failures.runs, &[], |run| &run.run).into_iter().map(stack).collect(),
    };
    let caption = "Each true (sample, table, field) is in one class, by the run's first trial.".to_owned()
        + cx.hint(" A segment opens its tables, fields and rules.");
    let caption = drawn.caption(cx, &caption);
    Chart::stacked("failures", "What became of the true fields", stacked).captioned(caption)
}

fn segment(cx: &PageContext, run: &RunFailures, class: FailureClass) -> Segment {
    let (number, label) = (run.classes[&class], class.label().to_lowercase());
    let share = words::share(number, run.true_fields);
    let tip = format!("{}, {label}: {} ({})", run.run.label(), count(number, "field"), words::percent(share));
    Segment { share: share.unwrap_or_default(), tip, href: class_url(cx, run, class) }
}

fn classes(cx: &PageContext, failures: &Failures) -> Table {
    let order = || {
        SEGMENTS.map(|(class, _)| class).into_iter().chain([FailureClass::InventedTable, FailureClass::InventedField])
    };
    let row = |run: &RunFailures| {
        let tally =
            |class| Cell::count(run.classes[&class]).link((run.classes[&class] > 0).then(|| class_url(cx, run, class)));
        let lead = [
            run_cell(cx, &run.run),
            Cell::number(run.precision, words::score),
            Cell::number(run.recall, words::score),
            Cell::count(run.true_fields),
        ];
        lead.into_iter().chain(order().map(tally)).collect::<Vec<_>>()
    };
    let table = Table::new("classes", "By class")
        .captioned("Counts are of fields: each (sample, table, field) counts once, by the run's first trial.")
        .columns(["Run"])
        .explained("Precision", "The share of the predicted fields that really changed, pooled over samples.")
        .explained("Recall", "The share of the true fields that were predicted, pooled over samples.")
        .columns(["True fields"]);
    order()
        .fold(table, |table, class| table.explained(class.label(), class.explanation()))
        .rows(failures.runs.iter().map(row))
}

fn retrieval(cx: &PageContext, failures: &Failures) -> Table {
    let row = |run: &RunFailures| {
        let all = run.retrieval.values().sum();
        let tally = |(found, &number): (&Retrieval, &usize)| {
            let link = (number > 0)
                .then(|| mistakes_url(cx, run, Mistakes { retrieval: Some(*found), ..Mistakes::default() }));
            Cell::count(number).note(words::percent(words::share(number, all))).link(link)
        };
        [run_cell(cx, &run.run)].into_iter().chain(run.retrieval.iter().map(tally)).collect::<Vec<_>>()
    };
    Table::new("retrieval", "Retrieval or reasoning?")
        .captioned("Missed fields with a known rule, by what the run's trace did with that rule. A miss that follows from another miss counts with that one. The first two call for better retrieval or access, the third for better reasoning.")
        .columns(["Run", "Never read the rule", "Was refused it", "Read it and still missed"])
        .rows(failures.runs.iter().filter(|run| !run.retrieval.is_empty()).map(row))
}

fn depths(cx: &PageContext, failures: &Failures) -> Table {
    let deepest = failures.runs.iter().flat_map(|run| &run.depths).map(|one| one.depth).max().unwrap_or(0);
    let row = |run: &RunFailures| {
        let at = |depth| match run.depths.iter().find(|one| one.depth == depth) {
            Some(one) => Cell::number(Some(one.recall), words::score)
                .note(format!("of {}", count(one.true_fields, "field")))
                .look(Look::Heat(one.recall)),
            None => Cell::number(None, words::score),
        };
        [run_cell(cx, &run.run)].into_iter().chain((0..=deepest).map(at)).collect::<Vec<_>>()
    };
    Table::new("depths", "Recall by cascade depth")
        .captioned("Depth is the number of causes between the action and a change.")
        .columns(["Run"])
        .columns(
            (0..=deepest)
                .map(|depth| format!("Depth {depth}{}", if depth == usize::from(DEEPEST) { " or more" } else { "" })),
        )
        .rows(failures.runs.iter().filter(|run| !run.depths.is_empty()).map(row))
}

fn missed_by_all(cx: &PageContext, failures: &Failures) -> Table {
    let row = |FieldCount { table, field, missed, samples, sample_sets }: &FieldCount| {
        let [of_missed, of_all] = sample_sets.each_ref().map(|set| cx.samples_url(set));
        [
            Cell::code(format!("{table}.{field}")),
            Cell::count(*missed).link(of_missed),
            Cell::count(*samples).link(of_all),
        ]
    };
    let share = words::percent(words::share(failures.missed_by_all, failures.answered_fields));
    Table::new("missed", "What every run missed")
        .captioned(format!(
            "In samples that some run answered, every run missed {} ({share}). Counts are of those samples, the commonest first.",
            count(failures.missed_by_all, "true field")
        ))
        .columns(["Field", "Missed by all in", "Changed in"])
        .about("Runs", failures.runs.iter().map(|run| run.run.label()).collect::<Vec<_>>().join("; "))
        .rows(failures.most_missed.iter().map(row))
        .out_of(failures.most_missed_total, "field")
}

fn errors(cx: &PageContext, failures: &Failures) -> Table {
    const SHOWN: usize = 30;
    let mut errors: Vec<_> =
        failures.runs.iter().flat_map(|run| run.errors.iter().map(move |error| (&run.run, error))).collect();
    errors.sort_by_key(|(_, error)| std::cmp::Reverse(error.count));
    let rows = errors.iter().take(cx.limit("errors", SHOWN)).map(|(run, error)| {
        let samples = Cell::count(error.samples).link(cx.samples_url(&error.sample_set));
        [run_cell(cx, run), Cell::text(&error.message), Cell::count(error.count), samples]
    });
    Table::new("errors", "Failed calls by message")
        .columns(["Run", "Message", "Calls"])
        .appended("Samples")
        .rows(rows)
        .out_of(errors.len(), "row")
}
