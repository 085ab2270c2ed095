//! The OpenAPI document, for people.

mod outline;

use cascadeboard_board::Urls;
use cascadeboard_present::words::capitalised;
use leptos::prelude::*;
use serde_json::Value;

use self::outline::{Entry, Member, Outline, Section, Span, Subject, prose, type_anchor};
use crate::{Document, components::Card, prerender::Prerender};

pub fn api_reference(urls: &Urls, document: &Value) -> Document {
    let (outline, source) = (Outline::of(document), urls.path("/api/v1/openapi.json"));
    Document::new("API", outline.description.clone(), move || view! { <ApiPage outline source /> }.prerender())
}

#[component]
fn ApiPage(outline: Outline, source: String) -> impl IntoView {
    let sections = outline.sections.into_iter().map(|section| view! { <SectionCard section /> });
    view! {
        <h1>"API"</h1>
        <p class="finding">
            <Spans spans=prose(&outline.description) />
            " Programs can read "
            <a href=source>"the OpenAPI document"</a>
            "."
        </p>
        <div class="stack mt-4">{sections.collect_view()}</div>
    }
}

#[component]
fn SectionCard(section: Section) -> impl IntoView {
    let Section { tag, entries } = section;
    let title = capitalised(&tag);
    let entries = entries.into_iter().map(|entry| view! { <EntryFold entry /> });
    view! {
        <Card id=tag title>
            <div class="folds">{entries.collect_view()}</div>
        </Card>
    }
}

/// The anchor is inside the fold, so that a link to it opens the fold.
#[component]
fn EntryFold(entry: Entry) -> impl IntoView {
    let Entry { anchor, subject, description, members } = entry;
    let description = (!description.is_empty()).then(|| {
        view! {
            <p>
                <Spans spans=description />
            </p>
        }
    });
    let members = members.into_iter().map(|member| view! { <MemberRow member /> });
    view! {
        <details class="folded">
            <summary class="wrap-anywhere">
                <Heading subject />
            </summary>
            <div id=anchor class="scroll-mt-16">
                {description}
                <dl class="facts text-sm">{members.collect_view()}</dl>
            </div>
        </details>
    }
    .prerender()
}

#[component]
fn Heading(subject: Subject) -> impl IntoView {
    match subject {
        Subject::Route { method, path, role, summary } => view! {
            <code class="text-ink">
                <strong>{method}</strong>
                {format!(" {path} ")}
            </code>
            <span class="badge mx-2" title="The least role that may use it">
                {role}
            </span>
            <Spans spans=summary />
        }
        .prerender(),
        Subject::Type(name) => view! { <code>{name}</code> }.prerender(),
    }
}

#[component]
fn MemberRow(member: Member) -> impl IntoView {
    let Member { name, is_required, type_name, description } = member;
    view! {
        <dt>
            <code>{name}</code>
        </dt>
        <dd>
            <span class="mr-2 text-muted">
                <Spans spans=type_name />
                {is_required.then_some(", required")}
            </span>
            " "
            <Spans spans=description />
        </dd>
    }
    .prerender()
}

#[component]
fn Spans(spans: Vec<Span>) -> impl IntoView {
    let spans = spans.into_iter().map(|span| match span {
        Span::Text(text) => text.prerender(),
        Span::Code(code) => view! { <code>{code}</code> }.prerender(),
        Span::Type(name) => {
            let href = format!("#{}", type_anchor(&name));
            view! {
                <a class="underline" href=href>
                    {name}
                </a>
            }
            .prerender()
        }
    });
    spans.collect_view().prerender()
}
