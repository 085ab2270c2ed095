//! Imports the samples of a benchmark.

use std::{collections::hash_map::Entry, sync::Arc};

use cascadeboard_formats::{Batch, Input, LocatedError, Options, Pending, Place, Reading, Skipping, read_samples};
use cascadeboard_model::{InstanceConfiguration, Keyword, Params, Sample, Task, Text, quoted};
use cascadeboard_store::{self as store, BenchmarkRow, NewBenchmark, block::Block};
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::{BenchmarkImport, ImportAttempt, Imported, Summary, equality, intake::Intake};
use crate::{
    Benchmark, Error, Page, Refusal, Result,
    data::{BenchmarkCache, Blocks, Scorer},
    ids, pipeline,
};

/// Where each id was first seen, and in a combined file a hash of its truth.
type FirstOccurrences = HashMap<Text, (Place, u64)>;

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Itself,
    /// The inputs are runs that hold the truth, so their name and description are not the benchmark's.
    ForRuns,
    /// It is the version after this one.
    Revising(&'a Arc<Benchmark>),
}

impl ImportAttempt<'_> {
    pub(super) fn options(&self, task: Option<Task>) -> Options {
        Options { task: task.or(self.settings.task), ..self.settings.reading.clone() }
    }

    pub(super) fn add_benchmark(&mut self, request: &BenchmarkImport, purpose: Purpose) -> Result<Arc<Benchmark>> {
        let (mut intake, mut seen, first_block) = (Intake::default(), FirstOccurrences::default(), self.spool.end());
        let earlier = if let Purpose::Revising(earlier) = purpose { Some(earlier) } else { None };
        let mut task = self.settings.task.or(earlier.map(|earlier| earlier.row.task));
        for (input, split) in &request.inputs {
            let reading = read_samples(input, &self.options(task))?;
            intake.open(&input.label, &reading);
            let task = *task.get_or_insert(reading.header.task.unwrap_or_default());
            if let Some(earlier) = earlier.filter(|earlier| {
                [Some(task), reading.header.task].iter().flatten().any(|own| *own != earlier.row.task)
            }) {
                let message = format!(
                    "{} is of the {} task, and this is of another",
                    quoted(&earlier.row.name),
                    earlier.row.task.key()
                );
                return Err(Error::invalid(message, "import it as a benchmark of its own, without --revises"));
            }
            self.read_samples(reading, task, split.as_deref(), &mut seen, &mut intake)?;
        }
        intake.check(self.settings, "samples")?;

        let name = intake.name(request.name.as_ref(), intake.header.benchmark_name.as_ref())?;
        let mut about = intake.header.benchmark.clone();
        if let Some(earlier) = earlier.map(|earlier| earlier.row.about.clone()) {
            about.simulated |= earlier.simulated;
            about.description = Some(about.description).filter(|own| !own.is_empty()).unwrap_or(earlier.description);
            about.tags = earlier.tags.into_iter().chain(about.tags).collect();
            if let Some((key, configuration)) =
                earlier.extra.into_iter().find(|(key, _)| key == InstanceConfiguration::KEY)
            {
                about.extra.entry(key).or_insert(configuration);
            }
        }
        if !matches!(purpose, Purpose::ForRuns) {
            about.description = self.settings.description.clone().unwrap_or(about.description);
            about.tags.extend(self.settings.tags.clone());
        }
        let others = self.board.benchmarks();
        let row = BenchmarkRow {
            id: ids::new_id(),
            slug: ids::slug_for(&name, |slug| others.iter().any(|other| other.row.slug == slug)),
            name,
            task: task.unwrap_or_default(),
            samples: intake.refusal.good,
            blocks: self.spool.end() - first_block,
            about,
            provenance: intake.provenance(),
            created: ids::now(),
            revises: earlier.map(|earlier| earlier.row.id.clone()),
        };
        let blocks = Blocks::spooled(&self.spool, first_block, row.blocks, row.task);
        let configuration = row.about.extra.get(InstanceConfiguration::KEY);
        let is_same = |other: &Benchmark| {
            let has_other_rules =
                configuration.is_some() && configuration != other.row.about.extra.get(InstanceConfiguration::KEY);
            Ok::<_, Error>(
                !has_other_rules && equality::same::<Sample>((&other.cache.samples.blocks, None), (&blocks, None))?,
            )
        };
        let benchmark = match others.into_iter().find(|other| other.row.name == row.name) {
            _ if let Some(earlier) = earlier
                && is_same(earlier)? =>
            {
                earlier.clone()
            }
            None => {
                self.benchmark =
                    Some(NewBenchmark { row: row.clone(), first_block, notes: Vec::new(), labels: Vec::new() });
                let cache = Arc::new(BenchmarkCache::new(&row, blocks, &self.board.database));
                Arc::new(Benchmark::new(row, Vec::new(), Vec::new(), cache))
            }
            Some(existing) if earlier.is_none() && existing.row.task == row.task && is_same(&existing)? => existing,
            Some(_) => return Err(store::Error::NameTaken { kind: "benchmark", name: (*row.name).into() }.into()),
        };
        let BenchmarkRow { id, slug, name, .. } = benchmark.row.clone();
        let url = self.board.urls.public(&self.board.urls.page(&slug, Page::Leaderboard, &Params::default()));
        let summary = intake.into_summary(Imported::Benchmark, &name, &benchmark.row, self.settings);
        self.summaries.push(Summary { id: id.into(), url, new: self.benchmark.is_some(), ..summary });
        Ok(benchmark)
    }

    fn read_samples(
        &self,
        reading: Reading<Sample>,
        task: Task,
        split: Option<&str>,
        seen: &mut FirstOccurrences,
        intake: &mut Intake,
    ) -> Result<()> {
        let combined = reading.combined;
        let parse = |pending: Pending<Sample>| {
            let Batch { records, warnings } = pending.parse();
            let (mut samples, mut places) = (Vec::new(), Vec::new());
            for record in records {
                places.push(record.and_then(|(place, mut sample)| {
                    // The task that was asked for may not be the one that the format has.
                    sample.read_as(task);
                    let truth = sample.truth_for(task).map_err(|cause| LocatedError::new(place.clone(), cause))?;
                    let parts =
                        sample.changes.iter().map(|change| (&change.table, &change.field, &change.old, &change.new));
                    let hash = if combined {
                        xxh3_64(format!("{truth:?}{:?}", parts.collect::<Vec<_>>()).as_bytes())
                    } else {
                        0
                    };
                    sample.split = split.map(Into::into).or(sample.split);
                    samples.push(sample);
                    Ok((place, hash))
                }));
            }
            Ok((Block::encode(&samples)?, samples, places, warnings))
        };
        pipeline::in_order(reading.batches.map(|batch| Ok(batch?)), parse, |(block, samples, places, warnings)| {
            intake.warnings.merge(warnings);
            let parsed = samples.len();
            let kept = keep_new(samples, places, combined, seen, &mut intake.refusal);
            intake.changes += kept.iter().map(|sample| sample.changes.len()).sum::<usize>();
            if intake.wants_preview(self.settings) {
                intake.preview(&kept);
            }
            if !kept.is_empty() {
                self.spool.push(&if kept.len() == parsed { block } else { Block::encode(&kept)? })?;
            }
            Ok(())
        })
    }

    /// Refuses a combined file whose truth is not the benchmark's. Its other faults show when it is read as a run.
    pub(super) fn check_truth(
        &self,
        input: &Input,
        options: &Options,
        benchmark: &Benchmark,
        scorer: &Scorer,
    ) -> Result<()> {
        let options = Options { progress: Default::default(), ..options.clone() };
        let disagreements = |pending: Pending<Sample>| {
            let for_the_task = |(place, mut sample): (Place, Sample)| {
                sample.read_as(scorer.task);
                (place, sample)
            };
            let differs = |(_, sample): &(Place, Sample)| {
                scorer.index.find(&sample.id).is_some_and(|own| !scorer.agrees(own, sample))
            };
            let fault = |(place, sample): (Place, Sample)| {
                let (id, name) = (quoted(&sample.id), quoted(&benchmark.row.name));
                LocatedError::new(place, format!("the truth of sample {id} is not the one in benchmark {name}"))
                    .with_help("import the corrected truth with `import benchmark --revises`, or give --benchmark another name")
            };
            Ok(pending
                .parse()
                .records
                .into_iter()
                .flatten()
                .map(for_the_task)
                .filter(differs)
                .map(fault)
                .collect::<Vec<_>>())
        };
        let mut refusal = Refusal::default();
        pipeline::in_order(read_samples(input, &options)?.batches.map(|batch| Ok(batch?)), disagreements, |faults| {
            faults.into_iter().for_each(|fault| refusal.add(fault));
            Ok(())
        })?;
        if refusal.total > 0 { Err(Error::Refused(Box::new(refusal))) } else { Ok(()) }
    }
}

