//! A body that blocking code writes while it is being sent.

use std::io::{self, BufWriter, Write};

use axum::{
    body::{Body, Bytes},
    http::header,
    response::{IntoResponse, Response},
};
use cascadeboard_board::Result;
use tokio::sync::mpsc;

use crate::operations::downloads::DownloadPermit;

pub struct Pipe(mpsc::Sender<io::Result<Bytes>>);

impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.blocking_send(Ok(Bytes::copy_from_slice(bytes))).map_err(|_| io::ErrorKind::BrokenPipe)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// `file_name` must be safe in a header. A failure midway breaks the connection, so a part cannot pass for the whole.
pub fn attachment(
    permit: DownloadPermit,
    file_name: &str,
    media_type: &'static str,
    write: impl FnOnce(&mut BufWriter<Pipe>) -> Result<()> + Send + 'static,
) -> Response {
    let (sender, mut chunks) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let mut out = BufWriter::with_capacity(64 << 10, Pipe(sender.clone()));
        if let Err(error) = write(&mut out).and_then(|()| Ok(out.flush()?)) {
            _ = sender.blocking_send(Err(io::Error::other(error.to_string())));
        }
    });
    let headers = [
        (header::CONTENT_TYPE, media_type.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{file_name}\"")),
    ];
    (headers, Body::from_stream(futures_util::stream::poll_fn(move |context| chunks.poll_recv(context))))
        .into_response()
}

pub const JSON_LINES: &str = "application/x-ndjson";
