//! How a file was understood, before anything is stored.

use cascadeboard_board::import::{Imported, Summary};
use cascadeboard_model::{Json, Task, count, with_commas};
use cascadeboard_present::{
    table::{Cell, Table},
    words::{self, sanitize_lines, shortened},
};
use leptos::prelude::*;

use super::refusal::in_form_terms;
use crate::{
    components::{Card, Facts, Notice, TableGrid, Tone},
    prerender::Prerender,
};

const PREVIEWED_CHANGES: usize = 6;
const HOLDS_A_RUN: &str = "This file holds a run as well, which would be left out. To import both, give a name, and under \"The files are\" choose \"a new benchmark and its run, in one file\".";
const LONGEST_VALUE: usize = 80;

pub struct Preview {
    id: String,
    title: String,
    facts: Vec<(String, String)>,
    warnings: Vec<String>,
    first_records: Table,
}

impl Preview {
    /// `all` are the summaries of the whole upload.
    pub fn of(summary: &Summary, all: &[Summary]) -> Self {
        let leaves_a_run = summary.combined && all.iter().all(|one| one.kind == Imported::Benchmark);
        let (kind, noun) = match summary.kind {
            Imported::Benchmark => ("Benchmark", "sample"),
            Imported::Run => ("Run", "prediction"),
        };
        Self {
            id: format!("preview-{}", summary.id),
            title: format!("{kind} {}", summary.name),
            facts: facts(summary, noun),
            warnings: leaves_a_run.then(|| HOLDS_A_RUN.into()).into_iter().chain(warnings(summary)).collect(),
            first_records: first_records(summary, noun),
        }
    }
}

fn facts(summary: &Summary, noun: &str) -> Vec<(String, String)> {
    let Summary { records, changes, provenance, coverage, metrics, .. } = summary;
    let coverage = coverage.map(|one| {
        let [answered, failed, absent] = [one.answered, one.failed, one.absent].map(with_commas);
        format!("{answered} answered, {failed} failed, {absent} absent")
    });
    let scores = metrics.iter().map(|(metric, estimate)| format!("{} {}", metric.label(), words::score(estimate.mean)));
    let facts = [
        ("Format", provenance.format.clone()),
        ("Task", summary.task.label().into()),
        ("Holds", format!("{}, with {}", count(*records, noun), count(*changes, "change"))),
        ("Samples", coverage.unwrap_or_default()),
        ("Scores", scores.collect::<Vec<_>>().join(", ")),
        ("Retries", if provenance.retries > 0 { with_commas(provenance.retries) } else { String::new() }),
    ];
    facts.map(|(name, value)| (name.into(), value)).into()
}

fn warnings(summary: &Summary) -> Vec<String> {
    let provenance = &summary.provenance;
    let known = (!summary.new)
        .then(|| "The same content is already there under this name, so nothing new will be stored.".to_owned());
    let skipped = (provenance.skipped > 0)
        .then(|| format!("{} will be skipped:\n{}", count(provenance.skipped, "record"), summary.faults.join("\n")));
    let of_reader =
        provenance.warnings.iter().map(|one| format!("{} ({})", in_form_terms(&one.message), count(one.count, "time")));
    known.into_iter().chain(skipped).chain(of_reader).collect()
}

fn first_records(summary: &Summary, noun: &str) -> Table {
    let first = format!("The first {noun}s");
    Table::new("preview", &first)
        .columns([first.as_str(), "Answer", "Error", "Table", "Field", "Old", "New"])
        .rows(summary.preview.iter().flat_map(|record| record_rows(record, summary.task)))
        .without_empty_columns()
}

/// A row for each change. Only the first has the record's own cells.
fn record_rows(record: &Json, task: Task) -> Vec<Vec<Cell>> {
    let answer = if task.scores_changes() { String::new() } else { text(record, task.answer_key()) };
    let mut own = Some([Cell::code(text(record, "id")), Cell::text(answer), Cell::text(text(record, "error"))]);
    let rows = change_cells(record, task).into_iter().map(|change| {
        let own = own.take().unwrap_or_else(|| [""; 3].map(Cell::text));
        own.into_iter().chain(change).collect()
    });
    rows.collect()
}

fn change_cells(record: &Json, task: Task) -> Vec<[Cell; 4]> {
    let changes = record.get("changes").and_then(|changes| changes.items()).unwrap_or_default();
    let remark = match changes.len() {
        0 => Some(if task.scores_changes() { "no changes".into() } else { String::new() }),
        1..=PREVIEWED_CHANGES => None,
        all => Some(format!("and {} more", all - PREVIEWED_CHANGES)),
    };
    let shown = changes.iter().take(PREVIEWED_CHANGES);
    let shown = shown.map(|change| ["table", "field", "old", "new"].map(|key| Cell::code(text(change, key))));
    shown.chain(remark.map(|remark| [remark.as_str(), "", "", ""].map(Cell::text))).collect()
}

fn text(json: &Json, key: &str) -> String {
    json.get(key).map(|value| shortened(&value.text(), LONGEST_VALUE)).unwrap_or_default()
}

#[component]
pub fn PreviewCard(preview: Preview) -> impl IntoView {
    let Preview { id, title, facts, warnings, first_records } = preview;
    let warnings = warnings.into_iter().map(|text| {
        view! {
            <Notice tone=Tone::Warning>
                <p class="whitespace-pre-line first-letter:uppercase">{sanitize_lines(&text)}</p>
            </Notice>
        }
    });
    view! {
        <Card id title>
            <Facts pairs=facts />
            <div class="grid gap-4 px-4 pb-3 empty:hidden">{warnings.collect_view()}</div>
            <TableGrid table=first_records />
        </Card>
    }
    .prerender()
}
