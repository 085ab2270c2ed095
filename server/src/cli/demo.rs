//! The demo: the gym's default benchmark and five of its predictors, imported as any files are.

use std::path::PathBuf;

use cascadeboard_board::{Board, Error};
use cascadeboard_formats::{Input, Options};
use cascadeboard_gym::{GenerateOptions, Gym, Method, PredictOptions};
use cascadeboard_model::{Keyword, Params};

use super::{CliResult, import::with_progress, predict::write_file};
use crate::importing::{Files, Import};

const NAME: &str = "demo";

pub fn load(board: &Board) -> CliResult {
    if board.benchmark(NAME).is_ok_and(|demo| !demo.runs.is_empty()) {
        return Ok(());
    }
    let folder = tempfile::Builder::new().prefix("cascadeboard-").tempdir().map_err(Error::temporary_file)?;
    let options = GenerateOptions::default();
    eprintln!("Simulating {} enterprises…", options.worlds);
    cascadeboard_gym::generate(folder.path(), &options)?;
    import(board, None, vec![folder.path().join("benchmark.jsonl")])?;

    let (gym, mut runs) = (Gym::open(folder.path())?, Vec::new());
    for &method in Method::STUDY.iter() {
        eprintln!("Predicting with {}…", method.key());
        let path = folder.path().join(format!("{}.jsonl", method.key()));
        write_file(&path, |out| {
            Ok(gym.predict(method, &PredictOptions { timed: true, ..PredictOptions::default() }, out)?)
        })?;
        runs.push(path);
    }
    drop(gym);
    import(board, Some(NAME), runs)
}

fn import(board: &Board, benchmark: Option<&str>, paths: Vec<PathBuf>) -> CliResult {
    let files = Files { inputs: paths.into_iter().map(|path| (Input::at(path), None)).collect(), actions: None };
    let params = Params::default().with_all("name", benchmark.is_none().then_some(NAME));
    let Options { max_bytes, progress, .. } = Options::default();
    with_progress(board, Import { benchmark, params: &params, files: &files, max_bytes, progress }).map(drop)
}
