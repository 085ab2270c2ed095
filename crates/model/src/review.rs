//! The words of triage, reviews and sharing.

use crate::keywords;

keywords! {
    /// What has become of the cause that a label stands for.
    #[derive(Default)]
    pub enum LabelState {
        #[default]
        Open = "open",
        Fixed = "fixed",
        Accepted = "accepted",
    }
}

keywords! {
    /// What a review's author has decided about its candidate.
    #[derive(Default)]
    pub enum Decision {
        #[default]
        Undecided = "undecided",
        Ship = "ship",
        Hold = "hold",
        Reject = "reject",
    }
}

keywords! {
    /// How much an outsider sees. `scores` has no sample, field, value, raw output or note.
    #[derive(Default)]
    pub enum Disclosure {
        Scores = "scores",
        NoNotes = "no_notes",
        #[default]
        All = "all",
    }
}

impl Disclosure {
    pub fn label(self) -> &'static str {
        match self {
            Self::Scores => "scores only",
            Self::NoNotes => "scores and samples",
            Self::All => "scores, samples and notes",
        }
    }
}
