//! Ids, names, slugs and timestamps for new things.

use cascadeboard_model::{LinkId, quoted};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, Result};

/// Crockford's base 32, which leaves out the letters that are mistaken for digits.
fn spell(bits: u64, length: usize) -> String {
    const ALPHABET: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
    (0..length).map(|place| char::from(ALPHABET[(bits >> (5 * place)) as usize % 32])).collect()
}

/// Random, so never reused, even after a deletion or in another database. Not a secret.
pub fn new_id<Id: From<String>>() -> Id {
    use std::hash::{BuildHasher, RandomState};
    // The standard library seeds this from the operating system, so two processes that start together differ.
    spell(RandomState::new().hash_one(()), 10).into()
}

/// Always the same for one `content`.
pub fn id_of<Id: From<String>>(content: &str) -> Id {
    spell(xxh3_64(content.as_bytes()), 10).into()
}

/// A short link's id derives from its target, so that the same view always gets the same link.
pub fn link_id(target: &str) -> LinkId {
    spell(xxh3_64(target.as_bytes()), 12).into()
}

pub fn is_slug(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-')
}

/// The name itself if that is a free slug, or else its folded form with a suffix.
pub fn slug_for(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    if is_slug(name) && !is_taken(name) {
        return name.into();
    }
    let ascii: String = deunicode::deunicode(name).to_ascii_lowercase().chars().take(48).collect();
    let mut words: Vec<_> = ascii.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.push("");
    let (stem, mut suffix) = (words.join("-"), xxh3_64(name.as_bytes()));
    loop {
        let slug = format!("{stem}{}", spell(suffix, 4));
        if !is_taken(&slug) {
            return slug;
        }
        suffix = suffix.wrapping_add(1);
    }
}

pub fn now() -> String {
    in_seconds(0)
}

/// These times have a fixed width, so they compare as text.
pub fn in_seconds(seconds: u32) -> String {
    let time = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(seconds.into());
    time.strftime("%Y-%m-%dT%H:%M:%S%.3fZ").to_string()
}

/// Trimmed, unless it cannot name a `noun`.
pub fn checked_name<'a>(noun: &str, name: &'a str) -> Result<&'a str> {
    const LONGEST: usize = 100;
    let name = name.trim();
    if name.is_empty() || name.chars().count() > LONGEST || name.chars().any(char::is_control) {
        let help = format!("use 1 to {LONGEST} characters that can be printed");
        return Err(Error::invalid(format!("a {noun} cannot be named {}", quoted(name)), help));
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slug_is_the_name_where_it_can_be() {
        assert_eq!(slug_for("wow-2", |_| false), "wow-2");
        assert!(slug_for("wow-2", |slug| slug == "wow-2").starts_with("wow-2-"));
        let folded = slug_for("Org/Modèle 50%#1", |_| false);
        assert_eq!(&folded[..folded.len() - 4], "org-modele-50-1-");
        assert!(is_slug(&slug_for("/?", |_| false)));
    }
}
