//! Accepts connections until it is told to stop. axum's own loop would let a silent client hold one for ever.

use std::{net::SocketAddr, pin::pin, time::Duration};

use axum::{Router, extract::ConnectInfo, http::Request, serve::Listener};
use hyper::{body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::watch,
};
use tokio_io_timeout::TimeoutStream;
use tower::ServiceExt;

/// Less than the 30 seconds after which Kubernetes kills a process.
const GRACE: Duration = Duration::from_secs(25);

/// After `stop` the requests under way may finish.
pub async fn serve(mut listener: TcpListener, app: Router, silence: Duration, stop: impl Future<Output = ()>) {
    let (stopping, _) = watch::channel(());
    let mut stop = pin!(stop);
    loop {
        tokio::select! {
            (stream, peer) = Listener::accept(&mut listener) => {
                tokio::spawn(serve_connection(stream, peer, app.clone(), silence, stopping.subscribe()));
            }
            () = &mut stop => break,
        }
    }
    drop(listener);
    tracing::info!("stopping");
    stopping.send_replace(());
    tokio::select! {
        () = stopping.closed() => {}
        () = tokio::time::sleep(GRACE) => tracing::warn!("requests that were still under way have been cut off"),
        _ = tokio::signal::ctrl_c() => {}
    }
}

async fn serve_connection(
    stream: TcpStream,
    peer: SocketAddr,
    app: Router,
    silence: Duration,
    mut stop: watch::Receiver<()>,
) {
    _ = stream.set_nodelay(true);
    // A client that has stopped reading would otherwise keep its answer in memory for ever.
    let mut stream = Box::pin(TimeoutStream::new(stream));
    stream.as_mut().set_write_timeout_pinned(Some(silence));
    let service = service_fn(move |mut request: Request<Incoming>| {
        request.extensions_mut().insert(ConnectInfo(peer));
        app.clone().oneshot(request)
    });
    let mut settings = http1::Builder::new();
    settings.timer(TokioTimer::new()).header_read_timeout(silence);
    let mut connection = pin!(settings.serve_connection(TokioIo::new(stream), service));
    let outcome = tokio::select! {
        outcome = &mut connection => outcome,
        _ = stop.changed() => {
            connection.as_mut().graceful_shutdown();
            connection.await
        }
    };
    if let Err(error) = outcome {
        tracing::debug!(%error, %peer, "a connection broke");
    }
}

/// Listens from the call on, and not only once it is awaited, so that an early SIGTERM stops the server cleanly too.
pub fn stop_signal() -> impl Future<Output = ()> {
    #[cfg(unix)]
    let terminate = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate());
    async move {
        #[cfg(unix)]
        if let Ok(mut terminate) = terminate {
            return tokio::select! { _ = terminate.recv() => (), _ = tokio::signal::ctrl_c() => () };
        }
        _ = tokio::signal::ctrl_c().await;
    }
}
