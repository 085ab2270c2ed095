//! `serve`.

use std::{
    net::{Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use axum::middleware::from_fn_with_state;
use cascadeboard_board::{Board, ErrorKind};
use clap::builder::BoolishValueParser;
use tokio::net::TcpListener;
use tower_http::compression::{CompressionLayer, CompressionLevel};

use super::{CliResult, Context, Failure, import::SizeLimit, public_url::parse_base_path, say};
use crate::{
    assets,
    auth::{AuthConfig, Authenticator},
    operations::{
        connections,
        log::{self, LogFormat},
        timeouts,
    },
    router::router,
    state::AppState,
};

/// How often the database is asked whether another process has changed it.
const POLL: Duration = Duration::from_millis(400);

#[derive(clap::Args)]
pub struct Args {
    /// The address and port to listen on [default: 127.0.0.1:3000]
    #[arg(long, env = "CASCADEBOARD_LISTEN", value_name = "ADDRESS")]
    listen: Option<String>,
    /// The path that a proxy serves the site under, such as /tools/board
    #[arg(long, env = "CASCADEBOARD_BASE_PATH", value_name = "PATH", value_parser = parse_base_path)]
    base_path: Option<String>,
    /// Let anyone browse with no token
    #[arg(long, env = "CASCADEBOARD_PUBLIC_READ", value_parser = BoolishValueParser::new())]
    public_read: bool,
    /// Ask for no token, so that whoever can reach the server may do anything
    #[arg(long, env = "CASCADEBOARD_NO_AUTH", value_parser = BoolishValueParser::new())]
    no_auth: bool,
    /// How long a client may send nothing, or read nothing of an answer, before it is dropped
    #[arg(long, env = "CASCADEBOARD_TIMEOUT", value_name = "SECONDS", default_value_t = 75, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    timeout: u64,
    /// How the log on standard error is written
    #[arg(long, env = "CASCADEBOARD_LOG_FORMAT", value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
    #[command(flatten)]
    limit: SizeLimit,
}

/// `prepare` runs once the port is known to be free, and before any request is answered.
pub fn serve(context: &Context, args: &Args, prepare: fn(&Board) -> CliResult) -> CliResult {
    log::start(args.log_format);
    let address = args.listen.clone().unwrap_or_else(|| assets::leptos_options().site_addr.to_string());
    let cannot_listen = |cause: std::io::Error| Failure::Error {
        is_bad_input: cause.kind() == std::io::ErrorKind::InvalidInput,
        message: format!("cannot listen on {address}: {cause}"),
        help: Some("choose another address and port, as in --listen 127.0.0.1:3001".into()),
    };
    let addresses: Vec<SocketAddr> = address.to_socket_addrs().map_err(cannot_listen)?.collect();
    let is_exposed = addresses.iter().any(|address| !address.ip().to_canonical().is_loopback());
    let auth_config = AuthConfig { is_exposed, no_auth: args.no_auth, public_read: args.public_read };
    if auth_config.no_auth && auth_config.public_read {
        return Err(Failure::bad_input("--no-auth would let anyone write, and --public-read only read", "choose one"));
    }
    let opened = context.open_under(args.base_path.as_deref())?.clone();
    let state = AppState { max_upload: args.limit.max_size, auth_config, ..opened };
    if is_exposed && !auth_config.no_auth && !state.authenticator.catch_up()?.has_working_token() {
        return Err(Failure::bad_input(
            format!("other machines can reach {address}, and there is no token to ask them for"),
            "run `cascadeboard token create NAME --role admin` first, or pass --no-auth to let anyone do anything",
        ));
    }
    let listener = context.runtime.block_on(TcpListener::bind(&addresses[..])).map_err(cannot_listen)?;
    prepare(&state.board)?;
    if auth_config.no_auth {
        tracing::warn!("--no-auth: whoever can reach this server may read, change and delete everything");
    } else if auth_config.public_read && !state.authenticator.catch_up()?.has_working_token() {
        tracing::info!("--public-read: there is no token yet, so nobody can write through this server");
    }
    let _following = follow_the_database(state.board.clone(), state.authenticator.clone());

    let greeting = format!("Serving on http://{}{}", listener.local_addr()?, state.board.urls.path("/"));
    let (_announcement, staged_uploads) =
        (context.announce(&own_url(&state, listener.local_addr()?)), state.staged_uploads.clone());
    let silence = Duration::from_secs(args.timeout);
    let app = router(state)
        .layer(from_fn_with_state(silence, timeouts::limit))
        .layer(CompressionLayer::new().quality(CompressionLevel::Precise(4)));
    context.runtime.block_on(async {
        let stop = connections::stop_signal();
        say(greeting)?;
        connections::serve(listener, app, silence, stop).await;
        staged_uploads.clear();
        Ok(())
    })
}

/// Where a browser on this machine finds the server.
fn own_url(state: &AppState, mut address: SocketAddr) -> String {
    let urls = &state.board.urls;
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    if urls.origin().is_empty() { format!("http://{address}{}", urls.base()) } else { urls.public(urls.base()) }
}

/// One thread polls the revision, and another loads new runs into memory, so that loading never delays a poll.
/// Both end when the result is dropped.
fn follow_the_database(board: Arc<Board>, authenticator: Arc<Authenticator>) -> mpsc::Sender<()> {
    let (following, ended) = mpsc::channel();
    let (changed, changes) = mpsc::sync_channel(1);
    let loader = board.clone();
    thread::spawn(move || {
        for benchmark in changes.into_iter().flat_map(|()| loader.benchmarks()) {
            if let Err(error) = loader.warm(&benchmark)
                && !error.is_shutdown()
                && error.kind() != ErrorKind::Deleted
            {
                tracing::warn!(%error, benchmark = benchmark.row.slug, "a benchmark could not be loaded");
            }
        }
    });
    thread::spawn(move || {
        let (mut loaded, mut was_reachable) = (None, true);
        loop {
            if loaded.replace(board.revision()) != Some(board.revision()) {
                _ = changed.try_send(());
            }
            if ended.recv_timeout(POLL) != Err(mpsc::RecvTimeoutError::Timeout) {
                return;
            }
            let outcome = authenticator.catch_up();
            match (&outcome, was_reachable) {
                (Err(error), true) if !error.is_shutdown() => tracing::warn!(%error, "the database is down"),
                (Ok(_), false) => tracing::info!("the database is back"),
                _ => {}
            }
            was_reachable = outcome.is_ok();
        }
    });
    following
}
