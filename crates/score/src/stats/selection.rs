//! A set of samples, and how they fall into clusters.

use std::sync::{Arc, OnceLock};

use cascadeboard_model::keywords;

use super::{
    ColumnValues, NO_UNIT, Units,
    column::{WeightedScore, add_up},
};

keywords! {
    /// The unit that an interval treats as independent.
    pub enum Cluster {
        World = "world",
        Trajectory = "trajectory",
        Sample = "sample",
    }
}

#[derive(Debug, Default)]
pub struct Selection {
    pub(super) units: Arc<Units>,
    samples: Vec<u32>,
    /// By world and by trajectory. Made once, then used for every run and metric.
    groupings: [OnceLock<Grouping>; 2],
    /// The cells that the samples make up, ascending. `None` if they cut through one.
    whole_cells: OnceLock<Option<Vec<u32>>>,
    /// For each sample of the benchmark, whether it is among `samples`.
    members: OnceLock<Vec<bool>>,
    fingerprint: OnceLock<u128>,
}

#[derive(Debug)]
struct Grouping {
    samples: Vec<u32>,
    /// Each unit, with where its samples end.
    ends: Vec<(u32, usize)>,
}

/// The scored samples of one cluster.
#[derive(Debug, Clone, Copy)]
pub(super) struct Total {
    pub unit: u32,
    pub n: u32,
    pub sum: f64,
}

/// Both lists of totals, each with an empty one for every unit that only the other has.
pub(super) fn on_all_units(sides: [Vec<Total>; 2]) -> [Vec<Total>; 2] {
    let mut units: Vec<u32> = sides.iter().flatten().map(|total| total.unit).collect();
    units.sort();
    units.dedup();
    sides.map(|totals| {
        let mut totals = totals.into_iter().peekable();
        let of_unit = |&unit| totals.next_if(|total| total.unit == unit).unwrap_or(Total { unit, n: 0, sum: 0.0 });
        units.iter().map(of_unit).collect()
    })
}

impl Selection {
    /// `samples` are positions in the benchmark, ascending.
    pub fn new(units: Arc<Units>, samples: Vec<u32>) -> Self {
        Self { units, samples, ..Self::default() }
    }

    pub fn samples(&self) -> &[u32] {
        &self.samples
    }

    /// Tells these samples from any others of the benchmark.
    pub fn fingerprint(&self) -> u128 {
        *self.fingerprint.get_or_init(|| {
            let mut members = vec![0_u8; self.units.len()];
            self.samples.iter().for_each(|&sample| members[sample as usize] = 1);
            xxhash_rust::xxh3::xxh3_128(&members)
        })
    }

    /// Other samples of the same benchmark, ascending.
    pub fn with_samples(&self, samples: Vec<u32>) -> Self {
        Self::new(self.units.clone(), samples)
    }

    pub fn len(&self) -> usize {
        self.samples.len()
    }

    pub fn is_empty(&self) -> bool {
        self.samples.is_empty()
    }

    #[inline]
    pub fn contains(&self, sample: u32) -> bool {
        let score = || {
            let mut members = vec![false; self.units.len()];
            self.samples.iter().for_each(|&sample| members[sample as usize] = true);
            members
        };
        self.len() == self.units.len() || self.members.get_or_init(score)[sample as usize]
    }

    pub fn filter(&self, keep: impl Fn(u32) -> bool) -> Self {
        // Every sample is written, and then written over unless it is kept, so that no branch has to be guessed.
        let (mut samples, mut kept) = (vec![0; self.len()], 0);
        for &sample in &self.samples {
            samples[kept] = sample;
            kept += usize::from(keep(sample));
        }
        samples.truncate(kept);
        Self::new(self.units.clone(), samples)
    }

    /// One selection for each code below `codes`. A sample with a higher code is in none.
    pub fn partition(&self, codes: usize, code_of: impl Fn(u32) -> u32) -> Vec<Self> {
        let mut parts = vec![Vec::new(); codes];
        for &sample in &self.samples {
            if let Some(part) = parts.get_mut(code_of(sample) as usize) {
                part.push(sample);
            }
        }
        parts.into_iter().map(|samples| Self::new(self.units.clone(), samples)).collect()
    }

