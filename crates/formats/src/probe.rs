//! A first look at a file: its container, and the keys of its first JSON object. Readers recognise their format by these.

use crate::{
    Format, LocatedError, Options,
    error::ParseError,
    json::Outline,
    source::{Meter, Source},
};

pub struct Probe {
    pub source: Source,
    pub container: Container,
    /// Empty unless the container is JSON.
    pub outline: Outline,
    /// For a reader that must look further into the file. What it reads is not counted as progress.
    pub meter: Meter,
}

pub enum Container {
    Json,
    Xml,
    /// Any other text, which may be CSV or TSV.
    Text,
    Xlsx,
    Xls,
    /// Any other zip, with its members.
    Zip(Vec<Source>),
}

/// Files that people import by mistake: (offset, magic bytes, what it is, the remedy).
const FOREIGN: [(usize, &[u8], &str, &str); 13] = [
    (0, b"%PDF-", "a PDF", EXPORT),
    (0, b"\x89PNG", "an image", EXPORT),
    (0, b"\xFF\xD8\xFF", "an image", EXPORT),
    (0, b"PAR1", "a Parquet file", EXPORT),
    (0, b"ARROW1", "an Arrow file", EXPORT),
    (0, b"SQLite format 3", "an SQLite database", EXPORT),
    (0, b"\xFF\xFE\0\0", "UTF-32 text", "save it as UTF-8"),
    (0, b"\0\0\xFE\xFF", "UTF-32 text", "save it as UTF-8"),
    (0, b"\xFD7zXZ", "an xz archive", REPACK),
    (0, b"7z\xBC\xAF", "a 7z archive", REPACK),
    (0, b"Rar!", "a RAR archive", REPACK),
    (4, b"1AY&SY", "a bzip2 archive", REPACK),
    (257, b"ustar", "a tar archive", REPACK),
];
const EXPORT: &str = "give the data as JSON Lines, JSON, CSV, Excel or XML";
const REPACK: &str = "unpack it, or pack it as zip, gzip or zstd";

impl Probe {
    /// Refuses a file that no reader could read, and says what it is.
    pub fn of(source: &Source, meter: &Meter, options: &Options) -> Result<Self, LocatedError> {
        let container = container(source, meter, options)?;
        let outline =
            if matches!(container, Container::Json) { Outline::of(source, meter)? } else { Outline::default() };
        Ok(Self { source: source.clone(), container, outline, meter: meter.aside() })
    }

    pub fn refusal(&self, cause: &str, help: &str) -> LocatedError {
        ParseError::new(cause, help).at(self.source.place())
    }
}

fn container(source: &Source, meter: &Meter, options: &Options) -> Result<Container, LocatedError> {
    let head = source.head(meter, 512)?;
    let starts = |offset: usize, magic| head.get(offset..).is_some_and(|rest| rest.starts_with(magic));
    if let Some((.., what, help)) = FOREIGN.iter().find(|(offset, magic, ..)| starts(*offset, magic)) {
        return Err(ParseError::new(format!("this is {what}, which cannot be imported"), *help).at(source.place()));
    }
    if starts(0, b"PK\x03\x04") || starts(0, b"PK\x05\x06") {
        let members = source.members(meter)?;
        let is_workbook = members.iter().any(|member| member.name == "xl/workbook.xml");
        return Ok(if is_workbook { Container::Xlsx } else { Container::Zip(members) });
    }
    if starts(0, b"\xD0\xCF\x11\xE0") {
        return Ok(Container::Xls);
    }
    source.refuse_bomb(meter)?;
    text_container(&source.text_head(&meter.aside(), 64 << 10)?, options).map_err(|error| error.at(source.place()))
}

fn text_container(start: &[u8], options: &Options) -> Result<Container, ParseError> {
    let refused = |cause, help| Err(ParseError::new(cause, help));
    let is_whole_file = start.len() < 1024;
    match start.trim_ascii_start() {
        [] if is_whole_file => refused("the file is empty", "check that the program that wrote it finished"),
        [] | [b'{' | b'[', ..] => Ok(Container::Json),
        [b'<', ..] => Ok(Container::Xml),
        [b'`', b'`', b'`', ..] => refused("the file starts with a Markdown code fence", "remove the lines with ```"),
        text @ [b'/' | b'#', ..] if has_json_line(text) => {
            refused("the file starts with a comment, which JSON does not allow", "remove the comment")
        }
        text if is_binary(text) => refused("this is a binary file of no known format", EXPORT),
        _ if options.format.is_none_or(Format::is_table) => Ok(Container::Text),
        // `--as` names a JSON format, whose reader will say what is wrong with the file.
        _ => Ok(Container::Json),
    }
}

fn has_json_line(text: &[u8]) -> bool {
    text.split(|&byte| byte == b'\n').take(20).any(|line| matches!(line, [b'{' | b'[', ..]))
}

/// Whether over 4% of the first bytes are control characters.
fn is_binary(text: &[u8]) -> bool {
    let start = &text[..text.len().min(1024)];
    start.iter().filter(|byte| matches!(byte, 0..9 | 14..27)).count() > start.len() / 25
}
