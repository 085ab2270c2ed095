//! Opens the database or the server that a command works on.

use std::{cell::OnceCell, path::Path};

use cascadeboard_board::{Board, Error, Store, Urls};
use cascadeboard_model::quoted;
use tokio::runtime::Handle;

use super::{
    announcement::{self, Announcement},
    client::Client,
    failure::{CliResult, Failure},
    flags::parse_size,
    public_url::PublicUrl,
    remote::Remote,
};
use crate::state::AppState;

#[derive(clap::Args)]
#[command(next_help_heading = "Where the data is")]
pub struct DataLocation {
    /// The path of a SQLite file, or a postgres:// URL
    #[arg(
        long,
        global = true,
        env = "CASCADEBOARD_DATABASE",
        hide_env_values = true,
        default_value = "cascadeboard.db"
    )]
    database: String,
    /// Work through a running server, with the token in CASCADEBOARD_TOKEN, and not on a database
    #[arg(long, global = true, env = "CASCADEBOARD_SERVER", hide_env_values = true, value_name = "URL")]
    pub server: Option<String>,
    /// The address that links start with, such as https://example.com/tools/board
    #[arg(long, global = true, env = "CASCADEBOARD_PUBLIC_URL", value_name = "URL", value_parser = PublicUrl::parse)]
    public_url: Option<PublicUrl>,
    /// The memory that scores may take. The rest wait in temporary files
    #[arg(long, global = true, env = "CASCADEBOARD_SCORE_MEMORY", value_name = "SIZE", default_value = "512MiB", value_parser = parse_size)]
    score_memory: u64,
}

/// What every command may need. Nothing is opened until one asks.
pub struct Context {
    location: DataLocation,
    pub runtime: Handle,
    opened: OnceCell<AppState>,
}

impl Context {
    pub fn new(location: DataLocation, runtime: Handle) -> Self {
        Self { location, runtime, opened: OnceCell::new() }
    }

    /// Closes the database, if a command opened it. The process is about to exit.
    pub fn close(self) {
        if let Some(state) = self.opened.get() {
            state.board.close();
        }
        // Freeing the index piece by piece would only delay the exit.
        std::mem::forget(self);
    }

    /// `base_path` overrides that of the public address.
    pub fn open_under(&self, base_path: Option<&str>) -> CliResult<&AppState> {
        if let Some(state) = self.opened.get() {
            return Ok(state);
        }
        let public = self.location.public_url.clone().unwrap_or_default();
        let urls = Urls::new(&public.origin, base_path.unwrap_or(&public.path));
        let state = AppState::new(Board::open(&self.location.database, self.runtime.clone(), urls)?);
        state.board.set_score_memory(self.location.score_memory);
        Ok(self.opened.get_or_init(|| state))
    }

    pub fn open(&self) -> CliResult<&AppState> {
        self.open_under(None)
    }

    /// It holds until the result is dropped.
    pub fn announce(&self, url: &str) -> Option<Announcement> {
        Announcement::make(&self.location.database, url)
    }

    /// A mistyped path would otherwise make an empty database, and be answered from it.
    fn require_database(&self) -> CliResult {
        let database = &self.location.database;
        if self.location.server.is_none() && !database.contains("://") && !Path::new(database).exists() {
            let message = format!("there is no database {}", quoted(database));
            return Err(Failure::bad_input(
                message,
                "check --database and the working folder, or import something first",
            ));
        }
        Ok(())
    }

    /// For a command about what is stored.
    pub fn existing(&self) -> CliResult<Client> {
        self.require_database()?;
        self.client()
    }

    /// The database without its catalog, which may be too damaged to load. `None` for a server.
    pub fn bare_store(&self) -> CliResult<Option<Store>> {
        self.require_database()?;
        let open = || match self.runtime.block_on(Store::open(&self.location.database)) {
            Err(cascadeboard_store::Error::Damaged(cause)) => {
                Err(lost(&format!("is too damaged to be read at all ({cause})")))
            }
            outcome => Ok(outcome.map_err(Error::from)?),
        };
        self.location.server.is_none().then(open).transpose()
    }

    /// Opening an empty file would make a new database of it, and hide the loss.
    pub fn refuse_empty_file(&self) -> CliResult {
        let is_empty = std::fs::metadata(&self.location.database).is_ok_and(|file| file.len() == 0);
        if is_empty && self.location.server.is_none() { Err(lost("is an empty file")) } else { Ok(()) }
    }

    /// Where the pages are: at the server that is running on the database, or else where one would be.
    pub fn site(&self) -> String {
        let usual = || format!("http://{}", crate::assets::leptos_options().site_addr);
        announcement::read(&self.location.database).map_or_else(usual, |url| url.origin + &url.path)
    }

    pub fn client(&self) -> CliResult<Client> {
        let Some(server) = &self.location.server else {
            return Ok(Client::new(self.open()?.clone(), self.runtime.clone(), self.site()));
        };
        let address = PublicUrl::parse(server)
            .map_err(|help| Failure::bad_input("--server, or CASCADEBOARD_SERVER, is not a server's address", help))?;
        Remote::new(address).map(Client::Remote)
    }
}

fn lost(how: &str) -> Failure {
    let help = "restore a backup into a new database";
    Failure::with_help(format!("the database {how}"), help)
}
