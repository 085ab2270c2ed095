//! A benchmark's samples under one profile.

use std::sync::Arc;

use cascadeboard_score::{CompiledProfile, Profile};
use once_cell::sync::OnceCell;

use super::{fields::Fields, stored_samples::StoredSamples};
use crate::Result;

pub struct ProfiledSamples {
    pub stored: Arc<StoredSamples>,
    pub profile: CompiledProfile,
    fields: OnceCell<Fields>,
}

impl ProfiledSamples {
    /// A profile that drops clock fields reads the whole benchmark to find them, the first time.
    pub fn new(stored: &Arc<StoredSamples>, profile: &Profile) -> Result<Self> {
        let profile = CompiledProfile::new(profile, || stored.clock_fields())?;
        Ok(Self { stored: stored.clone(), profile, fields: OnceCell::new() })
    }

    pub fn fields(&self) -> Result<&Fields> {
        self.fields.get_or_try_init(|| Fields::build(&self.stored.blocks, &self.profile))
    }
}
