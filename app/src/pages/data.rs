//! What a page's `load` function returns: plain data, with no views.

use cascadeboard_model::{Params, Query, RunRef};
use leptos::prelude::*;

use super::wording::Finding;
use crate::{
    components::{Caveat, Control, Notice, Stepper},
    downloads::Downloads,
    prerender::Prerender,
};

pub struct PageData {
    pub title: String,
    /// The page's answer to its question, in a sentence.
    pub finding: String,
    pub controls: Vec<Control>,
    /// The choices that the page made by itself. A permalink spells them out, so that it does not choose anew.
    pub settled: Params,
    /// What a reader must know before trusting the figures.
    pub caveats: Vec<Caveat>,
    /// The runs that the page is about, if they are not the view's.
    pub runs: Option<Vec<RunRef>>,
    /// The page lacks something that is on its way, and should soon be fetched again.
    pub is_unfinished: bool,
    /// If the page is about one item of a list.
    pub stepper: Option<Stepper>,
    pub body: Box<dyn PageBody>,
}

/// A page's own data: its tables, its charts, and whatever else its component shows.
pub trait PageBody: Send {
    /// Every table that a `DataTable` shows, and every chart.
    fn downloads(&self) -> Downloads<'_>;

    /// Hands the data to the page's component.
    fn render(self: Box<Self>) -> AnyView;
}

impl PageData {
    pub fn new(
        title: impl Into<String>,
        finding: impl Into<Finding>,
        controls: Vec<Control>,
        body: impl PageBody + 'static,
    ) -> Self {
        let (title, body) = (title.into(), Box::new(body));
        let Finding { text: finding, caveats, .. } = finding.into();
        let is_unfinished = caveats.iter().any(|caveat| caveat.is_provisional);
        Self {
            title,
            finding,
            controls,
            settled: Params::default(),
            caveats,
            runs: None,
            is_unfinished,
            stepper: None,
            body,
        }
    }

    pub fn about<'a>(self, runs: impl IntoIterator<Item = &'a RunRef>) -> Self {
        Self { runs: Some(runs.into_iter().cloned().collect()), ..self }
    }

    /// For a view that the data cannot support. `advice` says which key is missing.
    pub fn unsupported(title: &str, finding: &str, advice: &'static str, controls: Vec<Control>) -> Self {
        Self::new(title, finding, controls, Advice(advice))
    }

    /// Records the parameters that are set in `choices` as settled.
    pub fn settling(self, choices: &impl Query) -> Self {
        Self { settled: choices.params(), ..self }
    }
}

struct Advice(&'static str);

impl PageBody for Advice {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default()
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <Notice>{self.0}</Notice> }.prerender()
    }
}
