//! Turns an import's parameters into a call of the board. The command line, the API and the page all come this way.

use std::{collections::BTreeMap, path::PathBuf};

use cascadeboard_board::{
    Board, Error, Result,
    import::{BenchmarkImport, RunImport, Settings, Summary},
};
use cascadeboard_formats::{
    Clock, DateOrder, Format, Input, Options, Progress, TextEncoding, UnknownEncoding, pause_seconds,
};
use cascadeboard_model::{Name, Params, Query, Rollout, Task, query, quoted};

query! {
    pub struct ImportQuery {
        /// The default is the name that the file gives itself.
        name: Option<String>,
        /// What messages call a body that is one file.
        filename: Option<String>,
        /// Overrides recognition by content.
        "as" => format: Option<Format>,
        /// Of text with no byte-order mark, such as `windows-1250`. The default is told from the content.
        encoding: Option<String>,
        /// Of a new benchmark.
        task: Option<Task>,
        /// Overrides the file's.
        description: Option<String>,
        /// `NAME=VALUE`.
        "tag" => tags: Vec<String>,
        /// `OURS=THEIRS`: which of a table's headers, or which path into nested JSON, holds one of our columns.
        "column" => columns: Vec<String>,
        /// The column that tells which sample an audit row belongs to.
        group_by: Option<String>,
        /// Cut an audit log into samples after each pause longer than this, such as `5s`.
        cut_after: Option<String>,
        /// Leave out this user's rows. Commas separate several.
        "ignore_user" => ignored_users: Vec<String>,
        /// An account, beside `system`, whose rows follow from other users' actions. Commas separate several.
        "system_user" => system_users: Vec<String>,
        /// The table of every change, for a log with no such column.
        table: Option<String>,
        /// Of a log's times that name none, such as `+01:00` or `Europe/Berlin`. The default is UTC.
        time_zone: Option<String>,
        /// Of a log's dates that could have the day or the month first.
        date_order: Option<DateOrder>,
        /// Leave faulty records out, and take the rest.
        skip_bad: bool,
        /// Store nothing, and show the first records as they were understood.
        dry_run: bool,
    }
}

query! {
    pub struct BenchmarkImportQuery {
        import: ImportQuery,
        /// Puts every sample in this split.
        split: Option<String>,
        /// The benchmark of which this is the next version. Its runs, notes and labels are carried over.
        revises: Option<String>,
    }
}

query! {
    pub struct RunImportQuery {
        import: ImportQuery,
        /// Overrides the file's.
        model: Option<String>,
        /// Overrides the file's.
        method: Option<String>,
        /// Overrides the file's.
        rollout: Option<Rollout>,
    }
}

#[derive(Debug, Clone, Default)]
pub struct Files {
    /// Each with the split that a benchmark's samples are put in.
    pub inputs: Vec<(Input, Option<String>)>,
    /// The list of actions whose times cut an audit log.
    pub actions: Option<Input>,
    /// The formats of single inputs, by their paths.
    pub formats: BTreeMap<PathBuf, Format>,
}

pub struct Import<'a> {
    /// The benchmark that the files are runs of. `None` if they are a benchmark themselves.
    pub benchmark: Option<&'a str>,
    pub params: &'a Params,
    pub files: &'a Files,
    pub max_bytes: u64,
    pub progress: Progress,
}

/// The two sides of `NAME=VALUE`.
pub fn pair<'a>(parameter: &str, text: &'a str) -> Result<(&'a str, &'a str)> {
    let sides = text.split_once('=').filter(|(name, _)| !name.is_empty());
    sides.ok_or_else(|| {
        Error::invalid(format!("the {parameter} {} has no name and value", quoted(text)), "write it as NAME=VALUE")
    })
}

fn encoding(label: &str) -> Result<TextEncoding> {
    label.parse().map_err(|unknown: UnknownEncoding| Error::invalid(unknown.to_string(), unknown.help()))
}

fn names(lists: &[String]) -> Vec<String> {
    lists
        .iter()
        .flat_map(|list| list.split(','))
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect()
}

impl Import<'_> {
    pub fn run(self, board: &Board) -> Result<Vec<Summary>> {
        let inputs = &self.files.inputs;
        if inputs.is_empty() {
            return Err(Error::invalid("there is no file to import", "give at least one"));
        }
        let name = |query: &ImportQuery| query.name.as_deref().map(str::parse::<Name>).transpose();
        let Some(benchmark) = self.benchmark else {
            let BenchmarkImportQuery { import, split, revises } = Query::parse(self.params)?;
            let inputs = inputs.iter().map(|(input, own)| (input.clone(), own.clone().or_else(|| split.clone())));
            let request = BenchmarkImport { name: name(&import)?, inputs: inputs.collect(), revises };
            return board.import_benchmark(&request, &self.settings(import)?);
        };
        let RunImportQuery { import, model, method, rollout } = Query::parse(self.params)?;
        let inputs = inputs.iter().map(|(input, _)| input.clone()).collect();
        let request = RunImport { benchmark: benchmark.into(), name: name(&import)?, model, method, rollout, inputs };
        board.import_runs(&request, &self.settings(import)?)
    }

    fn settings(&self, query: ImportQuery) -> Result<Settings> {
        // A form has a field for each column, where a query repeats one parameter.
        let of_form = self.params.iter().filter_map(|(key, theirs)| Some(Ok((key.strip_prefix("column.")?, theirs))));
        let columns = query.columns.iter().map(|text| pair("column", text)).chain(of_form);
        let tags = query.tags.iter().map(|text| pair("tag", text).map(|(name, value)| (name.into(), value.into())));
        let cut_after = query.cut_after.as_deref().map(pause_seconds).transpose();
        let zone = query.time_zone.as_deref().map(str::parse).transpose();
        let zone = zone.map_err(|cause: String| Error::invalid(cause, "write it as +01:00 or Europe/Berlin"))?;
        Ok(Settings {
            reading: Options {
                format: query.format,
                formats: self.files.formats.clone(),
                mixes_formats: self.files.inputs.len() > 1,
                encoding: query.encoding.as_deref().map(encoding).transpose()?,
                task: None,
                classes: Default::default(),
                max_bytes: self.max_bytes,
                progress: self.progress.clone(),
                columns: columns
                    .map(|pair| pair.map(|(ours, theirs)| (ours.into(), theirs.into())))
                    .collect::<Result<_>>()?,
                group_by: query.group_by,
                actions: self.files.actions.clone(),
                cut_after: cut_after.map_err(|cause| Error::invalid(cause, "write it as 5s or 2m"))?,
                ignored_users: names(&query.ignored_users),
                system_users: names(&query.system_users),
                table: query.table,
                clock: Clock { zone, date_order: query.date_order },
            },
            skip_bad: query.skip_bad,
            dry_run: query.dry_run,
            task: query.task,
            description: query.description,
            tags: tags.collect::<Result<_>>()?,
        })
    }
}
