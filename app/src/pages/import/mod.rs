//! Drop files, see how they were understood, and confirm.
//!
//! The form is sent as a dry run, as often as it changes, and then for real. The server keeps the files meanwhile.

mod columns;
mod fields;
mod files;
mod preview;
mod refusal;

use cascadeboard_board::{Board, Error, Urls, import::Summary};
use cascadeboard_model::{Params, Query};
use leptos::prelude::*;

pub use self::files::Uploaded;
use self::{
    columns::{ColumnPicker, ColumnsCard},
    fields::{ImportFields, ImportForm},
    files::FilesCard,
    preview::{Preview, PreviewCard},
    refusal::{Refusal, RefusalNotice},
};
use crate::{Document, components::HelpLink, islands::Upload, prerender::Prerender};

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
pub fn import(board: &Board, params: &Params, outcome: &ImportOutcome, uploaded: Option<Uploaded>) -> Document {
    let form = ImportForm::parse(params).expect("any text is valid in every field");
    let destinations = fields::destinations(board);
    let bad_name = if let ImportOutcome::Refused(error) = outcome { refusal::of_the_name(error, params) } else { None };
    let files = uploaded.map(|uploaded| files::Files::new(uploaded, params));
    let outcome = match outcome {
        ImportOutcome::Untried => OutcomeData::Untried,
        ImportOutcome::Preview(summaries) => OutcomeData::Preview {
            previews: summaries.iter().map(|summary| Preview::of(summary, summaries)).collect(),
            columns: columns::pickers(summaries.iter().find_map(|summary| summary.columns.as_ref()), params),
        },
        ImportOutcome::Refused(error) => OutcomeData::Refused {
            refusal: Refusal::of(error),
            columns: columns::pickers(
                refusal::unmapped_columns(error).or_else(|| columns::carried(params)).as_ref(),
                params,
            ),
        },
    };
    Document::new("Import", FINDING, move || {
        bad_name.into_iter().for_each(provide_context);
        view! { <ImportPage form destinations files outcome /> }.prerender()
    })
}

#[component]
fn ImportPage(
    form: ImportForm,
    destinations: Vec<(String, String)>,
    files: Option<files::Files>,
    outcome: OutcomeData,
) -> impl IntoView {
    let outcome_html = view! {
        {files.map(|files| view! { <FilesCard files /> })}
        <Outcome outcome />
    }
    .to_html();
    let (action, help_url) =
        (expect_context::<Urls>().path("/import"), expect_context::<Urls>().path("/manual/formats"));
    view! {
        <div class="page-header">
            <h1>"Import"</h1>
            <HelpLink href=help_url />
        </div>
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
            <p>
                <button class="button primary">"Import"</button>
            </p>
        }
        .prerender(),
    }
}
