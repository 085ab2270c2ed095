//! The bar at the top of every page.

use cascadeboard_board::{
    Urls,
    access::{Clearance, Viewer},
};
use cascadeboard_model::Keyword;
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    environment::{viewer_may, viewer_may_share},
    islands::Palette,
    prerender::Prerender,
};

/// `heading` follows the product's name. `find_url` is the address of the palette's page, if it has a view to keep.
#[component]
pub fn Masthead(heading: Option<AnyView>, tabs: Option<AnyView>, find_url: Option<String>) -> impl IntoView {
    let urls = expect_context::<Urls>();
    view! {
        <header class="masthead">
            <div class="column flex min-h-12 flex-wrap items-center gap-x-2">
                <a class="brand" href=urls.path("/")>
                    <img src=urls.path("/favicon.svg") alt="" width="18" height="18" />
                    "cascadeboard"
                </a>
                {heading}
                <SiteLinks find_url=find_url.unwrap_or_else(|| urls.path("/find")) />
            </div>
            {tabs}
        </header>
    }
    .prerender()
}

#[component]
fn SiteLinks(find_url: String) -> impl IntoView {
    let (urls, viewer) = (expect_context::<Urls>(), expect_context::<Viewer>());
    let links = [
        ("Import", "/import", viewer_may(Clearance::Write)),
        ("Share links", "/shares", viewer_may_share()),
        ("Manual", "/manual", true),
        ("API", "/api", true),
        ("Sign in", "/sign-in", matches!(viewer, Viewer::Guest { .. } | Viewer::Public)),
    ];
    let links = links.map(|(label, path, is_offered)| {
        is_offered.then(|| {
            view! {
                <a class="quiet-link" href=urls.path(path)>
                    {label}
                </a>
            }
        })
    });
    let account = match viewer {
        Viewer::Member { name, role, .. } => Some(view! { <Account name role=role.key() /> }),
        Viewer::Stranger | Viewer::Guest { .. } | Viewer::Public | Viewer::Owner => None,
    };
    view! {
        <nav class="ml-auto flex flex-wrap gap-x-4 py-1" aria-label="Site">
            {viewer_may(Clearance::Scores).then(|| view! { <Palette href=find_url /> })}
            {links}
            {account}
        </nav>
    }
    .prerender()
}

#[component]
fn Account(name: String, role: &'static str) -> impl IntoView {
    let action = expect_context::<Urls>().path("/sign-out");
    view! {
        <form class="flex min-w-0 gap-4" method="post" action=action>
            <span class="max-w-48 truncate">{format!("{} ({role})", sanitize(&name))}</span>
            <button class="quiet-link">"Sign out"</button>
        </form>
    }
    .prerender()
}
