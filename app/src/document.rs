//! What a page's function gives the server.

use leptos::prelude::{AnyView, provide_context};

use crate::{Download, FormRefusal};

pub enum PageResponse {
    Page(Box<Document>),
    /// One of the page's tables or charts, asked for with `download`.
    File(Download),
}

pub struct Document {
    pub title: String,
    /// The page's finding, which is also what a pasted link unfurls to.
    pub description: String,
    pub(crate) renewal: Renewal,
    /// Renders the loaded data. The shell calls it once the context is provided.
    pub(crate) render: Box<dyn FnOnce() -> Regions + Send>,
}

/// The places in the shell that a page fills.
pub(crate) struct Regions {
    /// What follows the product's name at the top.
    pub heading: Option<AnyView>,
    pub tabs: Option<AnyView>,
    pub find_url: Option<String>,
    pub body: AnyView,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Renewal {
    /// Whenever the database changes, where scripts run.
    OnChange,
    /// Every second, scripts or not.
    Soon,
    Never,
}

impl Document {
    /// Gives the page's components `value` as context.
    pub fn providing(self, value: impl Send + Sync + 'static) -> Self {
        let render = move || {
            provide_context(value);
            (self.render)()
        };
        Self { render: Box::new(render), ..self }
    }

    /// The answer to a form that was refused. Its address is the form's, which cannot be fetched again.
    pub fn refusing(self, refusal: FormRefusal) -> Self {
        Self { renewal: Renewal::Never, ..self.providing(refusal) }
    }

    /// A page outside any benchmark.
    pub(crate) fn new(
        title: &str,
        description: impl Into<String>,
        body: impl FnOnce() -> AnyView + Send + 'static,
    ) -> Self {
        Self {
            title: title.into(),
            description: description.into(),
            renewal: Renewal::Never,
            render: Box::new(|| Regions { heading: None, tabs: None, find_url: None, body: body() }),
        }
    }
}
