//! The form that renames, merges and assigns a label.

use cascadeboard_model::{Keyword, LabelState, Params, quoted};
use leptos::prelude::*;

use super::KnownLabels;
use crate::{
    components::{Card, HiddenFields, SelectField, TextField, field_state},
    context::PageContext,
    prerender::Prerender,
};

pub struct LabelEditor {
    name: String,
    state: LabelState,
    owner: String,
    known: KnownLabels,
    action: String,
    fields: Params,
    cancel_url: String,
}

impl LabelEditor {
    /// `None` if nothing has the label.
    pub fn load(cx: &PageContext, name: &str) -> Option<Self> {
        let (label, cancel_url) = (cx.benchmark.labels().get(name)?, cx.here_without(&["edit"]));
        // The form sends only what was changed, so that it does not undo someone else's edit.
        let fields = [
            ("label", &*label.name),
            ("shown_state", label.state.key()),
            ("shown_owner", &label.owner),
            ("back", &cancel_url),
        ];
        Some(Self {
            name: label.name.to_string(),
            state: label.state,
            owner: label.owner.clone(),
            known: KnownLabels::of(cx),
            action: cx.at("edit-label", &Params::default()),
            fields: fields.into_iter().collect(),
            cancel_url,
        })
    }
}

#[component]
pub fn LabelEditorCard(editor: LabelEditor) -> impl IntoView {
    let LabelEditor { name, state, owner, known, action, fields, cancel_url } = editor;
    let states = LabelState::ALL.iter().map(|state| (state.key().into(), state.key().into())).collect();
    let merges = !field_state("merge", String::new()).0.is_empty();
    view! {
        <Card id="edit-label" title=format!("Edit the label {}", quoted(&name))>
            <form class="grid gap-3 p-4" method="post" action=action>
                <HiddenFields params=fields />
                <div class="field-row">
                    <TextField label="Name" name="name" value=name required=true list="other-labels" />
                    <SelectField label="State" name="state" value=state.key().into() options=states />
                    <TextField label="Owner" name="owner" value=owner placeholder="Who is on it" />
                </div>
                {known.datalist("other-labels")}
                <label class="choice">
                    <input r#type="checkbox" name="merge" value="true" checked=merges />
                    "If another label has that name, merge this one into it. That cannot be undone."
                </label>
                <p class="text-muted">
                    "After a new name, links, views and reviews that filter by the old one match nothing, and say so."
                </p>
                <div class="flex gap-2">
                    <button class="button primary">"Save the label"</button>
                    <a class="button" href=cancel_url>
                        "Cancel"
                    </a>
                </div>
            </form>
        </Card>
    }
    .prerender()
}
