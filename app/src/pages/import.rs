//! Drop files, see how they were understood, and confirm.
//!
//! The form is sent twice, as a dry run and then for real, so the server keeps nothing in between.

use cascadeboard_board::{
    Board, Error,
    import::{ColumnMapping, Imported, Summary},
};
use cascadeboard_formats::{COLUMN_NAMES, Format};
use cascadeboard_model::{Json, Keyword, Params, Task, count, with_commas};
use leptos::prelude::*;

use crate::{
    Document,
    components::{Card, Notice, Tone, facts, folded, text_field},
    legacy::ShowTable,
    table::{Cell, Table},
    words::{self, sanitize, sanitize_lines, shortened},
};

const PREVIEWED_CHANGES: usize = 6;

pub enum ImportOutcome {
    Untried,
    Preview(Vec<Summary>),
    Refused(Error),
}

/// `params` are the form's fields as they were sent.
pub fn import(board: &Board, params: &Params, outcome: &ImportOutcome) -> Document {
    let description = "Nothing is stored until you have seen how the files were understood.";
    let body = view! {
        <h1>"Import"</h1>
        <p class="finding mb-4">{description}</p>
        <form id="import" class="stack max-w-4xl" method="post" enctype="multipart/form-data" action=board.urls.path("/import")>
            <div class="card grid gap-4 p-4">
                <label class="dropzone">
                    <strong>"Drop files here, or choose them"</strong>
                    <span class="text-muted">"JSON Lines, CSV, Excel, ServiceNow exports, Inspect logs or batch results, plain or compressed. Zip a folder first."</span>
                    <input r#type="file" name="file" multiple=true required=true />
                </label>
                <div class="flex flex-wrap items-end gap-3">
                    {destination(board, params)}
                    {text_field("Name", "name", params.get("name").unwrap_or_default(), "taken from the file", false)}
                    <button id="preview" class="button" name="dry_run" value="true">"Preview"</button>
                </div>
                {folded("More options", options(params))}
            </div>
            <div id="upload" hidden=true>
                <p id="upload-stage" role="status"></p>
                <progress id="upload-progress" class="w-full" aria-labelledby="upload-stage"></progress>
            </div>
            <div id="outcome" class="stack" aria-live="polite">{result(params, outcome)}</div>
        </form>
    };
    Document::plain("Import", description, body.into_any())
}

fn select(
    label: String,
    name: String,
    params: &Params,
    options: impl IntoIterator<Item = (String, String)>,
) -> AnyView {
    let option = |(value, text): (String, String)| {
        let selected = params.get(&name).unwrap_or_default() == value;
        view! { <option value=value selected=selected>{shortened(&text, 60)}</option> }
    };
    let options: Vec<_> = options.into_iter().map(option).collect();
    view! { <label class="field"><span>{label}</span><select name=name>{options}</select></label> }.into_any()
}

fn destination(board: &Board, params: &Params) -> AnyView {
    let benchmarks = board.benchmarks();
    let runs = benchmarks.iter().map(|one| (one.row.slug.clone(), format!("runs of {}", one.row.name)));
    let options = [(String::new(), "a new benchmark".to_owned())]
        .into_iter()
        .chain(runs)
        .chain([("*".into(), "a new benchmark and its run, in one file".into())]);
    select("The files are".into(), "benchmark".into(), params, options)
}

fn options(params: &Params) -> AnyView {
    fn keywords<K: Keyword>(label: &str, name: &str, params: &Params) -> AnyView {
        let known = K::ALL.iter().map(|value| (value.key().to_owned(), value.key().to_owned()));
        select(label.into(), name.into(), params, [(String::new(), "from the file".into())].into_iter().chain(known))
    }
    let text =
        |label, name, placeholder| text_field(label, name, params.get(name).unwrap_or_default(), placeholder, false);
    view! {
        <div class="grid items-end gap-3 sm:grid-cols-3">
            {keywords::<Format>("Format", "as", params)}
            {keywords::<Task>("Task", "task", params)}
            {text("Group an audit log's rows by", "group_by", "a column")}
            {text("Model", "model", "")}
            {text("Method", "method", "")}
            <label class="field"><span>"Or cut it by a file of actions"</span><input r#type="file" name="actions" /></label>
            <label class="flex items-center gap-2">
                <input r#type="checkbox" name="skip_bad" value="true" checked={params.get("skip_bad").is_some()} />"Skip records that cannot be read"
            </label>
        </div>
    }
    .into_any()
}

fn result(params: &Params, outcome: &ImportOutcome) -> AnyView {
    match outcome {
        ImportOutcome::Untried => ().into_any(),
        ImportOutcome::Refused(error) => {
            let headers = if let Error::Refused(refusal) = error { refusal.faults.first().map(|fault| fault.headers.clone()) } else { None };
            let columns = headers.filter(|headers| !headers.is_empty()).map(|headers| ColumnMapping { headers, ..ColumnMapping::default() });
            let (message, help) = (sanitize_lines(&error.to_string()), error.help().map(|help| sanitize(&in_form_terms(&help))));
            view! {
                <Notice tone=Tone::Error>
                    <p class="font-semibold">"Nothing was imported."</p>
                    <p class="whitespace-pre-line">{message}</p>
                    <p class="text-muted first-letter:uppercase">{help}</p>
                </Notice>
                {columns.map(|columns| mapping(params, &columns))}
            }
            .into_any()
        }
        ImportOutcome::Preview(summaries) => view! {
            {summaries.iter().map(preview).collect::<Vec<_>>()}
            {summaries.iter().find_map(|summary| summary.columns.as_ref()).map(|columns| mapping(params, columns))}
            <p class="flex flex-wrap items-center gap-3">
                <button class="button primary">"Import"</button>
                <span class="without-islands text-muted">"Choose the files again first: a browser forgets them between pages."</span>
            </p>
        }
        .into_any(),
    }
}

