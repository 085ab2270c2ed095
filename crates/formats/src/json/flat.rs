//! A short cut for the object that nearly all of a large file consists of: a few strings with no escapes, or counts.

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

/// The values of a change with just these four keys, in this order, and what follows it. Comparing a key with a
/// constant is several times quicker than finding its end and looking it up.
#[inline(always)]
pub fn usual_change(json: &str) -> Option<([&str; 4], &str)> {
    let mut at = 0;
    let table = member(json, &mut at, b'{', br#""table""#)?;
    let field = member(json, &mut at, b',', br#""field""#)?;
    let old = member(json, &mut at, b',', br#""old""#)?;
    let new = member(json, &mut at, b',', br#""new""#)?;
    Some(([table, field, old, new], json.get(after(json, at, b'}')?..)?))
}

#[inline(always)]
fn member<'j, const N: usize>(json: &'j str, at: &mut usize, mark: u8, key: &[u8; N]) -> Option<&'j str> {
    let start = after(json, *at, mark)?;
    let start = start + usize::from(*json.as_bytes().get(start)? == b' ');
    json.as_bytes().get(start..)?.first_chunk().filter(|found| *found == key)?;
    *at = after(json, start + N, b':')?;
    string(json, at)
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
    let start = after(json, *at, b'"')?;
    let mut end = start;
    // Eight bytes at a time. In each test, the lowest byte that is marked is a true match.
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, limit: u8| word.wrapping_sub(ONES * u64::from(limit)) & !word & (ONES << 7);
    loop {
        let word = u64::from_le_bytes(*json.as_bytes().get(end..)?.first_chunk()?);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let marks = equal(b'"') | equal(b'\\') | below(word, b' ');
        end += marks.trailing_zeros() as usize / 8;
        if marks != 0 {
            let string = json.get(start..end).filter(|_| json.as_bytes()[end] == b'"')?;
            *at = end + 1;
            return Some(string);
        }
    }
}
