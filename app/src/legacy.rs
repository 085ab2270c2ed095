//! A temporary adapter for pages that still render as they load. It goes when the last of them is converted.

use std::sync::{Arc, Mutex};

use cascadeboard_board::{Result, Urls, access::Viewer};
use cascadeboard_model::{Keyword, Page, Params, Query, RunRef};
use cascadeboard_present::{
    chart::{Chart, Plot, Stacked},
    table::Table,
};
use leptos::prelude::*;

use crate::{
    Document,
    components::*,
    context::PageContext,
    downloads::Downloads,
    environment::{Medium, provide_environment},
    pages::{PageBody, PageData},
    prerender::Prerender,
};

pub struct Content(PageData, AnyView);

impl Content {
    pub fn new(title: impl Into<String>, finding: String, controls: Vec<Control>, body: impl RenderHtml) -> Self {
        Self(PageData::new(title, finding, controls, Recorded::default()), body.prerender())
    }

    pub fn unsupported(title: &str, finding: &str, advice: &'static str, controls: Vec<Control>) -> Self {
        Self::new(title, finding.into(), controls, view! { <Notice>{advice}</Notice> })
    }
}

#[derive(Default)]
struct Recorded {
    tables: Vec<Table>,
    charts: Vec<Chart>,
    /// The tables' and charts' order: true for a table.
    order: Vec<bool>,
    settled: Params,
    is_unfinished: bool,
    body: Option<AnyView>,
}

impl PageBody for Recorded {
    fn downloads(&self) -> Downloads<'_> {
        let (mut tables, mut charts) = (self.tables.iter(), self.charts.iter());
        self.order.iter().fold(Downloads::default(), |all, &is_table| {
            if is_table { all.tables(tables.next()) } else { all.charts(charts.next()) }
        })
    }

    fn render(self: Box<Self>) -> AnyView {
        self.body.prerender()
    }
}

fn record(change: impl FnOnce(&mut Recorded)) {
    change(&mut expect_context::<Arc<Mutex<Recorded>>>().lock().unwrap());
}

pub fn adapt(cx: &PageContext, page: &dyn Fn(&PageContext) -> Result<Content>) -> Result<PageData> {
    let recorded = Arc::new(Mutex::new(Recorded::default()));
    let Content(data, body) = Owner::new().with(|| {
        provide_environment(Viewer::Owner, cx.board.urls.clone(), cx.medium);
        provide_context(cx.current_page());
        provide_context(recorded.clone());
        page(cx)
    })?;
    let recorded = Recorded { body: Some(body), ..std::mem::take(&mut *recorded.lock().unwrap()) };
    Ok(PageData {
        settled: recorded.settled.clone(),
        is_unfinished: recorded.is_unfinished,
        body: Box::new(recorded),
        ..data
    })
}

pub trait ShowTable: Into<Table> {
    fn show(self, cx: &PageContext) -> AnyView {
        self.show_with(cx, ())
    }

    fn show_with(self, cx: &PageContext, footer: impl RenderHtml) -> AnyView {
        let table = self.into();
        record(|all| {
            all.order.push(true);
            all.tables.push(if cx.wanted.is_some() { table.clone() } else { Table::default() });
        });
        cx.wanted.is_none().then(|| view! { <DataTable table>{footer}</DataTable> }).prerender()
    }

    fn show_before(self, rest: &mut dyn Iterator<Item = Table>, cx: &PageContext, footer: AnyView) -> AnyView {
        self.into().rows(rest.flat_map(|part| part.rows)).show_with(cx, footer)
    }

    fn grid(self, _: Option<()>, _: Option<()>) -> AnyView {
        Owner::new().with(|| {
            provide_environment(Viewer::Owner, Urls::default(), Medium::Site);
            view! { <TableGrid table=self.into() /> }.prerender()
        })
    }
}

impl ShowTable for Table {}

