//! One reader a format, and the ordered list of them.

mod action_judge;
mod aewm;
mod anthropic_batch;
mod enterpriseops_gym;
mod inspect;
mod lm_eval;
mod native;
mod openai_batch;
mod pulled;
mod table;
mod wow;

use cascadeboard_model::Keyword;

use crate::{Format, reader::Reader};

/// Of readers that are equally confident of a file, the first gets it.
pub const READERS: [Registered; Format::ALL.len()] = [
    Registered { format: Format::Native, reader: &native::Native },
    Registered { format: Format::AnthropicBatch, reader: &anthropic_batch::AnthropicBatch },
    Registered { format: Format::OpenAiBatch, reader: &openai_batch::OpenAiBatch },
    Registered { format: Format::LmEval, reader: &lm_eval::LmEval },
    Registered { format: Format::Table, reader: &table::Tables },
    // An audit log is a table, which the table reader tells by its columns.
    Registered { format: Format::ServiceNow, reader: &table::Tables },
    Registered { format: Format::ActionJudge, reader: &action_judge::ActionJudge },
    Registered { format: Format::EnterpriseOpsGym, reader: &enterpriseops_gym::EnterpriseOpsGym },
    Registered { format: Format::Aewm, reader: &aewm::Aewm },
    Registered { format: Format::Wow, reader: &wow::WorldOfWorkflows },
    Registered { format: Format::Inspect, reader: &inspect::Inspect },
];

/// Where each format is in [`READERS`], by its discriminant. A format with no reader stops the build here.
const POSITIONS: [usize; READERS.len()] = {
    let (mut positions, mut position) = ([usize::MAX; READERS.len()], 0);
    while position < READERS.len() {
        let slot = &mut positions[READERS[position].format as usize];
        assert!(*slot == usize::MAX, "READERS lists a format twice, and so lacks another");
        *slot = position;
        position += 1;
    }
    positions
};

#[derive(Clone, Copy)]
pub struct Registered {
    pub format: Format,
    pub reader: &'static dyn Reader,
}

impl Registered {
    pub fn of(format: Format) -> Self {
        READERS[POSITIONS[format as usize]]
    }
}

impl PartialEq for Registered {
    fn eq(&self, other: &Self) -> bool {
        self.format == other.format
    }
}
