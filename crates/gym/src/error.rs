//! The gym's errors, each with its remedy.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use cascadeboard_formats::{LocatedError, Place};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A world file, or a file of a generated gym, cannot be used.
    #[error(transparent)]
    Input(#[from] LocatedError),
    #[error("{cause}")]
    Options { cause: String, help: String },
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
    #[error("cannot write the output: {0}")]
    Output(io::Error),
}

impl Error {
    pub fn help(&self) -> Option<String> {
        match self {
            Self::Input(error) => error.help.clone(),
            Self::Options { help, .. } => Some(help.clone()),
            Self::Write { .. } | Self::Output(_) => {
                Some("check that --out can be written to, and that its disk has room".into())
            }
        }
    }

    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Input(_) | Self::Options { .. })
    }

    pub(crate) fn in_file(path: &Path, cause: impl Into<String>, help: impl Into<String>) -> Self {
        LocatedError::new(Place::File(label(path)), cause).with_help(help).into()
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write { path: path.into(), cause }
    }
}

pub(crate) fn label(path: &Path) -> Arc<str> {
    path.to_string_lossy().into()
}

/// serde's message, without the line and column that end it.
pub(crate) fn without_position(error: &serde_json::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause).into()
}
