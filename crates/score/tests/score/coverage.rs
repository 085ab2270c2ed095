//! Seeded simulations of the error rate of every statistical claim. `--nocapture` prints the rates.

use cascadeboard_model::OnFailure;
use cascadeboard_score::stats::{Column, Estimate, Figure, Selection, Series, Vote, Votes, gap_up_to, means_up_to};
use fastrand::Rng;

use crate::{column, ranges_of, samples};

const EXPERIMENTS: usize = 2000;
const LEAST_COVERAGE: f64 = 0.92;

/// The sizes of the worlds: few, very unequal, or both.
pub const DESIGNS: [&[usize]; 8] = [
    &[10, 10],
    &[8, 8, 8],
    &[3, 6, 9, 12, 15],
    &[2, 3, 40],
    &[1, 1, 2, 2, 3, 3, 4, 4, 5, 100],
    &[2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 60, 60],
    &[1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 48],
    &[5; 12],
];

pub fn worlds_of(sizes: &[usize]) -> Vec<u32> {
    (0..).zip(sizes).flat_map(|(world, &size)| std::iter::repeat_n(world, size)).collect()
}

pub fn in_worlds(worlds: &[u32]) -> Selection {
    samples(worlds.len(), worlds, &[])
}

pub fn series(column: &Column) -> Series<'_> {
    column.values(OnFailure::Zero).into()
}

/// Bell-shaped, from -1 to 1.
pub fn noise(random: &mut Rng) -> f64 {
    (random.f64() + random.f64() + random.f64()) / 1.5 - 1.0
}

/// Scores whose true mean is 0.5: each world has a level of its own, and each sample noise around it.
fn scores(random: &mut Rng, worlds: &[u32]) -> Vec<f64> {
    let levels: Vec<f64> = worlds.iter().map(|_| 0.5 + noise(random) * 0.3).collect();
    worlds.iter().map(|&world| levels[world as usize] + noise(random) * 0.2).collect()
}

/// Yes-or-no scores. With probability `copying` a sample takes its world's outcome, and else draws its own.
fn outcomes(random: &mut Rng, worlds: &[u32], rate: f64, copying: f64) -> Vec<f64> {
    let of_worlds: Vec<bool> = worlds.iter().map(|_| random.f64() < rate).collect();
    let draw = |&world: &u32| if random.f64() < copying { of_worlds[world as usize] } else { random.f64() < rate };
    worlds.iter().map(draw).map(f64::from).collect()
}

fn share_of(experiments: usize, name: &str, mut experiment: impl FnMut(&mut Rng) -> bool) -> f64 {
    let mut random = Rng::with_seed(7);
    let share = (0..experiments).filter(|_| experiment(&mut random)).count() as f64 / experiments as f64;
    println!("{share:.3} {name}");
    share
}

pub fn share(name: &str, experiment: impl FnMut(&mut Rng) -> bool) -> f64 {
    share_of(EXPERIMENTS, name, experiment)
}

pub fn holds(estimate: Estimate, truth: f64) -> bool {
    estimate.interval().is_some_and(|(low, high)| (low..=high).contains(&truth))
}

#[track_caller]
fn assert_covered(shares: impl IntoIterator<Item = f64>) {
    let least = shares.into_iter().fold(f64::NAN, f64::min);
    assert!(least >= LEAST_COVERAGE, "one design covers only {least}");
}

fn thirty_worlds(random: &mut Rng) -> Vec<u32> {
    worlds_of(&[(); 30].map(|()| random.usize(5..=25)))
}

#[test]
fn intervals_cover_95_percent_only_when_they_are_clustered() {
    let [clustered, naive] = [true, false].map(|clustered| {
        share(&format!("30 worlds, clustered: {clustered}"), |random| {
            let worlds = thirty_worlds(random);
            let all = samples(worlds.len(), if clustered { &worlds } else { &[] }, &[]);
            holds(series(&column(&scores(random, &worlds))).estimate(&all), 0.5)
        })
    });
    assert!((0.93..=0.97).contains(&clustered) && naive < 0.7);
}

#[test]
fn means_are_covered_with_few_or_unequal_clusters() {
    assert_covered(DESIGNS.map(|sizes| {
        let worlds = worlds_of(sizes);
        let all = in_worlds(&worlds);
        share(&format!("mean, {sizes:?}"), |random| {
            holds(series(&column(&scores(random, &worlds))).estimate(&all), 0.5)
        })
    }));
}

