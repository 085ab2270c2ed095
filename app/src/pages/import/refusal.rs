//! Why nothing was imported.

use cascadeboard_board::{Error, import::ColumnMapping};
use cascadeboard_present::words::{sanitize, sanitize_lines};
use leptos::prelude::*;

use crate::components::{Notice, Tone};

pub struct Refusal {
    message: String,
    help: Option<String>,
}

impl Refusal {
    pub fn of(error: &Error) -> Self {
        let help = error.help().map(|help| sanitize(&in_form_terms(&help)));
        Self { message: sanitize_lines(&error.to_string()), help }
    }
}

/// The headers of a table that was refused, for the reader to choose among.
pub fn unmapped_columns(error: &Error) -> Option<ColumnMapping> {
    let Error::Refused(refusal) = error else { return None };
    let headers = refusal.faults.first()?.headers.clone();
    (!headers.is_empty()).then(|| ColumnMapping { headers, ..ColumnMapping::default() })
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
        ("--encoding", "\"Encoding\""),
        ("--as", "\"Format\""),
    ];
    terms.iter().fold(help.to_owned(), |help, (flag, field)| help.replace(flag, field))
}

#[component]
pub fn RefusalNotice(refusal: Refusal) -> impl IntoView {
    view! {
        <Notice tone=Tone::Error>
            <p class="font-semibold">"Nothing was imported."</p>
            <p class="whitespace-pre-line">{refusal.message}</p>
            <p class="text-muted first-letter:uppercase">{refusal.help}</p>
        </Notice>
    }
}
