//! A fast path for the object that nearly all of a large file consists of: a few strings with no escapes, or counts.

use std::ops::Range;

/// Calls `member` with each key and value of the object that `json` starts with, and returns what follows it.
/// `None` if it is anything but such an object, or `member` declines: the parser must then read it afresh.
#[inline]
pub fn object<'j>(json: &'j str, mut member: impl FnMut(&'j str, &'j str) -> Option<()>) -> Option<&'j str> {
    let mut at = after(json, 0, b'{')?;
    loop {
        let key = string(json, &mut at)?;
        at = after(json, at, b':')?;
        member(key, string(json, &mut at).or_else(|| count(json, &mut at))?)?;
        match after(json, at, b',') {
            Some(next) => at = next,
            None => return json.get(after(json, at, b'}')?..),
        }
    }
}

/// Gives `take` each of up to `most` usual changes that follow one another, and returns what follows the last.
/// `None` if there is not even one.
#[inline]
pub fn usual_changes(json: &str, most: usize, mut take: impl FnMut([&str; 4])) -> Option<&str> {
    let (mut start, mut end) = (0, None);
    for _ in 0..most {
        let Some((parts, length)) = usual_change(&json[start..]) else { break };
        take(parts);
        let end = *end.insert(start + length);
        match json.as_bytes()[end..] {
            [b',', next, ..] => start = end + 1 + usize::from(next == b' '),
            _ => break,
        }
    }
    end.map(|end| &json[end..])
}

/// The values of a change with just these four keys, in this order, and its length. Comparing all that stands
/// between two values with a constant is several times quicker than reading it mark by mark.
#[inline(always)]
fn usual_change(json: &str) -> Option<([&str; 4], usize)> {
    if json.as_bytes().get(r#"{"table":"#.len()) == Some(&b' ') {
        between(json, br#"{"table": ""#, br#"", "field": ""#, br#"", "old": ""#, br#"", "new": ""#)
    } else {
        between(json, br#"{"table":""#, br#"","field":""#, br#"","old":""#, br#"","new":""#)
    }
}

/// The text after each of four constants, and the object's length.
#[inline(always)]
fn between<'j, const A: usize, const B: usize, const C: usize>(
    json: &'j str,
    first: &[u8; A],
    second: &[u8; B],
    third: &[u8; C],
    fourth: &[u8; C],
) -> Option<([&'j str; 4], usize)> {
    let bytes = json.as_bytes();
    let table = plain_text(bytes, past(bytes, 0, first)?)?;
    let field = plain_text(bytes, past(bytes, table.end, second)?)?;
    let old = plain_text(bytes, past(bytes, field.end, third)?)?;
    let new = plain_text(bytes, past(bytes, old.end, fourth)?)?;
    let end = past(bytes, new.end, br#""}"#)?;
    Some(([cut(json, table), cut(json, field), cut(json, old), cut(json, new)], end))
}

/// As `&json[range]`, which the compiler declines to inline here.
#[inline(always)]
fn cut(json: &str, range: Range<usize>) -> &str {
    json.split_at(range.end).0.split_at(range.start).1
}

#[inline(always)]
fn past<const N: usize>(json: &[u8], at: usize, expected: &[u8; N]) -> Option<usize> {
    match json[at..].first_chunk() {
        Some(found) if found == expected => Some(at + N),
        _ => give_up(),
    }
}

/// Without the hint, the compiler takes what follows a dozen checks for rare, and inlines nothing there.
#[inline(always)]
fn give_up<T>() -> Option<T> {
    std::hint::cold_path();
    None
}

#[inline(always)]
fn after(json: &str, at: usize, mark: u8) -> Option<usize> {
    match json.as_bytes().get(at..)? {
        [first, ..] if *first == mark => Some(at + 1),
        [b' ', second, ..] if *second == mark => Some(at + 2),
        _ => None,
    }
}

/// A whole number's digits. Any fraction or exponent is left, and so makes the object's reader give up.
fn count<'j>(json: &'j str, at: &mut usize) -> Option<&'j str> {
    let start = *at + usize::from(*json.as_bytes().get(*at)? == b' ');
    *at = start + json.as_bytes()[start..].iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
    json.get(start..*at).filter(|digits| matches!(digits.as_bytes(), [b'0'] | [b'1'..=b'9', ..]))
}

#[inline(always)]
fn string<'j>(json: &'j str, at: &mut usize) -> Option<&'j str> {
    let text = plain_text(json.as_bytes(), after(json, *at, b'"')?)?;
    *at = past(json.as_bytes(), text.end, b"\"")?;
    Some(cut(json, text))
}

/// From `start` to the first quote, backslash or control character.
#[inline(always)]
fn plain_text(json: &[u8], start: usize) -> Option<Range<usize>> {
    // Eight bytes at a time. In each test, the lowest byte that is marked is a true match.
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    let mut at = start;
    while let Some(&word) = json[at..].first_chunk() {
        let word = u64::from_le_bytes(word);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        match equal(b'"') | equal(b'\\') | below(word, b' ') {
            0 => at += 8,
            marks => return Some(start..at + marks.trailing_zeros() as usize / 8),
        }
    }
    // The last few bytes of a line, where its last change ends.
    std::hint::cold_path();
    let length = json[at..].iter().position(|&byte| byte == b'"' || byte == b'\\' || byte < b' ')?;
    Some(start..at + length)
}
