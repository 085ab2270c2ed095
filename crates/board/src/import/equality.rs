//! Whether two sets of records are the same, whatever their order. It is checked only when an import's name is taken.

use cascadeboard_model::Json;
use cascadeboard_store::{Parts, block::Record};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_128;

use crate::{
    Result,
    data::{Blocks, position},
};

/// Some blocks, and the positions of the records in them that count. `None` is all.
pub type Records<'a> = (&'a Blocks, Option<&'a [u32]>);

pub fn same<T: Record + Serialize>(a: Records, b: Records) -> Result<bool> {
    let as_written = |json: &Json| xxh3_128(json.as_str().as_bytes());
    // Hashing the parsed JSON is far slower, and matters only where an object has its keys in another order.
    Ok(digest::<T>(a, as_written)? == digest::<T>(b, as_written)?
        || digest::<T>(a, as_parsed)? == digest::<T>(b, as_parsed)?)
}

fn digest<T: Record + Serialize>((blocks, counted): Records, hash: impl Fn(&Json) -> u128 + Sync) -> Result<u128> {
    let of_block = |block, records: Vec<T>| {
        let counts =
            |(row, _): &(usize, &T)| counted.is_none_or(|all| all.binary_search(&position(block, *row)).is_ok());
        let hashes = records.iter().enumerate().filter(counts).map(|(_, record)| hash(&Json::of(record)));
        Ok(hashes.fold(0, u128::wrapping_add))
    };
    let mut sum = 0_u128;
    blocks.scan(Parts::Whole, of_block, |part| sum = sum.wrapping_add(part))?;
    Ok(sum)
}

pub fn as_parsed(json: &Json) -> u128 {
    let mut bytes = json.as_str().as_bytes()[..1].to_vec();
    if let Some(members) = json.members() {
        for (key, value) in members {
            bytes.extend([xxh3_128(key.as_bytes()), as_parsed(&value)].map(u128::to_le_bytes).as_flattened());
        }
    } else if let Some(items) = json.items() {
        bytes.extend(items.iter().flat_map(|item| as_parsed(item).to_le_bytes()));
    } else {
        bytes.extend(json.text().bytes());
    }
    xxh3_128(&bytes)
}
