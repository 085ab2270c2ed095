//! Charts, drawn to SVG by plotters, with links and tooltips laid over them.

mod canvas;
mod palette;
mod plot;
mod stacked;

use cascadeboard_model::RunRef;
pub use palette::{colour_index, shape_index};
pub use plot::{Axis, Mark, Plot, Series, Size, Style};
pub use stacked::{Segment, Stack, Stacked};

pub struct Chart {
    /// In lower-case ASCII: it names the chart's download.
    pub name: &'static str,
    pub title: String,
    /// What a reader needs to know to read it.
    pub caption: String,
    /// The address of a page that shows more.
    pub href: Option<String>,
    drawing: Drawing,
}

enum Drawing {
    Plot(Plot),
    Stacked(Stacked),
}

#[derive(Debug, Clone, Copy)]
pub struct SvgOptions<'a> {
    /// Marks link to their samples.
    pub links: bool,
    /// Written into a chart that stands alone, on a white ground.
    pub heading: Option<&'a str>,
    /// Paragraphs below a chart that stands alone.
    pub footer: &'a [String],
    pub simulated: bool,
}

impl Chart {
    fn new(name: &'static str, title: String, drawing: Drawing) -> Self {
        Self { name, title, caption: String::new(), href: None, drawing }
    }

    pub fn plot(name: &'static str, title: impl Into<String>, plot: Plot) -> Self {
        Self::new(name, title.into(), Drawing::Plot(plot))
    }

    pub fn stacked(name: &'static str, title: impl Into<String>, stacked: Stacked) -> Self {
        Self::new(name, title.into(), Drawing::Stacked(stacked))
    }

    pub fn captioned(self, caption: impl Into<String>) -> Self {
        Self { caption: caption.into(), ..self }
    }

    pub fn link(self, href: String) -> Self {
        Self { href: Some(href), ..self }
    }

    pub fn size(&self) -> Size {
        match &self.drawing {
            Drawing::Plot(plot) => plot.size,
            Drawing::Stacked(_) => Size::Full,
        }
    }

    /// Those that are drawn, in the order of the legend.
    pub fn runs(&self) -> Vec<&RunRef> {
        match &self.drawing {
            Drawing::Plot(plot) => plot.runs(),
            Drawing::Stacked(stacked) => stacked.stacks.iter().map(|stack| &stack.run).collect(),
        }
    }

    pub fn to_svg(&self, options: SvgOptions) -> String {
        match &self.drawing {
            Drawing::Plot(plot) => plot.to_svg(options),
            Drawing::Stacked(stacked) => stacked.to_svg(options),
        }
    }
}
