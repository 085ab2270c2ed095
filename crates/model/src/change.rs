//! One row of an audit log.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Extra, Text};

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Change {
    pub table: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub record: Option<Text>,
    pub field: Text,
    pub old: Text,
    pub new: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tier: Option<Tier>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Text>,
    /// The index, within its list, of the earlier change that set this one off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<u32>,
    #[serde(flatten)]
    pub extra: Extra,
}

impl Change {
    #[inline]
    pub fn new(table: &str, field: &str, old: &str, new: &str) -> Self {
        Self { table: table.into(), field: field.into(), old: old.into(), new: new.into(), ..Self::default() }
    }
}

/// What is scored of a change, as positions in a list of distinct strings.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct CodedChange {
    pub table: u32,
    pub field: u32,
    pub old: u32,
    pub new: u32,
}

/// How much a predictor must know to foresee a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Tier {
    Schema = 1,
    Rules = 2,
    Execution = 3,
}

impl Tier {
    pub const ALL: [Self; 3] = [Self::Schema, Self::Rules, Self::Execution];

    pub fn from_number(number: u64) -> Option<Self> {
        Self::ALL.into_iter().find(|tier| u64::from(tier.number()) == number)
    }

    pub fn number(self) -> u8 {
        self as u8
    }

    /// The position in [`Self::ALL`].
    pub fn index(self) -> usize {
        self as usize - 1
    }

    pub fn label(self) -> &'static str {
        ["schema-deterministic", "rule-composable", "execution-inferred"][self.index()]
    }

    pub fn follows_from(self) -> &'static str {
        [
            "the action and the data dictionary: defaults, constraints",
            "chains of business rules",
            "how the engine orders rules that collide",
        ][self.index()]
    }
}

impl crate::Keyword for Tier {
    const ALL: &'static [Self] = &Self::ALL;

    fn key(self) -> &'static str {
        ["1", "2", "3"][self.index()]
    }
}

impl Serialize for Tier {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(self.number())
    }
}

impl<'de> Deserialize<'de> for Tier {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_number(u8::deserialize(deserializer)?.into()).ok_or_else(|| D::Error::custom("a tier is 1, 2 or 3"))
    }
}
