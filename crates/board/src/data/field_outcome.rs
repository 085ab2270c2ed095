//! How a prediction fared on one true field.

use cascadeboard_model::Keyword;
use cascadeboard_score::{FailureClass, Retrieval};
use serde::{Deserialize, Serialize};

/// In a byte: the field's class and, if it was missed, what the trace did with its rule.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct FieldOutcome(u8);

impl FieldOutcome {
    pub(super) const ABSENT: Self = Self(0x0f);
    /// The bit of [`Self::named_or_missed`] for a field that was predicted.
    pub const NAMED: u8 = 0b01;
    /// What [`Self::named_or_missed`] gives, over several runs, for a field that was missed and never named.
    pub const ONLY_MISSED: u8 = 0b10;
    /// Every outcome's [`Self::code`] is below this.
    pub const CODES: usize = 64;

    pub fn new(class: FailureClass) -> Self {
        Self(class as u8)
    }

    /// Every outcome that a sample in a run can have. Only a run with traces has outcomes with a [`Retrieval`].
    pub fn all(with_blame: bool) -> Vec<Self> {
        let classes = FailureClass::ALL.iter().copied();
        let missed = classes.clone().filter(|class| with_blame && class.is_missed()).map(Self::new);
        let blamed =
            missed.flat_map(|outcome| Retrieval::ALL.iter().map(move |&retrieval| outcome.blamed_on(retrieval)));
        classes.filter(|class| !class.is_invented()).map(Self::new).chain(blamed).collect()
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.named_or_missed() & Self::NAMED != 0
    }

    #[inline]
    pub fn is_exact(self) -> bool {
        self == Self::new(FailureClass::Exact)
    }

    pub fn is_blamed(self) -> bool {
        self.0 > 0x0f
    }

    pub fn blamed_on(self, retrieval: Retrieval) -> Self {
        Self(self.0 & 0x0f | (retrieval as u8 + 1) << 4)
    }

    pub fn code(self) -> usize {
        usize::from(self.0) % Self::CODES
    }

    pub fn from_code(code: usize) -> Self {
        Self(code as u8)
    }

    /// `None` if the run does not mention the sample.
    pub fn class(self) -> Option<FailureClass> {
        FailureClass::ALL.get(usize::from(self.0 & 0x0f)).copied()
    }

    pub fn retrieval(self) -> Option<Retrieval> {
        Retrieval::ALL.get(usize::from(self.0 >> 4).checked_sub(1)?).copied()
    }

    /// Bit 0: it was predicted. Bit 1: the sample was answered without it. Written to be vectorised.
    pub fn named_or_missed(self) -> u8 {
        let class = self.0 & 0x0f;
        let named =
            class.wrapping_sub(FailureClass::Exact as u8) <= FailureClass::WrongValue as u8 - FailureClass::Exact as u8;
        let missed = class.wrapping_sub(FailureClass::MissedTable as u8) <= 1;
        u8::from(named) | u8::from(missed) << 1
    }
}
