//! `import benchmark` and `import run`.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::mpsc,
    thread,
    time::Duration,
};

use cascadeboard_board::{
    Board, Error,
    import::{Imported, Summary},
};
use cascadeboard_formats::{DateOrder, Format, Input, Progress};
use cascadeboard_model::{Keyword, Params, Rollout, Task, count, quoted, visible, with_commas};
use cascadeboard_present::words;
use indicatif::{ProgressBar, ProgressStyle};
use tempfile::NamedTempFile;

use super::{
    CliResult, Client, Context, Failure,
    client::segment,
    flags::{given, one_of, parse_size},
    form::Form,
    remote::Remote,
    say,
};
use crate::{
    api::{BenchmarkList, ImportAnswer},
    importing::{Files, Import, pair},
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Import what really changed after each action
    Benchmark {
        /// Files or folders, which together make one benchmark; - is standard input
        #[arg(value_name = "PATH", required_unless_present = "split")]
        paths: Vec<PathBuf>,
        /// Import PATH, and put its samples in the split NAME; repeat it
        #[arg(long, value_name = "NAME=PATH")]
        split: Vec<String>,
        /// Make the next version of this benchmark, with its runs, notes and labels. The earlier one stays
        #[arg(long, value_name = "NAME")]
        revises: Option<String>,
        #[command(flatten)]
        reading: Reading,
    },
    /// Import predictions, and print each run's score and link
    Run {
        /// Files or folders: each makes a run, or with --name all make one; - is standard input
        #[arg(value_name = "PATH", required = true)]
        paths: Vec<PathBuf>,
        /// The benchmark that they predict; a file that holds the truth too makes it if it is not there
        #[arg(long, value_name = "NAME")]
        benchmark: String,
        #[arg(long)]
        model: Option<String>,
        #[arg(long)]
        method: Option<String>,
        /// Whether each step followed the predictor's own last state, or the true one
        #[arg(long, value_parser = one_of::<Rollout>())]
        rollout: Option<String>,
        #[command(flatten)]
        reading: Reading,
    },
}

#[derive(clap::Args)]
pub struct Reading {
    /// [default: the name in the file, or else the file's own]
    #[arg(long)]
    name: Option<String>,
    #[arg(long)]
    description: Option<String>,
    #[arg(long, value_name = "NAME=VALUE")]
    tag: Vec<String>,
    /// What a new benchmark asks of a predictor [default: the file's, or else cascade]
    #[arg(long, value_parser = one_of::<Task>())]
    task: Option<String>,
    /// The format, which is otherwise told from the content
    #[arg(long = "as", value_name = "FORMAT", value_parser = one_of::<Format>())]
    format: Option<String>,
    /// The encoding of text with no byte-order mark, such as windows-1250 [default: told from the content]
    #[arg(long, value_name = "LABEL")]
    encoding: Option<String>,
    /// Which header, or which path such as steps[].audits[].field, holds one of our columns; repeat it
    #[arg(long, value_name = "OURS=THEIRS")]
    column: Vec<String>,
    /// The table of every change, for a log with no such column
    #[arg(long, value_name = "NAME")]
    table: Option<String>,
    /// Make one sample of the audit rows that agree in this column
    #[arg(long, value_name = "COLUMN")]
    group_by: Option<String>,
    /// Cut an audit log into samples by a list of {id, action, start, end}
    #[arg(long, value_name = "FILE")]
    actions: Option<PathBuf>,
    /// Cut an audit log into samples after each pause longer than this, such as 5s, and each user's rows apart
    #[arg(long, value_name = "PAUSE")]
    cut_after: Option<String>,
    /// Leave out this user's rows; repeat it
    #[arg(long, value_name = "NAME")]
    ignore_user: Vec<String>,
    /// An account, beside system, whose rows follow from other users' actions; repeat it
    #[arg(long, value_name = "NAME")]
    system_user: Vec<String>,
    /// The zone of a log's times that name none, such as +01:00 or Europe/Berlin [default: UTC]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    time_zone: Option<String>,
    /// Whether a log's dates such as 04/03/2026 have the day or the month first
    #[arg(long, value_name = "ORDER", value_parser = one_of::<DateOrder>())]
    date_order: Option<String>,
    /// Leave faulty records out, and take the rest
    #[arg(long)]
    skip_bad: bool,
    /// Show how the files are understood, and store nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    limit: SizeLimit,
}

#[derive(clap::Args)]
pub struct SizeLimit {
    /// The most that one input may hold after decompression, such as 500MB
    #[arg(long, env = "CASCADEBOARD_MAX_SIZE", value_name = "SIZE", default_value = "4GiB", value_parser = parse_size)]
    pub max_size: u64,
}

