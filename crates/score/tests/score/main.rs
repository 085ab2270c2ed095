//! Expected figures here were worked out on paper.

mod cells;
mod coverage;
mod metrics;
mod properties;
mod scoring;
mod seeds;
mod statistics;

use std::sync::Arc;

use cascadeboard_model::Change;
use cascadeboard_score::{
    BaseProfile, ClockFields, CompiledProfile, PreparedTruths, Profile, SampleScore,
    stats::{Column, ColumnBuilder, Contender, Figure, NO_UNIT, RankRange, Selection, Units},
};

/// Each is `table.field=old>new`.
fn changes(texts: &[&str]) -> Vec<Change> {
    let change = |text: &&str| {
        let (name, values) = text.split_once('=').unwrap();
        let ((table, field), (old, new)) = (name.split_once('.').unwrap(), values.split_once('>').unwrap());
        Change::new(table, field, old, new)
    };
    texts.iter().map(change).collect()
}

fn clock_fields(truth: &[Change]) -> ClockFields {
    let mut clock_fields = ClockFields::default();
    clock_fields.observe(truth);
    clock_fields
}

fn profile(base: BaseProfile, ignore: &[&str], truth: &[Change]) -> CompiledProfile {
    let profile = Profile { base, ignore: ignore.iter().map(ToString::to_string).collect() };
    CompiledProfile::new(&profile, || Ok::<_, ()>(Arc::new(clock_fields(truth)))).unwrap()
}

/// The truth stands between two others, as in a block.
fn score(truth: &[Change], predicted: &[Change], profile: &CompiledProfile) -> SampleScore {
    PreparedTruths::new([predicted, truth, predicted], profile).get(1).score(predicted, profile)
}

/// NaN is a sample that is not scored.
fn column(scores: &[f64]) -> Column {
    let mut column = ColumnBuilder::new(scores.len());
    (0..).zip(scores).for_each(|(sample, &score)| column.set(sample, [(score, false)].into_iter()));
    column.finish()
}

/// All the samples, with these worlds and trajectories. An empty list means that they have none.
fn samples(count: usize, worlds: &[u32], trajectories: &[u32]) -> Selection {
    let or_none = |units: &[u32]| if units.is_empty() { vec![NO_UNIT; count] } else { units.to_vec() };
    Selection::new(Arc::new(Units::new(or_none(worlds), or_none(trajectories), [])), (0..count as u32).collect())
}

fn ranges_of(figures: &[&Figure]) -> Vec<[usize; 2]> {
    let range = |own: usize| {
        let contender = Contender::new(figures[own].clone(), figures.len());
        let others = (0..figures.len()).filter(|&other| other != own);
        RankRange::of(&others.map(|other| contender.against(figures[other])).collect::<Vec<_>>()).range
    };
    (0..figures.len()).map(range).collect()
}
