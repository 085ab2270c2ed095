//! The form that makes a share link to this page.

use cascadeboard_board::access::DEFAULT_SHARE_DAYS;
use cascadeboard_model::{Params, count};
use leptos::prelude::*;

use super::HiddenFields;
use crate::{islands::ShareMenu, prerender::Prerender};

const OFFERED_DAYS: [usize; 5] = [1, 7, 14, 30, 90];
const SECONDS_A_DAY: usize = 24 * 3600;

/// `target` are the fields that describe the page.
#[component]
pub fn Share(action: String, target: Params) -> impl IntoView {
    let lifetimes = OFFERED_DAYS.map(|days| {
        let is_default = days == DEFAULT_SHARE_DAYS as usize;
        view! {
            <option value=days * SECONDS_A_DAY selected=is_default>
                {count(days, "day")}
            </option>
        }
    });
    let form = view! {
        <form class="grid gap-3" method="post" action=action>
            <HiddenFields params=target />
            <p>
                "Let someone with no token read this benchmark and the runs that this view draws on. The next page lists them."
            </p>
            <label class="field">
                <span>"For"</span>
                <select name="seconds">{lifetimes}</select>
            </label>
            <button class="button primary">"Make a share link"</button>
        </form>
    }
    .prerender();
    view! { <ShareMenu>{form}</ShareMenu> }.prerender()
}
