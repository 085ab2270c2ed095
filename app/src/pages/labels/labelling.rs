//! The forms that put labels on samples: on one, on the ticked ones, or on a whole list.

use cascadeboard_board::{
    Urls,
    access::Clearance,
    questions::{SampleListQuery, SampleSet},
};
use cascadeboard_model::{Filter, LabelState, Page, Params, Query, RunRef, count};
use cascadeboard_present::words::sanitize;
use leptos::prelude::*;

use crate::{
    components::{HiddenFields, Link, TICKED_FORM},
    context::PageContext,
    environment::viewer_may,
    islands::{ConfirmButton, DraftForm},
    prerender::Prerender,
};

const ACTION: &str = "label-samples";
const MOST_SUGGESTED: usize = 500;
/// One for each of the keys 1 to 9.
const WITH_KEYS: usize = 9;

/// The names that a field completes to.
pub struct KnownLabels(Vec<String>);

impl KnownLabels {
    pub fn of(cx: &PageContext) -> Self {
        Self(cx.benchmark.labels().iter().take(MOST_SUGGESTED).map(|label| label.name.to_string()).collect())
    }

    pub fn datalist(self, id: &'static str) -> AnyView {
        let options = self.0.into_iter().map(|name| view! { <option value=name></option> });
        view! { <datalist id=id>{options.collect_view()}</datalist> }.prerender()
    }

    fn field(self) -> AnyView {
        view! {
            <input
                id="new-label"
                class="control w-44"
                r#type="text"
                name="label"
                list="known-labels"
                maxlength="60"
                required
                autocomplete="off"
                placeholder="A label (l)"
                aria-label="A label"
            />
            {self.datalist("known-labels")}
        }
        .prerender()
    }
}

/// `run` is the one in which the cause was found.
fn hidden_fields(run: Option<&RunRef>, back: String) -> Params {
    let run = run.map(|run| run.id.as_str());
    Params::default().with_all("run", run).with("back", back)
}

pub struct ListLabelling {
    known: KnownLabels,
    action: String,
    fields: Params,
    total: usize,
}

impl ListLabelling {
    /// `None` for an empty list.
    pub fn load(cx: &PageContext, list: &SampleListQuery, runs: &[&RunRef], total: usize) -> Option<Self> {
        let run = match (runs, &list.samples.candidate) {
            ([only], _) => Some(*only),
            (_, Some(candidate)) => {
                runs.iter().copied().find(|run| run.id == candidate.as_str() || run.name == *candidate)
            }
            _ => None,
        };
        let fields = hidden_fields(run, cx.own_url()).with("expected", total.to_string());
        // An empty value would count as none.
        let fields = fields.with("query", format!("?{}", Urls::query_of(&list.params())));
        (total > 0).then(|| Self {
            known: KnownLabels::of(cx),
            action: cx.at(ACTION, &Params::default()),
            fields,
            total,
        })
    }
}

#[component]
pub fn ListLabellingForm(labelling: ListLabelling) -> impl IntoView {
    if !viewer_may(Clearance::Write) {
        return ().prerender();
    }
    let ListLabelling { known, action, fields, total } = labelling;
    let all = if total == 1 { "the 1 listed".into() } else { format!("all {}", count(total, "sample")) };
    let off_all = format!("Take it off {all}");
    let inputs = view! {
        <HiddenFields params=fields />
        {known.field()}
        <button class="button">"Label the ticked"</button>
        <button class="button" formaction=format!("{action}?whole=true")>
            {format!("Label {all}")}
        </button>
        <button class="quiet-link mx-2" formaction=format!("{action}?remove=true")>
            "Take it off the ticked"
        </button>
        <ConfirmButton
            label=off_all.clone()
            question=format!("{off_all}? That cannot be undone.")
            action=format!("{action}?whole=true&remove=true")
        />
    }
    .prerender();
    view! {
        <DraftForm id=TICKED_FORM subject=action.clone() label="Label samples" method="post" action class="label-bar">
            {inputs}
        </DraftForm>
    }
    .prerender()
}

/// One sample's labels, and the open ones that it could be given.
pub struct SampleLabels {
    known: KnownLabels,
    action: String,
    fields: Params,
    /// The first have keys, and are in the order in which they were made, so that a key keeps its label.
    offered: Vec<OfferedLabel>,
}

struct OfferedLabel {
    name: String,
    is_on: bool,
    key: Option<usize>,
    list_url: Option<String>,
}

impl SampleLabels {
    pub fn load(cx: &PageContext, sample: &str, run: Option<&RunRef>, back: String) -> Option<Self> {
        let mut labels: Vec<_> = cx.benchmark.labels().of_samples().collect();
        labels.sort_by_key(|label| (label.state != LabelState::Open, &label.created));
        let offered = labels.into_iter().enumerate().filter_map(|(place, label)| {
            let (is_on, key) = (
                label.samples.contains(sample),
                (place < WITH_KEYS && label.state == LabelState::Open).then_some(place + 1),
            );
            let list_url = cx.samples_url(&SampleSet::default().with_filter(Filter::Label, &*label.name));
            (is_on || key.is_some()).then(|| OfferedLabel { name: label.name.to_string(), is_on, key, list_url })
        });
        (cx.with_notes && cx.benchmark.offers(Page::Labels)).then(|| Self {
            known: KnownLabels::of(cx),
            action: cx.at(ACTION, &Params::default()),
            fields: hidden_fields(run, back).with("sample", sample),
            offered: offered.collect(),
        })
    }
}

#[component]
pub fn LabelBar(labels: SampleLabels) -> impl IntoView {
    let SampleLabels { known, action, fields, offered } = labels;
    if !viewer_may(Clearance::Write) {
        let badge = |label: OfferedLabel| {
            view! {
                <Link href=label.list_url>
                    <span class="badge">{sanitize(&label.name)}</span>
                </Link>
            }
        };
        let badges = offered.into_iter().filter(|label| label.is_on).map(badge).collect_view();
        return (!badges.is_empty()).then(|| view! { <div class="label-bar">{badges}</div> }).prerender();
    }
    let toggle = |OfferedLabel { name, is_on, key, .. }| {
        let params = Params::default().with("toggled", &name).with_all("remove", is_on.then_some("true"));
        view! {
            <button
                class="pill"
                formaction=format!("{action}?{}", Urls::query_of(&params))
                formnovalidate
                data-key=key
                aria-pressed=is_on.to_string()
            >
                {key
                    .map(|key| {
                        view! {
                            <small class="with-islands" aria-hidden="true">
                                {key}
                            </small>
                        }
                    })}
                {sanitize(&name)}
            </button>
        }
    };
    let subject = format!("{action} {}", fields.get("sample").unwrap_or_default());
    let inputs = view! {
        <HiddenFields params=fields />
        {known.field()}
        <button class="button">"Label"</button>
        {offered.into_iter().map(toggle).collect_view()}
    }
    .prerender();
    view! {
        <DraftForm id="label-sample" subject label="Label this sample" method="post" action class="label-bar">
            {inputs}
        </DraftForm>
    }
    .prerender()
}