pub trait ShowChart: Sized {
    fn chart(self, name: &'static str, title: &str) -> Chart;

    fn show(self, cx: &PageContext, name: &'static str, title: &str, caption: &str, more: Option<String>) -> AnyView {
        let mut chart = self.chart(name, title).captioned(caption);
        chart.href = more;
        show_chart(cx, chart)
    }
}

pub fn show_chart(cx: &PageContext, chart: Chart) -> AnyView {
    if cx.wanted.is_none() {
        return view! { <ChartCard chart /> }.prerender();
    }
    record(|all| {
        all.order.push(false);
        all.charts.push(chart);
    });
    ().prerender()
}

impl ShowChart for Plot {
    fn chart(self, name: &'static str, title: &str) -> Chart {
        Chart::plot(name, title, self)
    }
}

impl ShowChart for Stacked {
    fn chart(self, name: &'static str, title: &str) -> Chart {
        Chart::stacked(name, title, self)
    }
}

impl Caveat {
    pub fn show(self, _: &PageContext) -> AnyView {
        record(|all| all.is_unfinished |= self.is_provisional);
        view! { <Caveats caveats=vec![self] /> }.prerender()
    }
}

impl Document {
    pub(crate) fn plain(title: &str, description: impl Into<String>, body: AnyView) -> Self {
        Self::new(title, description, || body)
    }
}

type Changes<'a> = &'a [(&'a str, &'a str)];

fn changed(params: Params, changes: Changes) -> Params {
    let mut params = changes.iter().fold(params, |params, (key, _)| params.without(key));
    params.extend(changes.iter().copied());
    params
}

impl PageContext<'_> {
    pub fn here(&self, changes: Changes) -> String {
        self.at(&self.below, &changed(self.params.clone(), changes))
    }

    pub fn settle(&self, key: &str, value: &str) {
        record(|all| all.settled.push(key, value));
    }

    pub fn to(&self, page: Page, changes: Changes) -> String {
        self.at(page.key(), &changed(self.view.params(), changes))
    }

    pub fn samples_of(&self, run: &RunRef, changes: Changes) -> String {
        self.samples_behind((!run.is_baseline()).then_some(run.id.as_str()).as_slice(), changes)
    }

    pub fn samples_behind(&self, runs: &[&str], changes: Changes) -> String {
        // Under `common` the other runs decide which samples there are, so they stay, behind these.
        let key = if self.view.common { "focus" } else { "run" };
        let mut params = self.view.params().without("baselines");
        if !runs.is_empty() {
            params = params.with_all(key, runs.iter().copied());
        }
        // A tag narrows the view further, unless it is another value of a tag that the view has.
        let (tags, others): (Vec<_>, Vec<_>) = changes.iter().copied().partition(|(key, _)| *key == "tag");
        for (_, tag) in tags {
            let name = |tag: &str| tag.split_once(':').map(|(name, _)| name.to_owned());
            let kept: Vec<String> =
                params.all("tag").filter(|other| name(other) != name(tag)).map(Into::into).collect();
            params = params.with_all("tag", kept.into_iter().chain([tag.into()]));
        }
        self.at(Page::Samples.key(), &changed(params, &others))
    }

    pub fn link(&self, href: impl Into<Option<String>>, content: impl RenderHtml) -> AnyView {
        view! { <Link href=href.into()>{content}</Link> }.prerender()
    }

    pub fn on_site(&self, content: impl FnOnce() -> AnyView) -> Option<AnyView> {
        (self.medium == Medium::Site).then(content)
    }
}

pub fn run_name(run: &RunRef) -> AnyView {
    view! { <RunName run=run.clone() /> }.prerender()
}

pub fn term(label: &str, explanation: &str) -> AnyView {
    view! { <Term label explanation=explanation.to_owned() /> }.prerender()
}

pub fn facts<N: AsRef<str>>(pairs: impl IntoIterator<Item = (N, String)>) -> AnyView {
    let pairs = pairs.into_iter().map(|(name, value)| (name.as_ref().to_owned(), value)).collect();
    view! { <Facts pairs /> }.prerender()
}

pub fn unused_stats() -> AnyView {
    let stats: Vec<Stat> = Vec::new();
    view! { <Stats stats /> }.prerender()
}

pub fn stats(figures: impl IntoIterator<Item = (AnyView, String, String)>) -> AnyView {
    let figure = |(label, value, remark)| view! { <div><dt>{label}</dt><dd>{value}<small>{remark}</small></dd></div> };
    view! { <dl class="stats">{figures.into_iter().map(figure).collect::<Vec<_>>()}</dl> }.prerender()
}

pub fn folded(summary: impl Into<String>, content: AnyView) -> AnyView {
    view! { <Folded summary=summary.into()>{content}</Folded> }.prerender()
}

pub fn hidden_fields(params: &Params) -> AnyView {
    view! { <HiddenFields params=params.clone() /> }.prerender()
}

pub fn post_button(label: &'static str, action: String) -> AnyView {
    view! { <PostButton label action /> }.prerender()
}

pub fn text_field(
    label: &'static str,
    name: &'static str,
    value: &str,
    placeholder: &'static str,
    required: bool,
) -> AnyView {
    view! { <TextField label name value placeholder required /> }.prerender()
}

pub fn text_area(label: &'static str, name: &'static str, value: &str, rows: u32) -> AnyView {
    view! { <TextArea label name value rows /> }.prerender()
}
