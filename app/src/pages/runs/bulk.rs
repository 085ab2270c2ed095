//! The controls that archive, tag or delete all the listed runs.

use cascadeboard_board::{BulkOutcome, Result, RunSelection, access::Clearance};
use cascadeboard_model::{Params, Query, count};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    components::{Card, HiddenFields, WithError, field_state},
    context::PageContext,
    environment::{CURSOR_KEY, viewer_may},
    prerender::Prerender,
};

const MOST_NAMED: usize = 500;

pub struct Bulk {
    picked: BulkOutcome,
    /// They pick the runs again, and refuse any others than those that were listed.
    fields: Params,
    edit_url: String,
    delete_url: String,
    /// This page, and this page asking whether to delete.
    own_url: String,
    asking_url: String,
    is_asking: bool,
}

impl Bulk {
    /// `None` if no run is listed.
    pub fn load(cx: &PageContext, selection: &RunSelection, is_asking: bool) -> Result<Option<Self>> {
        let picked = cx.board.preview_bulk(&cx.benchmark, selection, None)?;
        let own_url = cx.here_without(&["delete"]);
        Ok((!picked.runs.is_empty()).then(|| Self {
            fields: selection.params().with("if_match", &picked.fingerprint).with("back", &own_url),
            edit_url: cx.at("edit-runs", &Params::default()),
            delete_url: cx.at("delete-runs", &Params::default()),
            asking_url: cx.at(&cx.below, &cx.params.clone().without(CURSOR_KEY).with("delete", "true")),
            picked,
            own_url,
            is_asking,
        }))
    }

    fn which(&self) -> String {
        match self.picked.runs.len() {
            1 => "this run".into(),
            runs => format!("these {}", count(runs, "run")),
        }
    }
}

#[component]
pub fn BulkCard(bulk: Bulk) -> impl IntoView {
    if bulk.is_asking && viewer_may(Clearance::Admin) {
        return view! { <ConfirmDeletion bulk /> }.prerender();
    }
    viewer_may(Clearance::Write).then(|| view! { <BulkButtons bulk /> }).prerender()
}

#[component]
fn BulkButtons(bulk: Bulk) -> impl IntoView {
    let archived = bulk.picked.runs.iter().filter(|run| run.archived).count();
    let (label, has_shown) = (format!("With {}:", bulk.which()), archived < bulk.picked.runs.len());
    let (tag, is_invalid) = field_state("tag", String::new());
    let state = |is_offered: bool, value: &'static str, label: &'static str| {
        is_offered.then(|| {
            view! {
                <button class="button" name="archived" value=value>
                    {label}
                </button>
            }
        })
    };
    let Bulk { fields, edit_url, asking_url, .. } = bulk;
    let delete = viewer_may(Clearance::Admin).then(|| {
        view! {
            <a class="button" href=asking_url>
                "Delete all…"
            </a>
        }
    });
    view! {
        <WithError name="tag">
            <div class="flex flex-wrap items-center gap-2">
                <span class="text-muted">{label}</span>
                <form class="contents" method="post" action=edit_url.clone()>
                    <HiddenFields params=fields.clone() />
                    {state(has_shown, "true", "Archive all")}
                    {state(archived > 0, "false", "Bring all back")}
                </form>
                <form class="flex gap-2" method="post" action=edit_url>
                    <HiddenFields params=fields />
                    <input
                        class="control w-36"
                        r#type="text"
                        name="tag"
                        value=tag
                        placeholder="name=value"
                        title="With no value, the tag is removed."
                        required
                        aria-label="Tag, as name=value"
                        aria-invalid=is_invalid.then_some("true")
                        aria-describedby="tag-error"
                    />
                    <button class="button">"Tag all"</button>
                </form>
                {delete}
            </div>
        </WithError>
    }
}

#[component]
fn ConfirmDeletion(bulk: Bulk) -> impl IntoView {
    let (which, runs) = (bulk.which(), &bulk.picked.runs);
    let text = format!(
        "This deletes {which} for good, with all the predictions and {}. Links to a deleted run say so, and share links that show one end.",
        count(bulk.picked.notes, "note")
    );
    let more =
        (runs.len() > MOST_NAMED).then(|| format!("and {} more, which the table below lists", runs.len() - MOST_NAMED));
    let names = runs
        .iter()
        .take(MOST_NAMED)
        .map(|run| sanitize(&run.name))
        .chain(more)
        .map(|name| view! { <li>{name}</li> })
        .collect_view();
    let (title, action) = (format!("Delete {which}?"), format!("Delete {}", count(runs.len(), "run")));
    view! {
        <Card id="delete" title>
            <form class="grid gap-3 p-4" method="post" action=bulk.delete_url>
                <HiddenFields params=bulk.fields />
                <p>{text}</p>
                <ul class="max-h-48 list-inside list-disc overflow-y-auto font-medium wrap-anywhere" tabindex="0">
                    {names}
                </ul>
                <div class="flex gap-2">
                    <button class="button danger">{action}</button>
                    <a class="button" href=bulk.own_url>
                        "Cancel"
                    </a>
                </div>
            </form>
        </Card>
    }
    .prerender()
}
