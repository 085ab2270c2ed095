//! Saves a request's files to a temporary folder as they arrive, so that memory does not grow with their size.

use std::fmt::Display;

use axum::{
    body::Bytes,
    extract::{FromRequest, Multipart, Request},
    http::header,
};
use cascadeboard_board::{Error, ErrorKind, Result};
use cascadeboard_formats::Input;
use cascadeboard_model::{Params, with_commas};
use futures_util::{Stream, StreamExt};
use tempfile::TempDir;
use tokio::io::AsyncWriteExt;

use crate::importing::Files;

const MOST_PARTS: usize = 2000;
const LONGEST_FIELD: usize = 64 << 10;

/// Dropping it removes the files.
pub struct Upload {
    pub files: Files,
    /// The query's parameters, and then the form's other fields.
    pub params: Params,
    folder: TempDir,
    limit: u64,
    received: u64,
}

fn broken(cause: impl Display) -> Error {
    Error::invalid(format!("the upload broke off or is malformed ({cause}), and nothing was stored"), "send it again")
}

impl Upload {
    /// The body is one file, or a multipart form whose parts are named `file`, `actions` or `split.NAME`.
    pub async fn receive(request: Request, params: Params, limit: u64) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("cascadeboard-").tempdir().map_err(Error::temporary_file)?;
        let mut upload = Self { files: Files::default(), params, folder, limit, received: 0 };
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        if content_type.is_some_and(|value| value.starts_with("multipart/form-data")) {
            upload.receive_form(Multipart::from_request(request, &()).await.map_err(broken)?).await?;
        } else {
            let label = upload.params.get("filename").unwrap_or(Input::UPLOAD).to_owned();
            let input = upload.save(0, &label, request.into_body().into_data_stream()).await?;
            upload.files.inputs.push((input, None));
        }
        Ok(upload)
    }

    pub fn bytes(&self) -> u64 {
        self.received
    }

    async fn receive_form(&mut self, mut form: Multipart) -> Result<()> {
        for number in 0..MOST_PARTS {
            let Some(mut part) = form.next_field().await.map_err(broken)? else { return Ok(()) };
            let name = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                // What a browser sends for a file input that was left empty.
                Some(label) if label.is_empty() => {}
                Some(label) if name == "actions" => self.files.actions = Some(self.save(number, &label, part).await?),
                Some(label) => {
                    let input = self.save(number, &label, part).await?;
                    self.files.inputs.push((input, name.strip_prefix("split.").map(Into::into)));
                }
                None => {
                    let mut text = Vec::new();
                    while let Some(chunk) = part.chunk().await.map_err(broken)? {
                        text.extend(chunk);
                        if text.len() > LONGEST_FIELD {
                            return Err(Error::invalid(
                                "a field of the form is too long",
                                "send a file as a part with a file name",
                            ));
                        }
                    }
                    self.params.push(&name, String::from_utf8_lossy(&text));
                }
            }
        }
        Err(Error::invalid(format!("the form has over {} parts", with_commas(MOST_PARTS)), "zip the files"))
    }

    async fn save<E: Display>(
        &mut self,
        number: usize,
        label: &str,
        mut chunks: impl Stream<Item = Result<Bytes, E>> + Unpin,
    ) -> Result<Input> {
        let path = self.folder.path().join(number.to_string());
        let file = tokio::fs::File::create(&path).await.map_err(Error::temporary_file)?;
        let mut file = tokio::io::BufWriter::with_capacity(1 << 20, file);
        while let Some(chunk) = chunks.next().await.transpose().map_err(broken)? {
            self.received += chunk.len() as u64;
            if self.received > self.limit {
                let message = format!("the upload is over the limit of {} bytes", with_commas(self.limit as usize));
                return Err(Error::Message {
                    kind: ErrorKind::TooLarge,
                    message,
                    help: Some("raise the server's --max-size".into()),
                });
            }
            file.write_all(&chunk).await.map_err(Error::temporary_file)?;
        }
        file.flush().await.map_err(Error::temporary_file)?;
        Ok(Input { path, label: label.into() })
    }
}
