//! Connects to PostgreSQL, directly or through a pooler, and refuses a connection that would give wrong answers.

use std::{str::FromStr, time::Duration};

use sqlx::{
    ConnectOptions, Connection, PgConnection, Row,
    postgres::{PgConnectOptions, PgPoolOptions, PgSslMode},
};

use crate::{Error, connection::Pool};

const MOST_CONNECTIONS: u32 = 16;
const PATIENCE: Duration = Duration::from_secs(10);

/// The pool, and how messages name the database.
pub(crate) async fn connect(url: &str) -> Result<(Pool, String), Error> {
    let options =
        options(url).map_err(|error| Error::Open { place: "at that URL".into(), cause: error.to_string() })?;
    // Built from parts, so that a password never reaches a message.
    let name = options.get_database().unwrap_or_default();
    let place = format!("postgres://{}:{}/{name}", options.get_host(), options.get_port());
    // A pool would retry in silence and then report only that time ran out.
    let unsuitable = |cause, help| Err(Error::Unsuitable { place: place.clone(), cause, help });
    match tokio::time::timeout(3 * PATIENCE, keeps_sessions(&options)).await {
        Ok(Ok(true)) => {
            let pool = PgPoolOptions::new().max_connections(MOST_CONNECTIONS).acquire_timeout(PATIENCE);
            Ok((Pool::Postgres(pool.connect_lazy_with(options)), place))
        }
        Ok(Ok(false)) => unsuitable(
            "it is behind a pooler that shares sessions among clients, so one query could get another's rows",
            "connect to PostgreSQL itself, or set PgBouncer's pool_mode to session for this database",
        ),
        // rustls gives this cause only as text.
        Ok(Err(error)) if error.to_string().contains("UnsupportedCertVersion") => unsuitable(
            "the server's certificate is of X.509 version 1, and only version 3 is accepted",
            "issue it again with a subjectAltName, or add sslmode=disable to the URL to do without TLS",
        ),
        Ok(Err(error)) if error.to_string().contains("invalid peer certificate") => Err(Error::Open {
            place,
            cause: format!(
                "the server's certificate does not pass the check that sslmode and sslrootcert ask for ({error})"
            ),
        }),
        Ok(Err(error)) => {
            let cause = error.as_database_error().map_or_else(|| error.to_string(), |said| said.message().into());
            Err(Error::Open { place, cause })
        }
        Err(_) => unsuitable(
            "it gave no answer in 30 seconds",
            "check the host and the port, and that a pooler has two sessions to spare",
        ),
    }
}

fn options(url: &str) -> sqlx::Result<PgConnectOptions> {
    // PgBouncer refuses this parameter, and no column holds a float.
    let options = PgConnectOptions::from_str(url)?.extra_float_digits(None);
    let has_root = options.to_url_lossy().query_pairs().any(|(key, _)| key == "sslrootcert");
    // As in libpq. sqlx would ignore the root certificate.
    let verifies = has_root && matches!(options.get_ssl_mode(), PgSslMode::Require);
    Ok(if verifies { options.ssl_mode(PgSslMode::VerifyCa) } else { options })
}

/// Whether each connection has a server process to itself, which prepared statements need.
async fn keeps_sessions(options: &PgConnectOptions) -> sqlx::Result<bool> {
    let (first, second) = tokio::try_join!(PgConnection::connect_with(options), PgConnection::connect_with(options))?;
    let (mut connections, mut processes) = ([first, second], [None, None]);
    let mut is_kept = true;
    // The order is uneven, so that a pooler shows itself whether it hands out the latest process or takes turns.
    for turn in [0, 0, 1, 0, 1, 1, 0, 1] {
        let process: i32 =
            sqlx::raw_sql("SELECT pg_backend_pid()").fetch_one(&mut connections[turn]).await?.try_get(0)?;
        is_kept &= *processes[turn].get_or_insert(process) == process;
    }
    for connection in connections {
        connection.close().await?;
    }
    Ok(is_kept && processes[0] != processes[1])
}
