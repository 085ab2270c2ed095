//! `list`, `export`, `edit`, `copy` and `delete`.

use std::io::{self, BufWriter, IsTerminal};

use axum::http::Method;
use cascadeboard_board::{
    BenchmarkEdit, RunEdit,
    questions::{BenchmarkFacts, RunFacts},
};
use cascadeboard_model::{Keyword, Params, Query, ViewQuery, count, quoted, visible_json};
use cascadeboard_present::{
    table::{Cell, Table, TextFormat},
    words::moment,
};
use serde::Serialize;

use super::{
    CliResult, Client, Failure,
    bulk::{EditRuns, ManyRuns},
    confirm,
    flags::{Flags, keyword, one_of, tag_edits},
    import::print_summary,
    say,
};
use crate::api::{BenchmarkList, ImportAnswer, RowFormat, RunCopy, RunList, ScoresQuery};

#[derive(clap::Args)]
pub struct List {
    /// List this benchmark's runs
    #[arg(long, value_name = "NAME")]
    benchmark: Option<String>,
    #[arg(long, value_parser = one_of::<TextFormat>(), default_value = "table")]
    format: String,
}

pub fn print_as(format: &str, table: &Table, json: &impl Serialize) -> CliResult {
    let text = match TextFormat::parse("format", format)? {
        TextFormat::Json => visible_json(&serde_json::to_string(json).map_err(Failure::other)?).into(),
        TextFormat::Table => table.to_terminal(),
        TextFormat::Csv => table.to_csv(),
        TextFormat::Markdown => table.to_markdown(),
    };
    say(text.trim_end())
}

impl List {
    pub fn run(self, client: &Client) -> CliResult {
        let Some(benchmark) = &self.benchmark else {
            let list: BenchmarkList = client.get("/benchmarks")?;
            let row = |one: &BenchmarkFacts| {
                let data = if one.about.simulated { "simulated" } else { "" };
                let words = [&one.name, &one.slug, one.task.key(), data].map(Cell::text);
                words
                    .into_iter()
                    .chain([one.samples, one.runs].map(Cell::count))
                    .chain([Cell::text(moment(&one.created))])
            };
            let table = Table::default().columns(["Name", "Slug", "Task", "Data", "Samples", "Runs", "Imported"]);
            return print_as(&self.format, &table.rows(list.benchmarks.iter().map(row)), &list);
        };
        let list: RunList = client.get(&client.path(benchmark, "runs")?)?;
        let row = |run: &RunFacts| {
            let tags: Vec<_> = run.about.tags.iter().map(|(name, value)| format!("{name}={value}")).collect();
            let [model, method] = [&run.about.model, &run.about.method].map(|text| text.as_deref().unwrap_or_default());
            [
                run.name.as_str(),
                &run.id,
                model,
                method,
                &tags.join(" "),
                &moment(&run.created),
                if run.archived { "archived" } else { "" },
            ]
            .map(Cell::text)
        };
        let table = Table::default().columns(["Name", "Id", "Model", "Method", "Tags", "Imported", "State"]);
        print_as(&self.format, &table.rows(list.runs.iter().map(row)), &list)
    }
}

#[derive(clap::Args)]
pub struct OneRun {
    /// The run's name or id
    run: String,
    #[arg(long, value_name = "NAME", visible_alias = "from")]
    benchmark: String,
}

#[derive(clap::Subcommand)]
pub enum Target {
    Benchmark { name: String },
    Run(OneRun),
}

impl Target {
    /// Its path in the API, and what it holds, in words.
    fn find(&self, client: &Client) -> CliResult<(String, String)> {
        Ok(match self {
            Self::Benchmark { name } => {
                let one = client.benchmark(name)?;
                let [samples, runs, notes] =
                    [(one.samples, "sample"), (one.runs, "run"), (one.notes, "note")].map(|(n, noun)| count(n, noun));
                (
                    format!("/benchmarks/{}", one.slug),
                    format!("benchmark {}, with {samples}, {runs} and {notes}", quoted(&one.name)),
                )
            }
            Self::Run(OneRun { run, benchmark }) => {
                let (run, path) = client.run(benchmark, run)?;
                (
                    path,
                    format!(
                        "run {} of benchmark {}, with {}",
                        quoted(&run.name),
                        quoted(benchmark),
                        count(run.notes, "note")
                    ),
                )
            }
        })
    }
}

#[derive(clap::Subcommand)]
pub enum Export {
    #[command(flatten)]
    Native(Target),
    /// A row for each run and sample, with every metric, the sample's keys and tags, and the usage
    Scores {
        #[arg(long, value_name = "NAME")]
        benchmark: String,
        #[arg(long, value_parser = keyword::<RowFormat>(), default_value = "csv")]
        format: RowFormat,
        #[command(flatten)]
        view: Flags<ViewQuery>,
    },
}

