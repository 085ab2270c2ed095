//! The files that the server holds, each with its format.

use cascadeboard_formats::Format;
use cascadeboard_model::{Params, count};
use cascadeboard_present::words::shortened;
use leptos::prelude::*;

use super::fields::{SelectField, keywords};
use crate::{
    components::{Card, HiddenFields},
    prerender::Prerender,
};

/// Of more files, the rest have the form's one format.
const MOST_LISTED: usize = 50;

pub struct Uploaded {
    /// What the form sends in place of the files.
    pub id: String,
    pub names: Vec<String>,
}

impl Uploaded {
    /// The name of the field with the format of the file at `place`.
    pub fn format_key(place: usize) -> String {
        format!("as.{place}")
    }
}

pub struct Files {
    id: String,
    total: usize,
    /// Each file's name, and the format that is chosen for it.
    listed: Vec<(String, Option<String>)>,
}

impl Files {
    pub fn new(Uploaded { id, names }: Uploaded, params: &Params) -> Self {
        let file = |(place, name): (usize, &String)| {
            (shortened(name, 80), params.get(&Uploaded::format_key(place)).map(Into::into))
        };
        Self { id, total: names.len(), listed: names.iter().enumerate().take(MOST_LISTED).map(file).collect() }
    }
}

#[component]
pub fn FilesCard(files: Files) -> impl IntoView {
    let Files { id, total, listed } = files;
    let cut = if total > listed.len() { format!(" The first {} are listed.", listed.len()) } else { String::new() };
    let caption =
        format!("Each is read as it was when it was chosen. If you have mended one since, choose them again.{cut}");
    let field = |(place, (name, chosen)): (usize, (String, Option<String>))| {
        let options = keywords::<Format>();
        view! { <SelectField label=format!("Format of {name}") name=Uploaded::format_key(place) options chosen /> }
    };
    view! {
        <Card id="files" title=format!("{} uploaded", count(total, "file")) caption>
            <HiddenFields params=Params::default().with("upload", id) />
            <div class="grid items-end gap-3 p-4 wrap-anywhere sm:grid-cols-3">
                {listed.into_iter().enumerate().map(field).collect_view()}
            </div>
        </Card>
    }
    .prerender()
}
