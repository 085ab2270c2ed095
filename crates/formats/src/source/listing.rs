//! Which files an input stands for: itself, or those of a folder, zipped or not.

use std::{fs, io, path::Path, sync::Arc};

use super::{
    Meter, Source, TextEncoding,
    subfolder::{BESIDE_REPEATS, CASE_FILES, is_of_repeat},
};
use crate::{Input, LocatedError, Place, error::ParseError};

const DATA_ENDINGS: [&str; 12] =
    ["json", "jsonl", "ndjson", "csv", "tsv", "xml", "xlsx", "xls", "eval", "gz", "zst", "zip"];

pub struct Listing {
    pub label: Arc<str>,
    /// The name of the folder that holds the files, if there is one.
    pub folder: Option<String>,
    /// At least one, in the order of their names.
    pub files: Vec<Source>,
}

impl Listing {
    pub fn of(input: &Input, meter: &Meter) -> Result<Self, LocatedError> {
        let name = input.label.rsplit(['/', '\\']).next().unwrap_or_default().into();
        let whole = Source {
            label: input.label.clone(),
            name,
            path: Arc::new(input.path.clone()),
            member: None,
            encoding: None,
        };
        let metadata = fs::metadata(&input.path).map_err(|error| whole.unreadable(&error))?;
        if metadata.is_dir() {
            let (folder, mut files) = folder(input).map_err(|error| whole.unreadable(&error))?;
            if !files.iter().any(|file| is_data(&file.name))
                && let Some(cases) = Self::of_cases(input)
            {
                return Ok(cases);
            }
            if files.iter().all(|file| !is_data(&file.name) || BESIDE_REPEATS.contains(&&*file.name)) {
                files.extend(in_subfolders(input, is_of_repeat));
            }
            return Self::of_folder(input.label.clone(), folder, files, meter);
        }
        meter.aside().spend(metadata.len()).map_err(|error| error.at(whole.place()))?;
        // A pipe can be read only once.
        let file = if metadata.is_file() { whole } else { whole.copy_of(meter.aside().limited(whole.file()?))? };
        Ok(Self { label: input.label.clone(), folder: None, files: vec![file] })
    }

    /// Has every file read as `encoding`, and so every member of one that is a zip.
    pub fn in_encoding(mut self, encoding: Option<TextEncoding>) -> Self {
        self.files.iter_mut().for_each(|file| file.encoding = encoding);
        self
    }

    /// The [`CASE_FILES`] of a folder's subfolders, each named with its subfolder, if there are any.
    pub fn of_cases(input: &Input) -> Option<Self> {
        Self::cases(input.label.clone(), folder_name(input), in_subfolders(input, |_, file| CASE_FILES.contains(&file)))
    }

    fn cases(label: Arc<str>, folder: Option<String>, mut files: Vec<Source>) -> Option<Self> {
        files.sort_by(|left, right| left.name.cmp(&right.name));
        (!files.is_empty()).then_some(Self { label, folder, files })
    }

    /// The zip's files that lie nearest its top, as those of a folder.
    pub fn of_zip(zip: &Source, mut members: Vec<Source>, meter: &Meter) -> Result<Self, LocatedError> {
        members.retain(|member| !member.name.split('/').any(|part| part != "." && is_hidden(part)));
        if let Some((folder, files)) = repeats_in_zip(&members) {
            let folder = folder.unwrap_or_else(|| zip.name.strip_suffix(".zip").unwrap_or(&zip.name).into());
            return Self::of_folder(zip.label.clone(), Some(folder), files, meter);
        }
        let candidates = || members.iter().filter(|member| members.len() == 1 || is_data(&member.name));
        let parent = |member: &Source| member.name.rsplit_once('/').map_or("", |(parent, _)| parent).to_owned();
        let depth = |member: &Source| member.name.matches('/').count();
        let top = candidates().map(depth).min();
        let mut parents = candidates().filter(|member| Some(depth(member)) == top).map(parent);
        let chosen = parents.next().unwrap_or_default();
        if parents.any(|other| other != chosen) {
            let above = |member: &Source| parent(member).rsplit_once('/').map_or("", |(above, _)| above).to_owned();
            let cases: Vec<_> = members
                .iter()
                .filter(|member| Some(depth(member)) == top && CASE_FILES.contains(&last_part(&member.name)))
                .collect();
            let root =
                cases.first().map(|case| above(case)).filter(|root| cases.iter().all(|case| above(case) == *root));
            let named = |member: &&Source| Source {
                name: format!("{}/{}", last_part(&parent(member)), last_part(&member.name)),
                ..(*member).clone()
            };
            let listing = root.and_then(|root| {
                let folder = Some(last_part(&root)).filter(|name| !matches!(*name, "" | ".")).map(Into::into);
                Self::cases(zip.label.clone(), folder, cases.iter().map(named).collect())
            });
            return listing.ok_or_else(|| {
                ParseError::new("the zip holds several folders", "zip and import each by itself").at(zip.place())
            });
        }
        members.retain(|member| parent(member) == chosen);
        members.iter_mut().for_each(|member| member.name = last_part(&member.name).into());
        let folder = match last_part(&chosen) {
            "" | "." => (members.len() > 1).then(|| zip.name.strip_suffix(".zip").unwrap_or(&zip.name)),
            name => Some(name),
        };
        Self::of_folder(zip.label.clone(), folder.map(Into::into), members, meter)
    }

