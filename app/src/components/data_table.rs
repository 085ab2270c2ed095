//! A table on a page, with headers that sort and its downloads.

use cascadeboard_board::Urls;
use cascadeboard_model::count;
use cascadeboard_present::table::{Column, SortOrder, Table};
use leptos::prelude::*;

use super::{Card, RunName, Term, table_cell::CellRenderer};
use crate::{
    downloads::FileFormat,
    environment::{ALL_KEY, CurrentPage, is_site},
    islands::CopyTable,
    prerender::{Prerender, StaticChildren},
};

/// A longer table scrolls under its headers, so that what follows it stays within reach.
const LONGEST_AT_FULL_HEIGHT: usize = 30;

/// A longer table is cut, once it is sorted, unless the reader asks for all.
const MOST_ROWS: usize = 300;

/// A table in a card, on a page of a benchmark. The page must list `table` among its downloads.
#[component]
pub fn DataTable(
    table: Table,
    /// Goes below the rows.
    #[prop(optional)]
    children: Option<StaticChildren>,
) -> impl IntoView {
    let (mut table, page, urls) = (table, expect_context::<CurrentPage>(), expect_context::<Urls>());
    let sorted = table.sort_by_key(page.order());
    if !page.params.all(ALL_KEY).any(|name| name == table.name) {
        table.cut_to(MOST_ROWS);
    }
    let sorting = sort_links(&table, sorted, &page, &urls);
    let actions = is_site().then(|| {
        let url = |format: FileFormat| page.download_url(&urls, &format.file_name(table.name));
        view! {
            <CopyTable href=url(FileFormat::Markdown) format="Markdown" />
            <CopyTable href=url(FileFormat::Latex) format="LaTeX" />
            <a href=url(FileFormat::Csv) title="Download this table as CSV">
                "CSV"
            </a>
        }
        .prerender()
    });
    let cut = table.cut_in_words().map(|text| {
        let href = format!("{}#{}", page.whole_url(&urls, table.name), table.name);
        view! { <CutFooter text href label="Show all" /> }
    });
    view! {
        <Card id=table.name title=table.title.clone() caption=table.caption.clone() actions>
            <TableGrid table sorted sorting />
            {cut}
            {children.map(IntoRender::into_render)}
        </Card>
    }
}

/// Says how much of a list is shown, such as "25 of 140 fields", and leads to the rest.
#[component]
pub fn CutFooter(text: String, #[prop(into)] href: Option<String>, label: &'static str) -> impl IntoView {
    let link = href.filter(|_| is_site()).map(|href| view! { <a href=href>{label}</a> });
    view! {
        <footer>
            <span class="text-muted">{text}</span>
            {link}
        </footer>
    }
    .prerender()
}

/// For each column, the address that sorts by it: figures from the highest, and the sorted column the other way.
fn sort_links(table: &Table, sorted: Option<SortOrder>, page: &CurrentPage, urls: &Urls) -> Vec<String> {
    if table.fixed_order || table.rows.len() < 2 {
        return Vec::new();
    }
    let link = |column| {
        let current = sorted.filter(|order| order.column == column);
        let descending = current.map_or_else(|| table.is_numeric(column), |order| !order.descending);
        format!("{}#{}", page.sorted_url(urls, &table.order_key(SortOrder { column, descending })), table.name)
    };
    (0..table.columns.len()).map(link).collect()
}

/// The headers and rows alone, with no card and no downloads. It works on any page.
#[component]
pub fn TableGrid(
    table: Table,
    /// The order that the rows are in.
    #[prop(optional_no_strip)]
    sorted: Option<SortOrder>,
    /// Each header's link, if the headers sort.
    #[prop(optional)]
    sorting: Vec<String>,
) -> impl IntoView {
    if table.rows.is_empty() {
        return view! { <p class="px-4 py-3 text-muted">"None."</p> }.prerender();
    }
    let numeric: Vec<bool> = (0..table.columns.len()).map(|column| table.is_numeric(column)).collect();
    let (name_column, first_row) = (table.name_column(), table.first_row);
    let placing = |(index, column): (usize, &Column)| match column {
        _ if index == name_column => " pinned",
        Column { is_minor: true, .. } => " max-sm:hidden",
        _ => "",
    };
    let placings: Vec<_> = table.columns.iter().enumerate().map(placing).collect();
    let is_long = table.rows.len() > LONGEST_AT_FULL_HEIGHT && !table.fixed_order && is_site();
    let length = is_long.then(|| format!("The table scrolls through {}.", count(table.rows.len(), "row")));
    let headers = table.columns.into_iter().enumerate().map(|(index, column)| {
        let descending = sorted.filter(|order| order.column == index).map(|order| order.descending);
        view! {
            <ColumnHeader
                column
                is_numeric=numeric[index]
                placing=placings[index]
                descending
                href=sorting.get(index).cloned()
            />
        }
    });
    let renderer = CellRenderer::from_context();
    let rows = table.rows.into_iter().enumerate().map(|(index, cells)| {
        let cell = |(column, cell)| renderer.render(cell, numeric[column], placings[column]);
        let id = first_row.map(|first| Table::row_anchor(first + index));
        view! { <tr id=id>{cells.into_iter().enumerate().map(cell).collect_view()}</tr> }.prerender()
    });
    view! {
        <div
            class=if is_long { "overflow-x-auto scrolling" } else { "overflow-x-auto" }
            tabindex="0"
            role="group"
            aria-label=table.title
        >
            <table class="figures">
                <thead>
                    <tr>{headers.collect_view()}</tr>
                </thead>
                <tbody>{rows.collect_view()}</tbody>
            </table>
        </div>
        {length.map(|length| view! { <footer class="text-muted print:hidden">{length}</footer> })}
    }
    .prerender()
}

#[component]
fn ColumnHeader(
    column: Column,
    is_numeric: bool,
    placing: &'static str,
    descending: Option<bool>,
    href: Option<String>,
) -> impl IntoView {
    let direction = descending.map(|descending| if descending { "descending" } else { "ascending" });
    let label = match column.run {
        Some(run) => view! { <RunName run /> }.prerender(),
        None => view! { <Term label=column.label explanation=column.help /> }.prerender(),
    };
    let class = [if is_numeric { "figure" } else { "" }, placing].concat();
    let label = match href.filter(|_| is_site()) {
        Some(href) => view! {
            <a href=href data-swap="">
                {label}
            </a>
        }
        .prerender(),
        None => label,
    };
    view! {
        <th scope="col" class=class aria-sort=direction>
            {label}
        </th>
    }
    .prerender()
}
