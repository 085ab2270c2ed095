//! The errors that end a job early, each with its remedy.

use std::{
    io,
    path::{Path, PathBuf},
};

use cascadeboard_formats::Place;

const GO_ON: &str = "the same command then goes on where it stopped";

/// No variant holds the API key, and `server_message` is safe to print.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{cause}")]
    Settings { cause: String, help: String },
    /// A prompt file, or the run to resume, cannot be used.
    #[error("{place}: {cause}")]
    File { place: Place, cause: String, help: String },
    #[error(transparent)]
    Gym(#[from] cascadeboard_gym::Error),
    #[error(transparent)]
    Instance(#[from] cascadeboard_servicenow::Error),
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot reach {endpoint}: {cause}")]
    Unreachable { endpoint: String, cause: String },
    #[error("{endpoint} {}: {server_message}", if *has_key { "refused the API key" } else { "wants an API key" })]
    BadKey { endpoint: String, has_key: bool, server_message: String },
    #[error("the account at {endpoint} has no credit left: {server_message}")]
    NoCredit { endpoint: String, server_message: String },
    /// The server would refuse every request alike.
    #[error("{endpoint} refused the request: {server_message}")]
    Refused { endpoint: String, server_message: String, help: &'static str },
    #[error("{endpoint} asks for a wait of {minutes} minutes: {server_message}")]
    LongWait { endpoint: String, minutes: u64, server_message: String },
    #[error("{calls} calls in a row failed, the last with: {last}")]
    Failing { calls: usize, last: String },
    #[error("--max-cost cannot be kept, since the server reports no {}", if *has_tokens { "cost" } else { "usage" })]
    CostUnknown { has_tokens: bool },
}

impl Error {
    pub fn help(&self) -> Option<String> {
        Some(match self {
            Self::Settings { help, .. } | Self::File { help, .. } => help.clone(),
            Self::Gym(error) => return error.help(),
            Self::Instance(error) => error.help(),
            Self::Write { .. } => "check that the folder of --out exists, can be written to, and has room".into(),
            Self::Unreachable { cause, .. } if cause.contains("certificate") => {
                "check --endpoint; to trust a private authority, name its PEM file in SSL_CERT_FILE".into()
            }
            Self::Unreachable { .. } => "check --endpoint, and that the server is running".into(),
            Self::BadKey { .. } => format!("set CASCADEBOARD_API_KEY to a key that may use this model; {GO_ON}"),
            Self::NoCredit { .. } => format!("add credit, or raise the account's limit; {GO_ON}"),
            Self::Refused { help, .. } => (*help).into(),
            Self::LongWait { .. } => format!("wait that long; {GO_ON}"),
            Self::Failing { .. } => format!("mend the cause, or wait for the server to recover; {GO_ON}"),
            Self::CostUnknown { has_tokens: true } => {
                "give --input-price and --output-price, in dollars a million tokens".into()
            }
            Self::CostUnknown { has_tokens: false } => "bound the job with --limit, and leave --max-cost out".into(),
        })
    }

    /// Whether the command, its files or its key must change before it can work.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::Gym(error) => error.is_bad_input(),
            Self::Instance(error) => error.is_bad_input(),
            Self::Settings { .. }
            | Self::File { .. }
            | Self::BadKey { .. }
            | Self::Refused { .. }
            | Self::CostUnknown { .. } => true,
            Self::Write { .. }
            | Self::Unreachable { .. }
            | Self::NoCredit { .. }
            | Self::LongWait { .. }
            | Self::Failing { .. } => false,
        }
    }

    pub(crate) fn settings(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Settings { cause: cause.into(), help: help.into() }
    }

    pub(crate) fn in_file(path: &Path, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::File { place: Place::File(path.to_string_lossy().into()), cause: cause.into(), help: help.into() }
    }

    pub(crate) fn on_line(path: &Path, line: u64, cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::File { place: Place::Line(path.to_string_lossy().into(), line), cause: cause.into(), help: help.into() }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}
