//! The mean over seeds: its arithmetic, and seeded simulations of its error rates. `--nocapture` prints the rates.

use cascadeboard_score::stats::{Contrast, Figure, LEVEL, SeedMean, Selection};
use fastrand::Rng;

use crate::{
    column,
    coverage::{DESIGNS, holds, in_worlds, noise, series, share, worlds_of},
    samples,
};

const MOST_FALSE_ALARMS: f64 = 0.07;

fn mean_of(seeds: &[Vec<f64>], all: &Selection) -> SeedMean {
    SeedMean::of(seeds.iter().map(|scores| series(&column(scores)).figure(all))).unwrap()
}

fn is_different(contrast: Contrast) -> bool {
    contrast.p.unwrap() <= LEVEL
}

/// How far each part of a score can stray.
#[derive(Debug, Clone, Copy)]
struct Noise {
    of_seed: f64,
    /// Of a recipe in a world, which all of its seeds share.
    of_world: f64,
}

/// A recipe's seeds, whose true mean is `level`. Every recipe meets the same `difficulties`.
fn recipe(
    random: &mut Rng,
    difficulties: &[f64],
    worlds: &[u32],
    seeds: usize,
    level: f64,
    size: Noise,
) -> Vec<Vec<f64>> {
    let of_worlds: Vec<_> = worlds.iter().map(|_| noise(random) * size.of_world).collect();
    let seed = |_| {
        let own = level + noise(random) * size.of_seed;
        let score = |&world: &u32| own + difficulties[world as usize] + of_worlds[world as usize] + noise(random) * 0.1;
        worlds.iter().map(score).collect()
    };
    (0..seeds).map(seed).collect()
}

fn experiment(random: &mut Rng, sizes: &[usize], seeds: [usize; 2], noises: [Noise; 2], gain: f64) -> [SeedMean; 2] {
    let worlds = worlds_of(sizes);
    let difficulties: Vec<_> = sizes.iter().map(|_| noise(random) * 0.1).collect();
    [0, 1].map(|side| {
        let level = 0.5 + gain * side as f64;
        mean_of(&recipe(random, &difficulties, &worlds, seeds[side], level, noises[side]), &in_worlds(&worlds))
    })
}

#[test]
fn equal_recipes_whose_seeds_differ_are_seldom_called_different() {
    let noises = [(0.2, 0.0), (0.05, 0.15), (0.03, 0.03)].map(|(of_seed, of_world)| Noise { of_seed, of_world });
    for seeds in [[2, 2], [3, 3], [5, 5], [2, 8], [3, 6], [1, 3]] {
        let designs: &[_] =
            if seeds == [3, 3] { &[DESIGNS[2], DESIGNS[3], DESIGNS[6], DESIGNS[7]] } else { &[DESIGNS[7]] };
        for (sizes, size) in designs.iter().flat_map(|&sizes| noises.map(|size| (sizes, size))) {
            let alarms = share(&format!("equal recipes, seeds {seeds:?}, {size:?}, {sizes:?}"), |random| {
                let [base, candidate] = experiment(random, sizes, seeds, [size; 2], 0.0);
                is_different(candidate.minus(&base))
            });
            assert!(alarms <= MOST_FALSE_ALARMS, "{alarms}");
        }
    }
}

#[test]
fn so_are_they_if_one_recipe_is_far_less_steady() {
    let noises = [0.2, 0.04].map(|of_seed| Noise { of_seed, of_world: 0.0 });
    for seeds in [[2, 2], [3, 3], [2, 8], [8, 2], [3, 6]] {
        let alarms = share(&format!("unequal steadiness, seeds {seeds:?}"), |random| {
            let [base, candidate] = experiment(random, DESIGNS[7], seeds, noises, 0.0);
            is_different(candidate.minus(&base))
        });
        assert!(alarms <= MOST_FALSE_ALARMS, "{alarms}");
    }
}

#[test]
fn a_test_of_the_samples_alone_would_call_most_of_them_different_and_a_real_gain_is_found() {
    let noises = [Noise { of_seed: 0.06, of_world: 0.0 }; 2];
    let alone = share("equal recipes, one seed a side", |random| {
        let [base, candidate] = experiment(random, DESIGNS[7], [1, 1], noises, 0.0);
        is_different(candidate.minus(&base))
    });
    // A seed's standard deviation is 0.02, so this gain is four of them.
    let found = share("a gain of 0.08, three seeds a side", |random| {
        let [base, candidate] = experiment(random, DESIGNS[7], [3, 3], noises, 0.08);
        is_different(candidate.minus(&base))
    });
    assert!(alone > 0.5 && found > 0.75, "{alone} {found}");
}

#[test]
fn a_groups_interval_holds_its_true_mean() {
    for (seeds, of_seed) in [(2, 0.2), (2, 0.05), (3, 0.1), (8, 0.1)] {
        for sizes in [DESIGNS[2], DESIGNS[3]] {
            let held = share(&format!("a group of {seeds}, seed noise {of_seed}, {sizes:?}"), |random| {
                let [group, _] = experiment(random, sizes, [seeds, 1], [Noise { of_seed, of_world: 0.05 }; 2], 0.0);
                holds(group.estimate().estimate, 0.5)
            });
            assert!(held >= 1.0 - MOST_FALSE_ALARMS, "{held}");
        }
    }
}

#[test]
fn equal_splits_whose_gaps_differ_by_seed_are_seldom_called_different() {
    let worlds = worlds_of(DESIGNS[7]);
    let halves = [0, 1].map(|half| in_worlds(&worlds).filter(|sample| sample % 2 == half));
    for seeds in [2, 3, 6] {
        let alarms = share(&format!("equal splits, {seeds} seeds"), |random| {
            let seed = |_| {
                let gap = noise(random) * 0.15;
                let scores: Vec<_> =
                    (0..60).map(|sample| 0.5 + gap * f64::from(sample % 2) + noise(random) * 0.2).collect();
                let scores = column(&scores);
                series(&scores).sides_of_gap(&halves[1], series(&scores), &halves[0]).into()
            };
            let (ours, theirs): (Vec<Figure>, Vec<Figure>) =
                (0..seeds).map(seed).collect::<Vec<(_, _)>>().into_iter().unzip();
            is_different(SeedMean::of(ours).unwrap().gap(&SeedMean::of(theirs).unwrap()))
        });
        assert!(alarms <= MOST_FALSE_ALARMS, "{alarms}");
    }
}

#[test]
fn the_variances_of_seeds_and_of_samples_add_up() {
    // The seeds' means are 0.3, 0.4 and 0.5, so their SD is 0.1. Each seed's four samples lie 0.1 around its mean, which
    // gives a standard error of 0.1 / √3. The two parts are then equal.
    let seeds = [0.3, 0.4, 0.5].map(|mean| [mean - 0.1, mean + 0.1].repeat(2));
    let group = mean_of(&seeds, &samples(4, &[], &[])).estimate();
    let figures = [group.estimate.mean, group.sd, group.min, group.max, group.estimate.se, group.estimate.high];
    // With t(2) = 4.302653 and t(3) = 3.182446.
    let reach = 0.1 / 3_f64.sqrt() * 4.302_653_f64.hypot(3.182_446);
    for (figure, expected) in figures.into_iter().zip([0.4, 0.1, 0.3, 0.5, 0.1 * (2.0_f64 / 3.0).sqrt(), 0.4 + reach]) {
        assert!((figure.unwrap() - expected).abs() < 1e-6, "{figure:?} {expected}");
    }
}
