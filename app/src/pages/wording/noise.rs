//! A lead that rests on noise, in words.

use cascadeboard_board::{
    TrialProfileQuery,
    findings::{MOST_SAMPLES_CHECKED, NoiseCheck, Reversal},
};
use cascadeboard_model::{Keyword, Page, with_commas};
use cascadeboard_present::words::{self, listed};

use super::{Finding, Parts};
use crate::{components::Caveat, context::PageContext, pages::profile::ProfileQuery};

impl Finding {
    /// Adds the sentence alone. `parts` says where a slice is, if the check was by slices.
    pub fn with_reversal(mut self, check: &NoiseCheck, parts: Option<&Parts>) -> Self {
        let NoiseCheck::Reversed(reversal) = check else { return self };
        let Reversal { slice, patterns, leader, rival, with_noise, without_noise } = &**reversal;
        let place =
            slice.as_ref().zip(parts).map(|(key, parts)| format!(" {}", (parts.place)(key))).unwrap_or_default();
        let [with, without] =
            [with_noise, without_noise].map(|scores| scores.map(|score| words::score(Some(score))).join(" against "));
        let (leader, rival, looks) =
            (self.name(leader), self.name(rival), if patterns.len() == 1 { "looks" } else { "look" });
        self.say(&format!(
            "{leader} is above {rival}{place}, {with}, but without {}, which {looks} like noise, it trails, {without}.",
            if patterns.is_empty() { "some fields".into() } else { listed(patterns) }
        ));
        self
    }

    /// Adds the sentence, and a caveat that leads on.
    pub fn with_noise_check(self, cx: &PageContext, check: &NoiseCheck, parts: Option<&Parts>) -> Self {
        let caveat = match check {
            NoiseCheck::Unchanged => None,
            NoiseCheck::Pending => {
                Some(Caveat::provisional("Whether the winner changes without noise is still being worked out."))
            }
            NoiseCheck::TooManySamples => {
                let limit = with_commas(MOST_SAMPLES_CHECKED);
                let text =
                    format!("With over {limit} samples, whether the winner changes without noise is not checked.");
                Some(Caveat::plain(text).linked("Try it", cx.offered_url(Page::Profile, &cx.view)))
            }
            NoiseCheck::Reversed(reversal) => {
                let own = cx.board.profile(cx.view.profile_name()).map(|profile| profile.ignore).unwrap_or_default();
                let trial = TrialProfileQuery {
                    base: None,
                    ignore: vec![[own, reversal.patterns.clone()].concat().join("\n")],
                };
                let mut view = cx.view.clone();
                if cx.below == Page::Compare.key() && !view.common {
                    view.runs = [&reversal.leader, &reversal.rival].map(|run| run.id.to_string()).into();
                }
                let href = cx.offered_url(Page::Profile, &ProfileQuery { view, trial, name: None });
                Some(
                    Caveat::plain("Which run is ahead depends on fields that look like noise.")
                        .linked("Try a profile without them", href),
                )
            }
        };
        self.with_reversal(check, parts).with_caveats(caveat)
    }
}