    fn of_folder(
        label: Arc<str>,
        folder: Option<String>,
        mut files: Vec<Source>,
        meter: &Meter,
    ) -> Result<Self, LocatedError> {
        if files.len() > 1 {
            for _ in files.extract_if(.., |file| !is_data(&file.name)) {
                meter.warn("a file in the folder was left out, since its name does not end as a data file's does");
            }
        }
        if files.is_empty() {
            let help = "name the folder that has the files themselves: subfolders are not read";
            return Err(ParseError::new("there are no data files in it", help).at(Place::File(label)));
        }
        files.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(Self { label, folder, files })
    }
}

fn folder(input: &Input) -> io::Result<(Option<String>, Vec<Source>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(&input.path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !is_hidden(&name) && fs::metadata(entry.path()).map_or(true, |metadata| metadata.is_file()) {
            let label = format!("{}/{name}", input.label.trim_end_matches('/')).into();
            files.push(Source { label, name, path: Arc::new(entry.path()), member: None, encoding: None });
        }
    }
    Ok((folder_name(input), files))
}

/// The `wanted` files of a folder's subfolders, each named with its subfolder.
fn in_subfolders(input: &Input, wanted: fn(&str, &str) -> bool) -> Vec<Source> {
    let entries = |path: &Path| fs::read_dir(path).into_iter().flatten().flatten();
    let name = |entry: &fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let mut files = Vec::new();
    for subfolder in entries(&input.path).filter(|subfolder| !is_hidden(&name(subfolder))) {
        for file in entries(&subfolder.path()).filter(|file| wanted(&name(&subfolder), &name(file))) {
            let name = format!("{}/{}", name(&subfolder), name(&file));
            let label = format!("{}/{name}", input.label.trim_end_matches('/')).into();
            files.push(Source { label, name, path: Arc::new(file.path()), member: None, encoding: None });
        }
    }
    files
}

/// The name and files of the one folder in a zip that has a subfolder for each repeat of a run, and no other data.
fn repeats_in_zip(members: &[Source]) -> Option<(Option<String>, Vec<Source>)> {
    fn root_of(member: &Source) -> Option<&str> {
        let (parent, file) = member.name.rsplit_once('/')?;
        is_of_repeat(last_part(parent), file).then(|| &parent[..parent.len() - last_part(parent).len()])
    }
    let root = members.iter().find_map(root_of)?;
    let mut files = Vec::new();
    for member in members.iter().filter(|member| is_data(&member.name)) {
        let name = member.name.strip_prefix(root)?;
        if root_of(member) == Some(root) || BESIDE_REPEATS.contains(&name) {
            files.push(Source { name: name.into(), ..member.clone() });
        } else if !name.contains('/') {
            return None;
        }
    }
    let subfolder = |file: &Source| file.name.split('/').next().map(String::from);
    // A zip of one subfolder is that folder.
    if root.is_empty() && files.iter().all(|file| subfolder(file) == subfolder(&files[0])) {
        return None;
    }
    let folder = Some(last_part(root.trim_end_matches('/'))).filter(|name| !matches!(*name, "" | "."));
    Some((folder.map(Into::into), files))
}

fn folder_name(input: &Input) -> Option<String> {
    let name_of = |path: &Path| path.file_name().map(|name| name.to_string_lossy().into_owned());
    name_of(&input.path).or_else(|| name_of(&input.path.canonicalize().ok()?))
}

fn last_part(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// What file managers and Office leave beside a user's files.
fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name.starts_with("~$") || name == "__MACOSX"
}

fn is_data(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, ending)| DATA_ENDINGS.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}