impl Reading {
    fn params(&self) -> Params {
        let mut params = given([
            ("name", self.name.as_slice()),
            ("description", self.description.as_slice()),
            ("tag", &self.tag),
            ("task", self.task.as_slice()),
            ("as", self.format.as_slice()),
            ("encoding", self.encoding.as_slice()),
            ("column", &self.column),
            ("group_by", self.group_by.as_slice()),
            ("table", self.table.as_slice()),
            ("cut_after", self.cut_after.as_slice()),
            ("ignore_user", &self.ignore_user),
            ("system_user", &self.system_user),
            ("time_zone", self.time_zone.as_slice()),
            ("date_order", self.date_order.as_slice()),
        ]);
        params.extend(
            [("skip_bad", self.skip_bad), ("dry_run", self.dry_run)].map(|(key, is_on)| (key, is_on.to_string())),
        );
        params
    }
}

impl Command {
    pub fn run(self, context: &Context) -> CliResult {
        let (paths, benchmark, reading, own) = match self {
            Self::Benchmark { paths, split, revises, reading } => {
                let splits =
                    split.iter().map(|text| pair("split", text).map(|(name, path)| (path.into(), Some(name.into()))));
                let paths =
                    paths.into_iter().map(|path| Ok((path, None))).chain(splits).collect::<Result<Vec<_>, Error>>()?;
                let earlier = revises.map(|name| context.existing()?.benchmark(&name)).transpose()?;
                (paths, None, reading, Params::default().with_all("revises", earlier.map(|earlier| earlier.slug)))
            }
            Self::Run { paths, benchmark, model, method, rollout, reading } => {
                let own = given([
                    ("model", model.as_slice()),
                    ("method", method.as_slice()),
                    ("rollout", rollout.as_slice()),
                ]);
                (paths.into_iter().map(|path| (path, None)).collect(), Some(benchmark), reading, own)
            }
        };
        let mut params = reading.params();
        params.extend(own.iter());
        let max_bytes = reading.limit.max_size;
        let mut saved = Vec::new();
        let inputs = paths
            .into_iter()
            .map(|(path, split)| Ok((input(&path, max_bytes, &mut saved)?, split)))
            .collect::<CliResult<_>>()?;
        let files = Files {
            inputs,
            actions: reading.actions.map(|path| input(&path, max_bytes, &mut saved)).transpose()?,
            ..Files::default()
        };
        import(context, benchmark.as_deref(), &params, &files, max_bytes)
    }
}

/// `benchmark` is the one that the files are runs of, or `None` if they are a benchmark.
pub fn import(context: &Context, benchmark: Option<&str>, params: &Params, files: &Files, max_bytes: u64) -> CliResult {
    let client = context.client()?;
    // On the command line a name comes before a slug.
    let all = client.get::<BenchmarkList>("/benchmarks")?.benchmarks;
    let benchmark = all.iter().find(|one| Some(&*one.name) == benchmark).map(|one| one.slug.as_str()).or(benchmark);
    let summaries = match &client {
        Client::Remote(remote) => upload(remote, benchmark, params, files)?,
        Client::Local { .. } => {
            let import = Import { benchmark, params, files, max_bytes, progress: Progress::default() };
            with_progress(&context.open()?.board, import)?
        }
    };
    if benchmark.is_none() && summaries.iter().any(|summary| summary.combined) {
        eprintln!("warning: the input holds a run as well, which `import run` on the same file adds");
    }
    summaries.iter().try_for_each(|summary| print_summary(&client, summary))
}

fn upload(remote: &Remote, benchmark: Option<&str>, params: &Params, files: &Files) -> CliResult<Vec<Summary>> {
    let path = benchmark.map_or("/benchmarks".into(), |benchmark| format!("/benchmarks/{}/runs", segment(benchmark)));
    let form = Form::of(files)?;
    let bar = progress_bar(form.bytes)?;
    // The clock goes on while the server reads what it was sent.
    bar.enable_steady_tick(Duration::from_millis(200));
    let (media_type, body) = form.encode();
    let sent = remote.upload(&path, params, &media_type, bar.wrap_read(body));
    bar.finish_and_clear();
    let ImportAnswer { summary, others } = sent?;
    Ok(others.into_iter().chain([summary]).collect())
}

fn progress_bar(bytes: u64) -> CliResult<ProgressBar> {
    let style = ProgressStyle::with_template("importing {wide_bar} {bytes}/{total_bytes} {elapsed}");
    Ok(ProgressBar::new(bytes).with_style(style.map_err(Failure::other)?))
}

