//! JSON objects whose keys keep their order and may not repeat.

use std::{
    fmt,
    marker::PhantomData,
    ops::{Deref, DerefMut},
};

use cascadeboard_model::{Text, quoted};
use indexmap::{IndexMap, map::Entry};
use serde::{
    Deserialize, Deserializer, Serialize,
    de::{Error, MapAccess, Visitor},
};

type Map<V> = IndexMap<Text, V, foldhash::fast::RandomState>;

/// Refuses a repeated key. A copied record that kept its id would otherwise silently replace the first.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Keyed<V>(Map<V>);

impl<V> Default for Keyed<V> {
    fn default() -> Self {
        Self(Map::default())
    }
}

impl<V> Deref for Keyed<V> {
    type Target = Map<V>;

    fn deref(&self) -> &Map<V> {
        &self.0
    }
}

impl<V> DerefMut for Keyed<V> {
    fn deref_mut(&mut self) -> &mut Map<V> {
        &mut self.0
    }
}

impl<K: Into<Text>, V> FromIterator<(K, V)> for Keyed<V> {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }
}

impl<'de, V: Deserialize<'de>> Deserialize<'de> for Keyed<V> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(PhantomData))
    }
}

struct Members<V>(PhantomData<V>);

impl<'de, V: Deserialize<'de>> Visitor<'de> for Members<V> {
    type Value = Keyed<V>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Keyed<V>, A::Error> {
        let mut keyed = Keyed::default();
        while let Some(key) = members.next_key::<Text>()? {
            match keyed.entry(key) {
                Entry::Vacant(entry) => _ = entry.insert(members.next_value()?),
                Entry::Occupied(entry) => {
                    return Err(A::Error::custom(format!("{} is there twice", quoted(entry.key()))));
                }
            }
        }
        Ok(keyed)
    }
}
