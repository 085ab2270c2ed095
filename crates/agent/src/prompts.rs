//! The prompt files, and filling them in.

use std::{collections::BTreeMap, fs, path::Path};

use cascadeboard_model::quoted;
use serde_json::{Value, json};

use crate::Error;

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../prompts/", $name)))),+] };
}

const FILES: [(&str, &str); 14] = built_in![
    "prompted.md",
    "prompted-rules.md",
    "discovery-agent.md",
    "imported.md",
    "imported-rules.md",
    "imported-agent.md",
    "action.md",
    "label.md",
    "actor.md",
    "judge.md",
    "reviser.md",
    "engine.md",
    "rule-language.md",
    "instance.md"
];
/// Files that a prompt includes by name, as in `{{engine.md}}`.
const PARTS: [&str; 3] = ["engine.md", "rule-language.md", "instance.md"];
/// The line between the system's message and the user's.
const DIVIDER: &str = "--- user ---";

/// What a sample has to put in a prompt, by the name of its placeholder.
pub type PromptValues = BTreeMap<&'static str, String>;

/// Writes the built-in prompt files in `dir`, and gives their number. A file that was edited is never replaced.
pub fn write_prompts(dir: &Path) -> Result<usize, Error> {
    let is_edited = |(name, text): &&(&str, &str)| fs::read(dir.join(name)).is_ok_and(|own| own != text.as_bytes());
    if let Some((name, _)) = FILES.iter().find(is_edited) {
        let help = "move it away, or give --out another folder";
        return Err(Error::in_file(&dir.join(name), "the file is there already, with other text", help));
    }
    fs::create_dir_all(dir).map_err(Error::writing(dir))?;
    for (name, text) in FILES {
        let path = dir.join(name);
        fs::write(&path, text).map_err(Error::writing(&path))?;
    }
    Ok(FILES.len())
}

enum PromptPart {
    Text(String),
    Placeholder(&'static str),
}

pub struct Prompt {
    /// The file's text, with its includes expanded.
    pub text: String,
    system: Vec<Vec<PromptPart>>,
    user: Vec<Vec<PromptPart>>,
}

impl Prompt {
    pub fn load(name: &str, placeholders: &[&'static str], folder: Option<&Path>) -> Result<Self, Error> {
        folder.map(check_folder).transpose()?;
        let path = |name: &str| folder.unwrap_or(Path::new("")).join(name);
        let mut lines = Vec::new();
        let mut text = String::new();
        let mut add = |file: &str, number: u64, line: &str| {
            let pieces = parse(line, placeholders).map_err(|unknown| {
                let known: Vec<_> = placeholders.iter().map(|name| format!("{{{{{name}}}}}")).collect();
                let help = format!("{name} can use {}, and a line of its own for {{{{engine.md}}}}", known.join(", "));
                Error::on_line(&path(file), number, format!("there is no placeholder {}", quoted(unknown)), help)
            })?;
            text.extend([line, "\n"]);
            lines.push((line.trim() == DIVIDER, pieces));
            Ok::<_, Error>(())
        };
        for (number, line) in (1..).zip(read(name, folder)?.lines()) {
            match PARTS.iter().find(|part| line.trim() == format!("{{{{{part}}}}}")) {
                Some(part) => {
                    (1..).zip(read(part, folder)?.lines()).try_for_each(|(number, line)| add(part, number, line))?
                }
                None => add(name, number, line)?,
            }
        }
        let divider = lines.iter().position(|(is_divider, _)| *is_divider);
        let mut system: Vec<_> = lines.into_iter().map(|(_, pieces)| pieces).collect();
        let user = system.split_off(divider.map_or(0, |divider| divider + 1));
        system.pop();
        if !user.iter().flatten().any(|piece| matches!(piece, PromptPart::Placeholder(_))) {
            let cause = "the user's message has no placeholder, so it would be the same for every sample";
            return Err(Error::in_file(&path(name), cause, "start from the files of `cascadeboard prompts --out DIR`"));
        }
        Ok(Self { text, system, user })
    }

    pub fn messages(&self, values: &PromptValues) -> Vec<Value> {
        let messages = [("system", fill(&self.system, values)), ("user", fill(&self.user, values))];
        let messages = messages.into_iter().filter(|(role, content)| *role == "user" || !content.is_empty());
        messages.map(|(role, content)| json!({"role": role, "content": content})).collect()
    }
}

/// Leaves out each line that has a placeholder with no value.
fn fill(lines: &[Vec<PromptPart>], values: &PromptValues) -> String {
    let filled = lines.iter().filter_map(|pieces| {
        let texts = pieces.iter().map(|piece| match piece {
            PromptPart::Text(text) => Some(text.as_str()),
            PromptPart::Placeholder(name) => values.get(name).map(String::as_str),
        });
        texts.collect::<Option<String>>()
    });
    filled.collect::<Vec<_>>().join("\n").trim().into()
}

/// The error is the name of an unknown placeholder. Braces around anything but a name are text, as in JSON.
fn parse<'l>(line: &'l str, placeholders: &[&'static str]) -> Result<Vec<PromptPart>, &'l str> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_alphanumeric() || "_-.".contains(it));
    let mut pieces = Vec::new();
    for chunk in line.split_inclusive("}}") {
        let opened = chunk.strip_suffix("}}").and_then(|chunk| chunk.rsplit_once("{{"));
        match opened.map(|(text, name)| (text, name.trim())).filter(|(_, name)| is_name(name)) {
            Some((text, name)) => {
                let known = placeholders.iter().find(|known| **known == name).ok_or(name)?;
                pieces.extend([PromptPart::Text(text.into()), PromptPart::Placeholder(known)]);
            }
            None => pieces.push(PromptPart::Text(chunk.into())),
        }
    }
    Ok(pieces)
}

fn read(name: &str, folder: Option<&Path>) -> Result<String, Error> {
    let Some(path) = folder.map(|folder| folder.join(name)).filter(|path| path.exists()) else {
        return Ok(FILES.iter().filter(|(known, _)| *known == name).map(|(_, text)| *text).collect());
    };
    let text = fs::read_to_string(&path)
        .map_err(|cause| Error::in_file(&path, cause.to_string(), "save it as UTF-8 text that can be read"))?;
    Ok(text.trim_start_matches('\u{feff}').into())
}

/// A misspelt name would otherwise spend money on the built-in prompt.
fn check_folder(folder: &Path) -> Result<(), Error> {
    let names = FILES.map(|(name, _)| name);
    let help = format!("the prompt files are {}; `cascadeboard prompts --out DIR` writes them", names.join(", "));
    let entries = fs::read_dir(folder).map_err(|cause| Error::in_file(folder, cause.to_string(), &help))?;
    let found: Vec<_> = entries.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    let is_known = |name: &String| names.contains(&name.as_str());
    let is_stray = |name: &&String| name.ends_with(".md") && !name.starts_with('.') && *name != "README.md";
    match found.iter().filter(is_stray).find(|name| !is_known(name)) {
        Some(stray) => Err(Error::in_file(&folder.join(stray), "no prompt has this name", help)),
        None if !found.iter().any(is_known) => Err(Error::in_file(folder, "the folder has no prompt file", help)),
        None => Ok(()),
    }
}
