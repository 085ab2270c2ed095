//! Runs whose stories are known. Each sample has ten true fields, so a run that names k of them scores k / 10.

use cascadeboard_formats::Input;
use cascadeboard_model::{Filter, Query, ViewQuery};
use cascadeboard_testing::ScratchDatabase;
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{Certainty, Lead, NoiseCheck, Trend};
use crate::{
    Board, Scope, Urls,
    import::{BenchmarkImport, RunImport, Settings},
    questions::SliceBy,
};

const STEPS: u32 = 4;

#[derive(Clone, Copy)]
struct Place {
    trajectory: u32,
    step: u32,
}

impl Place {
    /// Twenty trajectories in distribution, twenty shifted, and one in a split of its own.
    fn all() -> impl Iterator<Item = Self> {
        (0..41).flat_map(|trajectory| (1..=STEPS).map(move |step| Self { trajectory, step }))
    }

    fn split(self) -> &'static str {
        ["in_distribution", "shift", "tiny"][self.trajectory as usize / 20]
    }

    fn id(self) -> String {
        format!("{}/{}", self.trajectory, self.step)
    }

    /// The first five are of tier 1. The last is the same field whatever the tool, and so is background noise.
    fn changes(self, fields: impl Iterator<Item = u32>) -> Value {
        let change = |field: u32| {
            let table = if field == 9 { "guest".into() } else { format!("t{}", self.id()) };
            json!({"table": table, "field": format!("f{field}"), "old": "", "new": "1", "tier": 1 + field / 5})
        };
        fields.map(change).collect()
    }

    fn naming(self, fields: u32) -> Value {
        json!({"id": self.id(), "changes": self.changes(0..fields)})
    }

    /// One field more or fewer, by the trajectory alone, so that no step or split has more than another.
    fn about(self, fields: u32) -> Value {
        self.naming(fields + self.trajectory % 2 * 2 - 1)
    }

    fn failing(self) -> Value {
        json!({"id": self.id(), "error": "timed out"})
    }
}

struct Stories {
    board: Board,
    database: ScratchDatabase,
    _runtime: Runtime,
}

impl Stories {
    fn new() -> Self {
        let (database, runtime) = (ScratchDatabase::create(), Runtime::new().unwrap());
        let board = Board::open(&database.address, runtime.handle().clone(), Urls::default()).unwrap();
        let stories = Self { board, database, _runtime: runtime };
        let file = stories.file("b", |at| {
            json!({"id": at.id(), "split": at.split(), "trajectory": at.trajectory.to_string(), "step": at.step,
                "action": {"tool": format!("tool{}", at.step)}, "changes": at.changes(0..10)})
        });
        let import = BenchmarkImport { revises: None, name: None, inputs: vec![(file, None)] };
        stories.board.import_benchmark(&import, &Settings::default()).unwrap();
        stories
    }

    fn file(&self, name: &str, mut line: impl FnMut(Place) -> Value) -> Input {
        let path = self.database.folder.path().join(format!("{name}.jsonl"));
        std::fs::write(&path, Place::all().map(|at| format!("{}\n", line(at))).collect::<String>()).unwrap();
        Input::at(path)
    }

    fn with(self, name: &str, predict: impl FnMut(Place) -> Value) -> Self {
        let import =
            RunImport { benchmark: "b".into(), inputs: vec![self.file(name, predict)], ..RunImport::default() };
        self.board.import_runs(&import, &Settings::default()).unwrap();
        self
    }

    fn scope(&self, view: &str) -> Scope {
        let view = ViewQuery::parse(&Urls::parse_query(view.as_bytes())).unwrap();
        self.board.scope(&self.board.benchmark("b").unwrap(), &view).unwrap().best_first()
    }

    fn shift(&self, view: &str) -> Trend {
        let scope = self.scope(view);
        scope.shift_trend(&scope.shift().unwrap())
    }

    fn horizon(&self, view: &str) -> Trend {
        let scope = self.scope(view);
        scope.horizon_trend(&scope.horizon().unwrap())
    }

    fn lead(&self, view: &str) -> Lead {
        let scope = self.scope(view);
        scope.lead(&scope.leaderboard().unwrap().without_meaningless_rank()).unwrap()
    }
}

fn stories() -> Stories {
    Stories::new()
        .with("steady", |at| if at.split() == "tiny" { at.naming(at.step % 2 * 5) } else { at.about(8) })
        .with("brittle", |at| at.about(if at.split() == "shift" { 3 } else { 7 }))
        .with("flaky", |at| if at.split() == "shift" && at.step > 1 { at.failing() } else { at.about(8) })
        .with("dipper", |at| at.about(if at.step == 2 { 1 } else { 8 }))
}

/// Each effect's run, the part that it moves to, its size to three places, and its failed calls.
fn summary(trend: &Trend) -> Vec<(&str, &str, f64, Option<usize>)> {
    let effects = trend.effects().into_iter();
    let rounded = |figure: f64| (figure * 1000.0).round() / 1000.0;
    effects
        .map(|one| {
            let failed = one.failed_calls.as_ref().map(|failed| failed.count);
            (&*one.run.name, &*one.to.key, rounded(one.gap.mean.unwrap()), failed)
        })
        .collect()
}

#[test]
fn a_larger_move_on_a_tiny_split_does_not_hide_a_clear_one() {
    assert_eq!(summary(&stories().shift("run=steady&run=brittle")), [("brittle", "shift", -0.4, None)]);
}

