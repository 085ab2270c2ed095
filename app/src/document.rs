//! What a page's function gives the server.

use leptos::prelude::AnyView;

use crate::Download;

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
            render: Box::new(|| Regions { heading: None, tabs: None, body: body() }),
        }
    }
}
