//! The choice of which of a table's columns holds each part of a change.

use cascadeboard_board::import::ColumnMapping;
use cascadeboard_formats::{COLUMN_NAMES, LIST_NAMES};
use cascadeboard_model::Params;
use leptos::prelude::*;

use super::fields::SelectField;
use crate::{
    components::{Card, Folded, HiddenFields},
    prerender::Prerender,
};

/// The first of `COLUMN_NAMES` are always shown, and the others are folded away.
const ESSENTIAL: usize = 6;

/// The form carries the headers along, one a line, since a refusal may come before they are read.
const HEADERS_KEY: &str = "headers";
/// Well within what a field of the form may hold.
const MOST_CARRIED: usize = 30_000;

pub struct ColumnPicker {
    column: &'static str,
    key: String,
    options: Vec<(String, String)>,
    chosen: Option<String>,
}

/// The headers that the form was last shown with, if any.
pub fn carried(params: &Params) -> Option<ColumnMapping> {
    let headers = params.get(HEADERS_KEY)?.lines().map(Into::into).collect();
    Some(ColumnMapping { headers, ..ColumnMapping::default() })
}

/// One for each of `COLUMN_NAMES`, and of `LIST_NAMES` where the file has lists, or none without a `mapping`.
pub fn pickers(mapping: Option<&ColumnMapping>, params: &Params) -> Vec<ColumnPicker> {
    let Some(mapping) = mapping else { return Vec::new() };
    let lists = mapping.headers.iter().filter(|path| path.ends_with("[]")).cloned().collect();
    let lists = ColumnMapping { headers: lists, ..ColumnMapping::default() };
    let of_lists = LIST_NAMES.iter().filter(|_| !lists.headers.is_empty()).map(|name| picker(name, &lists, params));
    COLUMN_NAMES.iter().map(|column| picker(column, mapping, params)).chain(of_lists).collect()
}

fn picker(column: &'static str, mapping: &ColumnMapping, params: &Params) -> ColumnPicker {
    let found = mapping.mapped.get(column).map_or("by its name".into(), |header| format!("{header} (found)"));
    let headers = mapping.headers.iter().map(|header| (header.clone(), header.clone()));
    let (key, options) = (format!("column.{column}"), [(String::new(), found)].into_iter().chain(headers).collect());
    let (chosen, mut options): (Option<String>, Vec<_>) = (params.get(&key).map(Into::into), options);
    // It may be a header of another file of the upload.
    options.extend(
        chosen.clone().filter(|chosen| !mapping.headers.contains(chosen)).map(|chosen| (chosen.clone(), chosen)),
    );
    ColumnPicker { column, key, options, chosen }
}

#[component]
pub fn ColumnsCard(columns: Vec<ColumnPicker>) -> impl IntoView {
    let mut essential = columns;
    (!essential.is_empty()).then(|| {
        let others = essential.split_off(ESSENTIAL);
        let open = others.iter().any(|picker| picker.chosen.is_some());
        let headers =
            essential[0].options[1..].iter().map(|(header, _)| header.as_str()).collect::<Vec<_>>().join("\n");
        let params = Params::default().with(HEADERS_KEY, &headers[..headers.floor_char_boundary(MOST_CARRIED)]);
        view! {
            <Card
                id="columns"
                title="Columns"
                caption="Which column or path of the file holds each part of a change. In a path, [] is every item of a list."
            >
                <div class="grid gap-3 p-4">
                    <HiddenFields params />
                    <PickerGrid pickers=essential />
                    <Folded summary="Other columns" open>
                        <PickerGrid pickers=others />
                    </Folded>
                </div>
            </Card>
        }
    })
}

#[component]
fn PickerGrid(pickers: Vec<ColumnPicker>) -> impl IntoView {
    let fields = pickers.into_iter().map(|ColumnPicker { column, key, options, chosen }| {
        view! { <SelectField label=column name=key options chosen /> }
    });
    view! { <div class="grid gap-3 sm:grid-cols-3">{fields.collect_view()}</div> }.prerender()
}
