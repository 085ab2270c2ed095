//! The HTML around every page.

use cascadeboard_board::{
    Urls,
    access::{Clearance, Role, Viewer},
};
use cascadeboard_model::Keyword;
use leptos::prelude::*;

use crate::{
    Document,
    document::{Regions, Renewal},
    environment::{Medium, provide_environment},
    islands::{Clipboard, Forms, Keys, LiveUpdates, Tooltips, Upload},
    words::sanitize,
};

/// What is the same for every page of a server.
#[derive(Debug, Clone)]
pub struct Site {
    pub urls: Urls,
    pub options: LeptosOptions,
    /// False in a build without the wasm, whose pages work as they do with scripts off.
    pub has_islands: bool,
}

/// `revision` is the database's, as the page saw it.
pub fn shell(site: &Site, viewer: &Viewer, document: Document, revision: i64) -> AnyView {
    provide_environment(viewer.clone(), site.urls.clone(), Medium::Site);
    let Document { title, description, renewal, render } = document;
    let Regions { heading, tabs, body } = render();
    let urls = &site.urls;
    let scripts = site.has_islands.then(|| {
        let (options, root) = (site.options.clone(), urls.base().to_owned());
        view! {
            <AutoReload options=options.clone() />
            <HydrationScripts options root islands=true />
        }
    });
    let head = view! {
        <head>
            <meta charset="utf-8" />
            <meta name="viewport" content="width=device-width, initial-scale=1" />
            <title>{format!("{title} · cascadeboard")}</title>
            {unfurling(title, description)}
            {(renewal == Renewal::Soon).then(|| view! { <meta http-equiv="refresh" content="1" /> })}
            <link rel="icon" href=urls.path("/favicon.svg") r#type="image/svg+xml" />
            <link rel="stylesheet" href=urls.path("/pkg/cascadeboard.css") />
            {scripts.into_any()}
        </head>
    }
    .into_any();
    let islands = site.has_islands.then(islands);
    view! {
        <!DOCTYPE html>
        <html lang="en" class=site.has_islands.then_some("has-islands") data-base=urls.base().to_owned() data-clearance=viewer.clearance().key() data-shares=may_share(viewer)>
            {head}
            <body>
                <a class="skip-link" href="#content">"Skip to the content"</a>
                <div id="page" data-revision=(renewal == Renewal::OnChange).then(|| revision.to_string())>
                    {masthead(urls, viewer, heading, tabs)}
                    <main id="content" class="column pt-5 pb-16">{body}</main>
                </div>
                <div id="toast" class="toast" role="status"></div>
                {islands}
            </body>
        </html>
    }
    .into_any()
}

fn islands() -> AnyView {
    view! { <Keys /> <Forms /> <Clipboard /> <Tooltips /> <Upload /> <LiveUpdates /> }.into_any()
}

fn unfurling(title: String, description: String) -> AnyView {
    let property = |name: &'static str, content: String| leptos::html::meta().attr("property", name).content(content);
    view! {
        <meta name="description" content=description.clone() />
        <meta name="twitter:card" content="summary" />
        {[property("og:site_name", "cascadeboard".into()), property("og:title", title), property("og:description", description)]}
    }
    .into_any()
}

/// Where no token is asked for, any link will do as well as a share link.
fn may_share(viewer: &Viewer) -> bool {
    matches!(viewer, Viewer::Member { role: Role::Admin, .. })
}

fn site_links(urls: &Urls, viewer: &Viewer) -> AnyView {
    let links = [
        ("Import", "/import", viewer.clearance() >= Clearance::Write),
        ("Share links", "/shares", may_share(viewer)),
        ("API", "/api", true),
        ("Sign in", "/sign-in", matches!(viewer, Viewer::Guest | Viewer::Public)),
    ];
    let link = |(label, path, is_offered): (&'static str, &str, bool)| {
        is_offered.then(|| view! { <a class="quiet-link" href=urls.path(path)>{label}</a> })
    };
    let account = match viewer {
        Viewer::Member { name, role } => Some(view! {
            <form class="flex min-w-0 gap-4" method="post" action=urls.path("/sign-out")>
                <span class="max-w-48 truncate">{format!("{} ({})", sanitize(name), role.key())}</span>
                <button class="quiet-link">"Sign out"</button>
            </form>
        }),
        _ => None,
    };
    view! { <nav class="ml-auto flex flex-wrap gap-x-4" aria-label="Site">{links.map(link)}{account}</nav> }.into_any()
}

fn masthead(urls: &Urls, viewer: &Viewer, heading: Option<AnyView>, tabs: Option<AnyView>) -> AnyView {
    view! {
        <header class="masthead">
            <div class="column flex min-h-12 flex-wrap items-center gap-x-2">
                <a class="brand" href=urls.path("/")>
                    <img src=urls.path("/favicon.svg") alt="" width="18" height="18" />
                    "cascadeboard"
                </a>
                {heading}
                {site_links(urls, viewer)}
            </div>
            {tabs}
        </header>
    }
    .into_any()
}
