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

/// The values of an object with just these keys, in quotes and in this order, and what follows it. Comparing a key
/// with a constant is several times quicker than finding its end and looking it up.
#[inline(always)]
pub fn with_keys<'j, const N: usize>(json: &'j str, keys: [&str; N]) -> Option<([&'j str; N], &'j str)> {
    let (mut values, mut at) = ([""; N], 0);
    for place in 0..N {
        at = after(json, at, if place == 0 { b'{' } else { b',' })?;
        at += usize::from(*json.as_bytes().get(at)? == b' ');
        json.as_bytes().get(at..)?.strip_prefix(keys[place].as_bytes())?;
        at = after(json, at + keys[place].len(), b':')?;
        values[place] = string(json, &mut at)?;
    }
    Some((values, json.get(after(json, at, b'}')?..)?))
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
