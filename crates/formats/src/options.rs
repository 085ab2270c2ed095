//! How to read an input.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use crate::{AnswerSpec, Clock, Format, Input, Progress, TextEncoding};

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
    /// Which of a table's headers or paths holds each of our columns, as (ours, theirs). Ours is one of [`COLUMN_NAMES`],
    /// a list's name, or `tags.NAME`.
    ///
    /// [`COLUMN_NAMES`]: crate::COLUMN_NAMES
    pub columns: Vec<(String, String)>,
    /// The column whose value tells which sample a row belongs to.
    pub group_by: Option<String>,
    /// A list of `{id, action, start, end}`, whose times cut an audit log into samples.
    pub actions: Option<Input>,
    /// The longest pause within one sample of an audit log, in seconds.
    pub cut_after: Option<u32>,
    /// The users whose rows are left out.
    pub ignored_users: Vec<String>,
    /// The accounts, beside `system`, whose rows follow from other users' actions.
    pub system_users: Vec<String>,
    /// The table of every change, for a log with no such column.
    pub table: Option<String>,
    pub clock: Clock,
    /// An input that is no table is read without the options for tables, where it would be refused.
    pub mixes_formats: bool,
}

impl Options {
    pub(crate) fn for_input(&self, input: &Input) -> Self {
        Self { format: self.formats.get(&input.path).copied().or(self.format), ..self.clone() }
    }

    /// The flag of the first option that is given and that only a table can use.
    pub(crate) fn table_flag(&self) -> Option<&'static str> {
        let flags = [
            ("--column", !self.columns.is_empty()),
            ("--table", self.table.is_some()),
            ("--ignore-user", !self.ignored_users.is_empty()),
            ("--system-user", !self.system_users.is_empty()),
            ("--time-zone", self.clock.zone.is_some()),
            ("--date-order", self.clock.date_order.is_some()),
        ];
        self.grouping_flags().chain(given(flags)).next()
    }

    /// The flags that are given of those that say how rows become samples.
    pub(crate) fn grouping_flags(&self) -> impl Iterator<Item = &'static str> {
        given([
            ("--group-by", self.group_by.is_some()),
            ("--actions", self.actions.is_some()),
            ("--cut-after", self.cut_after.is_some()),
        ])
    }

    pub(crate) fn answer_spec(&self) -> AnswerSpec {
        AnswerSpec { task: self.task.unwrap_or_default(), classes: self.classes.clone() }
    }
}

fn given<const N: usize>(flags: [(&'static str, bool); N]) -> impl Iterator<Item = &'static str> {
    flags.into_iter().filter_map(|(flag, is_given)| is_given.then_some(flag))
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
            cut_after: None,
            ignored_users: Vec::new(),
            system_users: Vec::new(),
            table: None,
            clock: Clock::default(),
        }
    }
}
