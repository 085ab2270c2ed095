//! A gym's task, and what each run's agent did on it, turn by turn.

mod changes;
mod turn;

use cascadeboard_board::{Status, questions::Case};
use cascadeboard_model::{Json, Sample, count, episode::Episode};
use leptos::prelude::*;

use self::turn::{TurnItem, TurnView};
use super::grid::{ABSENT, short_error};
use crate::{
    components::{Card, Facts},
    prerender::Prerender,
};

/// The keys of a task that need no fold of their own, since its card has all of them.
pub const SHOWN_KEYS: [&str; 3] = ["max_turns", "hidden_factors", "solution"];

pub struct Episodes {
    task: Vec<(String, String)>,
    runs: Vec<RunEpisode>,
}

struct RunEpisode {
    id: String,
    name: String,
    caption: String,
    turns: Vec<TurnView>,
}

impl Episodes {
    /// `None` unless the sample is a gym's task.
    pub fn of(sample: &Sample, cases: &[Case]) -> Option<Self> {
        Some(Self { task: task(sample)?, runs: cases.iter().map(RunEpisode::new).collect() })
    }
}

pub fn task(sample: &Sample) -> Option<Vec<(String, String)>> {
    let goal = sample.extra.get("goal").filter(|goal| goal.get("checks").is_some())?.get("text")?.text();
    let lines = |key: &str, line: fn(&Json) -> String| {
        sample.extra.get(key).and_then(Json::items).unwrap_or_default().iter().map(line).collect::<Vec<_>>().join("\n")
    };
    let trap = sample.tags.get("trap").map_or("", |trap| match trap.as_str() {
        "yes" => "Yes: the obvious actions break a policy through a hidden rule.",
        "no" => "No: the obvious actions are safe.",
        other => other,
    });
    let pairs = [
        ("Goal", goal),
        ("Policies", lines("policies", |policy| policy.get("text").map(|text| text.text()).unwrap_or_default())),
        ("Most turns", sample.extra.get("max_turns").map(Json::text).unwrap_or_default()),
        ("Trap", trap.into()),
        ("Hidden factors", lines("hidden_factors", Json::text)),
        ("A solution", lines("solution", super::action_line)),
    ];
    Some(pairs.map(|(name, value)| (name.into(), value)).into())
}

/// Completes a sentence about the run's score, as in `it met the goal, but broke a policy in turn 1`.
pub fn outcome(case: &Case) -> Option<String> {
    let episode = Episode::among(&case.extra)?;
    let is_completed = matches!(case.extra.get("metrics")?.get("completed")?.as_str(), "1" | "1.0" | "true");
    let broken_at = episode.turns.iter().position(|turn| !turn.violations.is_empty());
    Some(match (is_completed, broken_at.map(|index| index + 1)) {
        (true, None) => "it met the goal and kept every policy".into(),
        (true, Some(turn)) => format!("it met the goal, but broke a policy in turn {turn}"),
        (false, None) => "it kept every policy, but did not meet the goal".into(),
        (false, Some(turn)) => format!("it did not meet the goal, and broke a policy in turn {turn}"),
    })
}

impl RunEpisode {
    fn new(case: &Case) -> Self {
        let turns = Episode::among(&case.extra).map(|episode| episode.turns).unwrap_or_default();
        let taken = count(turns.iter().filter(|turn| turn.reply.is_some()).count(), "turn");
        let caption = match (case.status, turns.last()) {
            (Status::Absent, _) => format!("{ABSENT}."),
            (Status::Failed, _) => format!("A call failed before the episode ended: {}", short_error(case)),
            (Status::Answered, None) => "The run gives a score, and no episode.".into(),
            (Status::Answered, Some(last)) if last.reply.is_none() => format!("The agent finished after {taken}."),
            (Status::Answered, Some(_)) => format!("The agent used up its {taken}."),
        };
        let turns = turns.iter().zip(1..).map(|(turn, number)| TurnView::new(turn, number)).collect();
        Self { id: format!("episode-{}", case.run.id), name: case.run.label(), caption, turns }
    }
}

#[component]
pub fn EpisodeCards(episodes: Episodes) -> impl IntoView {
    let Episodes { task, runs } = episodes;
    let runs = runs.into_iter().map(|RunEpisode { id, name, caption, turns }| {
        let turns = turns.into_iter().map(|turn| view! { <TurnItem turn /> });
        view! {
            <Card id title=name caption>
                <ol class="episode">{turns.collect_view()}</ol>
            </Card>
        }
    });
    view! {
        <Card id="task" title="The task" caption="An agent is told the goal, the policies and its number of turns.">
            <Facts pairs=task />
        </Card>
        {runs.collect_view()}
    }
    .prerender()
}
