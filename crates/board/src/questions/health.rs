//! Is the benchmark itself sound? These figures cover all its samples, as they were imported.

use std::collections::BTreeMap;

use super::{SampleSet, Suspects, suspects};
use cascadeboard_model::{Change, Filter, Sample, keywords};
use cascadeboard_score::{ClockFields, stats::NO_UNIT};
use cascadeboard_store::Parts;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
use utoipa::ToSchema;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Benchmark, Result,
    data::{Fields, Index},
};

const TOOLS_LISTED: usize = 15;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Health {
    pub samples: usize,
    pub trajectories: usize,
    pub worlds: usize,
    pub changes: usize,
    pub empty_samples: usize,
    /// Changes with the same table, field, old and new as an earlier one of their sample. Scores count them once.
    pub repeated_changes: usize,
    /// Samples that changed something, and have the same action and the same set of changes as an earlier one.
    pub repeated_samples: usize,
    pub median_changes: f64,
    pub most_changes: u32,
    /// The id of the sample that has the most.
    pub largest: String,
    pub sizes: Vec<SizeCount>,
    pub steps: Vec<String>,
    /// The commonest tools, and then all others as one.
    pub tools: Vec<ToolMix>,
    /// The most widespread first.
    pub noise: Vec<Noise>,
    /// Samples whose truth is likely to be wrong.
    pub suspects: Vec<Suspects>,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct SizeCount {
    /// A range of numbers of changes, as the `size` filter takes it.
    pub size: String,
    pub samples: usize,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct ToolMix {
    /// `null` for all the others.
    pub tool: Option<String>,
    /// How many samples use it at each of `steps`.
    pub samples: Vec<usize>,
}

impl Health {
    pub fn empty_sample_set(&self) -> SampleSet {
        SampleSet::default().with_filter(Filter::Size, "0")
    }
}

impl SizeCount {
    pub fn sample_set(&self) -> SampleSet {
        SampleSet::default().with_filter(Filter::Size, &self.size)
    }
}

impl ToolMix {
    /// The samples that use the tool at `step`. No filter selects "all the others".
    pub fn sample_set(&self, step: &str) -> Option<SampleSet> {
        Some(SampleSet::default().with_filter(Filter::Tool, self.tool.as_ref()?).with_filter(Filter::Step, step))
    }
}

keywords! {
    pub enum NoiseKind {
        /// It changes in a quarter of the samples or more, under at least half of four or more tools.
        Background = "background",
        /// Its values are all clock times.
        Clock = "clock",
        /// Its name starts with `sys_`.
        Bookkeeping = "bookkeeping",
        /// Its table's name starts with `wf_`.
        Workflow = "workflow",
    }
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Noise {
    /// As a profile takes it.
    pub pattern: String,
    pub kind: NoiseKind,
    /// How many samples have a field that it matches.
    pub samples: usize,
}

impl Benchmark {
    pub fn health(&self) -> Result<&Health> {
        self.cache.health(|| {
            let (index, raw) = (self.cache.samples.index()?, self.cache.raw()?);
            let (repeated_changes, repeated_samples) = self.repeats()?;
            let mut sorted = index.sizes.clone();
            sorted.sort_unstable();
            let middle = [(sorted.len() - 1) / 2, sorted.len() / 2].map(|middle| f64::from(sorted[middle]));
            let most_changes = sorted[sorted.len() - 1];
            let size_count = |(code, size): (u32, &cascadeboard_model::Text)| SizeCount {
                size: size.to_string(),
                samples: index.size.codes.iter().filter(|own| **own == code).count(),
            };
            let fields = raw.samples.fields()?;
            let (noise, is_noise) = noise(index, fields, &*self.cache.samples.clock_fields()?);
            Ok(Health {
                samples: index.len(),
                trajectories: index.trajectory.keys.len(),
                worlds: index.world.keys.len(),
                changes: sorted.iter().map(|&size| size as usize).sum(),
                empty_samples: sorted.partition_point(|&size| size == 0),
                repeated_changes,
                repeated_samples,
                median_changes: middle[0].midpoint(middle[1]),
                most_changes,
                largest: index
                    .id(index.sizes.iter().position(|&size| size == most_changes).unwrap_or_default() as u32)
                    .into(),
                sizes: (0..).zip(&index.size.keys).map(size_count).collect(),
                steps: index.step.keys.iter().map(ToString::to_string).collect(),
                tools: tool_mix(index),
                noise,
                suspects: suspects::find(index, fields, &is_noise),
            })
        })
    }

    fn repeats(&self) -> Result<(usize, usize)> {
        let chain = |hash, text: &str| xxh3_64_with_seed(text.as_bytes(), hash);
        let of_change = |change: &Change| {
            [&change.table, &change.field, &change.old, &change.new]
                .map(|part| part.as_str())
                .into_iter()
                .fold(0, chain)
        };
        let of_sample = |sample: &Sample| {
            let distinct: HashSet<u64> = sample.changes.iter().map(of_change).collect();
            let action = sample.action.as_ref().map_or("", |action| action.as_str());
            let whole = chain(distinct.iter().fold(0, |sum: u64, change| sum.wrapping_add(*change)), action);
            (sample.changes.len() - distinct.len(), (!distinct.is_empty()).then_some(whole))
        };
        let (mut changes, mut samples, mut seen) = (0, 0, HashSet::default());
        let of_block = |_, block: Vec<Sample>| Ok(block.iter().map(of_sample).collect::<Vec<_>>());
        self.cache.samples.blocks.scan(Parts::Core, of_block, |block| {
            for (repeats, whole) in block {
                changes += repeats;
                samples += usize::from(whole.is_some_and(|whole| !seen.insert(whole)));
            }
        })?;
        Ok((changes, samples))
    }
}

fn tool_mix(index: &Index) -> Vec<ToolMix> {
    let mut counts: BTreeMap<u32, Vec<usize>> = BTreeMap::new();
    for (&tool, &step) in
        index.tool.codes.iter().zip(&index.step.codes).filter(|(tool, step)| **tool != NO_UNIT && **step != NO_UNIT)
    {
        counts.entry(tool).or_insert_with(|| vec![0; index.step.keys.len()])[step as usize] += 1;
    }
    let mix = |(tool, samples): (u32, _)| ToolMix { tool: Some(index.tool.keys[tool as usize].to_string()), samples };
    let mut tools: Vec<_> = counts.into_iter().map(mix).collect();
    tools.sort_by_key(|tool| std::cmp::Reverse(tool.samples.iter().sum::<usize>()));
    let others = tools.split_off(tools.len().min(TOOLS_LISTED)).into_iter().map(|tool| tool.samples);
    let others = others.reduce(|sums, more| sums.iter().zip(more).map(|(sum, more)| sum + more).collect());
    tools.extend(others.map(|samples| ToolMix { tool: None, samples }));
    tools
}

/// With whether each name of a field is among them.
fn noise(index: &Index, fields: &Fields, clock_fields: &ClockFields) -> (Vec<Noise>, Vec<bool>) {
    let samples = || 0..index.len() as u32;
    let mut counts = vec![0; fields.names.len()];
    fields.entries.iter().for_each(|&name| counts[name as usize] += 1);
    let is_background = |name: u32| {
        let has_it = |sample: &u32| fields.of(*sample).contains(&name);
        let tools =
            || samples().filter(has_it).map(|sample| index.tool.codes[sample as usize]).collect::<HashSet<_>>().len();
        counts[name as usize] * 4 >= index.len() && index.tool.keys.len() >= 4 && tools() * 2 >= index.tool.keys.len()
    };
    // For each field name: in how many tables it is a clock field, and in how many it is not.
    let mut clocks: HashMap<&str, [usize; 2]> = HashMap::default();
    for (table, field) in (0..fields.names.len() as u32).map(|name| fields.name(name)) {
        clocks.entry(field).or_default()[usize::from(!clock_fields.contains(table, field))] += 1;
    }

    let mut patterns: indexmap::IndexMap<String, (NoiseKind, usize, Option<u32>)> = indexmap::IndexMap::new();
    let pattern_of = |name: u32| {
        let (table, field) = fields.name(name);
        let (pattern, kind) = match clocks[field] {
            _ if table.starts_with("wf_") => ("wf_*".into(), NoiseKind::Workflow),
            _ if field.starts_with("sys_") => ("*.sys_*".into(), NoiseKind::Bookkeeping),
            _ if is_background(name) => (format!("{table}.{field}"), NoiseKind::Background),
            [clock_tables, 0] if clock_tables > 1 => (format!("*.{field}"), NoiseKind::Clock),
            _ if clock_fields.contains(table, field) => (format!("{table}.{field}"), NoiseKind::Clock),
            _ => return None,
        };
        Some(patterns.insert_full(pattern, (kind, 0, None)).0)
    };
    let pattern_of: Vec<Option<usize>> = (0..fields.names.len() as u32).map(pattern_of).collect();
    for sample in samples() {
        for pattern in fields.of(sample).iter().filter_map(|&name| pattern_of[name as usize]) {
            let (_, count, last) = &mut patterns[pattern];
            *count += usize::from(last.replace(sample) != Some(sample));
        }
    }
    let mut noise: Vec<_> =
        patterns.into_iter().map(|(pattern, (kind, samples, _))| Noise { pattern, kind, samples }).collect();
    noise.sort_by(|a, b| (b.samples, &a.pattern).cmp(&(a.samples, &b.pattern)));
    (noise, pattern_of.iter().map(Option::is_some).collect())
}
