//! The fields that each of a run's trials got wrong, with what is needed to score it again once some are put right.

use std::ops::Range;

use cascadeboard_model::{CodedChange, Prediction, Sample, Text};
use cascadeboard_score::{ChangeHash, StringHashes, Tally};
use cascadeboard_store::{Parts, block::Coded};
use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::{
    blocks::{Blocks, position},
    fields::Fields,
    profiled_samples::ProfiledSamples,
    run_scores::RunScores,
};
use crate::Result;

#[derive(Debug, Default)]
pub struct FieldErrors {
    /// Ordered by sample.
    pub trials: Vec<TrialErrors>,
    pub wrong: Vec<WrongField>,
    /// The table and the field of each predicted name that no sample has, by fingerprint.
    pub unknown_names: IndexMap<u64, (Text, Text), RandomState>,
}

#[derive(Debug, Clone)]
pub struct TrialErrors {
    pub sample: u32,
    /// It then counts as empty, and has no wrong field to put right.
    pub failed: bool,
    pub tally: Tally,
    /// Its part of [`FieldErrors::wrong`].
    pub wrong: Range<usize>,
}

#[derive(Debug, Clone, Copy)]
pub struct WrongField {
    /// A position in [`Fields::names`], or past those, among the unknown names.
    pub name: u32,
    /// A position in [`Fields::entries`]. `None` if it was invented.
    pub entry: Option<u32>,
    pub tally: Tally,
}

/// The fingerprints of a field, and of its old and new values or else 0.
type Item = (u64, u64);

impl FieldErrors {
    /// Tallies count whole changes `with_values`, and else fields.
    pub fn find(samples: &ProfiledSamples, blocks: &Blocks, scores: &RunScores, with_values: bool) -> Result<Self> {
        let (index, fields) = (samples.stored.index()?, samples.fields()?);
        let true_changes = with_values.then(|| true_changes(samples)).transpose()?;
        let of_block = |block, coded: Coded<Prediction>| {
            let hashes = StringHashes::new(&coded.strings, &samples.profile);
            let (mut part, mut true_fields, mut last) = (Self::default(), Vec::new(), None);
            for (row, (prediction, changes)) in coded.rows().enumerate() {
                let sample = *last.insert(index.of_stored(&prediction.id, last)?);
                if !scores.calls().trials(sample).any(|kept| kept == position(block, row)) {
                    continue;
                }
                true_fields.clear();
                true_fields.extend(fields.fingerprints(sample).map(|own| (own.field, 0)));
                let truth = true_changes.as_ref().map_or(&true_fields, |all| &all[sample as usize]);
                let predicted = (!prediction.failed()).then(|| distinct(changes, &hashes, with_values));
                part.add(fields, sample, truth, predicted.as_deref(), |name| {
                    samples.profile.name(hashes.string(name)).into()
                });
            }
            Ok(part)
        };
        let mut all = Self::default();
        blocks.scan_coded(Parts::Core, of_block, |part| all.append(part, fields.names.len()))?;
        all.trials.sort_by_key(|trial| trial.sample);
        Ok(all)
    }

    /// Both lists are in order. `predicted` is `None` for a failed call.
    fn add(
        &mut self,
        fields: &Fields,
        sample: u32,
        truth: &[Item],
        predicted: Option<&[ChangeHash]>,
        spell: impl Fn(u32) -> Text,
    ) {
        let (start, mut total) = (self.wrong.len(), Tally { truth: truth.len() as u32, ..Tally::default() });
        if let Some(predicted) = predicted {
            let mut guesses = predicted.chunk_by(|a, b| a.field == b.field).peekable();
            total.predicted = predicted.len() as u32;
            for (entry, own) in fields.range(sample).zip(truth.chunk_by(|a, b| a.0 == b.0)) {
                while let Some(invented) = guesses.next_if(|guess| guess[0].field < own[0].0) {
                    self.add_invented(fields, invented, &spell);
                }
                let guessed = guesses.next_if(|guess| guess[0].field == own[0].0).unwrap_or_default();
                let common = guessed.iter().filter(|one| own.binary_search(&(one.field, one.values)).is_ok()).count();
                let tally = Tally { truth: own.len() as u32, predicted: guessed.len() as u32, common: common as u32 };
                total.common += tally.common;
                if !tally.is_exact() {
                    self.wrong.push(WrongField { name: fields.entries[entry], entry: Some(entry as u32), tally });
                }
            }
            guesses.for_each(|invented| self.add_invented(fields, invented, &spell));
        }
        self.trials.push(TrialErrors {
            sample,
            failed: predicted.is_none(),
            tally: total,
            wrong: start..self.wrong.len(),
        });
    }

    fn add_invented(&mut self, fields: &Fields, guesses: &[ChangeHash], spell: impl Fn(u32) -> Text) {
        let ChangeHash { field, change, .. } = guesses[0];
        let name = fields.names.get_index_of(&field).unwrap_or_else(|| {
            let entry = self.unknown_names.entry(field);
            let name = fields.names.len() + entry.index();
            entry.or_insert_with(|| (spell(change.table), spell(change.field)));
            name
        });
        let tally = Tally { predicted: guesses.len() as u32, ..Tally::default() };
        self.wrong.push(WrongField { name: name as u32, entry: None, tally });
    }

    fn append(&mut self, part: Self, known_names: usize) {
        let moved = part.unknown_names.into_iter().map(|(field, name)| self.unknown_names.insert_full(field, name).0);
        let (moved, start) = (moved.collect::<Vec<_>>(), self.wrong.len());
        self.wrong.extend(part.wrong.into_iter().map(|wrong| match (wrong.name as usize).checked_sub(known_names) {
            Some(unknown) => WrongField { name: (known_names + moved[unknown]) as u32, ..wrong },
            None => wrong,
        }));
        let shifted =
            |trial: TrialErrors| TrialErrors { wrong: trial.wrong.start + start..trial.wrong.end + start, ..trial };
        self.trials.extend(part.trials.into_iter().map(shifted));
    }
}

fn distinct(changes: &[CodedChange], hashes: &StringHashes, with_values: bool) -> Vec<ChangeHash> {
    let hashed = changes.iter().filter_map(|&change| hashes.hash_change(change));
    let mut hashed: Vec<_> =
        hashed.map(|hash| if with_values { hash } else { ChangeHash { values: 0, ..hash } }).collect();
    hashed.sort_unstable_by_key(|hash| (hash.field, hash.values));
    hashed.dedup_by_key(|hash| (hash.field, hash.values));
    hashed
}

/// For each sample.
fn true_changes(samples: &ProfiledSamples) -> Result<Vec<Vec<Item>>> {
    let of_block = |_, coded: Coded<Sample>| {
        let hashes = StringHashes::new(&coded.strings, &samples.profile);
        let items = |changes| distinct(changes, &hashes, true).iter().map(|hash| (hash.field, hash.values)).collect();
        Ok(coded.rows().map(|(_, changes)| items(changes)).collect::<Vec<_>>())
    };
    let mut all = Vec::with_capacity(samples.stored.count);
    samples.stored.blocks.scan_coded(Parts::Core, of_block, |block| all.extend(block))?;
    Ok(all)
}
