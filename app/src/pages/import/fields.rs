//! The import form's fields.

use cascadeboard_board::Board;
use cascadeboard_formats::{DateOrder, Format};
use cascadeboard_model::{Keyword, Task, query};
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use crate::{
    components::{Folded, TextField},
    prerender::Prerender,
};

const LONGEST_OPTION: usize = 120;

query! {
    /// The fields are text, since the form must also show values that the import refused.
    pub struct ImportForm {
        benchmark: Option<String>,
        name: Option<String>,
        "as" => format: Option<String>,
        task: Option<String>,
        encoding: Option<String>,
        model: Option<String>,
        method: Option<String>,
        skip_bad: Option<String>,
        log: LogForm,
    }
}

query! {
    pub struct LogForm {
        cut_after: Option<String>,
        group_by: Option<String>,
        ignore_user: Option<String>,
        system_user: Option<String>,
        table: Option<String>,
        time_zone: Option<String>,
        date_order: Option<String>,
    }
}

/// The values of the `benchmark` field, each with its label.
pub fn destinations(board: &Board) -> Vec<(String, String)> {
    let mut options = vec![(String::new(), "a new benchmark".into())];
    options
        .extend(board.benchmarks().iter().map(|one| (one.row.slug.to_string(), format!("runs of {}", one.row.name))));
    options.push(("*".into(), "a new benchmark and its run, in one file".into()));
    options
}

pub fn keywords<K: Keyword>() -> Vec<(String, String)> {
    let known = K::ALL.iter().map(|value| (value.key().into(), value.key().into()));
    [(String::new(), "from the file".into())].into_iter().chain(known).collect()
}

#[component]
pub fn ImportFields(form: ImportForm, destinations: Vec<(String, String)>) -> impl IntoView {
    let open =
        ImportForm { benchmark: None, name: None, log: LogForm::default(), ..form.clone() } != ImportForm::default();
    let (log_is_open, log) = (form.log != LogForm::default(), form.log.clone());
    view! {
        <div class="field-row">
            <SelectField label="The files are" name="benchmark" options=destinations chosen=form.benchmark.clone() />
            <TextField
                label="Name"
                name="name"
                value=form.name.clone().unwrap_or_default()
                placeholder="taken from the file"
            />
            <button id="preview" class="button" name="dry_run" value="true">
                "Preview"
            </button>
        </div>
        <Folded summary="More options" open>
            <MoreOptions form />
        </Folded>
        <Folded summary="Audit log" open=log_is_open>
            <LogOptions log />
        </Folded>
    }
    .prerender()
}

#[component]
fn MoreOptions(form: ImportForm) -> impl IntoView {
    let ImportForm { format, task, encoding, model, method, skip_bad, .. } = form;
    let (formats, tasks) = (keywords::<Format>(), keywords::<Task>());
    view! {
        <div class="grid items-end gap-3 sm:grid-cols-3">
            <SelectField label="Format of all files" name="as" options=formats chosen=format />
            <SelectField label="Task" name="task" options=tasks chosen=task />
            <TextField label="Model" name="model" value=model.unwrap_or_default() />
            <TextField label="Method" name="method" value=method.unwrap_or_default() />
            <TextField
                label="Encoding"
                name="encoding"
                value=encoding.unwrap_or_default()
                placeholder="from the file, or e.g. windows-1250"
            />
            <label class="flex items-center gap-2">
                <input type="checkbox" name="skip_bad" value="true" checked=skip_bad.is_some() />
                "Skip records that cannot be read"
            </label>
        </div>
    }
    .prerender()
}

#[component]
fn LogOptions(log: LogForm) -> impl IntoView {
    let field = |label: &'static str, name: &'static str, value: Option<String>, placeholder: &'static str| {
        view! { <TextField label name value=value.unwrap_or_default() placeholder /> }
    };
    let orders = [
        ("", "as the dates show"),
        (DateOrder::DayFirst.key(), "day first"),
        (DateOrder::MonthFirst.key(), "month first"),
    ];
    let orders = orders.map(|(value, label)| (value.to_owned(), label.to_owned())).to_vec();
    view! {
        <div class="grid items-end gap-3 sm:grid-cols-3">
            {field("Cut after a pause of", "cut_after", log.cut_after, "e.g. 5s")}
            {field("Or group the rows by", "group_by", log.group_by, "a column")} <label class="field">
                <span>"Or cut it by a file of actions"</span>
                <input type="file" name="actions" />
            </label> {field("Users to ignore", "ignore_user", log.ignore_user, "e.g. guest, monitor")}
            {field("Other system accounts", "system_user", log.system_user, "beside system")}
            {field("Table of all rows", "table", log.table, "if no column names it")}
            {field("Time zone", "time_zone", log.time_zone, "UTC, or e.g. Europe/Berlin")}
            <SelectField label="Order of dates" name="date_order" options=orders chosen=log.date_order />
        </div>
    }
    .prerender()
}

/// Each option is a value and its label. With nothing chosen, the option with an empty value is selected.
#[component]
pub fn SelectField(
    #[prop(into)] label: String,
    #[prop(into)] name: String,
    options: Vec<(String, String)>,
    chosen: Option<String>,
) -> impl IntoView {
    let chosen = chosen.unwrap_or_default();
    let options = options.into_iter().map(|(value, text)| {
        let selected = value == chosen;
        view! {
            <option value=value selected=selected>
                {shortened(&text, LONGEST_OPTION)}
            </option>
        }
    });
    view! {
        <label class="field">
            <span>{label}</span>
            <select name=name>{options.collect_view()}</select>
        </label>
    }
    .prerender()
}
