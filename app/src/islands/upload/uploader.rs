//! Sends the import form. The files go once, and later requests name the server's copy of them.

use leptos::{html, prelude::*, task::spawn_local};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Element, Event, File, FileList, FormData, HtmlElement, HtmlInputElement, ProgressEvent, XmlHttpRequest};

use super::progress::Stage;
use crate::browser::dom;

/// The field that names the server's copy.
const COPY: &str = "#outcome input[name=upload]";
/// The status of an answer when the server no longer has it.
const GONE: u16 = 410;

#[derive(Clone, Copy)]
pub struct Uploader {
    pub form: NodeRef<html::Form>,
    pub outcome: NodeRef<html::Div>,
    pub stage: RwSignal<Stage>,
    files: StoredValue<Vec<File>, LocalStorage>,
    in_flight: StoredValue<Option<XmlHttpRequest>, LocalStorage>,
    /// A request that waits for the one that carries the files: whether it is a dry run.
    next: StoredValue<Option<bool>>,
}

impl Uploader {
    pub fn new() -> Self {
        Self {
            form: NodeRef::new(),
            outcome: NodeRef::new(),
            stage: RwSignal::new(Stage::Idle),
            files: StoredValue::new_local(Vec::new()),
            in_flight: StoredValue::new_local(None),
            next: StoredValue::new(None),
        }
    }

    pub fn choose(self, files: Option<FileList>) {
        let files: Vec<_> =
            files.iter().flat_map(|files| (0..files.length()).filter_map(|index| files.get(index))).collect();
        if files.is_empty() {
            return;
        }
        // The outcome holds the choice of the last files' formats and columns, which suits them still if they were mended.
        if self.files.with_value(|last| last.iter().map(File::name).eq(files.iter().map(File::name))) {
            dom::find_all(COPY).iter().for_each(Element::remove);
        } else {
            self.show("");
        }
        self.files.set_value(files);
        self.abort();
        self.send(true);
    }

    pub fn preview(self) {
        if !self.files.with_value(Vec::is_empty) || has_copy() {
            self.send(true);
        }
    }

    pub fn send(self, dry_run: bool) {
        if matches!(*self.stage.read_untracked(), Stage::Importing) {
            return;
        }
        spawn_local(async move {
            if let Some(file) = self.changed_file().await {
                return self.stage.set(Stage::Changed { file });
            }
            if self.in_flight.with_value(Option::is_some) && !has_copy() {
                return self.next.set_value(Some(dry_run));
            }
            self.abort();
            self.stage.set(if self.start_request(dry_run).is_ok() {
                Stage::Uploading { percent: 0 }
            } else {
                Stage::Disconnected
            });
        });
    }

    fn abort(self) {
        self.next.set_value(None);
        self.in_flight.update_value(|request| _ = request.take().map(|request| request.abort()));
    }

    /// The name of a chosen file that can no longer be read. The server's copy of it is out of date too.
    async fn changed_file(self) -> Option<String> {
        let actions = dom::find::<HtmlInputElement>("input[name=actions]")?;
        let of_actions = actions.files().and_then(|files| files.get(0));
        for file in self.files.get_value().iter().chain(&of_actions) {
            if JsFuture::from(file.slice_with_i32_and_i32(0, 1).ok()?.array_buffer()).await.is_err() {
                if Some(file) == of_actions.as_ref() {
                    actions.set_value("");
                }
                return Some(file.name());
            }
        }
        None
    }

    /// Uses `XMLHttpRequest`, since `fetch` does not report an upload's progress.
    fn start_request(self, dry_run: bool) -> Result<(), JsValue> {
        let (form, stage, names_copy) = (self.form.get_untracked().ok_or(JsValue::NULL)?, self.stage, has_copy());
        let (fields, request) = (FormData::new_with_form(&form)?, XmlHttpRequest::new()?);
        if dry_run {
            fields.set_with_str("dry_run", "true")?;
        }
        for file in self.files.get_value().iter().filter(|_| !names_copy) {
            fields.append_with_blob("file", file)?;
        }
        let upload = request.upload()?;
        dom::listen(&upload, "progress", move |sent: ProgressEvent| {
            stage.set(Stage::Uploading { percent: (sent.loaded() * 100.0 / sent.total()) as u32 });
        });
        dom::listen(&upload, "load", move |_: Event| {
            stage.set(if dry_run { Stage::Previewing } else { Stage::Importing })
        });
        dom::listen(&request, "error", move |_: Event| {
            self.abort();
            spawn_local(async move {
                stage.set(self.changed_file().await.map_or(Stage::Disconnected, |file| Stage::Changed { file }))
            });
        });
        dom::listen(&request, "load", move |event: Event| _ = self.receive(&event_target(&event), dry_run, names_copy));
        request.open("POST", &form.action())?;
        request.send_with_opt_form_data(Some(&fields))?;
        self.in_flight.set_value(Some(request));
        Ok(())
    }

    /// The server redirects a finished import to its page, and answers anything else with the import page and an outcome.
    fn receive(self, request: &XmlHttpRequest, dry_run: bool, named_copy: bool) -> Option<()> {
        self.in_flight.set_value(None);
        let (page, status) = (dom::parse(&request.response_text().ok()??)?, request.status().ok()?);
        match page.get_element_by_id("outcome") {
            Some(_) if status == GONE && named_copy && !self.files.with_value(Vec::is_empty) => {
                self.stage.set(Stage::Idle);
                dom::find_all(COPY).iter().for_each(Element::remove);
                self.send(dry_run);
            }
            Some(outcome) => {
                self.stage.set(Stage::Idle);
                self.show(&outcome.inner_html());
                dom::find::<Element>("#name-error")?
                    .set_text_content(page.get_element_by_id("name-error")?.text_content().as_deref());
                self.send(self.next.get_value()?);
            }
            None if status == 200 => window().location().assign(&request.response_url()).ok()?,
            None => self.stage.set(Stage::Refused { status: request.status_text().ok()? }),
        }
        Some(())
    }

    /// Writes to the element and not to a signal, because the outcome holds fields and the form is read straight afterwards.
    fn show(self, html: &str) {
        let Some(outcome) = self.outcome.try_get_untracked().flatten() else { return };
        let focused = dom::find::<Element>("#outcome select:focus").and_then(|field| field.get_attribute("name"));
        outcome.set_inner_html(html);
        let fields = dom::find_within::<HtmlElement>(&outcome, "select").into_iter();
        fields.filter(|field| field.get_attribute("name") == focused).for_each(|field| _ = field.focus());
    }
}

fn has_copy() -> bool {
    dom::find::<Element>(COPY).is_some()
}