#[test]
fn rates_of_independent_samples_are_covered() {
    let designs = [3, 10, 20, 100].into_iter().flat_map(|n| [0.5, 0.8, 0.9, 0.95, 0.99].map(|rate| (n, rate)));
    assert_covered(designs.map(|(n, rate)| {
        let all = samples(n, &[], &[]);
        share(&format!("rate {rate} of {n}"), |random| {
            holds(series(&column(&outcomes(random, &vec![0; n], rate, 0.0))).estimate(&all), rate)
        })
    }));
}

#[test]
fn rates_are_covered_with_few_or_unequal_clusters() {
    let settings = [(0.5, 0.5), (0.8, 0.3), (0.8, 0.6), (0.95, 0.0), (0.95, 0.6), (0.95, 1.0)];
    assert_covered(DESIGNS.into_iter().flat_map(|sizes| {
        let worlds = worlds_of(sizes);
        let all = in_worlds(&worlds);
        settings.map(|(rate, copying)| {
            share(&format!("rate {rate}, copying {copying}, {sizes:?}"), |random| {
                holds(series(&column(&outcomes(random, &worlds, rate, copying))).estimate(&all), rate)
            })
        })
    }));
}

#[test]
fn equal_predictors_are_seldom_told_apart() {
    type Draw = fn(&mut Rng, &[u32]) -> Vec<f64>;
    let draws: [(&str, Draw); 2] =
        [("graded", scores), ("yes or no", |random, worlds| outcomes(random, worlds, 0.9, 0.5))];
    assert_covered(DESIGNS.into_iter().chain([&[1; 20][..]]).flat_map(|sizes| {
        let worlds = worlds_of(sizes);
        let all = in_worlds(&worlds);
        draws.map(|(kind, draw)| {
            share(&format!("no difference, {kind}, {sizes:?}"), |random| {
                let [base, candidate] = [(); 2].map(|()| column(&draw(random, &worlds)));
                let difference = series(&candidate).minus(series(&base), &all);
                assert_eq!(holds(difference.estimate, 0.0), difference.p > Some(0.05), "{difference:?}");
                holds(difference.estimate, 0.0)
            })
        })
    }));
}

#[test]
fn differences_of_rates_are_covered() {
    let designs = [5, 20, 60].into_iter().flat_map(|n| [(0.95, 0.85), (0.9, 0.5), (0.9, 0.1)].map(|rates| (n, rates)));
    assert_covered(designs.map(|(n, (high, low))| {
        let all = samples(n, &[], &[]);
        share(&format!("rate {high} minus {low}, of {n}"), |random| {
            let [candidate, base] = [high, low].map(|rate| column(&outcomes(random, &vec![0; n], rate, 0.0)));
            holds(series(&candidate).minus(series(&base), &all).estimate, high - low)
        })
    }));
}

#[test]
fn gaps_are_covered_when_one_split_is_small() {
    let designs =
        [(2, 30), (3, 30), (5, 5), (12, 12)].into_iter().flat_map(|sizes| [false, true].map(|kind| (sizes, kind)));
    assert_covered(designs.map(|((few, many), is_binary)| {
        let worlds = worlds_of(&vec![4; few + many]);
        let all = in_worlds(&worlds);
        let [split, reference] = [true, false].map(|side| all.filter(|sample| (sample < 4 * few as u32) == side));
        share(&format!("gap of {few} worlds from {many}, yes or no: {is_binary}"), |random| {
            let drawn = if is_binary { outcomes(random, &worlds, 0.85, 0.5) } else { scores(random, &worlds) };
            holds(series(&column(&drawn)).gap(&split, &reference).estimate, 0.0)
        })
    }));
}

#[test]
fn the_cumulative_horizon_and_its_gaps_are_covered() {
    assert_covered([4, 20].into_iter().flat_map(|count| {
        let trajectories = worlds_of(&vec![3; count]);
        let all = samples(3 * count, &[], &trajectories);
        let steps = [0, 1, 2].map(|step| all.filter(|sample| sample % 3 == step));
        let first = share(&format!("up to step 1 of {count}"), |random| {
            let drawn = column(&outcomes(random, &trajectories, 0.95, 0.5));
            holds(means_up_to(drawn.values(OnFailure::Zero), &steps)[0], 0.95)
        });
        let gap = share(&format!("up to step 3 against step 1, of {count}"), |random| {
            let drawn = column(&scores(random, &trajectories));
            holds(gap_up_to(drawn.values(OnFailure::Zero), &all, &steps[0]).unwrap().estimate, 0.0)
        });
        [first, gap]
    }));
}

