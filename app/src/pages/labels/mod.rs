//! Which causes are open, who is on them, and has a newer run fixed them?

mod edit;
mod labelling;

use cascadeboard_board::{
    Result,
    access::Clearance,
    labels::{LabelSummary, Progress},
};
use cascadeboard_model::{Filter, Keyword, LabelState, Page, RunFilter, RunRef, count, query, quoted, with_commas};
use cascadeboard_present::{
    sentence,
    table::{Cell, Look, Table},
};
use leptos::prelude::*;

use self::edit::{LabelEditor, LabelEditorCard};
pub use self::labelling::{KnownLabels, LabelBar, ListLabelling, ListLabellingForm, SampleLabels};
use super::{PageBody, PageData, runs::filtered_leaderboard_url, slices::SlicesQuery, wording::Finding};
use crate::{
    components::{Caveat, Control, DataTable, Link},
    context::PageContext,
    downloads::Downloads,
    environment::viewer_may,
    prerender::Prerender,
};

const TITLE: &str = "Labels";

query! {
    pub struct LabelsQuery {
        /// The default is the run in which each label was found.
        base: Option<String>,
        /// The default is the newest run.
        candidate: Option<String>,
        /// The label whose form is shown.
        edit: Option<String>,
    }
}

struct LabelsData {
    editor: Option<LabelEditor>,
    table: Table,
    /// One for each row.
    edit_urls: Vec<String>,
    slices_url: String,
}

pub fn load(cx: &PageContext) -> Result<PageData> {
    let LabelsQuery { base, candidate, edit } = cx.query()?;
    let labels = cx.board.label_summaries(&cx.benchmark, &cx.view, base.as_deref(), candidate.as_deref())?;
    if labels.is_empty() {
        let advice =
            "A label stands for a cause. Tick samples on the Samples page and name it there, or press l on a sample.";
        return Ok(PageData::unsupported(TITLE, "Nothing has a label yet.", advice, Vec::new()));
    }
    let named = |key: &Option<String>| cx.benchmark.find_run(key.as_ref()?);
    let candidate = named(&candidate).or(cx.board.newest_run(&cx.benchmark, &cx.view)?).map(RunRef::from);
    let edit_url = |label: &LabelSummary| cx.at(&cx.below, &cx.params.clone().with("edit", &label.name));
    let data = LabelsData {
        editor: edit.and_then(|name| LabelEditor::load(cx, &name)),
        table: table(cx, &labels, candidate.as_ref()),
        edit_urls: labels.iter().map(edit_url).collect(),
        slices_url: cx.at(Page::Slices.key(), &cx.view_with(&SlicesQuery { by: Some(Filter::Label.key().into()) })),
    };
    let has_progress = labels.iter().any(|label| label.progress.is_some());
    let luck = "Samples get a label for going wrong, so another run of the same predictor would fix some by luck.";
    let finding = Finding::from(finding(&labels)).with_caveats(has_progress.then(|| Caveat::plain(luck)));
    let controls = controls(cx, named(&base).map(RunRef::from), candidate.as_ref())?;
    let settled = LabelsQuery { candidate: candidate.map(|run| run.id.into()), ..LabelsQuery::default() };
    Ok(PageData::new(TITLE, finding, controls, data).settling(&settled))
}

impl PageBody for LabelsData {
    fn downloads(&self) -> Downloads<'_> {
        Downloads::default().table(&self.table)
    }

    fn render(self: Box<Self>) -> AnyView {
        view! { <LabelsPage data=*self /> }.prerender()
    }
}

#[component]
fn LabelsPage(data: LabelsData) -> impl IntoView {
    let LabelsData { editor, mut table, edit_urls, slices_url } = data;
    let may_edit = viewer_may(Clearance::Write);
    if may_edit {
        table = table.columns(["Change"]);
        table.rows.iter_mut().zip(edit_urls).for_each(|(row, href)| row.push(Cell::text("Edit").link(href)));
    }
    view! {
        {editor.filter(|_| may_edit).map(|editor| view! { <LabelEditorCard editor /> })}
        <DataTable table>
            <footer>
                <Link href=slices_url>"Every run's score by label"</Link>
            </footer>
        </DataTable>
    }
}