/// Drops each sample whose id came before. That is a fault, unless a combined file repeats a truth for another trial.
fn keep_new(
    samples: Vec<Sample>,
    places: Vec<Result<(Place, u64), LocatedError>>,
    combined: bool,
    seen: &mut FirstOccurrences,
    refusal: &mut Refusal,
) -> Vec<Sample> {
    let (mut samples, mut kept) = (samples.into_iter(), Vec::new());
    for place in places {
        let (place, truth) = match place {
            Ok(found) => found,
            Err(fault) => {
                refusal.add(fault);
                continue;
            }
        };
        let Some(sample) = samples.next() else { break };
        match seen.entry(sample.id.clone()) {
            Entry::Vacant(entry) => {
                entry.insert((place, truth));
                kept.push(sample);
            }
            Entry::Occupied(first) if combined && first.get().1 == truth => {}
            Entry::Occupied(first) => {
                let how = if combined { "has another truth at" } else { "is also at" };
                let cause = format!("sample {} {how} {}", quoted(&sample.id), first.get().0);
                // Nothing says that the first of the two has the right truth.
                let fault = LocatedError::new(place, cause).with_skipping(Skipping::Harmful);
                refusal.add(fault.with_help("give each sample an id of its own"));
            }
        }
    }
    refusal.good += kept.len();
    kept
}
