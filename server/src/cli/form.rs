//! An import's files as a multipart form, which is read from disk as it is sent.

use std::{
    collections::VecDeque,
    fs::{self, File},
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
};

use cascadeboard_board::Error;
use cascadeboard_formats::CASE_FILES;
use cascadeboard_formats::Input;
use tempfile::{NamedTempFile, TempPath};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{CliResult, Failure};
use crate::importing::Files;

enum Piece {
    Text(Cursor<String>),
    /// Opened in its turn, since there may be more files than a process can hold open.
    Waiting(PathBuf),
    Open(File),
}

pub struct Form {
    boundary: String,
    pieces: VecDeque<Piece>,
    zips: Vec<TempPath>,
    /// The size of the files.
    pub bytes: u64,
}

impl Form {
    pub fn of(files: &Files) -> CliResult<Self> {
        let boundary = format!("cascadeboard-{:032x}", fastrand::u128(..));
        let mut form = Self { boundary, pieces: VecDeque::new(), zips: Vec::new(), bytes: 0 };
        for (input, split) in &files.inputs {
            form.add(&split.as_ref().map_or("file".into(), |split| format!("split.{split}")), input)?;
        }
        files.actions.iter().try_for_each(|actions| form.add("actions", actions))?;
        form.add_text(format!("--{}--\r\n", form.boundary));
        Ok(form)
    }

    pub fn media_type(&self) -> String {
        format!("multipart/form-data; boundary={}", self.boundary)
    }

    fn add_text(&mut self, text: String) {
        self.pieces.push_back(Piece::Text(Cursor::new(text)));
    }

    fn add(&mut self, name: &str, input: &Input) -> CliResult {
        let mut path = input.path.clone();
        if path.is_dir() {
            let zip = zipped(&path)?;
            path = zip.to_path_buf();
            self.zips.push(zip);
        }
        let metadata = File::open(&path).and_then(|file| file.metadata());
        self.bytes += metadata.map_err(Failure::with_file("read", &input.path))?.len();
        // The label travels as the file's name, so the server names runs and places faults as a local import does.
        let [name, label] = [name, &input.label].map(|text| text.replace(char::is_control, " ").replace('"', "\\\""));
        let boundary = &self.boundary;
        self.add_text(format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"; filename=\"{label}\"\r\n\r\n"
        ));
        self.pieces.push_back(Piece::Waiting(path));
        self.add_text("\r\n".into());
        Ok(())
    }
}

impl Read for Form {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(piece) = self.pieces.front_mut() {
            let length = match piece {
                Piece::Text(text) => text.read(buffer)?,
                Piece::Open(file) => file.read(buffer)?,
                Piece::Waiting(path) => {
                    *piece = Piece::Open(File::open(path)?);
                    continue;
                }
            };
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            }
            self.pieces.pop_front();
        }
        Ok(0)
    }
}

/// Leaves out what an import does, such as hidden files and most subfolders, so that they never leave the machine.
fn zipped(folder: &Path) -> CliResult<TempPath> {
    let unreadable = Failure::with_file("read", folder);
    let whole = folder.canonicalize().map_err(&unreadable)?;
    let name = folder.file_name().or(whole.file_name()).unwrap_or_default().to_string_lossy();
    // An import would pass over all the members of a hidden folder.
    let inside = if name.starts_with('.') { String::new() } else { format!("{name}/") };
    let mut zip = ZipWriter::new(NamedTempFile::with_prefix("cascadeboard-").map_err(Error::temporary_file)?);
    let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    for entry in fs::read_dir(folder).map_err(&unreadable)? {
        let entry = entry.map_err(&unreadable)?;
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let of_a_case = CASE_FILES.map(|file| (path.join(file), format!("{name}/{file}")));
        let members = [(path, name.clone())].into_iter().chain(of_a_case);
        for (path, name) in members.filter(|(path, _)| !name.starts_with('.') && path.is_file()) {
            let mut file = File::open(&path).map_err(Failure::with_file("read", &path))?;
            zip.start_file(format!("{inside}{name}"), options).map_err(|cause| Error::temporary_file(cause.into()))?;
            io::copy(&mut file, &mut zip).map_err(Error::temporary_file)?;
        }
    }
    Ok(zip.finish().map_err(|cause| Error::temporary_file(cause.into()))?.into_temp_path())
}
