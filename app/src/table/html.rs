//! A table on a page, with headers that sort and its downloads.

use cascadeboard_model::count;
use cascadeboard_score::stats::Estimate;
use leptos::prelude::*;

use super::{Cell, Column, Look, Table, TextFormat, Value, markdown_text};
use crate::{
    components::{Card, post_button, run_name, term},
    context::{Medium, PageContext},
    words,
};

/// A longer table scrolls under its headers, so that what follows it stays within reach.
const LONGEST_AT_FULL_HEIGHT: usize = 30;

impl Table {
    pub(crate) fn show(self, cx: &PageContext) -> AnyView {
        self.show_with(cx, ())
    }

    /// `footer` goes below the rows.
    pub(crate) fn show_with(self, cx: &PageContext, footer: impl IntoAny) -> AnyView {
        self.show_before(&mut std::iter::empty(), cx, footer.into_any())
    }

    /// A download goes on with the rows of `rest`, which are made and dropped a table at a time.
    pub(crate) fn show_before(
        mut self,
        rest: &mut dyn Iterator<Item = Self>,
        cx: &PageContext,
        footer: AnyView,
    ) -> AnyView {
        self.simulated = cx.is_simulated();
        let order = cx.params.get("order").filter(|_| !self.fixed_order);
        let sorted = (0..self.columns.len()).find_map(|column| {
            [false, true].into_iter().find(|&down| order == Some(&self.order(column, down))).map(|down| (column, down))
        });
        if let Some((column, descending)) = sorted {
            self.sort(column, descending);
        }
        // Excel reads a CSV file as UTF-8 only if it starts with a byte order mark.
        let with_mark = |csv: String| if csv.is_ascii() { csv } else { format!("\u{feff}{csv}") };
        let csv = cx.offer(format!("{}.csv", self.name), TextFormat::Csv.media_type(), || {
            with_mark(self.to_csv_with(&mut *rest))
        });
        let markdown = cx.offer(format!("{}.md", self.name), TextFormat::Table.media_type(), || {
            format!(
                "{}\n{}\n",
                self.to_markdown_with(rest),
                markdown_text(&format!("{}. {}", self.title, cx.view_in_words()))
            )
        });
        let actions = cx.on_site(|| {
            view! {
                <a href=markdown data-copy="Markdown" title="Copy this table as Markdown">"Markdown"</a>
                <a href=csv title="Download this table as CSV">"CSV"</a>
            }
            .into_any()
        });
        // The page is thrown away when a file is wanted, and the file may have far more rows than a page.
        let grid = cx.wanted.is_none().then(|| self.grid(Some(cx), sorted));
        view! {
            <Card id=self.name title=self.title caption=self.caption actions=actions>
                {grid}
                {footer}
            </Card>
        }
        .into_any()
    }

    /// The `order` parameter that sorts by `column`.
    fn order(&self, column: usize, descending: bool) -> String {
        format!("{}{}.{}", if descending { "-" } else { "" }, self.name, self.columns[column].label)
    }

