//! Small components that any page may use.

use cascadeboard_board::RunRef;
use cascadeboard_model::Params;
use leptos::prelude::*;

use crate::{
    charts::{colour_index, shape_index},
    words::{escaped, sanitize, sanitize_lines},
};

#[component]
pub fn Card(
    #[prop(into)] id: String,
    #[prop(into)] title: String,
    #[prop(optional, into)] caption: String,
    #[prop(optional_no_strip)] actions: Option<AnyView>,
    children: Children,
) -> impl IntoView {
    view! {
        <section id=id class="card">
            <header>
                <h2>{sanitize(&title)}</h2>
                <div class="card-actions">{actions}</div>
                {(!caption.is_empty()).then(|| view! { <p>{sanitize(&caption)}</p> })}
            </header>
            {children()}
        </section>
    }
    .into_any()
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Tone {
    #[default]
    Info,
    Warning,
    Error,
}

#[component]
pub fn Notice(#[prop(optional)] tone: Tone, children: Children) -> impl IntoView {
    let (class, sign) = match tone {
        Tone::Info => ("notice", "i"),
        Tone::Warning => ("notice warning", "!"),
        Tone::Error => ("notice error", "×"),
    };
    view! { <div class=class><span class="sign" aria-hidden="true">{sign}</span><div>{children()}</div></div> }
        .into_any()
}

/// A run's name after its marker, whose colour and shape are the same on every page.
pub fn run_name(run: &RunRef) -> AnyView {
    let colour = colour_index(run).map_or("none".into(), |colour| colour.to_string());
    let class = format!("run-name colour-{colour} shape-{}", shape_index(run));
    view! { <span class=class>{sanitize(&run.name)}</span> }.into_any()
}

/// Narrows the runs of its popover as one types. Few runs need none.
pub fn run_finder(runs: usize) -> AnyView {
    const FIT_IN_VIEW: usize = 10;
    let finder = || view! { <input class="with-islands h-8 w-full rounded-md border border-line bg-ground px-2" r#type="search" placeholder="Find a run" aria-label="Find a run" data-finds-runs /> };
    (runs > FIT_IN_VIEW).then(finder).into_any()
}

/// A term with its explanation at hand.
pub fn term(label: &str, explanation: &str) -> AnyView {
    view! { <span class="term" title=explanation.to_owned()>{sanitize(label)}</span> }.into_any()
}

/// Names beside their values. Those with no value are left out.
pub fn facts<N: AsRef<str>>(pairs: impl IntoIterator<Item = (N, String)>) -> AnyView {
    let given = pairs.into_iter().filter(|(_, value)| !value.is_empty());
    let pairs: Vec<_> = given
        .map(|(name, value)| view! { <dt>{sanitize(name.as_ref())}</dt><dd>{sanitize_lines(&value)}</dd> })
        .collect();
    view! { <dl class="facts">{pairs}</dl> }.into_any()
}

/// A row of headline figures, each a label, a value and a remark.
pub fn stats(figures: impl IntoIterator<Item = (AnyView, String, String)>) -> AnyView {
    let figure = |(label, value, remark)| view! { <div><dt>{label}</dt><dd>{value}<small>{remark}</small></dd></div> };
    view! { <dl class="stats">{figures.into_iter().map(figure).collect::<Vec<_>>()}</dl> }.into_any()
}

/// Something that is a click away.
pub fn folded(summary: impl Into<String>, content: AnyView) -> AnyView {
    view! { <details class="folded"><summary>{sanitize(&summary.into())}</summary><div>{content}</div></details> }
        .into_any()
}

pub fn hidden_fields(params: &Params) -> AnyView {
    let field =
        |(name, value): (&str, &str)| view! { <input r#type="hidden" name=name.to_owned() value=value.to_owned() /> };
    params.iter().map(field).collect::<Vec<_>>().into_any()
}

/// A button that looks like a link. Its parameters are in `action`.
pub fn post_button(label: &'static str, action: String) -> AnyView {
    view! { <form method="post" action=action><button class="link">{label}</button></form> }.into_any()
}

pub fn text_field(
    label: &'static str,
    name: &'static str,
    value: &str,
    placeholder: &'static str,
    required: bool,
) -> AnyView {
    view! {
        <label class="field">
            <span>{label}</span>
            <input r#type="text" name=name value=value.to_owned() placeholder=placeholder required=required />
        </label>
    }
    .into_any()
}

pub fn text_area(label: &'static str, name: &'static str, value: &str, rows: u32) -> AnyView {
    // Leptos would put its own markers among the children, and in a text area they would show.
    view! { <label class="field"><span>{label}</span><textarea name=name rows=rows inner_html=escaped(value)></textarea></label> }.into_any()
}
