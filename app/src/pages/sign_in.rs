//! The page that trades a token for a cookie.

use cascadeboard_board::Urls;
use cascadeboard_model::Params;
use leptos::prelude::*;

use crate::{
    Document,
    components::{Notice, Tone, hidden_fields},
    words::sanitize,
};

/// `back` is the address to go to afterwards, and `refusal` says why the last attempt failed.
pub fn sign_in(urls: &Urls, back: &str, refusal: Option<&str>) -> Document {
    let finding = "Paste a token to stay signed in on this browser for 30 days.";
    let refusal =
        refusal.map(sanitize).map(|text| view! { <div role="alert"><Notice tone=Tone::Error>{text}</Notice></div> });
    let form = view! {
        <form id="sign-in" class="mt-6 grid gap-3" method="post" action=urls.path("/sign-in")>
            {refusal.into_any()}
            {hidden_fields(&Params::default().with("back", back))}
            <label class="field">
                <span>"Token"</span>
                <input r#type="password" name="token" autocomplete="current-password" required autofocus />
            </label>
            <div><button class="button primary">"Sign in"</button></div>
        </form>
    }
    .into_any();
    let body = view! {
        <div class="mx-auto max-w-md py-12">
            <h1>"Sign in"</h1>
            <p class="finding">{finding}</p>
            {form}
            <p class="mt-6 text-muted">"Whoever runs this server makes one with "<code>"cascadeboard token create"</code>"."</p>
        </div>
    };
    Document::plain("Sign in", finding, body.into_any())
}