    /// The rows alone. Without a visit the headers do not sort.
    pub(crate) fn grid(&self, cx: Option<&PageContext>, sorted: Option<(usize, bool)>) -> AnyView {
        if self.rows.is_empty() {
            return view! { <p class="px-4 py-3 text-muted">"None."</p> }.into_any();
        }
        let numeric: Vec<bool> = (0..self.columns.len()).map(|column| self.is_numeric(column)).collect();
        let headers = self.columns.iter().enumerate().map(|(index, column)| {
            let direction = sorted.filter(|(by, _)| *by == index).map(|(_, descending)| descending);
            let order = self.order(index, direction.map_or(numeric[index], |descending| !descending));
            let sorting = cx.filter(|_| !self.fixed_order && self.rows.len() > 1);
            let label = header(column);
            let label = match sorting {
                Some(cx) => cx.link(format!("{}#{}", cx.here(&[("order", &order)]), self.name), label),
                None => label,
            };
            let direction = direction.map(|descending| if descending { "descending" } else { "ascending" });
            view! { <th scope="col" class=numeric[index].then_some("figure") aria-sort=direction>{label}</th> }
        });
        let row = |cells: &Vec<Cell>| {
            let cells = cells.iter().zip(&numeric).map(|(cell, &numeric)| cell.show(cx, numeric));
            view! { <tr>{cells.collect::<Vec<_>>()}</tr> }
        };
        let is_long = self.rows.len() > LONGEST_AT_FULL_HEIGHT
            && !self.fixed_order
            && cx.is_none_or(|cx| cx.medium == Medium::Site);
        let length = is_long.then(|| view! { <footer class="text-muted print:hidden">{format!("The table scrolls through {}.", count(self.rows.len(), "row"))}</footer> });
        view! {
            <div class=if is_long { "overflow-x-auto scrolling" } else { "overflow-x-auto" } tabindex="0" role="group" aria-label=self.title.clone()>
                <table class="figures">
                    <thead><tr>{headers.collect::<Vec<_>>()}</tr></thead>
                    <tbody>{self.rows.iter().map(row).collect::<Vec<_>>()}</tbody>
                </table>
            </div>
            {length}
        }
        .into_any()
    }
}

fn header(column: &Column) -> AnyView {
    match (&column.run, &column.help) {
        (Some(run), _) => run_name(run),
        (None, Some(help)) => term(&column.label, help),
        (None, None) => words::sanitize(&column.label).into_any(),
    }
}

impl Cell {
    fn show(&self, cx: Option<&PageContext>, numeric: bool) -> AnyView {
        let (text, interval) = self.parts();
        let content = match &self.value {
            _ if let Some((label, action)) = self.action.clone() => post_button(label, action),
            Value::Run(run) => run_name(run),
            Value::Code(_) => view! { <code>{text}</code> }.into_any(),
            _ => text.into_any(),
        };
        let content = match (cx, self.href.clone()) {
            (Some(cx), href) => cx.link(href, content),
            (None, Some(href)) => view! { <a href=href>{content}</a> }.into_any(),
            (None, None) => content,
        };
        let note = interval
            .into_iter()
            .chain(self.note.as_deref().map(words::sanitize))
            .reduce(|all, more| format!("{all} · {more}"));
        let note = note.map(|note| view! { <small>{note}</small> });
        let look = match self.look {
            Look::Plain | Look::Bar(_) => "",
            Look::Faint => " text-muted",
            Look::Warning => " warning",
            Look::Good => " good",
            Look::Bad => " bad",
            Look::Heat(heat) => [" heat-0", " heat-1", " heat-2", " heat-3", " heat-4", " heat-5"]
                [((heat * 5.0).ceil() as usize).min(5)],
        };
        let class = format!("{}{look}", if numeric { "figure" } else { "words" });
        match (self.look, &self.value) {
            (Look::Bar(top), Value::Score(estimate)) => view! {
                <td class=class><div class="with-bar">{interval_bar(estimate, top)}<div>{content}{note}</div></div></td>
            }
            .into_any(),
            _ => view! { <td class=class>{content}{note}</td> }.into_any(),
        }
    }
}

fn interval_bar(estimate: &Estimate, top: f64) -> AnyView {
    let along = |value: f64| format!("{:.1}%", (value / top).clamp(0.0, 1.0) * 100.0);
    let range = estimate
        .interval()
        .map(|(low, high)| format!(r#"<line class="range" x1="{}" x2="{}" y1="7" y2="7"/>"#, along(low), along(high)));
    let mean = estimate.mean.map(|mean| format!(r#"<circle cx="{}" cy="7" r="3.5"/>"#, along(mean)));
    let marks =
        format!(r#"<line x1="0" x2="100%" y1="7" y2="7"/>{}{}"#, range.unwrap_or_default(), mean.unwrap_or_default());
    view! { <svg class="interval-bar" aria-hidden="true" inner_html=marks></svg> }.into_any()
}
