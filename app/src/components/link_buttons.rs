//! The buttons that pass this page on: "Copy link", "Save", "Report" and "Share".

use cascadeboard_board::{Urls, access::Clearance};
use cascadeboard_model::{Keyword, Page, Params, Query, query};
use leptos::prelude::*;

use super::{
    HiddenFields,
    share::{Share, ShareOffer},
};
use crate::{
    environment::{CurrentPage, viewer_may, viewer_may_share},
    islands::{CopyLink, Dropdown},
    prerender::Prerender,
};

query! {
    /// The page that a link leads to, as both forms send it.
    struct LinkTarget {
        page: Option<String>,
        query: Option<String>,
    }
}

/// `permalink` is this page's address, with the choices that the page made by itself spelled out.
#[component]
pub fn LinkButtons(permalink: String, share_offer: Option<ShareOffer>, report: Option<ReportOffer>) -> impl IntoView {
    let (CurrentPage { slug, below, .. }, urls) = (expect_context(), expect_context::<Urls>());
    let query = permalink.split_once('?').map(|(_, query)| query.into());
    let target = LinkTarget { page: Some(below.clone()), query }.params();
    let copy_link = viewer_may(Clearance::Read).then(|| {
        let action = urls.below(&slug, "links", &Params::default());
        let (api, params) = (urls.path(&format!("/api/v1/benchmarks/{slug}/links")), target.clone());
        view! {
            <CopyLink action api>
                <HiddenFields params />
            </CopyLink>
        }
    });
    let is_savable = viewer_may(Clearance::Write) && !below.starts_with(Page::Reviews.key());
    let save = is_savable.then(
        || view! { <SaveView action=urls.below(&slug, "save-view", &Params::default()) target=target.clone() /> },
    );
    let report =
        report.map(|offer| view! { <Report action=urls.path(&format!("/api/v1/benchmarks/{slug}/report")) offer /> });
    let share = share_offer
        .filter(|_| viewer_may_share())
        .map(|offer| view! { <Share action=urls.below(&slug, "shares", &Params::default()) target offer /> });
    (copy_link, save, report, share).prerender()
}

#[component]
fn SaveView(action: String, target: Params) -> impl IntoView {
    let form = view! {
        <form class="panel at-end grid w-72 gap-3 p-3" method="post" action=action>
            <HiddenFields params=target />
            <p>"Lists this page under Reviews, with today's runs and settings."</p>
            <label class="field">
                <span>"Call the view"</span>
                <input r#type="text" name="name" maxlength="100" required />
            </label>
            <button class="button primary">"Save the view"</button>
        </form>
    }
    .prerender();
    view! {
        <Dropdown id="save-view" class="popover" summary="Save" summary_class="button">
            {form}
        </Dropdown>
    }
    .prerender()
}

pub struct ReportOffer {
    pub params: Params,
    /// What the file holds, to follow "with".
    pub contents: &'static str,
    pub has_notes: bool,
}

#[component]
fn Report(action: String, offer: ReportOffer) -> impl IntoView {
    let notes = offer.has_notes.then(|| {
        view! {
            <label class="choice">
                <input r#type="checkbox" name="notes" value="true" />
                "Include the notes"
            </label>
        }
    });
    let form = view! {
        <form class="panel at-end grid w-72 gap-3 p-3" method="get" action=action>
            <HiddenFields params=offer.params />
            <p>{format!("One HTML file that opens with no server, with {}.", offer.contents)}</p>
            {notes}
            <button class="button primary">"Download the report"</button>
        </form>
    }
    .prerender();
    view! {
        <Dropdown id="report" class="popover" summary="Report" summary_class="button">
            {form}
        </Dropdown>
    }
    .prerender()
}
