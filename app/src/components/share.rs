//! The form that makes a share link to this page.

use cascadeboard_board::access::DEFAULT_SHARE_DAYS;
use cascadeboard_model::{Params, count};
use leptos::prelude::*;

use super::copy_link::link_fields;
use crate::context::PageContext;

pub fn share(cx: &PageContext, permalink: &str) -> AnyView {
    let lifetime = |days: usize| view! { <option value=days * 24 * 3600 selected=days == DEFAULT_SHARE_DAYS as usize>{count(days, "day")}</option> };
    let form = view! {
        <form class="grid gap-3" method="post" action=cx.at("shares", &Params::default())>
            {link_fields(cx, permalink)}
            <p>"Let someone with no token read this benchmark and the runs that this view draws on. The next page lists them."</p>
            <label class="field"><span>"For"</span><select name="seconds">{[1, 7, 14, 30, 90].map(lifetime)}</select></label>
            <button class="button primary">"Make a share link"</button>
        </form>
    }
    .into_any();
    view! {
        <details id="share" class="popover">
            <summary class="button">"Share"</summary>
            <div class="panel at-end w-72 p-3">{form}</div>
        </details>
    }
    .into_any()
}
