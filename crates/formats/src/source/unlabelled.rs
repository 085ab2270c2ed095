//! Text with no byte-order mark and no `--encoding`.
//!
//! Each rule here covers files that `chardetng` alone reads wrongly.

use std::io::{self, Cursor, Read};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{
    encoding::{Bytes, decode},
    meter::Meter,
};

/// How much text a guess looks ahead at.
pub const WINDOW_BYTES: u64 = 64 << 10;

/// `chardetng` does not detect UTF-16. Every format starts with ASCII, in which every other byte is then zero.
pub fn utf16(start: &[u8]) -> Option<&'static Encoding> {
    match start {
        [1..128, 0, 1..128, 0, ..] => Some(UTF_16LE),
        [0, 1..128, 0, 1..128, ..] => Some(UTF_16BE),
        _ => None,
    }
}

/// Passes ASCII on, and guesses the encoding at the first other byte, which may lie gigabytes into the file.
pub struct GuessAfterAscii {
    input: Bytes,
    has_guessed: bool,
    meter: Meter,
}

impl GuessAfterAscii {
    pub fn new(input: Bytes, meter: &Meter) -> Self {
        Self { input, has_guessed: false, meter: meter.clone() }
    }
}

impl Read for GuessAfterAscii {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        if self.has_guessed || buffer[..length].is_ascii() {
            return Ok(length);
        }
        let mut window = buffer[..length].to_vec();
        self.input.by_ref().take(WINDOW_BYTES).read_to_end(&mut window)?;
        let encoding = guess(&window);
        let mut rest: Bytes =
            Box::new(Cursor::new(window).chain(std::mem::replace(&mut self.input, Box::new(io::empty()))));
        if encoding != UTF_8 {
            let name = encoding.name();
            self.meter.warn(&format!(
                "a file is not UTF-8 and was read as {name}; if letters look wrong, name its encoding (--encoding)"
            ));
            rest = decode(rest, encoding, &self.meter)?;
        }
        (self.input, self.has_guessed) = (rest, true);
        self.input.read(buffer)
    }
}

fn guess(window: &[u8]) -> &'static Encoding {
    if is_mostly_utf8(window) {
        return UTF_8;
    }
    if has_only_scattered_accents(window) {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(window, false);
    detector.guess(None, Utf8Detection::Deny)
}

/// `chardetng` rules UTF-8 out at one bad byte, which would garble every other record of the file.
fn is_mostly_utf8(window: &[u8]) -> bool {
    let (mut valid, mut invalid) = (0, 0);
    for chunk in window.utf8_chunks() {
        valid += chunk.valid().chars().filter(|character| !character.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    valid >= invalid
}

/// Other scripts have whole words outside ASCII. A few accents mislead `chardetng`: it reads `£5` as `Ł5`.
fn has_only_scattered_accents(window: &[u8]) -> bool {
    !window.windows(4).any(|run| run.iter().all(|byte| !byte.is_ascii()))
}
