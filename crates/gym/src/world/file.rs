//! Reading and writing a world's file.

use std::{fs, path::Path};

use cascadeboard_formats::{LocatedError, Place};
use serde::Serialize;

use super::{Habit, World, layout::Layout};
use crate::{
    Error,
    error::{label, without_position},
};

impl World {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let help = "check that the file is there, and that it is saved as UTF-8";
        let text = fs::read_to_string(path).map_err(|error| Error::in_file(path, error.to_string(), help))?;
        Self::parse(&text, path)
    }

    /// Errors name `path` as the text's source.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Error> {
        let mut world: Self = serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|error| {
            LocatedError::new(Place::Line(label(path), error.line().max(1) as u64), without_position(&error))
                .with_help("correct that line, or the entry that ends there; docs/gym.md describes a world file")
        })?;
        if world.habits.is_empty() {
            world.habits = Habit::all(&world.dictionary, &world.records);
        }
        world.check().map_err(|(part, error)| {
            LocatedError::new(Place::Part(label(path), part), error.cause).with_help(error.help)
        })?;
        Ok(world)
    }

    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let mut bytes = Vec::new();
        let mut serializer = serde_json::Serializer::with_formatter(&mut bytes, Layout::default());
        self.serialize(&mut serializer).map_err(|error| Error::writing(path)(error.into()))?;
        bytes.push(b'\n');
        fs::write(path, bytes).map_err(Error::writing(path))
    }
}
