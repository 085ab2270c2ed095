//! The form that tries a profile, or saves it.

use cascadeboard_board::{TrialProfileQuery, access::Clearance};
use cascadeboard_model::{Keyword, Page, Params, Query, ViewQuery};
use cascadeboard_score::{BaseProfile, Profile};
use leptos::prelude::*;

use crate::{
    components::{Card, FormRefusal, HiddenFields, TextArea, TextField, field_state},
    context::PageContext,
    environment::viewer_may,
    islands::{DraftForm, LoadFile},
    prerender::Prerender,
};

pub const FORM_ID: &str = "patterns-form";

pub struct PatternsForm {
    try_url: String,
    save_url: String,
    view: Params,
    profile: Profile,
    name: String,
    /// If the patterns in the address could not be tried.
    refusal: Option<FormRefusal>,
}

impl PatternsForm {
    pub fn new(cx: &PageContext, asked: &TrialProfileQuery, trial: &Profile, name: Option<String>) -> Self {
        Self {
            try_url: cx.page_url(Page::Profile, &ViewQuery::default()),
            save_url: cx.at("profiles", &Params::default()),
            view: cx.view.params(),
            profile: trial.clone(),
            name: name.unwrap_or_default(),
            refusal: asked.fault().map(|error| FormRefusal::new(cx.params.clone(), "ignore", &error)),
        }
    }
}

/// One form has both buttons, so that what is saved is what is in the box.
#[component]
pub fn PatternsCard(form: PatternsForm) -> impl IntoView {
    let PatternsForm { try_url, save_url, view: params, profile, name, refusal } = form;
    refusal.into_iter().for_each(provide_context);
    let (chosen, _) = field_state("base", profile.base.key().into());
    let option = |base: &BaseProfile| {
        view! {
            <option value=base.key() selected=base.key() == chosen>
                {base.key()}
            </option>
        }
    };
    let (options, patterns) = (BaseProfile::ALL.iter().map(option).collect_view(), profile.ignore.join("\n"));
    let subject = format!("{try_url} {} {patterns}", profile.base.key());
    let may_save = viewer_may(Clearance::Write);
    // Enter in the name's field presses the form's first button.
    let first_button =
        may_save.then(|| view! { <button hidden formmethod="post" formaction=save_url.clone()></button> });
    let saving = may_save.then(|| {
        view! {
            <div class="field-row border-t border-line pt-3">
                <TextField label="Name" name="name" value=name placeholder="no-noise" />
                <button class="button" formmethod="post" formaction=save_url.clone()>
                    "Save profile"
                </button>
            </div>
            <p class="text-xs text-muted">
                "Its name then works wherever a profile does, on every benchmark. A saved profile never changes."
            </p>
        }
    });
    let inputs = view! {
        {first_button}
        <HiddenFields params />
        <div class="patterns">
            <TextArea label="Ignore" name="ignore" value=patterns rows=7 required=true />
        </div>
        <div class="field-row">
            <label class="field">
                <span>"On top of"</span>
                <select name="base">{options}</select>
            </label>
            <LoadFile field="ignore" />
            <button class="button primary" formnovalidate>
                "Try it"
            </button>
        </div>
        {saving}
    }
    .prerender();
    let form = view! {
        <DraftForm id=FORM_ID subject label="Patterns" method="get" action=try_url>
            {inputs}
        </DraftForm>
    }
    .prerender();
    let caption = "One a line: TABLE or TABLE.FIELD, where * is any text, as in wf_* or *.sys_*.";
    view! {
        <Card id="patterns" title="Patterns" caption>
            {form}
        </Card>
    }
}
