//! The buttons that make a link to this page: "Copy link" and "Share".

use cascadeboard_board::{Urls, access::Clearance};
use cascadeboard_model::{Params, Query, query};
use leptos::prelude::*;

use super::{
    HiddenFields,
    share::{Share, ShareOffer},
};
use crate::{
    environment::{CurrentPage, viewer_may, viewer_may_share},
    islands::CopyLink,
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
pub fn LinkButtons(permalink: String, share_offer: Option<ShareOffer>) -> impl IntoView {
    let (CurrentPage { slug, below, .. }, urls) = (expect_context(), expect_context::<Urls>());
    let query = permalink.split_once('?').map(|(_, query)| query.into());
    let target = LinkTarget { page: Some(below), query }.params();
    let copy_link = viewer_may(Clearance::Read).then(|| {
        let action = urls.below(&slug, "links", &Params::default());
        let (api, params) = (urls.path(&format!("/api/v1/benchmarks/{slug}/links")), target.clone());
        view! {
            <CopyLink action api>
                <HiddenFields params />
            </CopyLink>
        }
    });
    let share = share_offer
        .filter(|_| viewer_may_share())
        .map(|offer| view! { <Share action=urls.below(&slug, "shares", &Params::default()) target offer /> });
    (copy_link, share).prerender()
}
