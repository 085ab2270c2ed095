//! The completions of an agent's unfinished conversations, in a file beside the run, to be replayed when it resumes.

use std::{
    collections::HashMap,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::Mutex,
};

use cascadeboard_model::{Text, Usage};
use serde::{Deserialize, Serialize};

use super::{SavedPredictions, lines};
use crate::{Error, api::Completion, supervisor::lock};

#[derive(Serialize, Deserialize)]
struct Turn {
    id: Text,
    /// The hash of the request that was answered.
    after: u64,
    reply: Completion,
}

pub struct Turns {
    path: PathBuf,
    earlier: HashMap<(Text, u64), Completion>,
    /// Made when the first turn is kept.
    file: Mutex<Option<File>>,
}

impl Turns {
    pub fn open(run: &Path, run_is_new: bool, earlier: &SavedPredictions) -> Result<Self, Error> {
        let path = run.with_added_extension("turns");
        let mut turns = Self { path: path.clone(), earlier: HashMap::new(), file: Mutex::new(None) };
        if run_is_new {
            turns.discard()?;
        } else if path.exists() {
            let mut file = lines::open(&path).map_err(Error::writing(&path))?;
            let (length, _) = lines::read(&file, &path, |_, line| {
                // A damaged turn is only asked again.
                let turn = serde_json::from_slice::<Turn>(line).ok();
                let turn = turn.filter(|turn| !earlier.answers.contains_key(&turn.id));
                turns.earlier.extend(turn.map(|turn| ((turn.id, turn.after), turn.reply)));
                Ok(())
            })?;
            lines::cut(&mut file, length).map_err(Error::writing(&path))?;
            turns.file = Mutex::new(Some(file));
        }
        Ok(turns)
    }

    /// What earlier commands paid for conversations that have no answer yet.
    pub fn spent(&self) -> impl Iterator<Item = Usage> {
        self.earlier.values().map(|reply| reply.spent)
    }

    pub fn replay(&self, id: &Text, after: u64) -> Option<Completion> {
        self.earlier.get(&(id.clone(), after)).cloned()
    }

    pub fn keep(&self, id: &Text, after: u64, reply: &Completion) -> Result<(), Error> {
        let turn = Turn { id: id.clone(), after, reply: reply.clone() };
        let mut slot = lock(&self.file);
        let file = slot.take().map_or_else(|| lines::open(&self.path), Ok).map_err(Error::writing(&self.path))?;
        lines::append(slot.insert(file), &turn).map_err(Error::writing(&self.path))
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.file).is_none()
    }

    pub fn discard(&self) -> Result<(), Error> {
        lock(&self.file).take();
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(Error::writing(&self.path)(error)),
            _ => Ok(()),
        }
    }
}