/// A pipe can be read only once, so it is first copied to a file in `saved`.
fn input(path: &Path, max_bytes: u64, saved: &mut Vec<NamedTempFile>) -> CliResult<Input> {
    let (label, source): (_, Box<dyn io::Read>) = match fs::metadata(path) {
        _ if path == Path::new("-") => (Input::STANDARD.into(), Box::new(io::stdin())),
        Ok(kind) if !kind.is_file() && !kind.is_dir() => {
            (Input::at(path).label, Box::new(fs::File::open(path).map_err(Failure::with_file("read", path))?))
        }
        _ => return Ok(Input::at(path)),
    };
    let mut file = NamedTempFile::with_prefix("cascadeboard-").map_err(Error::temporary_file)?;
    let mut limited = io::Read::take(source, max_bytes.saturating_add(1));
    if io::copy(&mut limited, &mut file).map_err(Error::temporary_file)? > max_bytes {
        let message = format!("{}: it is larger than the limit of {}", visible(&label), bytesize::ByteSize(max_bytes));
        return Err(Failure::bad_input(message, "raise the limit with --max-size"));
    }
    let input = Input { path: file.path().into(), label };
    saved.push(file);
    Ok(input)
}

fn size_on_disk(path: &Path) -> u64 {
    let of_file = |path: &Path| fs::metadata(path).ok().filter(fs::Metadata::is_file).map_or(0, |file| file.len());
    fs::read_dir(path)
        .map_or_else(|_| of_file(path), |entries| entries.flatten().map(|entry| of_file(&entry.path())).sum())
}

pub fn with_progress(board: &Board, import: Import) -> CliResult<Vec<Summary>> {
    let total = import.files.inputs.iter().map(|(input, _)| size_on_disk(&input.path)).sum();
    let (bar, progress) = (progress_bar(total)?, import.progress.clone());
    let summaries = thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        let bar = &bar;
        scope.spawn(move || {
            while ended.recv_timeout(Duration::from_millis(80)) == Err(mpsc::RecvTimeoutError::Timeout) {
                bar.set_position(progress.bytes_read().min(total));
            }
        });
        import.run(board)
    });
    bar.finish_and_clear();
    Ok(summaries?)
}

pub fn print_summary(client: &Client, summary: &Summary) -> CliResult {
    let Summary { kind, provenance, .. } = summary;
    let name = quoted(&summary.name);
    for warning in &provenance.warnings {
        eprintln!("warning: {name}: {} ({})", visible(&warning.message), count(warning.count, "time"));
    }
    summary.faults.iter().for_each(|fault| eprintln!("warning: skipped {}", visible(fault)));

    let outcome = match (summary.new, summary.dry_run) {
        (false, _) => "Already imported",
        (true, true) => "Would import",
        (true, false) => "Imported",
    };
    let mut counts = vec![count(summary.records, if *kind == Imported::Run { "prediction" } else { "sample" })];
    counts.extend((summary.changes > 0 || summary.task.scores_changes()).then(|| count(summary.changes, "change")));
    counts.extend((provenance.retries > 0).then(|| count(provenance.retries, "retry")));
    counts.extend((provenance.skipped > 0).then(|| format!("{} skipped", with_commas(provenance.skipped))));
    let task = if summary.task.is_default() { String::new() } else { format!(", {} task", summary.task.key()) };
    let simulated = if summary.simulated { ", simulated" } else { "" };
    say(format!(
        "{outcome} {} {name} ({} format{task}{simulated}): {}",
        kind.key(),
        provenance.format,
        counts.join(", ")
    ))?;

    if let Some(coverage) = summary.coverage {
        let score = |metric| {
            summary
                .metrics
                .get(metric)
                .map(|one| format!("{} {} ({})", metric.label(), words::score(one.mean), words::interval(one)))
        };
        let reported = summary.metrics.iter().filter(|(metric, _)| metric.is_custom());
        let reported =
            reported.map(|(metric, one)| format!("{} {} (reported)", visible(metric.label()), words::score(one.mean)));
        let scores: Vec<_> = summary.task.main_metrics().iter().filter_map(score).chain(reported).collect();
        let [answered, failed, absent] = [coverage.answered, coverage.failed, coverage.absent].map(with_commas);
        say(format!("  {}; {answered} answered, {failed} failed, {absent} absent", scores.join(", ")))?;
    }
    if let Some(columns) = &summary.columns {
        let mapped: Vec<_> = columns.mapped.iter().map(|(ours, theirs)| format!("{ours}={}", quoted(theirs))).collect();
        say(format!("  columns: {}", mapped.join(", ")))?;
    }
    if summary.dry_run {
        return summary
            .preview
            .iter()
            .try_for_each(|record| say(format!("  {}", words::shortened(record.as_str(), 600))));
    }
    say(format!("  {}", visible(&client.absolute(&summary.url))))
}
