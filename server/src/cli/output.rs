//! The file that a command writes: whole or not at all, never over other work, and imported if that is asked.

use std::{
    io::{BufWriter, Write},
    path::Path,
};

use cascadeboard_formats::{Header, Input, Options, read_predictions, read_samples};
use cascadeboard_model::Params;

use super::{CliResult, Context, Failure, import::import};
use crate::importing::Files;

#[derive(clap::Args)]
pub struct ImportFlags {
    /// Import the finished run into this benchmark
    #[arg(long, value_name = "BENCHMARK")]
    import: Option<String>,
    /// The name to import it under [default: the run's own, with a number if that is taken]
    #[arg(long, requires = "import")]
    name: Option<String>,
}

impl ImportFlags {
    /// For before the work, so that no model call is paid for in vain.
    pub fn check(&self, context: &Context) -> CliResult {
        self.import.iter().try_for_each(|benchmark| context.client()?.benchmark(benchmark).map(drop))
    }

    pub fn import(&self, context: &Context, run: &Path) -> CliResult {
        let Some(benchmark) = &self.import else { return Ok(()) };
        let files = Files { inputs: vec![(Input::at(run), None)], ..Files::default() };
        let import_as = |name: Option<String>| {
            import(
                context,
                Some(benchmark),
                &Params::default().with_all("name", name),
                &files,
                Options::default().max_bytes,
            )
        };
        let own = header_of(run).and_then(|header| header.run_name);
        let (None, Some(own)) = (&self.name, own) else { return import_as(self.name.clone()) };
        let client = context.client()?;
        let name = |number: usize| if number == 1 { own.clone() } else { format!("{own} ({number})") };
        let taken = (1..).take_while(|&number| client.run(benchmark, &name(number)).is_ok()).count();
        // Only an import can tell whether this is the latest run again, or one that went on or has another limit.
        match (taken > 0).then(|| import_as(Some(name(taken)))) {
            None | Some(Err(Failure::Error { is_bad_input: true, .. })) => import_as(Some(name(taken + 1))),
            Some(outcome) => outcome,
        }
    }
}

fn header_of(file: &Path) -> Option<Header> {
    let (input, options) = (Input::at(file), Options::default());
    let of_run = read_predictions(&input, &options).map(|reading| reading.header);
    of_run.or_else(|_| read_samples(&input, &options).map(|reading| reading.header)).ok()
}

/// Refuses a file with content, unless its first line shows it to be `what`.
pub fn refuse_to_replace(out: &Path, what: &str, is_it: impl FnOnce(&Header) -> bool) -> CliResult {
    refuse_unless(out, what, || header_of(out).as_ref().is_some_and(is_it))
}

pub fn refuse_unless(out: &Path, what: &str, is_it: impl FnOnce() -> bool) -> CliResult {
    let has_content = std::fs::metadata(out).is_ok_and(|file| file.is_file() && file.len() > 0);
    if has_content && !is_it() {
        let message = format!("{} is there already, and is not {what}", out.display());
        return Err(Failure::bad_input(message, "give another --out, or remove the file"));
    }
    Ok(())
}

/// The file appears only once it is whole, so a failure leaves what was there before.
pub fn write_file<T>(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> CliResult<T>) -> CliResult<T> {
    let failed = Failure::with_file("write", path);
    let folder = folder_of(path);
    // A temporary file of the usual kind could be read by its owner alone.
    let draft =
        tempfile::Builder::new().prefix(".cascadeboard-").make_in(folder, |path| std::fs::File::create_new(path));
    let mut out = BufWriter::with_capacity(1 << 20, draft.map_err(&failed)?);
    let written = write(&mut out)?;
    out.into_inner().map_err(|error| failed(error.into_error()))?.persist(path).map_err(|error| failed(error.error))?;
    Ok(written)
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
