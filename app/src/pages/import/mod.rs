//! Drop files, see how they were understood, and confirm.
//!
//! The form is sent twice, as a dry run and then for real, so the server keeps nothing in between.

mod columns;
mod fields;
mod preview;
mod refusal;

use cascadeboard_board::{Board, Error, Urls, import::Summary};
use cascadeboard_model::{Params, Query};
use leptos::prelude::*;

use self::{
    columns::{ColumnPicker, ColumnsCard},
    fields::{ImportFields, ImportForm},
    preview::{Preview, PreviewCard},
    refusal::{Refusal, RefusalNotice},
};
use crate::{Document, islands::Upload, prerender::Prerender};

const FINDING: &str = "Nothing is stored until you have seen how the files were understood.";

pub enum ImportOutcome {
    Untried,
    Preview(Vec<Summary>),
    Refused(Error),
}

/// What follows the form. `columns` is empty unless the file is a table.
enum OutcomeData {
    Untried,
    Preview { previews: Vec<Preview>, columns: Vec<ColumnPicker> },
    Refused { refusal: Refusal, columns: Vec<ColumnPicker> },
}

/// `params` are the form's fields as they were sent.
pub fn import(board: &Board, params: &Params, outcome: &ImportOutcome) -> Document {
    let form = ImportForm::parse(params).expect("any text is valid in every field");
    let destinations = fields::destinations(board);
    let outcome = match outcome {
        ImportOutcome::Untried => OutcomeData::Untried,
        ImportOutcome::Preview(summaries) => OutcomeData::Preview {
            previews: summaries.iter().map(Preview::of).collect(),
            columns: columns::pickers(summaries.iter().find_map(|summary| summary.columns.as_ref()), params),
        },
        ImportOutcome::Refused(error) => OutcomeData::Refused {
            refusal: Refusal::of(error),
            columns: columns::pickers(refusal::unmapped_columns(error).as_ref(), params),
        },
    };
    Document::new("Import", FINDING, move || view! { <ImportPage form destinations outcome /> }.prerender())
}

#[component]
fn ImportPage(form: ImportForm, destinations: Vec<(String, String)>, outcome: OutcomeData) -> impl IntoView {
    let (action, outcome_html) = (expect_context::<Urls>().path("/import"), view! { <Outcome outcome /> }.to_html());
    view! {
        <h1>"Import"</h1>
        <p class="finding mb-4">{FINDING}</p>
        <Upload action outcome_html>
            <ImportFields form destinations />
        </Upload>
    }
}

#[component]
fn Outcome(outcome: OutcomeData) -> impl IntoView {
    match outcome {
        OutcomeData::Untried => ().prerender(),
        OutcomeData::Refused { refusal, columns } => view! {
            <RefusalNotice refusal />
            <ColumnsCard columns />
        }
        .prerender(),
        OutcomeData::Preview { previews, columns } => view! {
            {previews.into_iter().map(|preview| view! { <PreviewCard preview /> }).collect_view()}
            <ColumnsCard columns />
            <p class="flex flex-wrap items-center gap-3">
                <button class="button primary">"Import"</button>
                <span class="without-islands text-muted">
                    "Choose the files again first: a browser forgets them between pages."
                </span>
            </p>
        }
        .prerender(),
    }
}
