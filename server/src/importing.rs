//! Turns an import's parameters into a call of the board. The command line, the API and the page all come this way.

use cascadeboard_board::{
    Board, Error, Result,
    import::{BenchmarkImport, RunImport, Settings, Summary},
};
use cascadeboard_formats::{Input, Options, Progress, TextEncoding, UnknownEncoding};
use cascadeboard_model::{Name, Params, quoted};

#[derive(Debug, Clone, Default)]
pub struct Files {
    /// Each with the split that a benchmark's samples are put in.
    pub inputs: Vec<(Input, Option<String>)>,
    /// The list of actions whose times cut an audit log.
    pub actions: Option<Input>,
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

impl Import<'_> {
    pub fn run(self, board: &Board) -> Result<Vec<Summary>> {
        let (params, inputs) = (self.params, &self.files.inputs);
        if inputs.is_empty() {
            return Err(Error::invalid("there is no file to import", "give at least one"));
        }
        let name: Option<Name> = params.get("name").map(str::parse).transpose()?;
        let text = |key| params.get(key).map(String::from);
        let Some(benchmark) = self.benchmark else {
            let inputs =
                inputs.iter().map(|(input, split)| (input.clone(), split.clone().or_else(|| text("split")))).collect();
            return board.import_benchmark(&BenchmarkImport { name, inputs }, &self.settings()?);
        };
        let request = RunImport {
            benchmark: benchmark.into(),
            name,
            model: text("model"),
            method: text("method"),
            rollout: params.keyword("rollout")?,
            inputs: inputs.iter().map(|(input, _)| input.clone()).collect(),
        };
        board.import_runs(&request, &self.settings()?)
    }

    fn settings(&self) -> Result<Settings> {
        let params = self.params;
        // A form has a field for each column, where a query repeats one parameter.
        let of_form = params.iter().filter_map(|(key, theirs)| Some(Ok((key.strip_prefix("column.")?, theirs))));
        let columns = params.all("column").map(|text| pair("column", text)).chain(of_form);
        let tags = params.all("tag").map(|text| pair("tag", text).map(|(name, value)| (name.into(), value.into())));
        Ok(Settings {
            reading: Options {
                format: params.keyword("as")?,
                encoding: params.get("encoding").map(encoding).transpose()?,
                task: None,
                classes: Default::default(),
                max_bytes: self.max_bytes,
                progress: self.progress.clone(),
                columns: columns
                    .map(|pair| pair.map(|(ours, theirs)| (ours.into(), theirs.into())))
                    .collect::<Result<_>>()?,
                group_by: params.get("group_by").map(Into::into),
                actions: self.files.actions.clone(),
            },
            skip_bad: params.switch("skip_bad")?,
            dry_run: params.switch("dry_run")?,
            task: params.keyword("task")?,
            description: params.get("description").map(Into::into),
            tags: tags.collect::<Result<_>>()?,
        })
    }
}
