//! The manual, which is `docs/` inside the binary.

use cascadeboard_board::{Error, Result, Urls};
use cascadeboard_model::{Keyword, Page, quoted};
use leptos::prelude::*;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html::push_html};

use crate::{Document, prerender::Prerender};

macro_rules! chapters {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../../../docs/", $name, ".md")))),+] };
}

const CHAPTERS: [(&str, &str); 19] = chapters!(
    "tutorial",
    "pages",
    "reviewing",
    "deciding",
    "experiments",
    "python",
    "scoring",
    "formats",
    "servicenow",
    "tasks",
    "gym",
    "predictors",
    "agents",
    "server",
    "deploy",
    "api",
    "performance",
    "glossary",
    "architecture"
);

/// Each chapter's name in addresses, and its title.
pub fn titles() -> impl Iterator<Item = (&'static str, &'static str)> {
    CHAPTERS.into_iter().map(|(name, text)| (name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
}

/// The headings within a chapter, each with its anchor.
pub fn headings(name: &str) -> impl Iterator<Item = (&'static str, String)> {
    let lines = CHAPTERS.into_iter().filter(move |(own, _)| *own == name).flat_map(|(_, text)| text.lines());
    lines
        .filter_map(|line| Some(line.strip_prefix("##")?.trim_start_matches(['#', ' '])))
        .map(|text| (text, anchor_of(text)))
}

/// The part of the manual that is about `page`.
pub fn url_for(urls: &Urls, page: Page) -> String {
    let heading = match page {
        Page::Leaderboard => "leaderboard",
        Page::Diff => "a-sample",
        Page::Profile => "ignore-fields",
        Page::CompareGroups => "groups",
        Page::Gains => "what-to-fix",
        Page::Health => "data-checks",
        page => page.key(),
    };
    urls.path(&format!("/manual/pages#{heading}"))
}

/// With no `name`, the first chapter.
pub fn manual(urls: &Urls, name: &str) -> Result<Document> {
    let place = CHAPTERS.iter().position(|(own, _)| *own == name || name.is_empty());
    let place = place.ok_or_else(|| {
        Error::not_found(format!("the manual has no page {}", quoted(name)), "/manual lists its pages")
    })?;
    let chapters: Vec<_> = titles().map(|(name, title)| (urls.path(&format!("/manual/{name}")), title)).collect();
    let (title, html) = (chapters[place].1, to_html(urls, CHAPTERS[place].1));
    Ok(Document::new(title, "From the manual of cascadeboard.", move || {
        view! { <ManualPage chapters place html /> }.prerender()
    }))
}

fn to_html(urls: &Urls, markdown: &str) -> String {
    let events: Vec<_> = Parser::new_ext(markdown, Options::ENABLE_TABLES).collect();
    let adapted = events.iter().cloned().enumerate().map(|(at, event)| match event {
        Event::Start(Tag::Heading { level, classes, attrs, .. }) => {
            Event::Start(Tag::Heading { level, classes, attrs, id: Some(anchor(&events[at..]).into()) })
        }
        Event::Start(Tag::Link { dest_url, .. }) => Event::Html(opening_of_link(urls, &dest_url).into()),
        event => event,
    });
    let mut html = String::new();
    push_html(&mut html, adapted);
    // The content security policy allows no inline style, and what scrolls must be within reach of the keyboard.
    let respellings = [
        (r#"style="text-align: "#, r#"data-align=""#),
        ("<table>", r#"<table tabindex="0">"#),
        ("<pre>", r#"<pre tabindex="0">"#),
    ];
    respellings.iter().fold(html, |html, (from, to)| html.replace(from, to))
}

/// `events` start at a heading.
fn anchor(events: &[Event]) -> String {
    let heading = events.iter().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
    let text = heading
        .filter_map(|event| if let Event::Text(text) | Event::Code(text) = event { Some(&**text) } else { None });
    anchor_of(&text.collect::<String>())
}

/// As GitHub makes it, so that the manual's links work in both places.
fn anchor_of(heading: &str) -> String {
    let text = heading.to_lowercase().replace(' ', "-");
    text.chars().filter(|character| character.is_alphanumeric() || "-_".contains(*character)).collect()
}

/// The binary lacks the repository's other files, so a link to one only names it.
fn opening_of_link(urls: &Urls, target: &str) -> String {
    let escaped = |text: &str| html_escape::encode_double_quoted_attribute(text).into_owned();
    match target.split_once(".md").filter(|(name, _)| CHAPTERS.iter().any(|(own, _)| own == name)) {
        Some((name, anchor)) => format!(r#"<a href="{}">"#, escaped(&urls.path(&format!("/manual/{name}{anchor}")))),
        None if target.starts_with('#') || target.contains("://") => format!(r#"<a href="{}">"#, escaped(target)),
        None => format!(r#"<a title="In the repository: {}">"#, escaped(target.trim_start_matches("../"))),
    }
}

#[component]
fn ManualPage(chapters: Vec<(String, &'static str)>, place: usize, html: String) -> impl IntoView {
    let link = |(index, (href, title)): (usize, (String, &'static str))| {
        view! {
            <a href=href aria-current=(index == place).then_some("page")>
                {title}
            </a>
        }
    };
    view! {
        <div class="manual">
            <nav aria-label="Manual">{chapters.into_iter().enumerate().map(link).collect_view()}</nav>
            <article inner_html=html></article>
        </div>
    }
    .prerender()
}
