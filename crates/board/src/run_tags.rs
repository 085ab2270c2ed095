//! The tags of a benchmark's runs, taken together: which of them name a training, and which only describe a checkpoint.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
};

use cascadeboard_model::{GroupBy, RunAbout, Text};
use cascadeboard_store::RunRow;
use itertools::Itertools;

pub const SEED_TAG: &str = "seed";
pub const RECIPE_TAG: &str = "recipe";
/// Tags that say how far a training has come. They order its checkpoints, the first of them foremost.
pub const PROGRESS_TAGS: [&str; 8] =
    ["epoch", "step", "steps", "global_step", "iteration", "iter", "checkpoint", "ckpt"];

#[derive(Debug, Default)]
pub struct RunTags(BTreeMap<Text, Tag>);

#[derive(Debug)]
struct Tag {
    values: Vec<Text>,
    runs: usize,
    numbers: usize,
    fractions: usize,
    is_setting: bool,
}

/// The runs that have a tag, by their places, each with its value.
type Uses<'a> = Vec<(usize, &'a Text)>;

impl RunTags {
    pub fn of(runs: &[RunRow]) -> Self {
        let mut uses: BTreeMap<&Text, Uses> = BTreeMap::new();
        for (place, run) in runs.iter().enumerate() {
            run.about.tags.iter().for_each(|(name, value)| uses.entry(name).or_default().push((place, value)));
        }
        let stages = numbered(runs.iter().map(|run| progress_of(&run.about)));
        // By the foremost tag of progress alone, since a batch size changes the step at which an epoch ends.
        let rough_stages = numbered(runs.iter().map(|run| progress_of(&run.about).into_iter().flatten().next()));
        let (mut twins, mut rough_twins) = (Twins::of(runs, &stages), Twins::of(runs, &rough_stages));
        let mut tags = Self::default();
        // Of two tags that would part the same twins, the likelier to name a recipe gets to.
        let likeliest_first = |(name, uses): &(&Text, Uses)| {
            (name.as_str() != RECIPE_TAG, Reverse(uses.len()), !uses.iter().all(|(_, value)| is_name(value)))
        };
        for (name, uses) in uses.into_iter().sorted_by_cached_key(likeliest_first) {
            let values = uses.iter().map(|(_, value)| *value).unique().cloned().collect_vec();
            let numbers = uses.iter().filter_map(|(_, value)| number(value)).collect_vec();
            let (is_recipe, has_stages) =
                (name.as_str() == RECIPE_TAG, !uses.iter().map(|&(run, _)| stages[run]).all_equal());
            let describes_checkpoint = has_stages && follows_progress(&uses, values.len(), &stages);
            let is_candidate = is_recipe || !(is_seed_or_progress(name) || describes_checkpoint);
            // A number or a flag can change as a training goes on, as a learning rate does, and a name hardly.
            let is_steady = !has_stages || values.iter().all(|value| is_name(value));
            let is_common = values.len() > 1 && uses.len() * 2 > runs.len();
            let is_evident = is_candidate && (twins.part_by(&uses) || is_recipe || (is_common && is_steady));
            let is_swept = is_candidate && is_common && numbers.len() == uses.len();
            let parts_rough_twins = (is_evident || is_swept) && rough_twins.part_by(&uses);
            let is_setting = is_evident || parts_rough_twins;
            let fractions = numbers.iter().filter(|number| number.fract() != 0.0).count();
            tags.0
                .insert(name.clone(), Tag { values, runs: uses.len(), numbers: numbers.len(), fractions, is_setting });
        }
        tags
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(Text::as_str)
    }

    /// In the order of import, each once.
    pub fn values(&self, name: &str) -> &[Text] {
        self.0.get(name).map_or(&[], |tag| &tag.values)
    }

    /// Whether some run has a number for it.
    pub fn is_numeric(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tag| tag.numbers > 0)
    }

    /// Whether it tells one training from another, besides the seed.
    pub fn is_setting(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tag| tag.is_setting)
    }

    /// Whether it tells the runs of one recipe apart, and not one recipe from another.
    pub fn is_within_recipe(&self, by: &GroupBy) -> bool {
        matches!(by, GroupBy::Tag(name) if !self.is_setting(name))
    }

    /// Such as a loss: fractions, of which most runs have their own.
    pub fn is_measurement(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|tag| tag.fractions * 2 > tag.runs && tag.values.len() * 4 > tag.runs * 3)
    }
}

pub fn is_seed_or_progress(name: &str) -> bool {
    name == SEED_TAG || PROGRESS_TAGS.contains(&name)
}

pub fn progress_of(run: &RunAbout) -> [Option<&Text>; PROGRESS_TAGS.len()] {
    PROGRESS_TAGS.map(|tag| run.tags.get(tag))
}

pub fn number(value: &str) -> Option<f64> {
    value.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// As a path, a loss or a count of tokens does: most of its values belong to one stage of the training.
fn follows_progress(uses: &Uses, values: usize, stages: &[usize]) -> bool {
    let pairs = uses.iter().map(|&(run, value)| (stages[run], value)).unique().count();
    values * 4 > pairs * 3
}

fn is_name(value: &str) -> bool {
    number(value).is_none() && !["true", "false", "yes", "no"].iter().any(|flag| value.eq_ignore_ascii_case(flag))
}

/// Equal keys get equal numbers, from 0.
fn numbered<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut known = HashMap::new();
    let mut number = |key| {
        let next = known.len();
        *known.entry(key).or_insert(next)
    };
    keys.map(&mut number).collect()
}

/// Sets of runs that nothing so far tells apart.
struct Twins {
    set_of_run: Vec<usize>,
    sizes: Vec<usize>,
}

impl Twins {
    fn of(runs: &[RunRow], stages: &[usize]) -> Self {
        let abouts = runs.iter().map(|run| &run.about).zip(stages);
        let set_of_run = numbered(abouts.map(|(run, stage)| (&run.model, &run.method, run.tags.get(SEED_TAG), stage)));
        let mut sizes = vec![0; runs.len()];
        set_of_run.iter().for_each(|&set| sizes[set] += 1);
        Self { set_of_run, sizes }
    }

    /// Whether the tag parted any.
    fn part_by(&mut self, uses: &Uses) -> bool {
        let before = self.sizes.len();
        for ((set, _), runs) in uses.iter().map(|&(run, value)| ((self.set_of_run[run], value), run)).into_group_map() {
            if runs.len() < self.sizes[set] {
                self.sizes[set] -= runs.len();
                runs.iter().for_each(|&run| self.set_of_run[run] = self.sizes.len());
                self.sizes.push(runs.len());
            }
        }
        self.sizes.len() > before
    }
}
