//! The demo: a gym with long trajectories, five of its predictors, and agents that use them, imported as any files are.

use std::path::{Path, PathBuf};

use cascadeboard_app::pages::{DEMO, DEMO_AGENTS};
use cascadeboard_board::{Board, Error};
use cascadeboard_formats::{Input, Options};
use cascadeboard_gym::{
    GenerateOptions, Gym, Method, PredictOptions,
    agents::{AgentOptions, Strategy, TaskOptions},
};
use cascadeboard_model::{Keyword, Params, Rollout};

use super::{CliResult, import::with_progress, output::write_file};
use crate::importing::{Files, Import};

const STEPS: usize = 20;
const TASKS: usize = 300;

pub fn load(board: &Board) -> CliResult {
    let lacks = |name| !board.benchmark(name).is_ok_and(|benchmark| !benchmark.runs.is_empty());
    let (lacks_predictors, lacks_agents) = (lacks(DEMO), lacks(DEMO_AGENTS));
    if !lacks_predictors && !lacks_agents {
        return Ok(());
    }
    let folder = tempfile::Builder::new().prefix("cascadeboard-").tempdir().map_err(Error::temporary_file)?;
    let (folder, options) =
        (folder.path(), GenerateOptions { steps: STEPS, with_rules: true, ..GenerateOptions::default() });
    eprintln!("Simulating {} enterprises…", options.worlds);
    cascadeboard_gym::generate(folder, &options)?;
    let gym = Gym::open(folder)?;
    let predictors = lacks_predictors.then(|| predict(&gym, folder)).transpose()?.map(|files| (DEMO, files));
    let agents = lacks_agents.then(|| act(&gym, folder)).transpose()?.map(|files| (DEMO_AGENTS, files));
    drop(gym);
    for (name, (benchmark, runs)) in predictors.into_iter().chain(agents) {
        import(board, None, &Params::default().with_all("name", Some(name)), vec![benchmark])?;
        import(board, Some(name), &Params::default(), runs)?;
    }
    Ok(())
}

/// Gives the files of the benchmark and of its runs.
fn predict(gym: &Gym, folder: &Path) -> CliResult<(PathBuf, Vec<PathBuf>)> {
    // The learner runs twice, to show what compounding costs it.
    let forced = (Method::Learned, Some(Rollout::TeacherForced));
    let run = |(method, rollout): (Method, _)| {
        let name = Rollout::name_of_run(method.key(), rollout, Rollout::Free);
        eprintln!("Predicting with {name}…");
        let (path, options) = (folder.join(format!("{name}.jsonl")), PredictOptions { rollout, ..timed() });
        write_file(&path, |out| Ok(gym.predict(method, &options, out)?)).map(|_| path)
    };
    let runs = Method::STUDY.map(|method| (method, None)).into_iter().chain([forced]).map(run);
    Ok((folder.join("benchmark.jsonl"), runs.collect::<CliResult<_>>()?))
}

/// As [`predict`].
fn act(gym: &Gym, folder: &Path) -> CliResult<(PathBuf, Vec<PathBuf>)> {
    eprintln!("Setting agents {TASKS} tasks…");
    let benchmark = folder.join("tasks.jsonl");
    write_file(&benchmark, |out| Ok(gym.write_tasks(&TaskOptions { count: TASKS, ..TaskOptions::default() }, out)?))?;
    let tasks = gym.read_tasks(&benchmark)?;
    let run = |(strategy, method): (_, Option<Method>)| {
        let options = AgentOptions { strategy, ..AgentOptions::default() };
        let path = folder.join(format!("{}.jsonl", options.run_name(method.map(Keyword::key))));
        write_file(&path, |out| Ok(gym.act(&tasks, &options, method, &timed(), out)?)).map(|_| path)
    };
    let looking = Method::STUDY.map(|method| (Strategy::Lookahead, Some(method)));
    let agents =
        [(Strategy::React, None)].into_iter().chain(looking).chain([(Strategy::EditAct, Some(Method::Learned))]);
    let runs = agents.map(run).collect::<CliResult<_>>()?;
    Ok((benchmark, runs))
}

fn timed() -> PredictOptions {
    PredictOptions { timed: true, ..PredictOptions::default() }
}

fn import(board: &Board, benchmark: Option<&str>, params: &Params, paths: Vec<PathBuf>) -> CliResult {
    let files = Files { inputs: paths.into_iter().map(|path| (Input::at(path), None)).collect(), ..Files::default() };
    let Options { max_bytes, progress, .. } = Options::default();
    with_progress(board, Import { benchmark, params, files: &files, max_bytes, progress }).map(drop)
}
