//! The cells of a table on a page.

use cascadeboard_board::access::Clearance;
use cascadeboard_present::{
    table::{Cell, CellValue, Look, PostAction},
    words::sanitize,
};
use cascadeboard_score::stats::Estimate;
use leptos::prelude::*;

use super::{PostButton, RunName, link::linked};
use crate::{
    environment::{PublishedFiles, is_site, viewer_may},
    prerender::Prerender,
};

/// The id of the form that takes the ticked samples.
pub const TICKED_FORM: &str = "label-samples";

/// In bytes.
const SHORT_TEXT: usize = 24;

/// Holds what cells need from the context. A table can have ten thousand cells, so it looks these up only once.
pub struct CellRenderer {
    has_links: bool,
    has_buttons: bool,
    published: Option<PublishedFiles>,
}

impl CellRenderer {
    pub fn from_context() -> Self {
        Self { has_links: is_site(), has_buttons: viewer_may(Clearance::Write), published: use_context() }
    }

    fn target(&self, href: String) -> Option<String> {
        if self.has_links { Some(href) } else { self.published.as_ref()?.file_for(&href) }
    }

    /// `placing` has the classes of its column, each after a space.
    pub fn render(&self, cell: Cell, is_numeric: bool, placing: &str) -> AnyView {
        let (text, interval) = cell.parts();
        let Cell { value, href, note, look, action, tick, status: _ } = cell;
        let tick = tick.filter(|_| self.has_buttons).map(|id| {
            let label = format!("Tick {text}");
            view! { <input class="tick" r#type="checkbox" form=TICKED_FORM name="sample" value=id aria-label=label /> }
        });
        let is_phrase = matches!(&value, CellValue::Text(text) if text.len() > SHORT_TEXT);
        let bar = match (look, &value) {
            (Look::Bar(top), CellValue::Score(estimate)) => Some(view! { <IntervalBar estimate=*estimate top /> }),
            _ => None,
        };
        let content = linked(href.and_then(|href| self.target(href)), self.content(value, text, action));
        let note =
            interval.into_iter().chain(note.as_deref().map(sanitize)).reduce(|all, more| format!("{all} · {more}"));
        let note = note.map(|note| view! { <small>{note}</small> });
        let kind = match (is_numeric, is_phrase) {
            (true, _) => "figure",
            (_, true) => "words is-phrase",
            _ => "words",
        };
        let class = format!("{kind}{}{placing}", look_class(look));
        match bar {
            Some(bar) => view! {
                <td class=class>
                    <div class="with-bar">{bar}<div>{content}{note}</div></div>
                </td>
            }
            .prerender(),
            None => view! { <td class=class>{tick}{content}{note}</td> }.prerender(),
        }
    }

    fn content(&self, value: CellValue, text: String, action: Option<PostAction>) -> AnyView {
        match (action, value) {
            (Some(PostAction { label, url }), _) => {
                self.has_buttons.then(|| view! { <PostButton label action=url /> }).prerender()
            }
            (None, CellValue::Run(run)) => view! { <RunName run /> }.prerender(),
            (None, CellValue::Code(_)) => view! { <code>{text}</code> }.prerender(),
            (None, _) => text.prerender(),
        }
    }
}

fn look_class(look: Look) -> &'static str {
    const HEATS: [&str; 6] = [" heat-0", " heat-1", " heat-2", " heat-3", " heat-4", " heat-5"];
    match look {
        Look::Plain | Look::Bar(_) => "",
        Look::Faint => " text-muted",
        Look::Warning => " warning",
        Look::Good => " good",
        Look::Bad => " bad",
        Look::Heat(heat) => HEATS[((heat * 5.0).ceil() as usize).min(5)],
    }
}

/// An estimate and its interval, on a scale from its metric's low end to `top`.
#[component]
fn IntervalBar(estimate: Estimate, top: f64) -> impl IntoView {
    let along = |value: f64| {
        format!("{:.1}%", ((value - estimate.range.low) / (top - estimate.range.low)).clamp(0.0, 1.0) * 100.0)
    };
    let range = estimate
        .interval()
        .map(|(low, high)| format!(r#"<line class="range" x1="{}" x2="{}" y1="7" y2="7"/>"#, along(low), along(high)));
    let mean = estimate.mean.map(|mean| format!(r#"<circle cx="{}" cy="7" r="3.5"/>"#, along(mean)));
    let marks =
        format!(r#"<line x1="0" x2="100%" y1="7" y2="7"/>{}{}"#, range.unwrap_or_default(), mean.unwrap_or_default());
    view! { <svg class="interval-bar" aria-hidden="true" inner_html=marks></svg> }.prerender()
}
