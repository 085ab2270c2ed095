//! A row of headline figures.

use leptos::prelude::*;

use super::{Link, Term};
use crate::prerender::Prerender;

pub struct Stat {
    label: String,
    explanation: Option<String>,
    href: Option<String>,
    value: String,
    remark: String,
}

impl Stat {
    pub fn new(label: impl Into<String>, value: String, remark: impl Into<String>) -> Self {
        Self { label: label.into(), explanation: None, href: None, value, remark: remark.into() }
    }

    pub fn explained(self, explanation: impl Into<String>) -> Self {
        Self { explanation: Some(explanation.into()), ..self }
    }

    pub fn link(self, href: impl Into<Option<String>>) -> Self {
        Self { href: href.into(), ..self }
    }
}

#[component]
pub fn Stats(stats: Vec<Stat>) -> impl IntoView {
    let figure = |Stat { label, explanation, href, value, remark }| {
        view! {
            <div>
                <dt>
                    <Link href>
                        <Term label explanation />
                    </Link>
                </dt>
                <dd>{value}<small>{remark}</small></dd>
            </div>
        }
    };
    view! { <dl class="stats">{stats.into_iter().map(figure).collect_view()}</dl> }.prerender()
}
