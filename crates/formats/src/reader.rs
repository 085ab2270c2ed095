//! What a format's reader does, and what it is given.

use std::sync::Arc;

use cascadeboard_model::{Prediction, Sample};

use crate::{
    LocatedError, Options, Place, Reading,
    probe::Probe,
    side::{Side, wrong_side},
    source::{Listing, Meter, Source},
};

/// Recognises one format and reads it.
pub trait Reader: Sync {
    /// How surely `file` is in this format, or `None` if it is not. An error refuses a known look-alike.
    fn recognise(&self, file: &Probe, options: &Options) -> Result<Option<Confidence>, LocatedError>;

    /// Whether to read a JSON file, whatever its keys, when `--as` names this format.
    fn accepts_when_named(&self, _file: &Probe) -> bool {
        true
    }

    /// Whether the names of a folder's files show this format, so that their content need not be probed.
    fn recognises_folder(&self, _listing: &Listing) -> bool {
        false
    }

    /// How a recognised file relates to the others in its folder.
    fn grouping(&self, _file: &Probe, _side: Side) -> Grouping {
        Grouping::Alone
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError>;

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError>;
}

/// The most confident reader gets a file. Among equals, the first in the list of readers does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It has a key that any program might use, such as `result` or `samples`.
    Possible,
    /// It has keys that are usual in this format, but that another format may have too.
    Likely,
    /// It has the keys or members that define this format.
    Certain,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Grouping {
    /// The file is a whole input, and must be the only one.
    Alone,
    /// Several such files make one input, and the folder must hold no others.
    Parts,
    /// Several such files make one input, and the folder's other files are metadata.
    PartsWithMetadata,
    /// The reader takes the whole folder, and reports any broken file itself.
    WholeFolder,
}

/// An input whose format is known.
pub struct Recognised<'a> {
    /// What messages call the input.
    pub label: Arc<str>,
    /// Every file of the input.
    pub listing: Listing,
    /// The files that were recognised. Empty only where [`Reader::recognises_folder`] chose the reader.
    pub files: Vec<Probe>,
    pub meter: Meter,
    pub options: &'a Options,
}

impl Recognised<'_> {
    /// The first that was recognised: for a format that stands [`Grouping::Alone`], the only one.
    pub fn first_file(&self) -> &Probe {
        &self.files[0]
    }

    pub fn sources(&self) -> Vec<Source> {
        self.files.iter().map(|file| file.source.clone()).collect()
    }

    pub fn place(&self) -> Place {
        Place::File(self.label.clone())
    }

    /// The refusal of a format that holds only predictions, when it is given as a benchmark.
    pub fn not_a_benchmark(&self) -> LocatedError {
        wrong_side(Side::Truth).at(self.place())
    }
}
