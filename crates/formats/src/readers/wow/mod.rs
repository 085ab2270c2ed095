//! World of Workflows, which has three layouts: trajectories, constraint cases and constraint results.

mod actions;
mod case_order;
mod constraint_results;
mod constraints;
mod policies;
mod step;
mod trajectories;
mod violations;

use cascadeboard_model::{Prediction, Sample};

use crate::{
    LocatedError, Options, Place, Reading,
    probe::Probe,
    reader::{Confidence, Grouping, Reader, Recognised},
    side::{Side, wrong_side},
    source::{Listing, Source},
};

pub struct WorldOfWorkflows;

impl Reader for WorldOfWorkflows {
    fn recognise(&self, file: &Probe, _: &Options) -> Result<Option<Confidence>, LocatedError> {
        let keys = &file.outline;
        let has_states = keys.has_any(&["audits", "ground_truth_state", "predicted_states", "prediction_info"]);
        let has_calls = keys.has_list("predictions")
            && (keys.has_any(&["trajectory_file", "task_name"]) || file.source.name.contains("_action_predictions"));
        Ok((has_states || has_calls || constraint_results::are_in(file)).then_some(Confidence::Likely))
    }

    fn recognises_folder(&self, listing: &Listing) -> bool {
        constraints::are_in(listing)
    }

    fn grouping(&self, file: &Probe, _: Side) -> Grouping {
        if constraint_results::are_in(file) { Grouping::Alone } else { Grouping::WholeFolder }
    }

    fn samples(&self, input: &Recognised) -> Result<Reading<Sample>, LocatedError> {
        let Recognised { listing, meter, .. } = input;
        match FileLayout::of(input) {
            FileLayout::Trajectories => trajectories::samples(listing, meter),
            FileLayout::ConstraintCases => Ok(constraints::samples(listing, meter)),
            FileLayout::ConstraintResults(file) => constraint_results::samples(file, meter),
        }
    }

    fn predictions(&self, input: &Recognised) -> Result<Reading<Prediction>, LocatedError> {
        let Recognised { listing, meter, .. } = input;
        match FileLayout::of(input) {
            FileLayout::Trajectories => trajectories::predictions(listing, meter),
            FileLayout::ConstraintCases => Err(wrong_side(Side::Prediction).at(Place::File(listing.label.clone()))),
            FileLayout::ConstraintResults(file) => constraint_results::predictions(file, meter),
        }
    }
}

enum FileLayout<'a> {
    Trajectories,
    ConstraintCases,
    ConstraintResults(&'a Source),
}

impl<'a> FileLayout<'a> {
    fn of(input: &'a Recognised) -> Self {
        match &input.files[..] {
            _ if constraints::are_in(&input.listing) => Self::ConstraintCases,
            [file] if constraint_results::are_in(file) => Self::ConstraintResults(&file.source),
            _ => Self::Trajectories,
        }
    }
}
