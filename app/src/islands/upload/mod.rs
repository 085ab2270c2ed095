//! The import form. It is sent without leaving the page, so that it keeps its files and can show its progress.

mod progress;
mod uploader;

use leptos::prelude::*;
use web_sys::{DragEvent, Event, HtmlInputElement, MouseEvent, SubmitEvent};

use self::{progress::Progress, uploader::Uploader};
use super::Disposable;
use crate::browser::dom;

/// `children` are the fields below the drop zone. `outcome_html` is the preview or the refusal as the server rendered
/// it: an island has only one slot for children.
#[island]
pub fn Upload(action: String, outcome_html: String, children: Children) -> impl IntoView {
    let uploader = Uploader::new();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        uploader.send(event.submitter().is_none_or(|button| button.id() == "preview"));
    };
    let pick_files = move |event: Event| {
        event.stop_propagation();
        let input = event_target::<HtmlInputElement>(&event);
        uploader.choose(input.files());
        // So that choosing the same file again, once it is mended, counts as a change.
        input.set_value("");
    };
    let drop_files = move |event: DragEvent| {
        event.prevent_default();
        uploader.choose(event.data_transfer().and_then(|transfer| transfer.files()));
    };
    // Pressing Import would end a field's edit, and the preview of that would replace the button before it is released.
    let keep_focus = |event: MouseEvent| _ = dom::closest(&event, "button").map(|_| event.prevent_default());
    // The preview must show what would be imported, so any change previews again.
    Disposable(view! {
        <form
            id="import"
            class="stack max-w-4xl"
            method="post"
            enctype="multipart/form-data"
            action=action
            node_ref=uploader.form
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
                    <input type="file" name="file" multiple on:change=pick_files />
                </label>
                {children()}
            </div>
            <Progress stage=uploader.stage />
            <div id="outcome" class="stack" aria-live="polite" node_ref=uploader.outcome inner_html=outcome_html></div>
        </form>
    })
}
