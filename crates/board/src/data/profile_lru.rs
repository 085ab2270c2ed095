//! Which profiles' scores stay in memory.

use std::hash::Hash;

use hashlink::LruCache;

/// Profiles are evicted once their scores, with room for one more profile, exceed this many predictions.
const MOST_PREDICTIONS: usize = 8_000_000;
/// Not counting the one that is being added.
const MOST_PROFILES: usize = 8;

/// What eviction needs to know of one profile's scores.
#[derive(Debug, Clone, Copy, Default)]
pub struct ProfileUsage {
    pub predictions: usize,
    pub is_raw: bool,
    /// Someone asked for it in the last few seconds.
    pub is_watched: bool,
    pub is_being_scored: bool,
}

/// Why room is needed. Two users must not keep evicting each other's scores, so each reason spares some profiles.
#[derive(Debug, Clone, Copy)]
pub enum RoomFor {
    /// Spares the profiles that are being scored while someone watches.
    NewProfile,
    /// Spares every profile that is in use.
    ProfileBeingScored,
}

impl RoomFor {
    fn spares(self, profile: ProfileUsage) -> bool {
        profile.is_raw
            || match self {
                Self::NewProfile => profile.is_watched && profile.is_being_scored,
                Self::ProfileBeingScored => profile.is_watched,
            }
    }
}

/// Evicts profiles, least recently used first, until one as large as the largest fits or all that remain are spared.
pub fn make_room<K: Clone + Eq + Hash, V>(
    profiles: &mut LruCache<K, V>,
    room_for: RoomFor,
    usage: impl Fn(&V) -> ProfileUsage,
) {
    let is_full = |profiles: &LruCache<K, V>| {
        let sizes = || profiles.iter().map(|(_, profile)| usage(profile).predictions);
        profiles.len() > MOST_PROFILES || sizes().sum::<usize>() + sizes().max().unwrap_or_default() > MOST_PREDICTIONS
    };
    while is_full(profiles)
        && let Some((oldest, _)) = profiles.iter().find(|(_, profile)| !room_for.spares(usage(profile)))
    {
        profiles.remove(&oldest.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn idle(millions: usize) -> ProfileUsage {
        ProfileUsage { predictions: millions * 1_000_000, ..ProfileUsage::default() }
    }

    /// The positions of the profiles that stay. The first is the least recently used.
    fn kept(room_for: RoomFor, profiles: &[ProfileUsage]) -> Vec<usize> {
        let mut lru = LruCache::new_unbounded();
        lru.extend(profiles.iter().copied().enumerate());
        make_room(&mut lru, room_for, |usage| *usage);
        lru.iter().map(|(position, _)| *position).collect()
    }

    #[test]
    fn the_oldest_go_until_another_as_large_as_the_largest_fits() {
        // 1 + 2 + 2 + 1 and 2 more make exactly 8 million.
        assert_eq!(kept(RoomFor::NewProfile, &[1, 2, 2, 1].map(idle)), [0, 1, 2, 3]);
        // 1 + 1 + 3 + 2 and 3 more make 10, and 8 without the first two.
        assert_eq!(kept(RoomFor::NewProfile, &[1, 1, 3, 2].map(idle)), [2, 3]);
    }

    #[test]
    fn raw_and_the_profiles_that_someone_waits_for_are_spared() {
        let raw = ProfileUsage { is_raw: true, ..idle(5) };
        let watched = ProfileUsage { is_watched: true, ..idle(5) };
        let abandoned = ProfileUsage { is_being_scored: true, ..idle(5) };
        let awaited = ProfileUsage { is_being_scored: true, ..watched };
        let profiles = [raw, idle(5), watched, abandoned, awaited];
        assert_eq!(kept(RoomFor::NewProfile, &profiles), [0, 4]);
        assert_eq!(kept(RoomFor::ProfileBeingScored, &profiles), [0, 2, 4]);
    }
}
