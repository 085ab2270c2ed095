//! What a reader must know before trusting a page's figures.

use leptos::prelude::*;

use super::{Notice, Sentence, Tone};
use crate::{environment::is_site, prerender::Prerender};

#[derive(Clone)]
pub struct Caveat {
    pub text: String,
    /// The label and the address of a view that shows more.
    pub link: Option<(&'static str, String)>,
    /// It stands in for a check that is still running, so the page should soon be fetched again.
    pub is_provisional: bool,
}

impl Caveat {
    pub fn plain(text: impl Into<String>) -> Self {
        Self { text: text.into(), link: None, is_provisional: false }
    }

    pub fn provisional(text: &str) -> Self {
        Self { is_provisional: true, ..Self::plain(text) }
    }

    pub fn linked(self, label: &'static str, href: impl Into<Option<String>>) -> Self {
        Self { link: href.into().map(|href| (label, href)), ..self }
    }
}

#[component]
pub fn Caveats(caveats: Vec<Caveat>) -> impl IntoView {
    let notice = |Caveat { text, link, .. }| {
        let link = link.filter(|_| is_site()).map(|(label, href)| view! { <a href=href>{label}</a> });
        view! {
            <Notice tone=Tone::Warning>
                <Sentence text />
                " "
                {link}
            </Notice>
        }
    };
    caveats.into_iter().map(notice).collect_view().prerender()
}
