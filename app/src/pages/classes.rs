//! Which labels, or tools, get confused?

use std::collections::BTreeSet;

use cascadeboard_board::{
    Result,
    questions::{ClassFigures, ConfusionCell, Focus, RunClasses},
};
use cascadeboard_model::{count, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
    words,
};
use leptos::prelude::*;

use super::{PageBody, PageData, caveats, figures::focused, wording::Finding};
use crate::{
    components::{Control, DataTable},
    context::PageContext,
    downloads::Downloads,
    prerender::Prerender,
};

/// With more classes than this a matrix is mostly empty, and its cells are listed instead.
const WIDEST_MATRIX: usize = 12;

struct ClassesData {
    confusion: Table,
    classes: Table,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let all = cx.scope()?.best_first();
    let scope = focused(cx, all.clone(), &cx.query()?)?;
    let chosen = scope.runs().next().or(all.runs().next()).map(|run| run.id.as_str()).unwrap_or_default();
    let run = scope.with_runs([chosen]).confusion()?.runs.remove(0);
    let (noun, mistakes) = (cx.task().class_noun().unwrap_or("Class"), mistakes(&run));
    let names: BTreeSet<_> = run.cells.iter().flat_map(|cell| cell.predicted.iter().chain([&cell.truth])).collect();
    let data = ClassesData {
        confusion: if names.len() <= WIDEST_MATRIX { matrix(cx, &run) } else { list(cx, &mistakes) }
            .about("Run", run.run.label()),
        classes: figures(cx, &run, noun).about("Run", run.run.label()),
    };
    let mut controls = Control::of_runs(cx, [Control::run("focus", "Run", all.runs(), chosen)]);
    // No figure here depends on the metric.
    controls.retain(|control| !matches!(control, Control::Select { name: "metric", .. }));
    let failures = caveats::failures(cx, &scope, scope.coverages().filter(|(other, _)| **other == run.run));
    let finding = Finding::from(finding(&run, &mistakes, noun)).with_caveats(failures);
    let page = PageData::new("Classes", finding, controls, data).about([&run.run]);
    Ok(page.settling(&Focus { runs: vec![chosen.into()] }))
}

impl PageBody for ClassesData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table(&self.confusion).table(&self.classes)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <ClassesPage data=*self /> }.prerender()
    }
}

#[component]
fn ClassesPage(data: ClassesData) -> impl IntoView {
    view! {
        <DataTable table=data.confusion />
        <DataTable table=data.classes />
    }
}

/// The cells off the diagonal, commonest first.
fn mistakes(run: &RunClasses) -> Vec<&ConfusionCell> {
    let mut mistakes: Vec<_> = run.cells.iter().filter(|cell| cell.predicted.as_ref() != Some(&cell.truth)).collect();
    mistakes.sort_by(|a, b| b.count.total_cmp(&a.count));
    mistakes
}

fn finding(run: &RunClasses, mistakes: &[&ConfusionCell], noun: &str) -> String {
    let name = sentence::name(&run.run);
    match mistakes.iter().find_map(|cell| Some((cell, cell.predicted.as_ref()?))) {
        None if run.cells.iter().all(|cell| cell.predicted.is_none()) => {
            format!("{name} answered no sample of this view.")
        }
        None => format!("{name} never takes one {} for another.", noun.to_lowercase()),
        Some((cell, other)) => {
            format!("{name} most often takes {} for {other}: in {} of its samples.", cell.truth, tally(cell.count))
        }
    }
}

/// Trials share their sample's weight, so a count can be a fraction.
fn tally(count: f64) -> String {
    if (count - count.round()).abs() < 1e-9 { with_commas(count.round() as usize) } else { format!("{count:.1}") }
}

fn count_cell(cx: &PageContext, cell: &ConfusionCell) -> Cell {
    let samples =
        ((cell.count - cell.samples as f64).abs() > 1e-9).then(|| format!("in {}", count(cell.samples, "sample")));
    Cell::number(Some(cell.count), |_| tally(cell.count)).note(samples).link(cx.samples_url(&cell.sample_set))
}

fn matrix(cx: &PageContext, run: &RunClasses) -> Table {
    let mut columns: Vec<_> = run.classes.iter().map(|class| Some(&class.class)).collect();
    let others: BTreeSet<_> =
        run.cells.iter().map(|cell| cell.predicted.as_ref()).filter(|other| !columns.contains(other)).collect();
    columns.extend(others.into_iter().rev());
    let row = |class: &ClassFigures| {
        let at = |predicted: &Option<&String>| match run
            .cells
            .iter()
            .find(|one| one.truth == class.class && one.predicted.as_ref() == *predicted)
        {
            Some(found) => count_cell(cx, found).look(Look::Heat(found.count / class.support)),
            None => Cell::count(0),
        };
        [Cell::code(&class.class)].into_iter().chain(columns.iter().map(at)).collect::<Vec<_>>()
    };
    Table::new("confusion", "Confusion matrix")
        .captioned(
            "Counts are of samples, whose trials share their weight. A row is the truth and a column the prediction."
                .to_owned()
                + cx.hint(" A cell opens its samples."),
        )
        .in_fixed_order()
        .columns(["Truth"])
        .columns(columns.iter().map(|column| column.map_or("failed call", String::as_str)))
        .rows(run.classes.iter().map(row))
}

fn list(cx: &PageContext, mistakes: &[&ConfusionCell]) -> Table {
    let row = |one: &&ConfusionCell| {
        [
            Cell::code(&one.truth),
            one.predicted.as_ref().map_or(Cell::text("failed call"), Cell::code),
            count_cell(cx, one),
        ]
    };
    Table::new("confusion", "What gets confused")
        .columns(["Truth", "Predicted", "Samples"])
        .rows(mistakes.iter().map(row))
}

fn figures(cx: &PageContext, run: &RunClasses, noun: &str) -> Table {
    let row = |class: &ClassFigures| {
        let name = Cell::code(&class.class).link(cx.samples_url(&class.sample_set));
        let scores = [class.precision, class.recall, class.f1].map(|score| Cell::number(Some(score), words::score));
        [name, Cell::number(Some(class.support), |_| tally(class.support))]
            .into_iter()
            .chain(scores)
            .collect::<Vec<_>>()
    };
    Table::new("classes", format!("By {}", noun.to_lowercase()))
        .columns([noun, "Samples"])
        .explained("Precision", "The share of its predictions that were right.")
        .explained("Recall", "The share of its samples that were recognised.")
        .explained("F1", "The harmonic mean of precision and recall.")
        .rows(run.classes.iter().map(row))
}
