//! What Leptos context gives every component: the [`Viewer`], the [`Urls`] and the [`Medium`].
//!
//! A component gets one with `expect_context::<Urls>()`. Before it renders a control, it asks whether the server would
//! accept it: `viewer_may(Clearance::Write).then(|| view! { <form ..> })`. On a benchmark's pages there is also
//! [`CurrentPage`].

use std::{collections::HashMap, sync::Arc};

use cascadeboard_board::{
    Urls,
    access::{Clearance, Role, Viewer},
};
use cascadeboard_model::Params;
use leptos::prelude::*;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Medium {
    Site,
    /// A file that opens with no server, and so has no links or forms.
    Report,
}

/// In a published site: the file that stands for each path that it has.
#[derive(Clone)]
pub struct PublishedFiles(pub Arc<HashMap<String, String>>);

impl PublishedFiles {
    pub fn file_for(&self, address: &str) -> Option<String> {
        self.0.get(address.split('?').next()?).cloned()
    }
}

pub fn provide_environment(viewer: Viewer, urls: Urls, medium: Medium) {
    provide_context(viewer);
    provide_context(urls);
    provide_context(medium);
}

/// False in a report, which leaves out links and forms.
pub fn is_site() -> bool {
    expect_context::<Medium>() == Medium::Site
}

/// Whether to render a control that needs this clearance. Always false in a report.
pub fn viewer_may(needed: Clearance) -> bool {
    is_site() && expect_context::<Viewer>().clearance() >= needed
}

/// Only an admin with a token makes share links: where no token is needed, any link does as well.
pub fn viewer_may_share() -> bool {
    is_site() && matches!(expect_context(), Viewer::Member { role: Role::Admin, .. })
}

/// The page of a benchmark that is being rendered, for tables and charts to link to their sorted forms and downloads.
#[derive(Debug, Clone)]
pub struct CurrentPage {
    pub slug: String,
    /// The path below the benchmark's.
    pub below: String,
    pub params: Params,
    pub is_simulated: bool,
}

pub const ORDER_KEY: &str = "order";
/// Names a list that is to be shown whole.
pub const ALL_KEY: &str = "all";
/// Where a list resumes. Any new choice drops it, and so starts the list from its first page.
pub const CURSOR_KEY: &str = "after";
pub const DOWNLOAD_KEY: &str = "download";

impl CurrentPage {
    pub fn order(&self) -> Option<&str> {
        self.params.get(ORDER_KEY)
    }

    pub fn sorted_url(&self, urls: &Urls, order: &str) -> String {
        urls.below(&self.slug, &self.below, &self.params.clone().without(CURSOR_KEY).with(ORDER_KEY, order))
    }

    /// This page with the list called `name` whole, too.
    pub fn whole_url(&self, urls: &Urls, name: &str) -> String {
        let mut params = self.params.clone();
        params.push(ALL_KEY, name);
        urls.below(&self.slug, &self.below, &params)
    }

    pub fn download_url(&self, urls: &Urls, file_name: &str) -> String {
        urls.below(&self.slug, &self.below, &self.params.clone().with(DOWNLOAD_KEY, file_name))
    }
}
