//! The choice of which of a table's columns holds each part of a change.

use cascadeboard_board::import::ColumnMapping;
use cascadeboard_formats::COLUMN_NAMES;
use cascadeboard_model::Params;
use leptos::prelude::*;

use super::fields::SelectField;
use crate::{
    components::{Card, Folded},
    prerender::Prerender,
};

/// The first of `COLUMN_NAMES` are always shown, and the others are folded away.
const ESSENTIAL: usize = 6;

pub struct ColumnPicker {
    column: &'static str,
    key: String,
    options: Vec<(String, String)>,
    chosen: Option<String>,
}

/// One for each of `COLUMN_NAMES`, or none without a `mapping`.
pub fn pickers(mapping: Option<&ColumnMapping>, params: &Params) -> Vec<ColumnPicker> {
    let Some(mapping) = mapping else { return Vec::new() };
    COLUMN_NAMES.iter().map(|column| picker(column, mapping, params)).collect()
}

fn picker(column: &'static str, mapping: &ColumnMapping, params: &Params) -> ColumnPicker {
    let found = mapping.mapped.get(column).map_or("by its header".into(), |header| format!("{header} (found)"));
    let headers = mapping.headers.iter().map(|header| (header.clone(), header.clone()));
    let (key, options) = (format!("column.{column}"), [(String::new(), found)].into_iter().chain(headers).collect());
    ColumnPicker { column, chosen: params.get(&key).map(Into::into), key, options }
}

#[component]
pub fn ColumnsCard(columns: Vec<ColumnPicker>) -> impl IntoView {
    let mut essential = columns;
    (!essential.is_empty()).then(|| {
        let others = essential.split_off(ESSENTIAL);
        view! {
            <Card id="columns" title="Columns" caption="Which of the file's columns holds each part of a change.">
                <div class="grid gap-3 p-4">
                    <PickerGrid pickers=essential />
                    <Folded summary="Other columns">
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
