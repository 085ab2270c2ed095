//! The fields that a run's first trials predicted and the truth lacks. Scores hold only their number.

use std::sync::Arc;

use cascadeboard_model::{Prediction, RunId, Text};
use cascadeboard_score::{ChangeHash, StringHashes};
use cascadeboard_store::{Parts, block::Coded};
use foldhash::{HashMap, fast::RandomState};
use indexmap::IndexMap;
use parking_lot::Mutex;

use super::{
    blocks::{Blocks, position},
    profiled_samples::ProfiledSamples,
    run_scores::RunScores,
};
use crate::{Result, background::BackgroundJob};

/// The samples in which each run invented one field, as far as the runs have been read.
#[derive(Default)]
pub struct InventionSearch {
    pub job: BackgroundJob,
    pub by_run: Mutex<HashMap<RunId, Arc<[u32]>>>,
}

#[derive(Debug, Default)]
pub struct Invented {
    /// Ordered by sample.
    pub entries: Vec<InventedField>,
    /// The table and the field, by fingerprint.
    pub names: IndexMap<u64, (Text, Text), RandomState>,
}

#[derive(Debug, Clone, Copy)]
pub struct InventedField {
    pub sample: u32,
    /// A position in [`Invented::names`].
    pub name: u32,
    /// The sample's truth lacks the whole table.
    pub is_in_new_table: bool,
}

impl Invented {
    pub fn find(samples: &ProfiledSamples, blocks: &Blocks, scores: &RunScores) -> Result<Self> {
        let (index, fields, profile) = (samples.stored.index()?, samples.fields()?, &samples.profile);
        let of_block = |block, coded: Coded<Prediction>| {
            let hashes = StringHashes::new(&coded.strings, profile);
            let (mut found, mut truth, mut untrue, mut last) = (Vec::new(), Vec::new(), Vec::new(), None);
            for (row, (prediction, changes)) in coded.rows().enumerate() {
                let sample = *last.insert(index.of_stored(&prediction.id, last)?);
                if scores.fields().invented_in(sample) == 0
                    || scores.calls().trials(sample).next() != Some(position(block, row))
                {
                    continue;
                }
                truth.clear();
                truth.extend(fields.fingerprints(sample));
                let is_invented = |hash: &ChangeHash| truth.binary_search_by_key(&hash.field, |one| one.field).is_err();
                untrue.clear();
                untrue.extend(changes.iter().filter_map(|&change| hashes.hash_change(change)).filter(is_invented));
                untrue.sort_unstable_by_key(|hash| hash.field);
                untrue.dedup_by_key(|hash| hash.field);
                for ChangeHash { table, field, change, .. } in &untrue {
                    let is_in_new_table = truth.iter().all(|one| one.table != *table);
                    let [table, name] =
                        [change.table, change.field].map(|name| Text::from(profile.name(hashes.string(name))));
                    found.push((InventedField { sample, name: 0, is_in_new_table }, *field, (table, name)));
                }
            }
            Ok(found)
        };
        let mut invented = Self::default();
        invented
            .entries
            .reserve_exact((0..index.len() as u32).map(|sample| scores.fields().invented_in(sample) as usize).sum());
        blocks.scan_coded(Parts::Core, of_block, |found| {
            for (entry, fingerprint, names) in found {
                let name = invented.names.entry(fingerprint);
                invented.entries.push(InventedField { name: name.index() as u32, ..entry });
                name.or_insert(names);
            }
        })?;
        invented.entries.sort_by_key(|entry| entry.sample);
        Ok(invented)
    }
}
