//! The demo: a gym with long trajectories and five of its predictors, imported as any files are.

use std::path::PathBuf;

use cascadeboard_app::pages::DEMO;
use cascadeboard_board::{Board, Error};
use cascadeboard_formats::{Input, Options};
use cascadeboard_gym::{GenerateOptions, Gym, Method, PredictOptions};
use cascadeboard_model::{Keyword, Params, Rollout};

use super::{CliResult, import::with_progress, predict::write_file};
use crate::importing::{Files, Import};

const STEPS: usize = 20;

pub fn load(board: &Board) -> CliResult {
    if board.benchmark(DEMO).is_ok_and(|demo| !demo.runs.is_empty()) {
        return Ok(());
    }
    let folder = tempfile::Builder::new().prefix("cascadeboard-").tempdir().map_err(Error::temporary_file)?;
    let options = GenerateOptions { steps: STEPS, with_rules: true, ..GenerateOptions::default() };
    eprintln!("Simulating {} enterprises…", options.worlds);
    cascadeboard_gym::generate(folder.path(), &options)?;
    import(board, None, vec![folder.path().join("benchmark.jsonl")])?;

    let (gym, mut runs) = (Gym::open(folder.path())?, Vec::new());
    // The learner runs twice, to show what compounding costs it.
    let forced = (Method::Learned, Some(Rollout::TeacherForced));
    for (method, rollout) in Method::STUDY.map(|method| (method, None)).into_iter().chain([forced]) {
        let name = Rollout::name_of_run(method.key(), rollout, Rollout::Free);
        eprintln!("Predicting with {name}…");
        let path = folder.path().join(format!("{name}.jsonl"));
        write_file(&path, |out| {
            Ok(gym.predict(method, &PredictOptions { rollout, timed: true, ..PredictOptions::default() }, out)?)
        })?;
        runs.push(path);
    }
    drop(gym);
    import(board, Some(DEMO), runs)
}

fn import(board: &Board, benchmark: Option<&str>, paths: Vec<PathBuf>) -> CliResult {
    let files = Files { inputs: paths.into_iter().map(|path| (Input::at(path), None)).collect(), ..Files::default() };
    let params = Params::default().with_all("name", benchmark.is_none().then_some(DEMO));
    let Options { max_bytes, progress, .. } = Options::default();
    with_progress(board, Import { benchmark, params: &params, files: &files, max_bytes, progress }).map(drop)
}