#[test]
fn a_fall_that_failed_calls_explain_is_said_to_be_one_and_the_next_is_named() {
    let stories = stories();
    // Three of four steps fail, in twenty trajectories: 0.8 becomes 0.2.
    let expected = [("flaky", "shift", -0.6, Some(60)), ("brittle", "shift", -0.4, None)];
    assert_eq!(summary(&stories.shift("")), expected);
    assert_eq!(summary(&stories.shift("failed=skip")), expected[1..]);
    let pair = stories.scope("split=shift").pair_finding("steady", "flaky").unwrap();
    let failed = pair.failed_calls.unwrap();
    assert_eq!((pair.certainty, failed.count, failed.without), (Certainty::Clear, 60, Some(0.0)));
    assert!(stories.scope("").pair_finding("steady", "brittle").unwrap().failed_calls.is_none());
}

#[test]
fn a_collapse_in_the_middle_is_found_and_a_flat_curve_is_called_flat() {
    let stories = stories();
    assert_eq!(summary(&stories.horizon("")), [("dipper", "2", -0.7, None)]);
    assert_eq!(summary(&stories.horizon("mode=upto")), [("dipper", "2", -0.35, None)]);
    assert!(matches!(stories.horizon("run=brittle"), Trend::Flat { comparisons: 3, undecided: 0 }));
    assert!(matches!(stories.horizon("run=steady&split=tiny"), Trend::Flat { comparisons: 3, undecided: 3 }));
    assert!(matches!(stories.horizon("step=1"), Trend::NothingToCompare));
}

#[test]
fn tiers_and_slices_speak_of_whichever_run_moves_most() {
    let stories = Stories::new()
        .with("top", |at| at.about(9))
        .with("shallow", |at| at.naming(5))
        .with("dipper", |at| at.about(if at.step == 2 { 1 } else { 8 }));
    let scope = stories.scope("");
    let trend = |by| scope.slices_trend(&by, &scope.slices(&by).unwrap());
    assert_eq!(summary(&trend(SliceBy::Tier)), [("shallow", "2", -1.0, None)]);
    assert_eq!(summary(&trend(SliceBy::Filter(Filter::Tool))), [("dipper", "tool2", -0.7, None)]);
}

#[test]
fn a_lead_is_clear_or_shared_or_beyond_the_data() {
    let stories = stories().with("twin", |at| at.naming(8));
    assert!(
        matches!(stories.lead("run=steady&run=brittle"), Lead::Clear { leader, .. } if leader.run.name == "steady")
    );
    let shared = |view| match stories.lead(view) {
        Lead::Shared { rivals, certainty, .. } => (rivals.len(), certainty),
        other => panic!("{other:?}"),
    };
    assert_eq!(shared("run=steady&run=twin&run=brittle"), (1, Certainty::NoClearDifference));
    assert_eq!(shared("run=steady&run=twin&split=tiny"), (1, Certainty::TooLittleData));
    assert!(matches!(stories.lead("run=steady&run=flaky&failed=skip"), Lead::Unranked { .. }));
}

#[test]
fn a_lead_that_rests_on_a_background_field_is_reversed_without_it() {
    let stories = Stories::new()
        .with("honest", |at| at.naming(if at.step == 1 { 6 } else { 5 }))
        .with("lucky", |at| json!({"id": at.id(), "changes": at.changes((0..5).chain([9]))}));
    let NoiseCheck::Reversed(reversal) = stories.scope("").noise_check(Some(&SliceBy::Tier), None).unwrap() else {
        panic!()
    };
    assert_eq!((reversal.slice.as_deref(), &*reversal.leader.name), (Some("2"), "lucky"));
    assert_eq!(reversal.patterns, ["guest.f9"]);
    // Tier 2 has five fields with the noise, and four without. The honest run names one of them in a step of four.
    let figures = [reversal.with_noise, reversal.without_noise].concat();
    assert!(
        figures.iter().zip([0.2, 0.05, 0.0, 0.0625]).all(|(found, right)| (found - right).abs() < 1e-9),
        "{figures:?}"
    );
    assert!(matches!(stories.scope("step=1").noise_check(None, None).unwrap(), NoiseCheck::Unchanged));
}

#[test]
fn runs_that_are_only_noise_seldom_have_a_finding() {
    const GROUPS: usize = 50;
    let mut random = Rng::with_seed(3);
    let stories = (0..3 * GROUPS).fold(Stories::new(), |stories, run| {
        let levels = [(); 41].map(|()| random.u32(2..7));
        stories.with(&format!("r{run}"), |at| at.naming(levels[at.trajectory as usize] + random.u32(0..4)))
    });
    let clear = |group: usize| {
        let view = format!(
            "split=in_distribution&split=shift&run=r{}&run=r{}&run=r{}",
            3 * group,
            3 * group + 1,
            3 * group + 2
        );
        let (scope, by) = (stories.scope(&view), SliceBy::Filter(Filter::Tool));
        let trends =
            [stories.shift(&view), stories.horizon(&view), scope.slices_trend(&by, &scope.slices(&by).unwrap())];
        trends.iter().filter(|trend| matches!(trend, Trend::Clear { .. })).count()
    };
    let found: usize = (0..GROUPS).map(clear).sum();
    println!("{found} of {} findings name an effect", 3 * GROUPS);
    // At a true rate of 5%, more than 14 of 150 has a chance under 1%.
    assert!(found <= 14);
}
