//! Where things are in a gym's folder.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use cascadeboard_model::{Keyword, Text, keywords};

pub const BENCHMARK: &str = "benchmark.jsonl";
pub const TRAINING: &str = "train.jsonl";
pub const CHECKSUMS: &str = ".world-checksums";
pub const WORLDS: &str = "worlds";
/// Within the folder of worlds.
pub const SHIFTED: &str = "shifted";

keywords! {
    pub enum Split {
        InDistribution = "in_distribution",
        ConfigShift = "config_shift",
        WorldShift = "world_shift",
        Observational = "observational",
        Interventional = "interventional",
        Validation = "validation",
        Train = "train",
    }
}

impl Split {
    /// Whether tasks to train on are made in its worlds.
    pub(crate) fn lends_worlds_to_training(self) -> bool {
        matches!(self, Self::InDistribution | Self::Observational)
    }

    /// Its part of a sample's id. Runs of one split must not pass for another's.
    pub(crate) fn initial(self) -> &'static str {
        match self {
            Self::Interventional => "v",
            Self::Validation => "val",
            split => &split.key()[..1],
        }
    }
}

/// The file, in a folder of worlds, with the configuration under which `split` takes place.
pub fn world_file(worlds: &Path, name: &str, split: Split) -> PathBuf {
    let folder = if split == Split::ConfigShift { worlds.join(SHIFTED) } else { worlds.into() };
    folder.join(format!("{name}.json"))
}

/// The world files in a folder, in the order of their paths.
pub fn world_files(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|it| it == "json") && !world_name(path).starts_with('.'));
    paths.sort();
    Ok(paths)
}

pub fn world_name(file: &Path) -> Text {
    file.file_stem().unwrap_or_default().to_string_lossy().into()
}
