//! What is gathered while the inputs of one benchmark or run are read.

use std::path::Path;

use cascadeboard_formats::{Header, Input, LocatedError, Place, Reading, Skipping, Warnings};
use cascadeboard_model::{Json, Keyword, Name, Provenance};
use serde::Serialize;

use super::{ColumnMapping, Imported, Settings, Summary};
use crate::{BenchmarkRow, Error, Refusal, Result};

const PREVIEWED: usize = 3;

#[derive(Default)]
pub struct Intake {
    /// The header of the first input that has one.
    pub header: Header,
    pub refusal: Refusal,
    pub warnings: Warnings,
    pub changes: usize,
    pub retries: usize,
    formats: Vec<&'static str>,
    sources: Vec<String>,
    first_label: String,
    is_combined: bool,
    columns: Option<ColumnMapping>,
    preview: Vec<Json>,
}

impl Intake {
    pub fn open<T>(&mut self, label: &str, reading: &Reading<T>) {
        if self.header == Header::default() {
            self.header = reading.header.clone();
        }
        if self.sources.is_empty() {
            self.first_label = label.into();
        }
        self.is_combined |= reading.combined;
        if self.columns.is_none() {
            self.columns = reading.columns.clone().map(|columns| ColumnMapping {
                headers: columns.headers,
                mapped: columns.mapped.into_iter().collect(),
            });
        }
        if !self.formats.contains(&reading.format.key()) {
            self.formats.push(reading.format.key());
        }
        self.sources.push(Path::new(label).file_name().map_or(label.into(), |name| name.to_string_lossy().into()));
    }

    pub fn wants_preview(&self, settings: &Settings) -> bool {
        settings.dry_run && self.preview.len() < PREVIEWED
    }

    pub fn preview(&mut self, records: &[impl Serialize]) {
        let room = PREVIEWED.saturating_sub(self.preview.len());
        self.preview.extend(records.iter().take(room).map(Json::of));
    }

    /// Fails if there were faults that may not be skipped, or nothing is left.
    pub fn check(&mut self, settings: &Settings, noun: &str) -> Result<()> {
        let may_skip = settings.skip_bad && self.refusal.good > 0 && self.refusal.skipping != Skipping::Refused;
        if self.refusal.total > 0 && !may_skip {
            return Err(Error::Refused(Box::new(std::mem::take(&mut self.refusal))));
        }
        if self.refusal.good == 0 {
            // The warnings say why records were left out.
            let warnings = std::mem::take(&mut self.warnings).into_list();
            let why: String = warnings.iter().map(|warning| format!("; {}", warning.message)).collect();
            let cause = format!("it holds no {noun}{why}");
            return Err(LocatedError::new(Place::File(self.first_label.as_str().into()), cause).into());
        }
        Ok(())
    }

    /// The first of `given` and `in_header`, or else the first input's name without its extensions.
    pub fn name(&self, given: Option<&Name>, in_header: Option<&String>) -> Result<Name> {
        const EXTENSIONS: [&str; 12] =
            ["gz", "zst", "zstd", "zip", "jsonl", "ndjson", "json", "csv", "tsv", "xlsx", "xml", "eval"];
        let mut stem = self.sources.first().map_or("", String::as_str);
        while let Some((rest, _)) =
            stem.rsplit_once('.').filter(|(_, last)| EXTENSIONS.contains(&&*last.to_lowercase()))
        {
            stem = rest;
        }
        let of_file = Some(stem).filter(|_| ![Input::STANDARD, Input::UPLOAD].contains(&self.first_label.as_str()));
        let name = given.map(|name| &**name).or(in_header.map(String::as_str)).or(of_file);
        Ok(name
            .ok_or_else(|| Error::invalid("it has no name", "give it one with --name, or ?name= in the API"))?
            .parse()?)
    }

    pub fn provenance(&self) -> Provenance {
        Provenance {
            format: self.formats.join(", "),
            sources: self.sources.clone(),
            skipped: self.refusal.total,
            retries: self.retries,
            warnings: self.warnings.clone().into_list(),
        }
    }

    /// The caller fills in `id`, `url` and `new`, and a run's figures.
    pub fn into_summary(self, kind: Imported, name: &Name, benchmark: &BenchmarkRow, settings: &Settings) -> Summary {
        Summary {
            kind,
            id: String::new(),
            name: (**name).into(),
            slug: benchmark.slug.clone(),
            url: String::new(),
            task: benchmark.task,
            simulated: benchmark.about.simulated,
            new: true,
            dry_run: settings.dry_run,
            records: self.refusal.good,
            changes: self.changes,
            provenance: self.provenance(),
            faults: self.refusal.faults.iter().map(LocatedError::to_string).collect(),
            coverage: None,
            metrics: Default::default(),
            combined: self.is_combined,
            columns: self.columns,
            preview: self.preview,
        }
    }
}