#[test]
fn the_gate_seldom_fires_on_equal_predictors_and_does_on_a_worse_one() {
    let [on_equal, on_worse] = [0.0, 0.15].map(|loss| {
        share(&format!("the gate, at a loss of {loss}"), |random| {
            let worlds = thirty_worlds(random);
            let base = column(&scores(random, &worlds));
            let candidate = column(&scores(random, &worlds).iter().map(|score| score - loss).collect::<Vec<_>>());
            series(&candidate).minus(series(&base), &in_worlds(&worlds)).estimate.high.is_some_and(|high| high < 0.0)
        })
    });
    assert!((0.01..=0.04).contains(&on_equal) && on_worse > 0.9);
}

/// The rank ranges of runs whose true means are 0.5 plus `offsets`.
fn rank_ranges(random: &mut Rng, worlds: &[u32], offsets: &[f64]) -> Vec<[usize; 2]> {
    let all = in_worlds(worlds);
    let figure = |offset: &f64| {
        let drawn: Vec<_> = scores(random, worlds).iter().map(|score| 0.5 + (score - 0.5) / 4.0 + offset).collect();
        series(&column(&drawn)).figure(&all)
    };
    let figures: Vec<_> = offsets.iter().map(figure).collect();
    ranges_of(&figures.iter().collect::<Vec<_>>())
}

#[test]
fn a_rank_range_holds_the_true_rank() {
    // Runs that are all but equal are the hardest case: any range but the whole one leaves the best run's rank out.
    assert_covered([DESIGNS[2], DESIGNS[6], DESIGNS[7]].map(|sizes| {
        let worlds = worlds_of(sizes);
        share_of(600, &format!("the ranks of 10 equal runs, {sizes:?}"), |random| {
            rank_ranges(random, &worlds, &[0.0; 10])[0] == [1, 10]
        })
    }));
}

#[test]
fn checkpoints_on_twelve_worlds_get_ranges_that_say_something() {
    let offsets: Vec<_> = (0..150).map(|run| 0.18 - 0.36 * f64::from(run) / 149.0).collect();
    let ranges = rank_ranges(&mut Rng::with_seed(7), &worlds_of(&[5; 12]), &offsets);
    let held = (1..).zip(&ranges).filter(|(rank, [best, worst])| (best..=worst).contains(&rank)).count();
    assert!(held >= 143 && ranges[0][1] < 75 && ranges[149][0] > 75, "{held} held of {ranges:?}");
}

/// The macro-F1 of a run that gets each class right with its recall. Its misses go to a label that the truth lacks.
fn macro_f1(random: &mut Rng, truth: &[u32], recalls: [f64; 2]) -> Figure {
    let right: Vec<_> = truth.iter().map(|&class| random.f64() < recalls[class as usize]).collect();
    let vote =
        |sample: usize| Vote { sample: sample as u32, class: Some(if right[sample] { truth[sample] } else { 2 }) };
    let votes: Vec<_> = (0..truth.len()).map(vote).collect();
    let accuracy = column(&right.iter().copied().map(f64::from).collect::<Vec<_>>());
    let memory = Default::default();
    let votes = Some(Votes { votes: &votes, truth, classes: 2, failed: OnFailure::Zero, memory: &memory });
    Series { votes, ..series(&accuracy) }.figure(&samples(truth.len(), &[], &[]))
}

#[test]
fn macro_f1_is_covered_with_a_tiny_class() {
    let f1 = |recall: f64| 2.0 * recall / (1.0 + recall);
    assert_covered([(1, 0.5), (2, 0.6), (3, 0.8), (10, 0.9)].into_iter().flat_map(|(tiny, recall)| {
        let truth = worlds_of(&[40, tiny]);
        let draw = |random: &mut Rng| macro_f1(random, &truth, [0.9, recall]);
        [
            share_of(200, &format!("macro-F1, a class of {tiny}"), |random| {
                holds(draw(random).estimate, f1(0.9).midpoint(f1(recall)))
            }),
            share_of(100, &format!("no difference in macro-F1, a class of {tiny}"), |random| {
                holds(draw(random).minus(&draw(random)).estimate, 0.0)
            }),
        ]
    }));
}

#[test]
fn a_tiny_class_that_both_runs_get_right_hides_no_loss_in_macro_f1() {
    let (truth, random) = (worlds_of(&[400, 1]), &mut Rng::with_seed(7));
    let [base, candidate] = [0.97, 0.6].map(|recall| macro_f1(random, &truth, [recall, 1.0]));
    assert!(candidate.minus(&base).p.is_some_and(|p| p < 0.05));
}
