//! The worlds of a gym: invented, or read from a user's folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use cascadeboard_model::Text;
use rayon::prelude::*;

use super::{GenerateOptions, shift::shifted};
use crate::{
    Error, Split,
    catalogue::{NamedWorld, invent},
    draw::Draw,
    folder::{SHIFTED, world_file, world_files, world_name},
    world::World,
};

pub struct GymWorld {
    pub name: Text,
    pub world: World,
    pub trained: bool,
    /// Only a world that is trained on can have a second configuration.
    pub shifted: Option<World>,
}

impl GymWorld {
    pub fn in_split(&self, split: Split) -> Option<&World> {
        match split {
            Split::ConfigShift => self.shifted.as_ref(),
            Split::WorldShift => (!self.trained).then_some(&self.world),
            _ => self.trained.then_some(&self.world),
        }
    }
}

/// The last quarter of the worlds is kept out of training, but never the only one, and none in a confounded gym.
pub fn assemble(options: &GenerateOptions) -> Result<Vec<GymWorld>, Error> {
    let worlds = match &options.from {
        Some(folder) => read_all(folder, options.confounded)?,
        None => {
            (0..options.worlds).into_par_iter().map(|index| invent(options.seed, index, options.confounded)).collect()
        }
    };
    let training_worlds = if options.confounded { worlds.len() } else { (worlds.len() * 3 / 4).max(1) };
    let members = worlds.into_iter().enumerate().map(|(index, NamedWorld { name, world, spare_rules })| {
        let trained = index < training_worlds;
        let own = options.from.as_ref().map(|folder| world_file(folder, &name, Split::ConfigShift));
        let shifted = match own.filter(|path| path.exists()) {
            _ if !trained || options.confounded => None,
            Some(path) => Some(World::read(&path)?),
            None => Some(shifted(&world, spare_rules, &mut Draw::new(options.seed, format_args!("shift {name}")))),
        };
        Ok(GymWorld { name, world, trained, shifted })
    });
    members.collect()
}

/// In the order of the numbers that end their names, which is the order in which worlds are invented, and then by name.
fn read_all(folder: &Path, confounded: bool) -> Result<Vec<NamedWorld>, Error> {
    let help = "--from takes a folder with one NAME.json for each world, such as examples/gym/worlds";
    let mut paths = world_files(folder).map_err(|error| Error::in_file(folder, error.to_string(), help))?;
    paths.sort_by_cached_key(|path| {
        world_name(path).rsplit_once('-').and_then(|(_, number)| number.parse::<u64>().ok())
    });
    if paths.is_empty() {
        return Err(Error::in_file(folder, "there is no world file here", help));
    }
    let read = |path: &Path| {
        let world = World::read(path)?;
        if confounded && world.hidden_factors.is_empty() {
            let help = "add one under \"hidden_factors\", as docs/gym.md shows, or leave out --confounded";
            return Err(Error::in_file(path, "the world has no hidden factor to confound it", help));
        }
        Ok(NamedWorld { name: world_name(path), world, spare_rules: Vec::new() })
    };
    paths.iter().map(|path| read(path)).collect()
}

/// Leaves alone the files that are there, which the worlds were read from, and gives the paths of the others.
pub fn write(members: &[GymWorld], folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let deepest = folder.join(SHIFTED);
    fs::create_dir_all(&deepest).map_err(Error::writing(&deepest))?;
    let files = members.par_iter().flat_map_iter(|member| {
        let versions = [(Some(&member.world), Split::InDistribution), (member.shifted.as_ref(), Split::ConfigShift)];
        versions.into_iter().filter_map(|(world, split)| Some((world?, world_file(folder, &member.name, split))))
    });
    files.filter(|(_, path)| !path.exists()).map(|(world, path)| world.write(&path).map(|()| path)).collect()
}
