//! Which world, trajectory and cell each sample of a benchmark is in.
//!
//! A cell holds samples of one world that the usual filters and slices do not tell apart. A column keeps its total for
//! each, so that a view which cuts through none adds up hundreds of cells, and not every sample.

use foldhash::HashMap;

/// Stands for a world or trajectory that a sample lacks.
pub const NO_UNIT: u32 = u32::MAX;

/// With fewer samples in the mean cell, the totals by cell would take too much memory beside the column itself.
const SAMPLES_PER_CELL: usize = 32;

#[derive(Debug, Default)]
pub struct Units {
    pub(super) worlds: Vec<u32>,
    pub(super) trajectories: Vec<u32>,
    /// Every world's code is below this, and every trajectory's below the next.
    pub(super) world_count: usize,
    pub(super) trajectory_count: usize,
    /// Ordered by world. Empty if even whole worlds are too small to be cells.
    pub(super) cells: Vec<Cell>,
    cell_of: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Cell {
    pub world: u32,
    pub samples: Vec<u32>,
}

impl Units {
    /// Each list has a code for each sample. Worlds are cut into cells by each of `keys` that leaves them large enough.
    pub fn new(worlds: Vec<u32>, trajectories: Vec<u32>, keys: impl IntoIterator<Item = Vec<u32>>) -> Self {
        let count =
            |codes: &[u32]| codes.iter().filter(|&&code| code != NO_UNIT).max().map_or(0, |&last| last as usize + 1);
        let (world_count, trajectory_count) = (count(&worlds), count(&trajectories));
        let mut units = Self { worlds, trajectories, world_count, trajectory_count, ..Self::default() };
        let most = units.len() / SAMPLES_PER_CELL;
        if (2..=most).contains(&world_count) {
            let by_world = refined(&units.worlds, &units.worlds, usize::MAX).unwrap_or_default();
            units.set_cells(keys.into_iter().fold(by_world, |cells, key| refined(&cells, &key, most).unwrap_or(cells)));
        }
        units
    }

    /// `numbers` has each sample's cell, numbered in the order of their first samples.
    fn set_cells(&mut self, mut numbers: Vec<u32>) {
        for (sample, &number) in (0..).zip(&numbers) {
            match self.cells.get_mut(number as usize) {
                Some(cell) => cell.samples.push(sample),
                None => self.cells.push(Cell { world: self.worlds[sample as usize], samples: vec![sample] }),
            }
        }
        self.cells.sort_by_key(|cell| cell.world);
        for (number, cell) in (0..).zip(&self.cells) {
            cell.samples.iter().for_each(|&sample| numbers[sample as usize] = number);
        }
        self.cell_of = numbers;
    }

    pub(super) fn len(&self) -> usize {
        self.worlds.len()
    }

    /// The cells that `samples` fill, ascending. `None` if they fill any only in part.
    pub(super) fn cells_made_by(&self, samples: &[u32]) -> Option<Vec<u32>> {
        let mut is_touched = (!self.cells.is_empty()).then(|| vec![false; self.cells.len()])?;
        samples.iter().for_each(|&sample| is_touched[self.cell_of[sample as usize] as usize] = true);
        let touched: Vec<u32> =
            (0..).zip(is_touched).filter_map(|(cell, is_touched)| is_touched.then_some(cell)).collect();
        let held: usize = touched.iter().map(|&cell| self.cells[cell as usize].samples.len()).sum();
        (held == samples.len()).then_some(touched)
    }
}

/// A number for each distinct pair of a cell and a key, from 0. `None` if there are more than `most`.
fn refined(cells: &[u32], keys: &[u32], most: usize) -> Option<Vec<u32>> {
    let mut numbers = HashMap::default();
    let number = |(&cell, &key): (&u32, &u32)| {
        let next = numbers.len() as u32;
        Some(*numbers.entry((cell, key)).or_insert(next)).filter(|&number| (number as usize) < most)
    };
    cells.iter().zip(keys).map(number).collect()
}
