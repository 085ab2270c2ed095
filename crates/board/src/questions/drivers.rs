//! The fields that drive the gap between two runs.
//!
//! A sample loses 1 - IoU = (missed + invented) / union, so each missed or invented field costs 1 / union. A field's
//! effect is the base's cost minus the candidate's, averaged over the samples. With one trial a sample, the
//! effects add up to the IoU gap, but for failed calls on samples that changed nothing.

use cascadeboard_score::stats::Selection;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Itertools;
use serde::Serialize;
use utoipa::ToSchema;

use super::{SampleSet, order::as_key};
use crate::{
    Result, Scope,
    data::{FieldOutcome, FieldScores, Fields, Invented},
    scope::ScoredRun,
};

/// Counts are of samples, by each run's first trial, for the base and then the candidate.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Driver {
    pub table: String,
    pub field: String,
    /// How many samples really changed it.
    pub samples: usize,
    /// Under `iou`, how often it was named. Under `strict`, how often it was exact.
    #[schema(value_type = Vec<usize>)]
    pub right: [usize; 2],
    #[schema(value_type = Vec<usize>)]
    pub invented: [usize; 2],
    /// Its share of the difference in IoU (table + field).
    pub effect: f64,
    #[serde(skip)]
    pub sample_set: SampleSet,
}

/// One of the two runs.
struct Side<'a> {
    scores: &'a FieldScores,
    invented: &'a Invented,
    /// Where each of the invented names stands among all the fields.
    places: Vec<usize>,
}

impl Side<'_> {
    /// The sample and the place of each field that the run invented in `selection`.
    fn invented_in<'s>(&'s self, selection: &'s Selection) -> impl Iterator<Item = (u32, usize)> {
        let selected = self.invented.entries.iter().filter(|entry| selection.contains(entry.sample));
        selected.map(|entry| (entry.sample, self.places[entry.name as usize]))
    }
}

impl Scope {
    /// The `listed` that moved most, and how many moved. The selection must hold only samples that both runs scored.
    pub(super) fn drivers(
        &self,
        base: &ScoredRun,
        candidate: &ScoredRun,
        listed: usize,
    ) -> Result<(Vec<Driver>, usize)> {
        let fields = self.fields()?;
        let invented = [self.invented(base)?, self.invented(candidate)?];
        // Fields that no sample has take the places after those that some sample has.
        let mut strangers: IndexMap<u64, (&str, &str), RandomState> = IndexMap::default();
        let sides = [(base, &invented[0]), (candidate, &invented[1])].map(|(scored_run, invented)| {
            let mut places = Vec::with_capacity(invented.names.len());
            for (&fingerprint, (table, field)) in &invented.names {
                let stranger = || fields.names.len() + strangers.insert_full(fingerprint, (table, field)).0;
                places.push(fields.names.get_index_of(&fingerprint).unwrap_or_else(stranger));
            }
            Side { scores: scored_run.scores.fields(), invented, places }
        });
        let all = fields.names.len() + strangers.len();
        let is_right =
            |outcome: FieldOutcome| if self.metric.compares_values() { outcome.is_exact() } else { outcome.is_named() };

        let cost = |side: &Side, sample| {
            1.0 / (fields.range(sample).len() as f64 + f64::from(side.scores.invented_in(sample)))
        };
        let (effects, net_counts) = rayon::join(
            || self.net_costs(&sides, fields, all, FieldOutcome::is_named, cost),
            || {
                self.metric
                    .compares_values()
                    .then(|| self.net_costs(&sides, fields, all, FieldOutcome::is_exact, |_, _| 1.0))
            },
        );
        let effect = |place: usize| effects[place] / self.selection.len() as f64;
        let size =
            |place: usize| as_key(net_counts.as_ref().unwrap_or(&effects)[place].abs() / self.selection.len() as f64);
        let name = |place: usize| match place.checked_sub(fields.names.len()) {
            Some(stranger) => strangers[stranger],
            None => fields.name(place as u32),
        };
        let moved = (0..all).map(|place| (-size(place), place)).filter(|(size, _)| *size < 0);
        let total = moved.clone().count();
        let moved =
            moved.k_smallest_by(listed.min(total), |a, b| a.0.cmp(&b.0).then_with(|| name(a.1).cmp(&name(b.1))));

        // Only the few that are listed are counted.
        let (mut drivers, mut listed_at) = (Vec::new(), vec![u32::MAX; all]);
        for (at, (_, place)) in (0..).zip(moved) {
            let (table, field): (String, String) = (name(place).0.into(), name(place).1.into());
            let sample_set = SampleSet::of_pair(&base.run, &candidate.run).with_field(table.as_str(), field.as_str());
            drivers.push(Driver {
                table,
                field,
                samples: 0,
                right: [0; 2],
                invented: [0; 2],
                effect: effect(place),
                sample_set,
            });
            listed_at[place] = at;
        }
        for entries in fields.stretches(&self.selection) {
            for (entry, &name) in entries.clone().zip(&fields.entries[entries]) {
                if let Some(driver) = drivers.get_mut(listed_at[name as usize] as usize) {
                    driver.samples += 1;
                    (0..2).for_each(|side| {
                        driver.right[side] += usize::from(is_right(sides[side].scores.outcomes[entry]))
                    });
                }
            }
        }
        for (side, own) in sides.iter().enumerate() {
            for (_, place) in own.invented_in(&self.selection) {
                drivers.get_mut(listed_at[place] as usize).into_iter().for_each(|one| one.invented[side] += 1);
            }
        }
        Ok((drivers, total))
    }

    /// For each of `all` fields, what the base paid for it less what the candidate did. A run pays its `cost` in a
    /// sample for each field that it invented there, and for each true one that it did not get right.
    fn net_costs(
        &self,
        sides: &[Side; 2],
        fields: &Fields,
        all: usize,
        is_right: impl Fn(FieldOutcome) -> bool,
        cost: impl Fn(&Side, u32) -> f64,
    ) -> Vec<f64> {
        let mut net = vec![0.0; all];
        for &sample in self.selection.samples() {
            let [base, candidate] = sides.each_ref().map(|side| cost(side, sample));
            // By which of the two got it right.
            let paid = [base - candidate, -candidate, base, 0.0];
            let [of_base, of_candidate] = sides.each_ref().map(|side| &side.scores.outcomes[fields.range(sample)]);
            for (&name, (&base, &candidate)) in fields.of(sample).iter().zip(of_base.iter().zip(of_candidate)) {
                net[name as usize] += paid[usize::from(is_right(base)) + 2 * usize::from(is_right(candidate))];
            }
        }
        for (side, sign) in sides.iter().zip([1.0, -1.0]) {
            side.invented_in(&self.selection).for_each(|(sample, place)| net[place] += sign * cost(side, sample));
        }
        net
    }
}
