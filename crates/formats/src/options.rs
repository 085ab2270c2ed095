//! How to read an input.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use crate::{AnswerSpec, Format, Input, Progress, TextEncoding};

#[derive(Debug, Clone)]
pub struct Options {
    /// Overrides recognition by content.
    pub format: Option<Format>,
    /// The formats of single inputs, by their paths. They override `format`.
    pub formats: BTreeMap<PathBuf, Format>,
    /// The encoding of text with no byte-order mark, which is otherwise guessed. It does not apply to `actions`.
    pub encoding: Option<TextEncoding>,
    /// What the benchmark asks, where that is known. Otherwise the file says, and the default is `cascade`.
    pub task: Option<cascadeboard_model::Task>,
    /// A label benchmark's classes, by which a model's text is read.
    pub classes: Arc<BTreeSet<String>>,
    /// The most bytes that one input may hold after decompression.
    pub max_bytes: u64,
    pub progress: Progress,
    /// Which of a table's headers holds each of our columns, as (ours, theirs). Ours is one of [`COLUMN_NAMES`].
    ///
    /// [`COLUMN_NAMES`]: crate::COLUMN_NAMES
    pub columns: Vec<(String, String)>,
    /// The column whose value tells which sample a row belongs to.
    pub group_by: Option<String>,
    /// A list of `{id, action, start, end}`, whose times cut an audit log into samples.
    pub actions: Option<Input>,
    /// An input that is no table is read without `columns`, `group_by` and `actions`, where it would be refused.
    pub mixes_formats: bool,
}

impl Options {
    pub(crate) fn for_input(&self, input: &Input) -> Self {
        Self { format: self.formats.get(&input.path).copied().or(self.format), ..self.clone() }
    }

    pub(crate) fn answer_spec(&self) -> AnswerSpec {
        AnswerSpec { task: self.task.unwrap_or_default(), classes: self.classes.clone() }
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            format: None,
            formats: BTreeMap::new(),
            mixes_formats: false,
            encoding: None,
            task: None,
            classes: Arc::default(),
            max_bytes: 4 << 30,
            progress: Progress::default(),
            columns: Vec::new(),
            group_by: None,
            actions: None,
        }
    }
}