/// Advice names the command line's flags, and this form has fields for them.
fn in_form_terms(help: &str) -> String {
    let terms = [
        ("pass --skip-bad", "under More options tick \"Skip records that cannot be read\""),
        ("pass --group-by COLUMN", "under More options name a column to group the rows by"),
        ("pass --actions FILE", "choose a file of actions there"),
        ("with `import run`", "by choosing its benchmark under \"The files are\""),
        ("with `import benchmark`", "by choosing \"a new benchmark\" under \"The files are\""),
        ("pass --benchmark", "under \"The files are\" choose"),
        ("--skip-bad", "\"Skip records that cannot be read\""),
        ("--benchmark", "\"The files are\""),
        ("--name", "\"Name\""),
        ("--column", "the columns below, as"),
        ("--task", "\"Task\""),
        ("--as", "\"Format\""),
    ];
    terms.iter().fold(help.to_owned(), |help, (flag, field)| help.replace(flag, field))
}

fn mapping(params: &Params, columns: &ColumnMapping) -> AnyView {
    const ESSENTIAL: usize = 6;
    let picker = |ours: &&str| {
        let found = columns.mapped.get(*ours).map_or("by its header".into(), |theirs| format!("{theirs} (found)"));
        let headers = columns.headers.iter().map(|header| (header.clone(), header.clone()));
        select((*ours).into(), format!("column.{ours}"), params, [(String::new(), found)].into_iter().chain(headers))
    };
    let [essential, others] = [&COLUMN_NAMES[..ESSENTIAL], &COLUMN_NAMES[ESSENTIAL..]].map(|names| {
        view! { <div class="grid gap-3 sm:grid-cols-3">{names.iter().map(picker).collect::<Vec<_>>()}</div> }.into_any()
    });
    view! {
        <Card id="columns" title="Columns" caption="Which of the file's columns holds each part of a change.">
            <div class="grid gap-3 p-4">{essential}{folded("Other columns", others)}</div>
        </Card>
    }
    .into_any()
}

fn preview(summary: &Summary) -> AnyView {
    let Summary { kind, name, records, changes, provenance, coverage, metrics, .. } = summary;
    let noun = if *kind == Imported::Run { "prediction" } else { "sample" };
    let coverage = coverage.map(|one| {
        format!(
            "{} answered, {} failed, {} absent",
            with_commas(one.answered),
            with_commas(one.failed),
            with_commas(one.absent)
        )
    });
    let scores: Vec<_> = metrics
        .iter()
        .map(|(metric, estimate)| format!("{} {}", metric.label(), words::score(estimate.mean)))
        .collect();
    let list = facts([
        ("Format", provenance.format.clone()),
        ("Task", summary.task.label().into()),
        ("Holds", format!("{}, with {}", count(*records, noun), count(*changes, "change"))),
        ("Samples", coverage.unwrap_or_default()),
        ("Scores", scores.join(", ")),
        ("Retries", if provenance.retries > 0 { with_commas(provenance.retries) } else { String::new() }),
    ]);
    let warnings = provenance.warnings.iter().map(|one| format!("{} ({})", one.message, count(one.count, "time")));
    let skipped = (provenance.skipped > 0)
        .then(|| format!("{} will be skipped:\n{}", count(provenance.skipped, "record"), summary.faults.join("\n")));
    let known = (!summary.new)
        .then(|| "The same content is already there under this name, so nothing new will be stored.".to_owned());
    let warning = |text: String| view! { <Notice tone=Tone::Warning><p class="whitespace-pre-line first-letter:uppercase">{sanitize_lines(&text)}</p></Notice> };
    let warnings: Vec<_> = known.into_iter().chain(skipped).chain(warnings).map(warning).collect();
    let title = format!("{} {name}", if *kind == Imported::Run { "Run" } else { "Benchmark" });
    let (id, first) =
        (format!("preview-{}", summary.id), first_records(&summary.preview, summary.task, noun).grid(None, None));
    view! { <Card id=id title=title>{list}<div class="grid gap-2 px-4 pb-3 empty:hidden">{warnings}</div>{first}</Card> }.into_any()
}

fn first_records(records: &[Json], task: Task, noun: &str) -> Table {
    let text = |json: &Json, key: &str| json.get(key).map(|value| shortened(&value.text(), 80)).unwrap_or_default();
    let mut rows = Vec::new();
    for record in records {
        let changes = record.get("changes").and_then(|changes| changes.items()).unwrap_or_default();
        let answer = if task == Task::Cascade { String::new() } else { text(record, task.answer_key()) };
        let mut lead = [Cell::code(text(record, "id")), Cell::text(answer), Cell::text(text(record, "error"))];
        let mut add = |parts: [Cell; 4]| {
            let lead = std::mem::replace(&mut lead, [(); 3].map(|()| Cell::text("")));
            rows.push(lead.into_iter().chain(parts).collect::<Vec<_>>());
        };
        for change in changes.iter().take(PREVIEWED_CHANGES) {
            add(["table", "field", "old", "new"].map(|key| Cell::code(text(change, key))));
        }
        match changes.len() {
            0 => add([if task == Task::Cascade { "no changes" } else { "" }, "", "", ""].map(Cell::text)),
            1..=PREVIEWED_CHANGES => {}
            all => add([&format!("and {} more", all - PREVIEWED_CHANGES), "", "", ""].map(Cell::text)),
        }
    }
    let first = format!("The first {noun}s");
    Table::new("preview", &first)
        .columns([first.as_str(), "Answer", "Error", "Table", "Field", "Old", "New"])
        .rows(rows)
        .without_empty_columns()
}