fn controls(cx: &PageContext, base: Option<RunRef>, candidate: Option<&RunRef>) -> Result<Vec<Control>> {
    let mut runs: Vec<_> = cx.board.chosen_runs(&cx.benchmark, &cx.view)?.into_iter().map(RunRef::from).collect();
    runs.extend(base.iter().chain(candidate).filter(|run| !runs.contains(run)).cloned().collect::<Vec<_>>());
    let bases = [(String::new(), "the run it was found in".into())]
        .into_iter()
        .chain(runs.iter().map(|run| (run.id.to_string(), run.label())));
    let chosen = base.map(|run| run.id.into()).unwrap_or_default();
    let own = [
        Control::run("candidate", "Run", &runs, candidate.map_or("", |run| &run.id)),
        Control::Select { name: "base", label: "Against", help: "", options: bases.collect(), chosen },
    ];
    Ok(own.into_iter().chain(Control::scoring(cx)).chain([Control::Filters]).collect())
}

fn finding(labels: &[LabelSummary]) -> String {
    let open: Vec<_> = labels.iter().filter(|label| label.state == LabelState::Open).collect();
    let unowned = match open.iter().filter(|label| label.owner.is_empty()).count() {
        0 => String::new(),
        unowned => format!(", {} of them with no owner", with_commas(unowned)),
    };
    let largest = open.first().filter(|label| label.samples > 0).map(|label| {
        let progress = label.progress.as_ref().map(|progress| {
            let [base, candidate] = [&progress.base, &progress.candidate].map(sentence::name);
            let [fixed, better, worse] =
                [Progress::Fixed, Progress::Better, Progress::Worse].map(|one| with_commas(progress.counts[&one]));
            format!(": against {base}, {candidate} fixes {fixed}, is better on {better} more, and is worse on {worse}")
        });
        let name = quoted(&label.name);
        format!(
            " The largest open one is {name}, with {}{}.",
            count(label.samples, "sample"),
            progress.unwrap_or_default()
        )
    });
    format!(
        "{}, {} open{unowned}.{}",
        count(labels.len(), "label"),
        with_commas(open.len()),
        largest.unwrap_or_default()
    )
}

fn table(cx: &PageContext, labels: &[LabelSummary], candidate: Option<&RunRef>) -> Table {
    let linked = |number: usize, href: Option<String>| Cell::count(number).link(href.filter(|_| number > 0));
    let row = |label: &LabelSummary| {
        let progress = label.progress.as_ref();
        let tally = |&one: &Progress| match progress {
            Some(progress) => linked(progress.counts[&one], cx.samples_url(&progress.sample_set(&label.name, one))),
            None => Cell::missing(),
        };
        let runs = (label.runs > 0)
            .then(|| linked(label.runs, Some(filtered_leaderboard_url(cx, RunFilter::Label, &label.name))));
        let about = [
            Cell::text(&label.name),
            Cell::text(label.state.key()).look(if label.state == LabelState::Open { Look::Plain } else { Look::Faint }),
            Cell::text(&label.owner),
            linked(label.samples, cx.samples_url(&label.sample_set())),
            runs.unwrap_or_else(Cell::missing),
            progress.map_or(Cell::text(""), |progress| Cell::text(progress.base.label())),
        ];
        let unscored = Cell::whole(progress.map(|progress| progress.unscored).filter(|unscored| *unscored > 0));
        about.into_iter().chain(Progress::ALL.iter().map(tally)).chain([unscored]).collect::<Vec<_>>()
    };
    let caption = match candidate {
        Some(run) if labels.iter().any(|label| label.progress.is_some()) => {
            format!(
                "How {} does on each label's samples, in {}. A label has no counts against its own run.",
                run.label(),
                cx.metric().per_sample().label()
            )
        }
        _ => "Once there is a newer run than the one that a label was found in, this counts the samples that it fixes."
            .into(),
    };
    Table::new("labels", "Causes")
        .captioned(caption)
        .about("Run", candidate.map(RunRef::label).unwrap_or_default())
        .columns(["Label", "State", "Owner", "Samples", "Runs"])
        .explained(
            "Against",
            "The run on whose predictions the label was put most, or else the last one before it was made.",
        )
        .explained("Fixed", "The run has a full score, and the other did not.")
        .explained("Better", "The run scores higher, short of a full score.")
        .columns(["Same", "Worse"])
        .explained("Unscored", "One of the two runs has no score for them.")
        .rows(labels.iter().map(row))
        .without_empty_columns_but(&["Owner"])
}
