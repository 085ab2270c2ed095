//! Reads an input to its end, as an import does.

use std::{io::Write, path::PathBuf};

use cascadeboard_formats::*;
use cascadeboard_model::{Answer, BenchmarkAbout, Change, Prediction, Sample, Task, Warning};
use cascadeboard_testing::in_repository;
pub use cascadeboard_testing::shared;

#[derive(Debug)]
pub struct Import<T> {
    pub format: Format,
    pub header: Header,
    pub combined: bool,
    pub folded_ids: bool,
    pub columns: Option<Columns>,
    pub records: Vec<T>,
    pub faults: Vec<LocatedError>,
    pub warnings: Vec<Warning>,
}

fn drain<T>(reading: Reading<T>) -> Result<Import<T>, LocatedError> {
    let (mut records, mut faults, mut warnings) = (Vec::new(), Vec::new(), Warnings::default());
    let may_hold_trials = !matches!(reading.format, Format::Native | Format::Table | Format::ServiceNow | Format::Wow);
    for pending in reading.batches {
        let batch = pending?.parse();
        assert!(may_hold_trials || (1..=BATCH_RECORDS).contains(&batch.records.len()));
        warnings.merge(batch.warnings);
        for record in batch.records {
            match record {
                Ok((_, record)) => records.push(record),
                Err(fault) => faults.push(fault),
            }
        }
    }
    let Reading { format, header, combined, folded_ids, columns, .. } = reading;
    Ok(Import { format, header, combined, folded_ids, columns, records, faults, warnings: warnings.into_list() })
}

pub struct Given {
    input: Input,
    pub options: Options,
    scratch: Vec<tempfile::TempDir>,
}

/// A file with no telling name, as an upload is.
pub fn file(content: impl AsRef<[u8]>) -> Given {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("upload");
    std::fs::write(&path, content).unwrap();
    Given { input: Input { path, label: "upload".into() }, options: Options::default(), scratch: vec![scratch] }
}

pub fn path(path: impl Into<PathBuf>) -> Given {
    Given { input: Input::at(path), options: Options::default(), scratch: Vec::new() }
}

pub fn example_path(name: &str) -> PathBuf {
    in_repository("examples/formats").join(name)
}

pub fn example(name: &str) -> Vec<u8> {
    std::fs::read(example_path(name)).unwrap()
}

pub fn example_text(name: &str) -> String {
    String::from_utf8(example(name))
        .unwrap_or_else(|legacy| legacy.as_bytes().iter().copied().map(char::from).collect())
}

pub fn folder(files: &[(&str, &[u8])]) -> Given {
    let scratch = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = scratch.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    let input = Input { path: scratch.path().into(), label: "folder".into() };
    Given { input, options: Options::default(), scratch: vec![scratch] }
}

pub fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

pub fn gzip(content: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(content).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(content: &[u8]) -> Vec<u8> {
    zstd::encode_all(content, 1).unwrap()
}

pub fn zip(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, content) in files {
        writer.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        writer.write_all(content).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Each change as `table.field:old>new`.
pub fn brief(changes: &[Change]) -> String {
    let brief = |change: &Change| format!("{}.{}:{}>{}", change.table, change.field, change.old, change.new);
    changes.iter().map(brief).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(message: impl AsRef<str>, part: &str) {
    assert!(message.as_ref().contains(part), "{:?} does not say {part:?}", message.as_ref());
}

impl<T> Import<T> {
    /// How often a warning that says `part` arose.
    pub fn warned(&self, part: &str) -> usize {
        self.warnings.iter().filter(|warning| warning.message.contains(part)).map(|warning| warning.count).sum()
    }
}

impl Import<Sample> {
    pub fn brief(&self) -> Vec<String> {
        self.records.iter().map(|sample| format!("{} [{}]", sample.id, brief(&sample.changes))).collect()
    }
}

impl KnownBenchmark for Import<Sample> {
    fn about(&self) -> &BenchmarkAbout {
        &self.header.benchmark
    }

    fn ids(&self) -> Vec<&str> {
        self.records.iter().map(|sample| sample.id.as_str()).collect()
    }

    fn truth(&self, id: &str) -> Option<&Answer> {
        self.records.iter().find(|sample| sample.id == id)?.truth.as_ref()?.parsed().ok()
    }

    fn changes(&self, id: &str) -> Option<usize> {
        self.records.iter().find(|sample| sample.id == id).map(|sample| sample.changes.len())
    }
}

impl Import<Prediction> {
    /// Each prediction as `id#trial answer`, or with its error for the answer.
    pub fn answers(&self) -> Vec<String> {
        let line = |it: &Prediction| {
            let answer = it.error.clone().or(it.answer.as_ref().map(|answer| answer.json().text()));
            format!("{}#{} {}", it.id, it.trial, answer.unwrap_or_else(|| brief(&it.changes)))
        };
        self.records.iter().map(line).collect()
    }

    pub fn brief(&self) -> Vec<String> {
        let line = |prediction: &Prediction| match prediction.failed() {
            true => format!("{} failed", prediction.id),
            false => format!("{} [{}]", prediction.id, brief(&prediction.changes)),
        };
        self.records.iter().map(line).collect()
    }
}

#[track_caller]
fn refusal<T>(import: Result<Import<T>, LocatedError>) -> String {
    let fault = import.map_or_else(Some, |import| import.faults.into_iter().next()).expect("it was not refused");
    format!("{fault}; {}", fault.help.as_ref().expect("a fault names the way out"))
}

impl Given {
    pub fn with(mut self, set: impl FnOnce(&mut Options)) -> Self {
        set(&mut self.options);
        self
    }

    pub fn task(self, task: Task) -> Self {
        self.with(|options| options.task = Some(task))
    }

    /// For a label benchmark with these classes.
    pub fn classes(self, classes: &[&str]) -> Self {
        let classes = std::sync::Arc::new(classes.iter().map(|class| class.to_string()).collect());
        self.task(Task::Label).with(|options| options.classes = classes)
    }

    pub fn try_run_of(&self, benchmark: &Import<Sample>) -> Result<Import<Prediction>, LocatedError> {
        drain(read_predictions(&self.input, &self.options)?.joining(benchmark)?)
    }

    pub fn column(self, ours: &str, theirs: &str) -> Self {
        self.with(|options| options.columns.push((ours.into(), theirs.into())))
    }

    pub fn actions(mut self, content: impl AsRef<[u8]>) -> Self {
        let actions = file(content);
        self.scratch.extend(actions.scratch);
        self.with(|options| options.actions = Some(actions.input))
    }

    /// The first fault, with its help.
    #[track_caller]
    pub fn benchmark_refusal(&self) -> String {
        refusal(self.try_benchmark())
    }

    #[track_caller]
    pub fn run_refusal(&self) -> String {
        refusal(self.try_run())
    }

    pub fn try_benchmark(&self) -> Result<Import<Sample>, LocatedError> {
        drain(read_samples(&self.input, &self.options)?)
    }

    pub fn try_run(&self) -> Result<Import<Prediction>, LocatedError> {
        drain(read_predictions(&self.input, &self.options)?)
    }

    #[track_caller]
    pub fn benchmark(&self) -> Import<Sample> {
        faultless(self.try_benchmark())
    }

    #[track_caller]
    pub fn run(&self) -> Import<Prediction> {
        faultless(self.try_run())
    }
}

#[track_caller]
fn faultless<T>(import: Result<Import<T>, LocatedError>) -> Import<T> {
    let import = import.unwrap();
    assert_eq!(import.faults, []);
    import
}
