//! Makes the next version of a benchmark. The earlier one stays as it is, so that links to it keep their figures.

use std::{collections::HashMap, sync::Arc};

use cascadeboard_formats::Place;
use cascadeboard_model::{Name, RunId, Warning, quoted};
use cascadeboard_store::{Entry, LabelContent, NewBenchmark, Note, RunRow};

use super::{BenchmarkImport, ImportAttempt, draft::RunDraft, predictions::stored_predictions, samples::Purpose};
use crate::{
    Benchmark, Error, Result,
    data::{Index, Scorer},
    ids, labels,
};

impl ImportAttempt<'_> {
    /// It follows the latest version of the benchmark that `revises` names.
    pub(super) fn add_revision(&mut self, request: &BenchmarkImport, revises: &str) -> Result<()> {
        let earlier = self.board.latest_version(self.board.benchmark(revises)?);
        let name = request.name.clone().map_or_else(|| self.next_name(&earlier), Ok)?;
        let later =
            self.add_benchmark(&BenchmarkImport { name: Some(name), ..request.clone() }, Purpose::Revising(&earlier))?;
        if self.benchmark.is_none() {
            return Ok(());
        }
        let mut summaries = std::mem::take(&mut self.summaries);
        let (raw, mut warnings, mut runs) = (later.cache.raw()?, Vec::new(), HashMap::new());
        let scorer = Scorer::new(&raw.samples)?;
        let added = scorer.index.ids.difference(&earlier.cache.samples.index()?.ids).count();
        if added == scorer.index.len() {
            let message = format!("it has no sample in common with {}", quoted(&earlier.row.name));
            return Err(Error::invalid(message, "a sample keeps its id from version to version: check the file"));
        }
        if added > 0 && !earlier.runs.is_empty() {
            let message =
                format!("a sample is not in {}, so no run has a prediction for it", quoted(&earlier.row.name));
            warnings.push(Warning { message, count: added });
        }
        for run in &earlier.runs {
            match self.carry_run(&earlier, run, &later, &scorer)? {
                Some(id) => _ = runs.insert(run.id.clone(), id),
                None => {
                    let message =
                        format!("the run {} has none of the new samples, and stays behind", quoted(&run.name));
                    warnings.push(Warning { message, count: 1 });
                }
            }
        }

        // Scoring may have taken minutes, in which notes were written.
        self.board.refresh()?;
        let earlier = self.board.benchmark(&earlier.row.slug)?;
        if let Some(NewBenchmark { row, notes, labels, .. }) = &mut self.benchmark {
            let carrier = Carrier { benchmark: &later, index: scorer.index, runs: &runs };
            *notes = earlier.notes.iter().filter_map(|note| carrier.note(note)).collect();
            *labels = earlier.entries.labels.iter().map(|label| carrier.label(label)).collect();
            let message = format!(
                "a note stays on {}, since its sample or run is not in {}",
                quoted(&earlier.row.name),
                quoted(&row.name)
            );
            warnings.extend(
                Some(Warning { message, count: earlier.notes.len() - notes.len() }).filter(|left| left.count > 0),
            );
            warnings.extend(earlier.labels().of_samples().filter_map(|label| {
                let count = label.samples.iter().filter(|sample| scorer.index.find(sample).is_none()).count();
                let message =
                    format!("a sample with the label {} is not in {}", quoted(&label.name), quoted(&row.name));
                (count > 0).then_some(Warning { message, count })
            }));
        }
        summaries.iter_mut().for_each(|summary| summary.provenance.warnings.append(&mut warnings));
        self.summaries.append(&mut summaries);
        Ok(())
    }

    /// `NAME-v2` after `NAME`, and `NAME-v3` after that.
    fn next_name(&self, earlier: &Benchmark) -> Result<Name> {
        let name = &*earlier.row.name;
        let numbered = name.rsplit_once("-v").and_then(|(stem, number)| Some((stem, number.parse::<u32>().ok()?)));
        let ((stem, number), all) = (numbered.unwrap_or((name, 1)), self.board.benchmarks());
        let mut names = (u64::from(number) + 1..).map(|number| format!("{stem}-v{number}"));
        Ok(names.find(|name| all.iter().all(|other| *other.row.name != **name)).unwrap_or_default().parse()?)
    }

    /// Returns the id that the run has in `later`, unless that has none of its samples.
    fn carry_run(
        &mut self,
        earlier: &Benchmark,
        run: &RunRow,
        later: &Benchmark,
        scorer: &Scorer,
    ) -> Result<Option<RunId>> {
        let label: Arc<str> = format!("run {}", quoted(&run.name)).into();
        let reading =
            stored_predictions(earlier, run, Place::File(label.clone()), Some(later.cache.samples.index()?.clone()));
        let mut draft = RunDraft::new(later, scorer, &self.spool);
        draft.read(&label, reading, &self.spool, false)?;
        if draft.intake.refusal.good == 0 {
            return Ok(None);
        }
        draft.intake.check(self.settings, "predictions")?;
        self.finish(draft.build_columns()?, Some(&run.name), run.about.clone())?;
        Ok(self.runs.last_mut().map(|new| {
            let RunRow { id, benchmark, blocks, .. } = new.row.clone();
            new.row = RunRow { id, benchmark, blocks, ..run.clone() };
            new.row.id.clone()
        }))
    }
}

/// Moves notes and labels to the next version.
struct Carrier<'a> {
    benchmark: &'a Benchmark,
    index: &'a Index,
    /// Each run's new id, by its old one.
    runs: &'a HashMap<RunId, RunId>,
}

impl Carrier<'_> {
    fn note(&self, note: &Note) -> Option<Note> {
        let (mut note, benchmark) = (note.clone(), &self.benchmark.row.id);
        note.content.sample.as_ref().map_or(Some(0), |sample| self.index.find(sample))?;
        if let Some(run) = &mut note.run {
            *run = self.runs.get(run)?.clone();
        }
        let new_id = |id: &str| ids::id_of(&format!("{benchmark} {id}"));
        note.content.reply_to = note.content.reply_to.as_deref().map(new_id);
        Some(Note { id: new_id(&note.id), benchmark: benchmark.clone(), ..note })
    }

    fn label(&self, label: &Entry<LabelContent>) -> Entry<LabelContent> {
        let (mut content, benchmark) = (label.content.clone(), &self.benchmark.row.id);
        for (run, samples) in std::mem::take(&mut content.samples) {
            let run = self.runs.get(run.as_str()).map_or(run, ToString::to_string);
            content
                .samples
                .entry(run)
                .or_default()
                .extend(samples.into_iter().filter(|sample| self.index.find(sample).is_some()));
        }
        content.samples.retain(|_, samples| !samples.is_empty());
        Entry::new(labels::id_of(benchmark, &content.name), benchmark.clone(), content, label.created.clone())
    }
}
