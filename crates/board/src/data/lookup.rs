//! The "lookup" baseline: what the same tool usually did in other trajectories.

use std::collections::BTreeMap;

use cascadeboard_model::{Change, Sample, Text};
use cascadeboard_score::{field_fingerprint, stats::NO_UNIT};
use cascadeboard_store::Parts;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{fields::Fields, profiled_samples::ProfiledSamples};
use crate::Result;

/// A field, and the old and new values that a sample gave it.
type FieldValue = (u32, (Text, Text));

/// Samples by tool, and then by trajectory. A sample with no trajectory is one of its own.
type Groups = BTreeMap<u32, BTreeMap<(u32, u32), Vec<u32>>>;

pub fn predict(profiled: &ProfiledSamples, mut take: impl FnMut(u32, &[Change]) -> Result<()>) -> Result<()> {
    let (index, fields) = (profiled.stored.index()?, profiled.fields()?);
    let mut groups = Groups::new();
    for ((sample, &tool), &trajectory) in (0..).zip(&index.tool.codes).zip(&index.trajectory.codes) {
        let own = if trajectory == NO_UNIT { sample } else { 0 };
        groups.entry(tool).or_default().entry((trajectory, own)).or_default().push(sample);
    }
    let usual = usual_fields(&groups, fields);
    let wanted: HashSet<(u32, u32)> =
        usual.iter().flat_map(|(&(tool, _), names)| names.iter().map(move |&name| (tool, name))).collect();
    let field_values = field_values(profiled, &wanted)?;

    for (&tool, trajectories) in &groups {
        let everywhere = tally(trajectories.values().flatten().flat_map(|&sample| &field_values[sample as usize]));
        let mut commonest: HashMap<u32, Vec<(&FieldValue, usize)>> = HashMap::default();
        everywhere.into_iter().for_each(|(value, count)| commonest.entry(value.0).or_default().push((value, count)));
        commonest.values_mut().for_each(|values| values.sort_unstable_by_key(|&(value, count)| (!count, value)));

        for (&trajectory, samples) in trajectories {
            let own = tally(samples.iter().flat_map(|&sample| &field_values[sample as usize]));
            let change = |name: &u32| {
                // Leaving a trajectory out only lowers its own values, so the best is among the first `own.len() + 1`.
                let contenders = commonest.get(name)?.iter().take(own.len() + 1);
                let elsewhere = |&(value, count): &(_, usize)| (!(count - own.get(value).unwrap_or(&0)), value);
                let (_, (_, (old, new))) = contenders.map(elsewhere).min()?;
                let (table, field) = fields.name(*name);
                Some(Change::new(table, field, old, new))
            };
            let changes: Vec<_> = usual[&(tool, trajectory)].iter().sorted().filter_map(change).collect();
            samples.iter().try_for_each(|&sample| take(sample, &changes))?;
        }
    }
    Ok(())
}

fn tally<T: std::hash::Hash + Eq>(items: impl Iterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::default();
    items.for_each(|item| *counts.entry(item).or_default() += 1);
    counts
}

/// For each tool and trajectory, the fields that changed in more than half of that tool's samples elsewhere.
fn usual_fields(groups: &Groups, fields: &Fields) -> HashMap<(u32, (u32, u32)), Vec<u32>> {
    let names = |sample: &u32| fields.of(*sample).iter().copied();
    let mut usual = HashMap::default();
    for (&tool, trajectories) in groups {
        let sizes = trajectories.values().map(Vec::len);
        let (samples, largest) = (sizes.clone().sum::<usize>(), sizes.max().unwrap_or_default());
        let mut contenders = tally(trajectories.values().flatten().flat_map(names));
        contenders.retain(|_, count| *count * 2 > samples - largest);
        contenders.shrink_to_fit();
        for (&trajectory, own_samples) in trajectories {
            let own = tally(own_samples.iter().flat_map(names).filter(|name| contenders.contains_key(name)));
            let is_usual = |(name, count): &(&u32, &usize)| {
                (*count - own.get(name).unwrap_or(&0)) * 2 > samples - own_samples.len()
            };
            usual.insert((tool, trajectory), contenders.iter().filter(is_usual).map(|(name, _)| *name).collect());
        }
    }
    usual
}

/// Each sample's distinct values for the `wanted` (tool, field) pairs.
fn field_values(profiled: &ProfiledSamples, wanted: &HashSet<(u32, u32)>) -> Result<Vec<Vec<FieldValue>>> {
    let (index, fields) = (profiled.stored.index()?, profiled.fields()?);
    if wanted.is_empty() {
        return Ok(vec![Vec::new(); index.len()]);
    }
    let of_sample = |sample: &Sample| {
        let tool = index.find(&sample.id).map_or(NO_UNIT, |sample| index.tool.codes[sample as usize]);
        let value = |change| {
            let change = profiled.profile.apply(change)?;
            let name = fields.names.get_index_of(&field_fingerprint(&change.table, &change.field))? as u32;
            wanted.contains(&(tool, name)).then(|| (name, (change.old.into(), change.new.into())))
        };
        let mut found: Vec<FieldValue> = sample.changes.iter().filter_map(value).collect();
        found.sort_unstable();
        found.dedup();
        found
    };
    let mut all = Vec::with_capacity(index.len());
    let of_block = |_, samples: Vec<Sample>| Ok(samples.iter().map(of_sample).collect::<Vec<_>>());
    profiled.stored.blocks.scan(Parts::Core, of_block, |block| all.extend(block))?;
    Ok(all)
}
