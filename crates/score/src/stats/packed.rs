//! A number for each sample, in as few bytes as the largest needs.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Packed {
    Bytes(Vec<u8>),
    Narrow(Vec<u16>),
    Wide(Vec<u32>),
}

impl Default for Packed {
    fn default() -> Self {
        Self::Bytes(Vec::new())
    }
}

impl From<Vec<u32>> for Packed {
    fn from(numbers: Vec<u32>) -> Self {
        match numbers.iter().fold(0, |bits, number| bits | number) {
            ..=0xff => Self::Bytes(numbers.iter().map(|&number| number as u8).collect()),
            0x100..=0xffff => Self::Narrow(numbers.iter().map(|&number| number as u16).collect()),
            _ => Self::Wide(numbers),
        }
    }
}

impl Packed {
    #[inline(always)]
    pub fn get(&self, sample: u32) -> u32 {
        match self {
            Self::Bytes(numbers) => numbers[sample as usize].into(),
            Self::Narrow(numbers) => numbers[sample as usize].into(),
            Self::Wide(numbers) => numbers[sample as usize],
        }
    }

    pub fn sum(&self, samples: &[u32]) -> usize {
        let samples = samples.iter().map(|&sample| sample as usize);
        match self {
            Self::Bytes(numbers) => samples.map(|sample| usize::from(numbers[sample])).sum(),
            Self::Narrow(numbers) => samples.map(|sample| usize::from(numbers[sample])).sum(),
            Self::Wide(numbers) => samples.map(|sample| numbers[sample] as usize).sum(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_at_the_edge_of_each_width_come_back() {
        for largest in [0, 255, 256, 65_535, 65_536, u32::MAX] {
            let packed = Packed::from(vec![1, largest, 7]);
            assert_eq!([0, 1, 2].map(|sample| packed.get(sample)), [1, largest, 7]);
            assert_eq!(packed.sum(&[1, 2]), largest as usize + 7);
        }
    }
}
