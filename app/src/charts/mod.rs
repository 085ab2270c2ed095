//! Charts, drawn to SVG by plotters, with links and tooltips laid over them.

mod canvas;
mod palette;
mod plot;
mod stacked;

use leptos::prelude::*;
pub use palette::{colour_index, shape_index};
pub use plot::{Axis, Mark, Plot, Series, Size, Style};
pub use stacked::{Segment, Stack, Stacked};

use crate::{
    components::Card,
    context::{Medium, PageContext},
};

/// Where a chart is going, which decides what it carries.
#[derive(Debug, Clone, Copy)]
pub struct Setting<'a> {
    /// Marks link to their samples.
    pub links: bool,
    /// Written into a chart that stands alone, on a white ground.
    pub heading: Option<&'a str>,
    pub simulated: bool,
}

pub trait Chart {
    fn draw(&self, setting: Setting) -> String;

    fn is_small(&self) -> bool {
        false
    }

    /// `name`, in lower-case ASCII, names the chart's download.
    fn show(&self, cx: &PageContext, name: &str, title: &str, caption: &str, more: Option<String>) -> AnyView {
        let setting = Setting { links: cx.medium == Medium::Site, heading: None, simulated: cx.is_simulated() };
        let heading = format!("{} · {title}", cx.benchmark.row.name);
        let alone = || self.draw(Setting { links: false, heading: Some(&heading), ..setting });
        let svg = cx.offer(format!("{name}.svg"), "image/svg+xml", alone);
        let actions = cx.on_site(|| {
            view! {
                {more.map(|href| view! { <a href=href>"Open"</a> })}
                <a href=svg title="This chart as an SVG file">"SVG"</a>
            }
            .into_any()
        });
        let (class, label, drawing) =
            (if self.is_small() { "chart" } else { "chart wide" }, title.to_owned(), self.draw(setting));
        view! {
            <Card id=format!("{name}-chart") title=title caption=caption actions=actions>
                <div class=class tabindex="0" role="group" aria-label=label inner_html=drawing></div>
            </Card>
        }
        .into_any()
    }
}
