//! Why an instance could not be read, each with its remedy.

use std::{io, path::PathBuf};

/// No variant holds a secret, and what the server said is safe to print.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The arguments, the environment or the folder cannot be used.
    #[error("{cause}")]
    Input { cause: String, help: String },
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("cannot reach {instance}: {cause}")]
    Unreachable { instance: String, cause: String },
    #[error("the instance is hibernating")]
    Hibernating,
    #[error("the instance redirects to {location}, and credentials are not sent on")]
    Redirected { location: String },
    #[error("the instance's answer (HTTP {status}) is not from the Table API")]
    NotTheApi { status: u16 },
    #[error("the instance asks this user for multi-factor authentication (MFA)")]
    MultiFactor,
    #[error("the instance refused the credentials, {kind} ({server_message})")]
    Unauthorized { kind: String, server_message: String, help: &'static str },
    #[error("the user may not read {table} ({server_message})")]
    Forbidden { table: String, server_message: String },
    #[error("the instance refused the query of {table} ({server_message})")]
    Refused { table: String, server_message: String },
    #[error("the user may not read these columns of {table}: {columns}")]
    HiddenColumns { table: String, columns: String },
    #[error("the instance's rate limit is spent for the next {seconds} s ({server_message})")]
    RateLimited { seconds: u64, server_message: String },
    #[error("the instance keeps failing ({server_message})")]
    Failing { server_message: String },
    #[error("the instance cuts off its answer from {table}, even for one row")]
    CutOff { table: String },
    #[error("the instance gives the same rows of {table} for every page")]
    NotPaging { table: String },
}

impl Error {
    pub fn help(&self) -> String {
        match self {
            Self::Input { help, .. } => help,
            Self::File { .. } => "check that the folder can be written to, and has room",
            Self::Unreachable { cause, .. } if cause.contains("certificate") => {
                "check --instance; to trust a private authority, name its PEM file in SSL_CERT_FILE"
            }
            Self::Unreachable { .. } => "check --instance, and the network or HTTPS_PROXY",
            Self::Hibernating => "wake it by signing in at developer.servicenow.com, and try again in a few minutes",
            Self::Redirected { .. } | Self::NotTheApi { .. } => {
                "give --instance the instance's own address, such as https://example.service-now.com, and check that no \
                 sign-in page stands in front of its REST API"
            }
            Self::MultiFactor => "use OAuth client credentials, an API key, or an integration user that needs no MFA",
            Self::Unauthorized { help, .. } => help,
            Self::Forbidden { .. } => {
                "ask an administrator for a role that may read the table, and to check that its access rules and the \
                 REST API's access policies let this user in"
            }
            Self::Refused { .. } => "check that the table exists, and that web services may read it",
            Self::HiddenColumns { .. } => "ask an administrator for a role that may read every column of the table",
            Self::RateLimited { .. } => "wait that long, or ask an administrator for a higher limit",
            Self::Failing { .. } => "try again when the instance has recovered",
            Self::CutOff { .. } => "ask for a shorter period, or try again when the instance is less busy",
            Self::NotPaging { .. } => "check that no gateway or cache in front of it drops sysparm_offset",
        }
        .into()
    }

    /// Whether the command, its credentials or the user's roles must change before it can work.
    pub fn is_bad_input(&self) -> bool {
        self.concerns_one_table()
            || matches!(
                self,
                Self::Input { .. }
                    | Self::Redirected { .. }
                    | Self::NotTheApi { .. }
                    | Self::MultiFactor
                    | Self::Unauthorized { .. }
            )
    }

    /// Whether other tables may still be read.
    pub fn concerns_one_table(&self) -> bool {
        matches!(self, Self::Forbidden { .. } | Self::Refused { .. } | Self::HiddenColumns { .. })
    }

    pub(crate) fn input(cause: impl Into<String>, help: impl Into<String>) -> Self {
        Self::Input { cause: cause.into(), help: help.into() }
    }
}
