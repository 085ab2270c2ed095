//! The markers with which models set their reasoning apart from their answer.

use super::literal;

/// Each opening marker, with the one that closes it.
const PAIRS: [(&str, &str); 14] = [
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<mm:think>", "</mm:think>"),
    // Gemma 4, and MedGemma.
    ("<|channel>", "<channel|>"),
    ("<unused94>", "<unused95>"),
    // Mistral, Kimi, Cohere, OpenThinker and Apertus.
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|inner_prefix|>", "<|inner_suffix|>"),
];

/// gpt-oss writes messages on channels. Its `<|end|>` closes only what was opened, since Phi ends its answers so.
const CHANNEL: &str = "<|channel|>";
const ANALYSIS: &str = "<|channel|>analysis";
const FINAL: &str = "<|channel|>final";
const END: &str = "<|end|>";

pub enum Marker {
    /// Reasoning, with its length in bytes.
    Block(usize),
    /// Reasoning that never ends.
    Unclosed,
    /// A closing marker, with its length. The chat template put the opening one in the prompt, so all so far was reasoning.
    LoneClose(usize),
}

/// The marker that `text` starts with.
pub fn marker(text: &str) -> Option<Marker> {
    if let Some(rest) = text.strip_prefix(ANALYSIS) {
        let mut tokens = rest.match_indices("<|").map(|(at, _)| at);
        let end = tokens.find(|&at| rest[at..].starts_with(END) || rest[at..].starts_with(CHANNEL));
        return Some(end.map_or(Marker::Unclosed, |end| Marker::Block(ANALYSIS.len() + end)));
    }
    if text.starts_with(FINAL) {
        return Some(Marker::LoneClose(FINAL.len()));
    }
    PAIRS.iter().find_map(|(open, close)| match starts_with(text, open) {
        true => Some(find(text, close).map_or(Marker::Unclosed, |end| Marker::Block(end + close.len()))),
        false => starts_with(text, close).then_some(Marker::LoneClose(close.len())),
    })
}

/// Where the first closing marker starts.
pub fn first_close(text: &str) -> Option<usize> {
    PAIRS.iter().map(|(_, close)| *close).chain([FINAL]).filter_map(|close| find(text, close)).min()
}

/// A prompt may ask for a tag in any case. `[think]` is only prose.
fn starts_with(text: &str, marker: &str) -> bool {
    let is_tag = marker.starts_with('<');
    text.get(..marker.len()).is_some_and(|start| start == marker || (is_tag && start.eq_ignore_ascii_case(marker)))
}

fn find(text: &str, marker: &str) -> Option<usize> {
    text.match_indices(marker.chars().next()?).map(|(at, _)| at).find(|&at| starts_with(&text[at..], marker))
}

/// A server that drops special tokens leaves gpt-oss's channels as bare words: `analysisWe need…assistantfinal…`.
/// `None` if the analysis never ends.
pub fn after_bare_analysis(text: &str) -> Option<&str> {
    let after = ["assistantfinal", "assistantcommentary"].iter().find_map(|channel| text.rsplit_once(channel));
    let is_analysis = text.strip_prefix("analysis").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    after.map(|(_, after)| after).or((!is_analysis).then_some(text))
}

/// The last text outside a model's reasoning, and whether more reasoning starts and never ends.
pub fn conclusion(text: &str) -> (&str, bool) {
    let Some(text) = after_bare_analysis(text.trim_start()) else { return ("", true) };
    let (mut earlier, mut start, mut at) = ("", 0, 0);
    let later = |earlier, next| if str::trim(next).is_empty() { earlier } else { next };
    while let Some(offset) = text[at..].find(['<', '[', '◁', '{']) {
        at += offset;
        let rest = &text[at..];
        match marker(rest) {
            Some(Marker::Unclosed) => return (later(earlier, &text[start..at]), true),
            Some(Marker::Block(length)) => (earlier, start) = (later(earlier, &text[start..at]), at + length),
            Some(Marker::LoneClose(length)) => (earlier, start) = ("", at + length),
            // A marker inside a JSON value is only text.
            None if rest.starts_with('{') => at += literal::read(rest).map_or(1, |literal| literal.length),
            None => at += rest.ceil_char_boundary(1),
        }
        at = at.max(start);
    }
    (later(earlier, &text[start..]), false)
}

/// Without the special tokens that a server left around it, such as `<|message|>` and `<turn|>`.
pub fn without_special_tokens(mut text: &str) -> &str {
    let is_token = |inner: &str| inner.contains('|') && !inner.contains([' ', '<', '>']);
    loop {
        text = text.trim();
        let first = text.strip_prefix('<').and_then(|rest| rest.split_once('>')).filter(|(inner, _)| is_token(inner));
        let last = text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<')).filter(|(_, inner)| is_token(inner));
        match first.map(|(_, rest)| rest).or(last.map(|(rest, _)| rest)) {
            Some(rest) => text = rest,
            None => return text,
        }
    }
}
