//! Charts, drawn to SVG by plotters, with links and tooltips laid over them.

mod axis;
mod canvas;
mod drawing;
mod frame;
mod hotspots;
mod labels;
mod palette;
mod pixels;
mod plot;
mod stacked;

pub use axis::Axis;
use cascadeboard_model::{RunRef, count};
pub use palette::{colour_class, marker_class};
pub use plot::{Mark, Plot, Scale, Series, Size, Style};
pub use stacked::{Segment, Stack, Stacked};

#[derive(Clone)]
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

#[derive(Clone)]
enum Drawing {
    Plot(Plot),
    Stacked(Stacked),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct SvgOptions<'a> {
    /// It is for a page: marks link to their samples, and the page has the legend of runs.
    pub links: bool,
    /// For a phone.
    pub narrow: bool,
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

    /// The runs that a page's legend lists, each with whether its marker is hollow.
    pub fn legend(&self) -> Vec<(&RunRef, bool)> {
        match &self.drawing {
            Drawing::Plot(plot) if plot.size == Size::Full && plot.has_legend() => {
                plot.runs().into_iter().map(|run| (run, plot.has_earlier_twin(run))).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Leaves some runs out of a full plot, and says so in the caption.
    pub fn hide(&mut self, hidden: &[RunRef]) {
        if let Drawing::Plot(plot) = &mut self.drawing
            && plot.size == Size::Full
            && !hidden.is_empty()
        {
            let noun = hidden[0].noun();
            let remark = match (hidden.len(), plot.runs().len()) {
                (_, 1) => format!("Its one {noun} is hidden."),
                (1, all) => format!("1 of its {} is hidden.", count(all, noun)),
                (some, all) => format!("{some} of its {} are hidden.", count(all, noun)),
            };
            self.caption = format!("{} {remark}", self.caption).trim_start().into();
            plot.series.retain(|series| series.run.as_ref().is_none_or(|run| !hidden.contains(run)));
        }
    }

    /// Whether the y axis starts at 0, if the reader may choose that.
    pub fn zero_switch(&mut self) -> Option<&mut bool> {
        match &mut self.drawing {
            Drawing::Plot(Plot { size: Size::Full, style: Style::Bars(_), .. }) => None,
            Drawing::Plot(Plot { size: Size::Full, y: Scale::Scores { from_zero, .. }, .. }) => Some(from_zero),
            _ => None,
        }
    }

    pub fn to_svg(&self, options: SvgOptions) -> String {
        match &self.drawing {
            Drawing::Plot(plot) => plot.to_svg(options),
            Drawing::Stacked(stacked) => stacked.to_svg(options),
        }
    }
}
