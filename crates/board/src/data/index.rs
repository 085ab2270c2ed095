//! What filters, slices and clusters need to know of each sample. A sample is known by its place in the benchmark.

use std::{collections::BTreeMap, sync::Arc};

use cascadeboard_model::{Answer, Filter, Sample, Task, Text};
use cascadeboard_score::stats::{Column, NO_UNIT, Selection, Units};
use cascadeboard_store::Parts;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use once_cell::sync::OnceCell;

use super::{
    blocks::{Blocks, position},
    dimension::Dimension,
    tag::Tag,
};
use crate::{Error, Result};

/// The least number of changes in each size class, and the class's name.
const SIZES: [(usize, &str); 6] = [(0, "0"), (1, "1-4"), (5, "5-9"), (10, "10-19"), (20, "20-49"), (50, "50+")];

#[derive(Debug, Default)]
pub struct Index {
    pub ids: IndexSet<Text, RandomState>,
    /// Where each sample is among the blocks.
    pub positions: Vec<u32>,
    /// How many changes each sample has.
    pub sizes: Vec<u32>,
    /// Its keys are in the order of the benchmark, since the first is the default reference.
    pub split: Dimension,
    pub world: Dimension,
    pub trajectory: Dimension,
    pub step: Dimension,
    pub tool: Dimension,
    pub size: Dimension,
    pub tags: BTreeMap<Text, Tag>,
    /// The true label, or for the action task the true tool.
    pub class: Dimension,
    /// Empty for a task whose truth is no [`Answer`].
    pub truths: Vec<Answer>,
    pub tiers_inferred: bool,
    pub has_inferred_actions: bool,
    /// Every sample. It is kept with its clusters, since most views have no filter.
    pub all: Arc<Selection>,
    id_ranks: OnceCell<Vec<u32>>,
    in_step_order: OnceCell<Vec<u32>>,
    unscored: OnceCell<Column>,
}

/// A sample without its changes. Worker threads drop those, to spare the one thread that builds the index.
struct IndexEntry {
    sample: Sample,
    position: u32,
    tool: Option<Text>,
    truth: Option<Answer>,
    size: usize,
    has_tiers: bool,
    is_inferred: bool,
}

impl Index {
    pub fn build(task: Task, blocks: &Blocks) -> Result<Self> {
        let entries = |block, samples: Vec<Sample>| {
            let entry = |(row, sample): (usize, Sample)| {
                Ok(IndexEntry {
                    position: position(block, row),
                    tool: sample.tool(),
                    truth: sample.truth_for(task).map_err(Error::internal)?,
                    size: sample.changes.len(),
                    has_tiers: sample.changes.iter().any(|change| change.tier.is_some()),
                    is_inferred: sample.action_is_inferred(),
                    sample: Sample { changes: Vec::new(), action: None, ..sample },
                })
            };
            samples.into_iter().enumerate().map(entry).collect::<Result<Vec<_>>>()
        };
        let mut index = Self { tiers_inferred: task.scores_changes(), ..Self::default() };
        let parts = if task.scores_changes() { Parts::Core } else { Parts::Whole };
        blocks.scan(parts, entries, |entries| entries.into_iter().for_each(|entry| index.add(entry)))?;

        let samples = index.len();
        let Self { world, step, tool, size, class, tags, .. } = &mut index;
        for dimension in [world, step, tool, size, class] {
            dimension.pad(samples);
            dimension.sort();
        }
        tags.values_mut().for_each(Tag::sort);
        let [split, step, tool] = [&index.split, &index.step, &index.tool].map(|key| key.codes.clone());
        let tags = index.tags.values().filter_map(|tag| tag.dense_codes(samples));
        let keys = [split, step].into_iter().chain(tags).chain([tool]);
        let units = Units::new(index.world.codes.clone(), index.trajectory.codes.clone(), keys);
        index.all = Arc::new(Selection::new(Arc::new(units), (0..samples as u32).collect()));
        Ok(index)
    }

    fn add(&mut self, IndexEntry { sample, position, tool, truth, size, has_tiers, is_inferred }: IndexEntry) {
        let place = self.len();
        self.ids.insert(sample.id);
        self.positions.push(position);
        self.sizes.push(size as u32);
        self.tiers_inferred &= !has_tiers;
        self.has_inferred_actions |= is_inferred;
        self.split.set(place, sample.split);
        self.world.set(place, sample.world);
        self.trajectory.set(place, sample.trajectory);
        self.step.set(place, sample.step.map(|step| step.to_string().into()));
        self.tool.set(place, tool);
        self.size.set(place, SIZES.iter().rfind(|(least, _)| size >= *least).map(|(_, name)| (*name).into()));
        for (name, value) in sample.tags {
            self.tags.entry(name).or_default().add(place as u32, value);
        }
        self.class.set(place, truth.as_ref().and_then(Answer::class).map(Text::from));
        self.truths.extend(truth);
    }

    pub fn len(&self) -> usize {
        self.ids.len()
    }

    pub fn find(&self, id: &str) -> Option<u32> {
        self.ids.get_index_of(id).map(|sample| sample as u32)
    }

    pub fn id(&self, sample: u32) -> &str {
        &self.ids[sample as usize]
    }

    /// As [`Self::find`], but tries the sample after `last` first. Most runs keep the benchmark's order, and that id is
    /// already in the processor's cache.
    pub fn find_after(&self, id: &str, last: Option<u32>) -> Option<u32> {
        let next =
            last.map(|last| last + 1).filter(|&next| self.ids.get_index(next as usize).is_some_and(|own| own == id));
        next.or_else(|| self.find(id))
    }

    /// The sample of a prediction that was imported.
    pub fn of_stored(&self, id: &str, last: Option<u32>) -> Result<u32> {
        self.find_after(id, last).ok_or_else(|| Error::internal("a stored prediction has no sample"))
    }

    /// `None` for tags and labels, which are not one dimension.
    pub fn dimension(&self, filter: Filter) -> Option<&Dimension> {
        match filter {
            Filter::Split => Some(&self.split),
            Filter::World => Some(&self.world),
            Filter::Trajectory => Some(&self.trajectory),
            Filter::Step => Some(&self.step),
            Filter::Tool => Some(&self.tool),
            Filter::Size => Some(&self.size),
            Filter::Tag | Filter::Label => None,
        }
    }

    /// Stands in for the column of a custom metric that a run does not report.
    pub fn unscored_column(&self) -> &Column {
        self.unscored.get_or_init(|| Column::unscored(self.len()))
    }

    /// The samples of each trajectory, by step. Those with no trajectory or no step are left out.
    pub fn trajectories(&self) -> impl Iterator<Item = &[u32]> {
        let place = |sample: u32| [&self.trajectory, &self.step].map(|dimension| dimension.codes[sample as usize]);
        let ordered = self.in_step_order.get_or_init(|| {
            let mut samples: Vec<u32> =
                (0..self.len() as u32).filter(|&sample| !place(sample).contains(&NO_UNIT)).collect();
            samples.sort_by_key(|&sample| place(sample));
            samples
        });
        ordered.chunk_by(move |&a, &b| place(a)[0] == place(b)[0])
    }

    /// Each sample's place when the ids are ordered as a person would order them.
    pub fn id_ranks(&self) -> &[u32] {
        self.id_ranks.get_or_init(|| {
            let mut order: Vec<u32> = (0..self.len() as u32).collect();
            order.sort_by(|&a, &b| natord::compare(self.id(a), self.id(b)));
            let mut ranks = vec![0; order.len()];
            (0..).zip(order).for_each(|(rank, sample)| ranks[sample as usize] = rank);
            ranks
        })
    }
}
