//! An import's files as a multipart form, which is read from disk as it is sent.

use std::{
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use cascadeboard_board::Error;
use cascadeboard_formats::{Input, is_read_in_subfolder};
use tempfile::{NamedTempFile, TempPath};
use ureq::unversioned::multipart;
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::{CliResult, Failure};
use crate::importing::Files;

struct FormFile {
    part_name: String,
    /// The input's label, so that the server names runs and places faults as a local import does.
    file_name: String,
    path: PathBuf,
}

#[derive(Default)]
pub struct Form {
    files: Vec<FormFile>,
    /// A folder is sent as a zip file, which is removed when the form is dropped.
    zips: Vec<TempPath>,
    /// The size of the files.
    pub bytes: u64,
}

impl Form {
    pub fn of(files: &Files) -> CliResult<Self> {
        let mut form = Self::default();
        for (input, split) in &files.inputs {
            form.add(&split.as_ref().map_or("file".into(), |split| format!("split.{split}")), input)?;
        }
        files.actions.iter().try_for_each(|actions| form.add("actions", actions))?;
        Ok(form)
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
        // ureq writes both into a quoted header value as they are.
        let [part_name, file_name] =
            [name, &input.label].map(|text| text.replace(char::is_control, " ").replace('"', "\\\""));
        self.files.push(FormFile { part_name, file_name, path });
        Ok(())
    }

    /// The media type, and the body.
    pub fn encode(&self) -> (String, impl Read) {
        let body = self.files.iter().fold(multipart::Form::new(), |body, file| {
            let part = multipart::Part::owned_reader(LazyFile { path: file.path.clone(), open: None });
            body.part(&file.part_name, part.file_name(&file.file_name))
        });
        (format!("multipart/form-data; boundary={}", body.boundary()), body)
    }
}

/// Open only from its first read to its end, since there may be more files than a process can hold open.
struct LazyFile {
    path: PathBuf,
    open: Option<File>,
}

impl Read for LazyFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = self.open.take().map_or_else(|| File::open(&self.path), Ok)?;
        let length = file.read(buffer);
        self.open = (!matches!(length, Ok(0))).then_some(file);
        length
    }
}

/// Leaves out the files that an import skips, such as hidden files and most subfolders, so that they never leave the machine.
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
        let inner = fs::read_dir(&path).into_iter().flatten().flatten().filter_map(|inner| {
            let file = inner.file_name().to_string_lossy().into_owned();
            is_read_in_subfolder(&name, &file).then(|| (inner.path(), format!("{name}/{file}")))
        });
        let members = [(path, name.clone())].into_iter().chain(inner);
        for (path, name) in members.filter(|(path, _)| !name.starts_with('.') && path.is_file()) {
            let mut file = File::open(&path).map_err(Failure::with_file("read", &path))?;
            zip.start_file(format!("{inside}{name}"), options).map_err(|cause| Error::temporary_file(cause.into()))?;
            io::copy(&mut file, &mut zip).map_err(Error::temporary_file)?;
        }
    }
    Ok(zip.finish().map_err(|cause| Error::temporary_file(cause.into()))?.into_temp_path())
}
