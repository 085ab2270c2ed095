//! Why nothing was imported.

use cascadeboard_board::{Error, ErrorKind, import::ColumnMapping};
use cascadeboard_model::{Name, Params};
use cascadeboard_present::words::{sanitize, sanitize_lines};
use leptos::prelude::*;

use crate::components::{FormRefusal, Notice, Tone};

pub struct Refusal {
    message: String,
    help: Option<String>,
}

impl Refusal {
    pub fn of(error: &Error) -> Self {
        let help = error.help().map(|help| sanitize(&in_form_terms(&help)));
        Self { message: sanitize_lines(&in_form_terms(&error.to_string())), help }
    }
}

/// `None` unless the name is what was refused.
pub fn of_the_name(error: &Error, params: &Params) -> Option<FormRefusal> {
    let is_at_fault = match params.get("name") {
        _ if error.kind() == ErrorKind::Conflict => true,
        Some(name) => name.parse::<Name>().is_err(),
        None => params.get("benchmark") == Some("*") && matches!(error, Error::Message { .. }),
    };
    is_at_fault.then(|| FormRefusal::in_words(params.clone(), "name", &error.to_string(), None))
}

/// The headers of a table that was refused, for the reader to choose among.
pub fn unmapped_columns(error: &Error) -> Option<ColumnMapping> {
    let Error::Refused(refusal) = error else { return None };
    let headers = refusal.faults.first()?.headers.clone();
    (!headers.is_empty()).then(|| ColumnMapping { headers, ..ColumnMapping::default() })
}

/// Advice names the command line's flags, and this form has fields for them.
pub fn in_form_terms(help: &str) -> String {
    let terms = [
        ("pass --skip-bad", "under More options tick \"Skip records that cannot be read\""),
        ("pass --cut-after 5s", "under \"Audit log\" give a pause such as 5s"),
        ("pass --group-by COLUMN", "name a column there to group the rows by"),
        ("pass --table NAME", "name the table under \"Audit log\""),
        ("pass --time-zone", "set \"Time zone\" to"),
        ("--date-order dmy or mdy", "\"Order of dates\""),
        ("pass --actions FILE", "choose a file of actions there"),
        ("with `import run`", "by choosing its benchmark under \"The files are\""),
        ("with `import benchmark`", "by choosing \"a new benchmark\" under \"The files are\""),
        ("pass --benchmark", "under \"The files are\" choose"),
        (
            "import it with --revises as the next version",
            "make it the next version with the command `import benchmark --revises`",
        ),
        ("another --name", "another name"),
        ("import them one at a time with --name, or give one --name", "import them one at a time, or give one name"),
        ("with --name, or ?name= in the API", "under \"Name\""),
        ("pass --as table", "choose the format \"table\""),
        ("leave out --as", "set the format to \"from the file\""),
        ("leave out --task", "set \"Task\" to \"from the file\""),
        ("--column names", "\"Columns\" names"),
        ("--column maps", "\"Columns\" maps"),
        ("--group-by", "\"Or group the rows by\""),
        ("--cut-after", "\"Cut after a pause of\""),
        ("--ignore-user", "\"Users to ignore\""),
        ("--system-user", "\"Other system accounts\""),
        ("--time-zone", "\"Time zone\""),
        ("--date-order", "\"Order of dates\""),
        ("--table", "\"Table of all rows\""),
        ("--actions", "a file of actions"),
        ("--skip-bad", "\"Skip records that cannot be read\""),
        ("--benchmark", "\"The files are\""),
        ("--name", "\"Name\""),
        ("--column", "\"Columns\""),
        ("--task", "\"Task\""),
        ("--encoding", "\"Encoding\""),
        ("(--encoding)", "(\"Encoding\")"),
        ("--as", "\"Format\""),
    ];
    let around_column =
        help.split_once("with --column ").and_then(|(before, rest)| Some((before, rest.split_once("=HEADER")?.1)));
    let help = around_column.map_or(help.into(), |(before, after)| format!("{before}under \"Columns\" below{after}"));
    // Only at the start of a word, since a sample's id or a file's name may hold the same letters.
    let reword = |help: String, (flag, field): &(&str, &str)| help.replace(&format!(" {flag}"), &format!(" {field}"));
    terms.iter().fold(format!(" {help}"), reword).split_off(1)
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

#[cfg(test)]
mod tests {
    #[test]
    fn advice_on_a_column_keeps_nothing_of_its_flag() {
        let advice = super::in_form_terms("name each with --column table=HEADER; the headers are a and b");
        assert_eq!(advice, "name each under \"Columns\" below; the headers are a and b");
    }

    #[test]
    fn a_name_that_holds_a_flag_is_left_as_it_is() {
        let advice = super::in_form_terms("--task is wrong for a--names.csv, in \"x--assign\"");
        assert_eq!(advice, "\"Task\" is wrong for a--names.csv, in \"x--assign\"");
        assert_eq!(super::in_form_terms("name it (--encoding)"), "name it (\"Encoding\")");
    }
}