    #[inline]
    pub(super) fn unit(&self, cluster: Cluster, sample: u32) -> u32 {
        match cluster {
            Cluster::World => self.units.worlds[sample as usize],
            Cluster::Trajectory => self.units.trajectories[sample as usize],
            Cluster::Sample => sample,
        }
    }

    /// Totals by the first of world and trajectory that suits the scored samples, or else by sample.
    pub(super) fn clustered(&self, score: ColumnValues) -> (Cluster, Vec<Total>) {
        [Cluster::World, Cluster::Trajectory]
            .into_iter()
            .find_map(|cluster| Some((cluster, self.totals(cluster, score)?)))
            .unwrap_or_else(|| (Cluster::Sample, self.totals_by_sample(score)))
    }

    pub(super) fn totals_by_sample(&self, score: ColumnValues) -> Vec<Total> {
        let totals = self.samples.iter().map(|&sample| Total { unit: sample, n: 1, sum: score.or_nan(sample) });
        totals.filter(|total| !total.sum.is_nan()).collect()
    }

    /// Ordered by unit. `None` unless all scored samples have the unit, and span two or more.
    pub(super) fn totals(&self, cluster: Cluster, score: ColumnValues) -> Option<Vec<Total>> {
        let total = |unit, [sum, n]: WeightedScore| (n > 0.0).then_some(Total { unit, n: n as u32, sum });
        let cells = (cluster == Cluster::World).then(|| self.whole_cells()).flatten();
        let totals: Vec<_> = match cells {
            Some(cells) => {
                let by_cell = score.by_cell(&self.units);
                let world = |cell: u32| self.units.cells[cell as usize].world;
                let of_world = |cells: &[u32]| total(world(cells[0]), add_up(cells, |cell| by_cell[cell as usize]));
                cells.chunk_by(|&a, &b| world(a) == world(b)).filter_map(of_world).collect()
            }
            None => {
                let Grouping { samples, ends } =
                    self.groupings.get(cluster as usize)?.get_or_init(|| self.group(cluster));
                let mut start = 0;
                let of_unit =
                    |&(unit, end)| total(unit, score.total(&samples[std::mem::replace(&mut start, end)..end]));
                if ends.len() < 2 { Vec::new() } else { ends.iter().filter_map(of_unit).collect() }
            }
        };
        (totals.len() >= 2 && totals.last()?.unit != NO_UNIT).then_some(totals)
    }

    fn whole_cells(&self) -> Option<&[u32]> {
        self.whole_cells.get_or_init(|| self.units.cells_made_by(&self.samples)).as_deref()
    }

    fn group(&self, cluster: Cluster) -> Grouping {
        let unit = |sample: u32| self.unit(cluster, sample);
        let mut samples = self.samples.clone();
        // Worlds are few and often take turns, where trajectories are many and mostly in order.
        match (cluster, self.units.world_count) {
            _ if samples.is_sorted_by_key(|&sample| unit(sample)) => {}
            (Cluster::World, worlds) if worlds <= samples.len() => self.sort_by_counting(worlds, unit, &mut samples),
            _ => samples.sort_by_key(|&sample| unit(sample)),
        }
        let mut ends = Vec::new();
        let mut end = 0;
        while let Some(&first) = samples.get(end) {
            end += leading(&samples[end..], |sample| unit(sample) == unit(first));
            ends.push((unit(first), end));
        }
        Grouping { samples, ends }
    }

    /// Writes the samples to `sorted`, by a unit that is below `units` or else [`NO_UNIT`].
    fn sort_by_counting(&self, units: usize, unit: impl Fn(u32) -> u32, sorted: &mut [u32]) {
        let (mut starts, bin) = (vec![0; units + 1], |sample| (unit(sample) as usize).min(units));
        self.samples.iter().for_each(|&sample| starts[bin(sample)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &sample in &self.samples {
            let next = &mut starts[bin(sample)];
            sorted[*next] = sample;
            *next += 1;
        }
    }
}

/// How many of the first `samples` are alike. It uses exponential search, since a group may hold a few or many thousands.
fn leading(samples: &[u32], is_alike: impl Fn(u32) -> bool) -> usize {
    let mut reach = 8;
    while samples.get(reach).is_some_and(|&sample| is_alike(sample)) {
        reach *= 4;
    }
    samples[..reach.min(samples.len())].partition_point(|&sample| is_alike(sample))
}
