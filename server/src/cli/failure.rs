//! Why a command did not succeed, and its exit status.

use std::{io, path::Path, process::ExitCode};

use cascadeboard_board::{Error, ErrorKind};
use cascadeboard_model::{UnknownValue, visible};

use crate::problem::Problem;

pub type CliResult<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub enum Failure {
    /// The gate failed, and its verdict has been printed.
    Gate,
    /// The reader of standard output has closed it, as `head` does.
    BrokenPipe,
    Error {
        is_bad_input: bool,
        message: String,
        help: Option<String>,
    },
}

impl Failure {
    pub fn bad_input(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Error { is_bad_input: true, message: message.into(), help: Some(help.into()) }
    }

    pub fn other(message: impl ToString) -> Self {
        Self::Error { is_bad_input: false, message: message.to_string(), help: None }
    }

    pub fn with_help(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Error { is_bad_input: false, message: message.into(), help: Some(help.into()) }
    }

    /// For `map_err`. `verb` is what could not be done to `path`.
    pub fn with_file(verb: &str, path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| {
            let is_bad_input = matches!(
                cause.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::IsADirectory | io::ErrorKind::InvalidData
            );
            Self::Error { is_bad_input, message: format!("cannot {verb} {}: {cause}", path.display()), help: None }
        }
    }

    pub fn report(self) -> ExitCode {
        match self {
            Self::BrokenPipe => ExitCode::SUCCESS,
            Self::Gate => ExitCode::from(1),
            Self::Error { is_bad_input, message, help } => {
                message.lines().for_each(|line| eprintln!("error: {}", visible(line)));
                help.iter().for_each(|help| eprintln!("  help: {}", visible(help)));
                ExitCode::from(if is_bad_input { 2 } else { 3 })
            }
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::BrokenPipe } else { Self::other(error) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let is_bad_input = !matches!(error.kind(), ErrorKind::Unavailable | ErrorKind::Internal);
        Self::Error { is_bad_input, message: error.to_string(), help: error.help() }
    }
}

impl From<UnknownValue> for Failure {
    fn from(unknown: UnknownValue) -> Self {
        Error::from(unknown).into()
    }
}

impl From<Problem> for Failure {
    fn from(problem: Problem) -> Self {
        Self::Error {
            is_bad_input: problem.status_code().is_client_error(),
            message: problem.detail,
            help: problem.help,
        }
    }
}

impl From<cascadeboard_gym::Error> for Failure {
    fn from(error: cascadeboard_gym::Error) -> Self {
        Self::Error { is_bad_input: error.is_bad_input(), message: error.to_string(), help: error.help() }
    }
}

impl From<cascadeboard_agent::Error> for Failure {
    fn from(error: cascadeboard_agent::Error) -> Self {
        Self::Error { is_bad_input: error.is_bad_input(), message: error.to_string(), help: error.help() }
    }
}