impl Export {
    pub fn run(self, client: &Client) -> CliResult {
        let (path, params) = match self {
            Self::Native(target) => (target.find(client)?.0 + "/export", Params::default()),
            Self::Scores { benchmark, format, view } => {
                (client.path(&benchmark, "scores")?, ScoresQuery { format, view: view.query()? }.params())
            }
        };
        let send = |out: &mut dyn io::Write| client.send(Method::GET, &path, &params, None, out).map(drop);
        if !io::stdout().is_terminal() {
            return send(&mut BufWriter::new(io::stdout().lock()));
        }
        let mut lines = Vec::new();
        send(&mut lines)?;
        say(visible_json(String::from_utf8_lossy(&lines).trim_end()))
    }
}

#[derive(clap::Subcommand)]
enum Deletion {
    #[command(flatten)]
    One(Target),
    /// Delete the runs that a filter picks
    Runs(ManyRuns),
}

#[derive(clap::Args)]
pub struct Delete {
    #[command(subcommand)]
    target: Deletion,
    /// Do not ask
    #[arg(long, short, global = true)]
    yes: bool,
}

impl Delete {
    pub fn run(self, client: &Client) -> CliResult {
        let (path, contents) = match &self.target {
            Deletion::One(target) => target.find(client)?,
            Deletion::Runs(runs) => return runs.delete(client, self.yes),
        };
        if !self.yes {
            confirm(&format!(
                "This deletes {contents}, for good. Links to it will say that it was deleted.\nDelete it?"
            ))?;
        }
        client.send(Method::DELETE, &path, &Params::default(), None, &mut io::sink())?;
        say(format!("Deleted {contents}."))
    }
}

#[derive(clap::Args)]
pub struct Described {
    /// The new name
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    description: Option<String>,
    /// Set a tag; with an empty value, remove it
    #[arg(long, value_name = "NAME=VALUE")]
    tag: Vec<String>,
}

#[derive(clap::Subcommand)]
pub enum Edit {
    Benchmark {
        benchmark: String,
        #[command(flatten)]
        described: Described,
    },
    Run {
        #[command(flatten)]
        run: OneRun,
        #[command(flatten)]
        described: Described,
        #[arg(long)]
        model: Option<String>,
        #[arg(long)]
        method: Option<String>,
        /// free, teacher_forced, or empty for unknown
        #[arg(long)]
        rollout: Option<String>,
        /// Leave it out of views that do not name it
        #[arg(long, conflicts_with = "unarchive")]
        archive: bool,
        /// Bring it back
        #[arg(long)]
        unarchive: bool,
    },
    /// Archive, bring back or tag the runs that a filter picks
    Runs(EditRuns),
}

impl Edit {
    pub fn run(self, client: &Client) -> CliResult {
        match self {
            Self::Benchmark { benchmark, described } => {
                let edit = BenchmarkEdit {
                    tags: tag_edits(&described.tag)?,
                    name: described.name,
                    description: described.description,
                };
                let edited: BenchmarkFacts = client.submit(
                    Method::PATCH,
                    &format!("/benchmarks/{}", client.benchmark(&benchmark)?.slug),
                    &edit,
                )?;
                say(format!("Edited benchmark {}.", quoted(&edited.name)))
            }
            Self::Runs(runs) => runs.run(client),
            Self::Run { run, described, model, method, rollout, archive, unarchive } => {
                let (archived, tags) = ((archive || unarchive).then_some(archive), tag_edits(&described.tag)?);
                let edit = RunEdit {
                    name: described.name,
                    description: described.description,
                    model,
                    method,
                    rollout,
                    archived,
                    tags,
                };
                let edited: RunFacts = client.submit(Method::PATCH, &client.run(&run.benchmark, &run.run)?.1, &edit)?;
                say(format!("Edited run {}.", quoted(&edited.name)))
            }
        }
    }
}

#[derive(clap::Subcommand)]
pub enum Copy {
    /// Score a run's predictions on another benchmark, such as a corrected one, as a new run
    Run {
        #[command(flatten)]
        run: OneRun,
        /// The benchmark to score it on
        #[arg(long, value_name = "NAME")]
        to: String,
        /// [default: the run's own]
        #[arg(long)]
        name: Option<String>,
        /// Leave out the predictions for samples that the other benchmark lacks
        #[arg(long)]
        skip_bad: bool,
    },
}

impl Copy {
    pub fn run(self, client: &Client) -> CliResult {
        let Self::Run { run, to, name, skip_bad } = self;
        let copy = RunCopy { to: client.benchmark(&to)?.slug, name, skip_bad };
        let answer: ImportAnswer =
            client.submit(Method::POST, &(client.run(&run.benchmark, &run.run)?.1 + "/copy"), &copy)?;
        print_summary(client, &answer.summary)
    }
}
