//! The few layouts in which the files of one input lie in a folder's subfolders.

/// What each folder of World of Workflows' constraint task holds.
pub const CASE_FILES: [&str; 2] = ["answer.json", "trajectory.json"];

/// What may stand beside the subfolders of a run's repeats.
pub(super) const BESIDE_REPEATS: [&str; 2] = ["run_config.json", "missing_rollouts.json"];

/// Whether an import of a folder may read `file` in its `subfolder`.
pub fn is_read_in_subfolder(subfolder: &str, file: &str) -> bool {
    CASE_FILES.contains(&file) || is_of_repeat(subfolder, file)
}

/// Whether `file` has the results of one repeat of a run: EnterpriseOps-Gym's, or the Agent-Editing World Model's.
pub(super) fn is_of_repeat(subfolder: &str, file: &str) -> bool {
    (repeat_number(subfolder, "run_").is_some()
        && file.starts_with("results_")
        && file.to_ascii_lowercase().contains(".json"))
        || (repeat_number(subfolder, "rollout_").is_some() && file.starts_with("results.jsonl"))
}

pub fn repeat_number(folder: &str, prefix: &str) -> Option<u32> {
    folder.strip_prefix(prefix)?.parse().ok()
}
