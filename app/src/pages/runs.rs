//! Every run of a benchmark, with those that are archived.

use cascadeboard_board::{Page, Result, RunRef, RunRow};
use cascadeboard_model::{Params, RunFilter, count};
use leptos::prelude::*;

use super::{Content, run_cell};
use crate::{
    components::{Card, Control, Notice},
    context::PageContext,
    legacy::ShowTable,
    table::{Cell, Look, PostAction, Table},
    words,
};

pub fn page(cx: &PageContext) -> Result<Content> {
    let runs = &cx.benchmark.runs;
    if runs.is_empty() {
        return Ok(none_chosen(cx));
    }
    let row = |run: &RunRow| {
        let values = |filter| cx.benchmark.run_values(run, filter);
        let filtering = |filter: RunFilter| {
            let href = values(filter).first().map(|value| {
                cx.to(Page::Leaderboard, &[(cascadeboard_model::Keyword::key(filter), value), ("run", "")])
            });
            Cell::text(values(filter).join(", ")).link(href.filter(|_| values(filter).len() == 1 && !run.archived))
        };
        [
            run_cell(cx, &RunRef::from(run)).note(run.archived.then(|| "archived".to_owned())),
            filtering(RunFilter::Model),
            filtering(RunFilter::Method),
            filtering(RunFilter::Tag),
            filtering(RunFilter::Label),
            Cell::text(words::moment(&run.created)).look(Look::Faint),
            Cell::text(if run.archived { "archived" } else { "shown" }).action(archiving(cx, run)),
        ]
    };
    let table = Table::new("runs", "Runs")
        .captioned("An archived run keeps its page and its links, and is left out of views that do not name it.")
        .columns(["Run", "Model", "Method", "Tags", "Labels", "Imported", "State"])
        .rows(runs.iter().rev().map(row))
        .without_empty_columns();
    let archived = runs.iter().filter(|run| run.archived).count();
    let finding = format!(
        "{}, of which {} archived.",
        count(runs.len(), "run"),
        match archived {
            0 => "none is".into(),
            1 => "1 is".into(),
            many => format!("{many} are"),
        }
    );
    Ok(Content::new("Runs", finding, Vec::new(), view! { {table.show(cx)}{how_to_add(cx)} }))
}

/// The label of the button that archives the run or brings it back, and where it posts.
fn archiving(cx: &PageContext, run: &RunRow) -> PostAction {
    let params = Params::default().with("archived", (!run.archived).to_string()).with("back", cx.here(&[]));
    PostAction {
        label: if run.archived { "Bring back" } else { "Archive" },
        url: cx.at(&format!("runs/{}/archive", run.id), &params),
    }
}

pub fn archive_button(cx: &PageContext, run: &RunRow) -> AnyView {
    let PostAction { label, url } = archiving(cx, run);
    crate::components::post_button(label, url)
}

/// In place of any page that needs runs.
pub fn none_chosen(cx: &PageContext) -> Content {
    if cx.benchmark.runs.is_empty() {
        return Content::new("No runs", "This benchmark has no runs yet.".into(), Vec::new(), how_to_add(cx));
    }
    let link = cx.link(cx.at("runs", &Params::default()), "See all runs");
    let body = view! { <Notice>"Its runs are archived, or a filter leaves none. "{link}</Notice> };
    Content::new("No runs", "This view has no runs.".into(), vec![Control::Runs], body)
}

fn how_to_add(cx: &PageContext) -> AnyView {
    let slug = &cx.benchmark.row.slug;
    let command = format!("cascadeboard import run predictions.jsonl --benchmark {slug}");
    let import = cx.board.urls.at("/import", &Params::default().with("benchmark", slug));
    view! {
        <Card id="add" title="Add a run">
            <div class="flex flex-wrap items-center gap-3 p-4">
                <a class="button primary" href=import>"Import a file"</a>"or run"<pre tabindex="0">{command}</pre>
            </div>
        </Card>
    }
    .into_any()
}
