//! The short guide that the demo opens with.

use cascadeboard_board::{
    Benchmark, Board, Urls,
    questions::{DifferenceRange, SampleSet},
};
use cascadeboard_model::{HorizonMode, Page, Params, Query, RunRef, ViewQuery};
use leptos::prelude::*;

use super::diff_query::DiffQuery;
use crate::{
    components::{Card, HiddenFields, RunName},
    environment::is_site,
    prerender::Prerender,
};

/// The names of the benchmarks that the command `demo` makes.
pub const DEMO: &str = "demo";
pub const DEMO_AGENTS: &str = "demo-agents";

/// What each of the demo's runs is shown, by its name.
const SEES: [(&str, &str); 6] = [
    ("schema", "the tables and the action, and no rules"),
    ("learned", "past audit logs, and no rules"),
    ("learned teacher-forced", "the same, and the true state"),
    ("discovery", "the rules and records that it may query"),
    ("hybrid", "what discovery and learned see"),
    ("rules", "every rule: it is an oracle, not a contender"),
];

/// As context, it keeps the guide off the page.
#[derive(Clone, Copy)]
pub struct GuideDismissed;

pub struct Guide {
    predictors: Vec<(RunRef, &'static str)>,
    /// A link, its text, and the rest of its sentence.
    steps: Vec<(String, &'static str, &'static str)>,
    back: String,
}

impl Guide {
    /// `None` for any benchmark but the demo. `back` is the address of the page that it is on.
    pub fn of(board: &Board, benchmark: &Benchmark, back: String) -> Option<Self> {
        let row = Some(&benchmark.row)
            .filter(|row| &*row.name == DEMO && row.about.simulated && benchmark.offers(Page::Diff))?;
        let (learned, oracle) = (benchmark.find_run("learned")?, benchmark.find_run("rules")?);
        // A case that is partly right shows more than one that is all wrong.
        let list = SampleSet::of_pair(&oracle.into(), &learned.into())
            .with_difference(DifferenceRange { from: -0.7, to: -0.3 })
            .within(&ViewQuery::default());
        let diff = DiffQuery::stepping_through(list).showing(&[&learned.id, &oracle.id]);
        let url = |page, params: Params| board.urls.page(&row.slug, page, &params);
        let unbroken = ViewQuery { mode: HorizonMode::Unbroken, ..ViewQuery::default() };
        let agents =
            board.benchmarks().into_iter().find(|other| &*other.row.name == DEMO_AGENTS && other.offers(Page::Agents));
        let agents = agents.map(|agents| {
            (
                board.urls.page(&agents.row.slug, Page::Agents, &Params::default()),
                "Open Agents",
                " to see what foresight is worth.",
            )
        });
        Some(Self {
            predictors: SEES
                .into_iter()
                .filter_map(|(name, sees)| Some((benchmark.find_run(name)?.into(), sees)))
                .collect(),
            steps: [
                (url(Page::Shift, Params::default()), "Open Shift", " to see who survives changed rules."),
                (url(Page::Horizon, unbroken.params()), "Open Horizon", " to see how long each stays right."),
                (url(Page::Diff, diff.params()), "Read one case", ": predictions beside the audit log."),
            ]
            .into_iter()
            .chain(agents)
            .collect(),
            back,
        })
    }
}

#[component]
pub fn GuideCard(guide: Guide) -> impl IntoView {
    if !is_site() || use_context::<GuideDismissed>().is_some() {
        return ().prerender();
    }
    let Guide { predictors, steps, back } = guide;
    let action = expect_context::<Urls>().path("/guide/dismiss");
    let dismiss = view! {
        <form method="post" action=action>
            <HiddenFields params=Params::default().with("back", back) />
            <button class="cursor-pointer">"Dismiss"</button>
        </form>
    };
    let predictors = predictors.into_iter().map(|(run, sees)| {
        view! {
            <li>
                <strong>
                    <RunName run />
                </strong>
                " sees "
                {sees}
                "."
            </li>
        }
    });
    let steps = steps.into_iter().map(|(href, label, rest)| {
        view! {
            <li>
                <p>
                    <a href=href>{label}</a>
                    {rest}
                </p>
            </li>
        }
    });
    view! {
        <Card
            id="guide"
            title="New here? Start with the simulated benchmark “demo”"
            actions=Some(dismiss.prerender())
        >
            <div class="guide">
                <div>
                    <h3>"What a cascade is"</h3>
                    <p>
                        "One action, such as closing a ticket, sets off business rules, and their changes set off more. The audit log records every field that changed. A predictor tries to foresee that log, and scores 1 if it does."
                    </p>
                </div>
                <div>
                    <h3>"What each predictor sees"</h3>
                    <ul>{predictors.collect_view()}</ul>
                </div>
                <div>
                    <h3>"What to click"</h3>
                    <ol class="list-decimal pl-5">{steps.collect_view()}</ol>
                </div>
            </div>
        </Card>
    }
    .prerender()
}
