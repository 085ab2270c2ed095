//! The import form. It is sent without leaving the page, so that it keeps its files and can show its progress.

use std::{cell::Cell, rc::Rc};

use leptos::{html, prelude::*};
use wasm_bindgen::JsValue;
use web_sys::{DragEvent, Element, Event, FormData, MouseEvent, ProgressEvent, SubmitEvent, XmlHttpRequest};

use super::Disposable;
use crate::browser::dom;

/// `children` are the fields below the drop zone. `outcome_html` is the preview or the refusal as the server rendered
/// it: an island has only one slot for children.
#[island]
pub fn Upload(action: String, outcome_html: String, children: Children) -> impl IntoView {
    let (form, files, outcome) = (NodeRef::new(), NodeRef::<html::Input>::new(), NodeRef::new());
    let stage = RwSignal::new(Stage::Idle);
    let uploader = Uploader { form, outcome, stage, in_flight: Rc::default() };
    let submit = {
        let uploader = uploader.clone();
        move |event: SubmitEvent| {
            event.prevent_default();
            uploader.send(event.submitter().is_none_or(|button| button.id() == "preview"));
        }
    };
    let drop_files = {
        let uploader = uploader.clone();
        move |event: DragEvent| {
            event.prevent_default();
            if let Some(input) = files.get_untracked() {
                input.set_files(event.data_transfer().and_then(|transfer| transfer.files()).as_ref());
            }
            show(outcome, "");
            uploader.preview();
        }
    };
    // Pressing Import would end a field's edit, and the preview of that would replace the button before it is released.
    let keep_focus = |event: MouseEvent| {
        if event_target::<Element>(&event).tag_name() == "BUTTON" {
            event.prevent_default();
        }
    };
    // The preview must show what would be imported, so any change previews again. New files first clear the outcome,
    // since it holds the choice of the last file's columns.
    Disposable(view! {
        <form
            id="import"
            class="stack max-w-4xl"
            method="post"
            enctype="multipart/form-data"
            action=action
            node_ref=form
            on:submit=submit
            on:mousedown=keep_focus
            on:change=move |_| uploader.preview()
        >
            <div class="card grid gap-4 p-4">
                <label class="dropzone" on:dragover=|event| event.prevent_default() on:drop=drop_files>
                    <strong>"Drop files here, or choose them"</strong>
                    <span class="text-muted">
                        "JSON Lines, CSV, Excel, ServiceNow exports, Inspect logs or batch results, plain or compressed. Zip a folder first."
                    </span>
                    <input
                        type="file"
                        name="file"
                        multiple
                        required
                        node_ref=files
                        on:change=move |_| show(outcome, "")
                    />
                </label>
                {children()}
            </div>
            <Progress stage />
            <div id="outcome" class="stack" aria-live="polite" node_ref=outcome inner_html=outcome_html></div>
        </form>
    })
}

#[component]
fn Progress(stage: RwSignal<Stage>) -> impl IntoView {
    view! {
        <div id="upload" hidden=move || matches!(*stage.read(), Stage::Idle)>
            <p id="upload-stage" role="status">
                {move || stage.read().text()}
            </p>
            <progress
                id="upload-progress"
                class="w-full"
                aria-labelledby="upload-stage"
                max="100"
                value=move || stage.read().percent()
            ></progress>
        </div>
    }
}

enum Stage {
    Idle,
    Uploading { percent: u32 },
    Previewing,
    Importing,
    Disconnected,
    Refused { status: String },
}

impl Stage {
    fn text(&self) -> String {
        match self {
            Self::Idle => String::new(),
            Self::Uploading { percent: 0 } => "Uploading…".into(),
            Self::Uploading { percent } => format!("Uploading… {percent}%"),
            Self::Previewing => "Reading…".into(),
            Self::Importing => "Reading, scoring and storing…".into(),
            Self::Disconnected => "The upload broke off. Check the connection, and try again.".into(),
            Self::Refused { status } => format!("The server refused the upload: {status}"),
        }
    }

    /// `None` makes the bar indeterminate.
    fn percent(&self) -> Option<u32> {
        match self {
            Self::Uploading { percent } => Some(*percent),
            Self::Disconnected | Self::Refused { .. } => Some(0),
            Self::Idle | Self::Previewing | Self::Importing => None,
        }
    }
}

#[derive(Clone)]
struct Uploader {
    form: NodeRef<html::Form>,
    outcome: NodeRef<html::Div>,
    stage: RwSignal<Stage>,
    in_flight: Rc<Cell<Option<XmlHttpRequest>>>,
}

impl Uploader {
    fn preview(&self) {
        if self.form.get_untracked().is_some_and(|form| form.check_validity()) {
            self.send(true);
        }
    }

    fn send(&self, dry_run: bool) {
        let has_started = self.start_request(dry_run).is_ok();
        self.stage.set(if has_started { Stage::Uploading { percent: 0 } } else { Stage::Disconnected });
    }

    /// Uses `XMLHttpRequest`, since `fetch` does not report an upload's progress.
    fn start_request(&self, dry_run: bool) -> Result<(), JsValue> {
        let (form, stage, outcome) = (self.form.get_untracked().ok_or(JsValue::NULL)?, self.stage, self.outcome);
        let (fields, request) = (FormData::new_with_form(&form)?, XmlHttpRequest::new()?);
        if dry_run {
            fields.set_with_str("dry_run", "true")?;
        }
        if let Some(earlier) = self.in_flight.replace(Some(request.clone())) {
            earlier.abort()?;
        }
        let upload = request.upload()?;
        dom::listen(&upload, "progress", move |sent: ProgressEvent| {
            stage.set(Stage::Uploading { percent: (sent.loaded() * 100.0 / sent.total()) as u32 });
        });
        dom::listen(&upload, "load", move |_: Event| {
            stage.set(if dry_run { Stage::Previewing } else { Stage::Importing });
        });
        dom::listen(&request, "error", move |_: Event| stage.set(Stage::Disconnected));
        dom::listen(&request, "load", move |event: Event| _ = receive(&event_target(&event), stage, outcome));
        request.open("POST", &form.action())?;
        request.send_with_opt_form_data(Some(&fields))
    }
}

/// The server redirects a finished import to its page, and answers anything else with the import page and an outcome.
fn receive(request: &XmlHttpRequest, stage: RwSignal<Stage>, outcome: NodeRef<html::Div>) -> Option<()> {
    match dom::parse(&request.response_text().ok()??)?.get_element_by_id("outcome") {
        Some(received) => {
            stage.set(Stage::Idle);
            show(outcome, &received.inner_html());
        }
        None if request.status().ok()? == 200 => window().location().assign(&request.response_url()).ok()?,
        None => stage.set(Stage::Refused { status: request.status_text().ok()? }),
    }
    Some(())
}

/// Writes to the element and not to a signal, because the outcome holds fields and the form is read straight afterwards.
fn show(outcome: NodeRef<html::Div>, html: &str) {
    if let Some(outcome) = outcome.try_get_untracked().flatten() {
        outcome.set_inner_html(html);
    }
}
