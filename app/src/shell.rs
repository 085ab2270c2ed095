//! The HTML around every page.

use cascadeboard_board::{Urls, access::Viewer};
use leptos::prelude::*;

use crate::{
    Document,
    components::{KeysDialog, Masthead},
    document::{Regions, Renewal},
    environment::{Medium, provide_environment},
    prerender::Prerender,
};

/// What is the same for every page of a server.
#[derive(Debug, Clone)]
pub struct Site {
    pub urls: Urls,
    pub options: LeptosOptions,
    /// False in a build without the wasm, whose pages work as they do with scripts off.
    pub has_islands: bool,
}

/// `revision` is the database's, as the page saw it, and `access` marks the credentials that it was shown for.
pub fn shell(site: &Site, viewer: &Viewer, document: Document, revision: i64, access: Option<String>) -> AnyView {
    provide_environment(viewer.clone(), site.urls.clone(), Medium::Site);
    let Document { title, description, renewal, render } = document;
    let hydration = site.has_islands.then(|| site.options.clone());
    let (reloads, revision) = match renewal {
        Renewal::OnChange => (false, Some(revision)),
        Renewal::Soon => (true, None),
        Renewal::Never => (false, None),
    };
    view! {
        <!DOCTYPE html>
        <html lang="en" class=site.has_islands.then_some("has-islands") data-base=site.urls.base()>
            <Head title description reloads hydration />
            <Body regions=render() revision access />
        </html>
    }
    .prerender()
}

#[component]
fn Head(title: String, description: String, reloads: bool, hydration: Option<LeptosOptions>) -> impl IntoView {
    let urls = expect_context::<Urls>();
    let scripts = hydration.map(|options| {
        view! {
            <AutoReload options=options.clone() />
            <HydrationScripts options root=urls.base().to_owned() islands=true />
        }
        .prerender()
    });
    view! {
        <head>
            <meta charset="utf-8" />
            <meta name="viewport" content="width=device-width, initial-scale=1" />
            <title>{format!("{title} · cascadeboard")}</title>
            <LinkPreview title description />
            {reloads.then(|| view! { <meta http-equiv="refresh" content="1" /> })}
            <link rel="icon" href=urls.path("/favicon.svg") type="image/svg+xml" />
            <link rel="stylesheet" href=urls.path("/pkg/cascadeboard.css") />
            {scripts}
        </head>
    }
    .prerender()
}

/// What a chat program shows for a pasted link.
#[component]
fn LinkPreview(title: String, description: String) -> impl IntoView {
    let properties = [("og:site_name", "cascadeboard"), ("og:title", &title), ("og:description", &description)];
    view! {
        <meta name="description" content=description.as_str() />
        <meta name="twitter:card" content="summary" />
        {properties.map(|(name, content)| leptos::html::meta().attr("property", name).content(content))}
    }
    .prerender()
}

/// A page swap replaces `#page`. A page with a `revision` gets live updates.
#[component]
fn Body(regions: Regions, revision: Option<i64>, access: Option<String>) -> impl IntoView {
    let Regions { heading, tabs, find_url, body } = regions;
    view! {
        <body>
            <a class="skip-link" href="#content">
                "Skip to the content"
            </a>
            <div id="page" data-revision=revision data-access=access>
                <Masthead heading tabs find_url />
                <main id="content" class="column pt-5 pb-16">
                    {body}
                </main>
            </div>
            <KeysDialog />
            <div id="toast" class="toast" role="status"></div>
            <div id="tooltip" class="tooltip" aria-hidden="true"></div>
        </body>
    }
    .prerender()
}
