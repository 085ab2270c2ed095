//! The page that trades a token for a cookie.

use cascadeboard_board::Urls;
use cascadeboard_model::{Query, query};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    Document,
    components::{HiddenFields, Notice, Tone},
    prerender::Prerender,
};

const FINDING: &str = "Paste a token to stay signed in on this browser for 30 days.";

query! {
    struct SignInQuery {
        /// The address to go to afterwards.
        back: String,
    }
}

/// `refusal` says why the last attempt failed.
pub fn sign_in(urls: &Urls, back: &str, refusal: Option<&str>) -> Document {
    let (action, query, refusal) = (urls.path("/sign-in"), SignInQuery { back: back.into() }, refusal.map(sanitize));
    Document::new("Sign in", FINDING, move || view! { <SignInPage action query refusal /> }.prerender())
}

#[component]
fn SignInPage(action: String, query: SignInQuery, refusal: Option<String>) -> impl IntoView {
    view! {
        <div class="mx-auto max-w-md py-12">
            <h1>"Sign in"</h1>
            <p class="finding">{FINDING}</p>
            <form id="sign-in" class="mt-6 grid gap-3" method="post" action=action>
                {refusal
                    .map(|text| {
                        view! {
                            <div role="alert">
                                <Notice tone=Tone::Error>{text}</Notice>
                            </div>
                        }
                    })}
                <HiddenFields params=query.params() />
                <label class="field">
                    <span>"Token"</span>
                    <input type="password" name="token" autocomplete="current-password" required autofocus />
                </label>
                <div>
                    <button class="button primary">"Sign in"</button>
                </div>
            </form>
            <p class="mt-6 text-muted">
                "Whoever runs this server makes one with "<code>"cascadeboard token create"</code>"."
            </p>
        </div>
    }
}
