//! A page with no links or forms, as a part of a report, a published site or a review.

use cascadeboard_board::Result;
use cascadeboard_model::Params;
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use super::{PageData, caveats};
use crate::{
    components::{Caveats, Sentence},
    context::PageContext,
    environment::{CurrentPage, Medium, is_site},
    prerender::Prerender,
};

/// Takes the context of what the section is a part of, and a page's path and parameters.
pub type LoadSection = fn(&PageContext, &str, Params) -> Result<Section>;

pub struct Section {
    page: CurrentPage,
    pub data: PageData,
    /// The address of the live page.
    source: Option<String>,
    view: String,
}

impl Section {
    pub fn new(cx: &PageContext, mut data: PageData) -> Self {
        data.caveats.splice(0..0, caveats::of_exclusions(cx));
        Self { page: cx.current_page(), data, source: None, view: cx.view_in_words() }
    }

    /// An empty name leaves the page's own title.
    pub fn named(mut self, name: &str) -> Self {
        if !name.is_empty() {
            self.data.title = format!("{name} · {}", self.data.title);
        }
        self
    }

    /// For a section in a view of its own, which it then names.
    pub fn linked(self, href: String) -> Self {
        Self { source: Some(href), ..self }
    }
}

#[component]
pub fn StaticSection(section: Section) -> impl IntoView {
    let Section { page, data, source, view } = section;
    let source = source.map(|href| {
        view! { <p class="text-muted">{sanitize(&view)}" "{is_site().then(|| view! { <a href=href>"Open"</a> })}</p> }
    });
    Owner::new().with(|| {
        provide_context(page);
        provide_context(Medium::Report);
        view! {
            <section class="mt-8 min-w-0">
                <h2 class="text-lg font-semibold wrap-anywhere">{sanitize(&data.title)}</h2>
                {source}
                <p class="finding mb-4">
                    <Sentence text=data.finding />
                </p>
                <div class="stack">
                    <Caveats caveats=data.caveats />
                    {data.body.render()}
                </div>
            </section>
        }
        .prerender()
    })
}
