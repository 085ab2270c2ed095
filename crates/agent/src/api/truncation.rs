//! Noticing a server that cuts a prompt to its context window and says nothing, as Ollama does.

use std::{collections::HashMap, sync::Mutex};

use serde_json::Value;

use crate::supervisor::lock;

/// No server's window is smaller, in tokens.
const SMALLEST_WINDOW: u64 = 1024;
/// A window is usually a power of two, and a cut prompt fills it, or half of it, to within this many tokens.
const SLACK: u64 = 2;
/// Characters a token. JSON has about three and English about four, so no whole prompt has this many.
const IMPOSSIBLE_DENSITY: u64 = 6;
const UNLIKELY_DENSITY: u64 = 4;

#[derive(Default)]
pub struct TruncationDetector {
    /// For each count of tokens that looks like a window, the length of the first prompt that got it.
    lengths: Mutex<HashMap<u64, u64>>,
}

impl TruncationDetector {
    /// Whether the `tokens` that the server counted are too few for `messages`.
    pub fn is_truncated(&self, messages: &[Value], tokens: u64) -> bool {
        if tokens < SMALLEST_WINDOW - SLACK {
            return false;
        }
        // Indentation takes few tokens, so a run of spaces counts as one character.
        let words = messages.iter().filter_map(|message| message["content"].as_str()).flat_map(str::split_whitespace);
        let length: u64 = words.map(|word| word.chars().count() as u64 + 1).sum();
        if !(tokens - SLACK..=tokens.saturating_add(SLACK)).any(u64::is_power_of_two) {
            return length / IMPOSSIBLE_DENSITY > tokens;
        }
        let first = *lock(&self.lengths).entry(tokens).or_insert(length);
        length / UNLIKELY_DENSITY > tokens || length.abs_diff(first) > first / 10
    }
}
