//! The output: a native run, to which each prediction is added as it comes.

use std::{
    collections::{HashMap, HashSet},
    fs::{self, File, TryLockError},
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    path::PathBuf,
    sync::Mutex,
};

use cascadeboard_formats::native::write_line;
use cascadeboard_model::{Change, Extra, Json, Prediction, Text, Usage, count};
use serde::{Deserialize, de::IgnoredAny};

use super::{Header, lines};
use crate::{Error, Settings, supervisor::lock};

const HEADER_START: &[u8] = br#"{"run":{"name":"#;
const ELSEWHERE: &str = "give --out another file, or delete this one to start again";

/// What earlier commands left in the file.
#[derive(Default)]
pub struct SavedPredictions {
    /// Holds only what a rollout needs. An unreadable answer counts as answered: asking again would be a second chance.
    pub answers: HashMap<Text, (Prediction, Usage)>,
    pub failed_calls: HashSet<Text>,
    /// What the server billed for each of those that it billed for.
    pub billed_errors: Vec<Usage>,
    /// How many of the answers are to a prompt that the server seems to have cut.
    pub truncated: usize,
}

#[derive(Deserialize)]
struct SavedLine {
    id: Text,
    changes: Vec<SavedChange>,
    error: Option<String>,
    output: Option<IgnoredAny>,
    #[serde(default)]
    prompt_truncated: bool,
    billed_errors: Option<Usage>,
    #[serde(flatten)]
    spent: Usage,
}

#[derive(Deserialize)]
struct SavedChange {
    table: Text,
    record: Option<Text>,
    field: Text,
    old: Text,
    new: Text,
}

impl SavedPredictions {
    fn add(&mut self, SavedLine { id, changes, error, output, prompt_truncated, billed_errors, spent }: SavedLine) {
        if error.is_some() && output.is_none() {
            self.failed_calls.insert(id);
            self.billed_errors.extend(billed_errors);
            return;
        }
        self.truncated += usize::from(prompt_truncated);
        let change =
            |row: SavedChange| Change { record: row.record, ..Change::new(&row.table, &row.field, &row.old, &row.new) };
        let changes = changes.into_iter().map(change).collect();
        self.answers.insert(id, (Prediction { changes, error, ..Prediction::default() }, spent));
    }

    /// Why a job that asks only `ids` cannot resume this file: the file would keep predictions for other samples.
    fn surplus(&self, ids: &HashSet<Text>) -> Option<String> {
        let held: HashSet<_> = self.answers.keys().chain(&self.failed_calls).collect();
        let surplus = held.into_iter().filter(|id| !ids.contains(*id)).count();
        (surplus > 0).then(|| format!("it has {} that this --limit or --split leaves out", count(surplus, "sample")))
    }

    pub fn is_empty(&self) -> bool {
        self.answers.is_empty() && self.failed_calls.is_empty()
    }
}

pub struct RunFile {
    path: PathBuf,
    file: Mutex<File>,
    /// Whether the file was begun by this job.
    pub is_new: bool,
}

impl RunFile {
    /// Leaves a file untouched unless it is empty or an earlier part of the same run.
    pub fn open(settings: &Settings, header: &Header, ids: &HashSet<Text>) -> Result<(Self, SavedPredictions), Error> {
        let path = &settings.out;
        if path.exists() && !path.is_file() {
            return Err(Error::in_file(path, "this is not a plain file", "give --out the name of a file"));
        }
        let mut file = lines::open(path).map_err(Error::writing(path))?;
        // Some network file systems have no locks, which is no reason to refuse them.
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            let help = "wait for it to end, or give --out another file";
            return Err(Error::in_file(path, "another command is writing this run", help));
        }
        let foreign = || Error::in_file(path, "the file is there already, and is no language model's run", ELSEWHERE);
        let (mut earlier, mut saved) = (SavedPredictions::default(), None);
        let (length, torn) = lines::read(&file, path, |number, line| {
            if number == 1 {
                saved = Some(Header::read(line).ok_or_else(foreign)?);
            } else if !line.trim_ascii().is_empty() {
                earlier.add(serde_json::from_slice(line).map_err(|_| {
                    let help = "delete that line, and its sample is asked again";
                    Error::on_line(path, number, "the line is not a prediction", help)
                })?);
            }
            Ok(())
        })?;
        if length == 0 && !torn.iter().zip(HEADER_START).all(|(found, wanted)| found == wanted) {
            return Err(foreign());
        }
        let conflict = saved.as_ref().and_then(|saved| header.conflict(saved)).or_else(|| earlier.surplus(ids));
        // A file of only failed calls is not worth keeping, and the new settings may be what fixes them.
        if let Some(conflict) = conflict.as_ref().filter(|_| !earlier.answers.is_empty()) {
            let help = format!("go on with the same settings, or {ELSEWHERE}");
            return Err(Error::in_file(path, format!("this run was begun otherwise: {conflict}"), help));
        }
        let is_new = length == 0 || conflict.is_some();
        lines::cut(&mut file, if is_new { 0 } else { length }).map_err(Error::writing(path))?;
        if is_new {
            earlier = SavedPredictions::default();
            header.write(&mut file).map_err(Error::writing(path))?;
        } else if let Some(repriced) = saved.and_then(|saved| header.repriced(saved)) {
            file = reprice(&file, &repriced, settings).map_err(Error::writing(path))?;
        }
        Ok((Self { path: path.into(), file: Mutex::new(file), is_new }, earlier))
    }

    pub fn add(&self, prediction: &Prediction) -> Result<(), Error> {
        lines::append(&mut lock(&self.file), prediction).map_err(Error::writing(&self.path))
    }

    pub fn close(self) -> Result<(), Error> {
        lock(&self.file).sync_all().map_err(Error::writing(&self.path))
    }

    pub fn discard(self) -> Result<(), Error> {
        fs::remove_file(&self.path).map_err(Error::writing(&self.path))
    }
}

/// Writes the run anew under `header`, with a cost for each prediction that had none. The new file takes the old one's
/// place only once it is whole.
fn reprice(mut old: &File, header: &Header, settings: &Settings) -> io::Result<File> {
    let path = fs::canonicalize(&settings.out)?;
    let draft = path.with_added_extension("repriced");
    let new = File::create(&draft)?;
    // As in `open`, there may be no locks.
    _ = new.try_lock();
    _ = new.set_permissions(old.metadata()?.permissions());
    let mut out = BufWriter::new(new);
    header.write(&mut out)?;
    old.rewind()?;
    for line in BufReader::new(old).lines().skip(1) {
        let line = line?;
        let unpriced = serde_json::from_str::<Usage>(&line).ok().filter(|usage| usage.cost_usd.is_none());
        match unpriced.and_then(|usage| settings.priced(usage).cost_usd) {
            Some(cost) => {
                let mut prediction: Extra = serde_json::from_str(&line)?;
                prediction.insert("cost_usd".into(), Json::of(&cost));
                write_line(&mut out, &prediction)?;
            }
            None => writeln!(out, "{line}")?,
        }
    }
    let new = out.into_inner()?;
    new.sync_all()?;
    fs::rename(draft, path).map(|()| new)
}
