//! What the worker in Godot has measured.

use serde::Deserialize;

/// Points on the ground.
pub type Path = Vec<(f64, f64)>;

#[derive(Debug, Default, Deserialize)]
pub struct Results {
    pub drives: Vec<Drive>,
    pub crashes: Vec<Crash>,
    pub races: Vec<Race>,
    pub lines: Vec<LineRace>,
    pub contacts: Vec<Contact>,
}

impl Results {
    pub fn append(&mut self, other: Results) {
        self.drives.extend(other.drives);
        self.crashes.extend(other.crashes);
        self.races.extend(other.races);
        self.lines.extend(other.lines);
        self.contacts.extend(other.contacts);
    }
}

#[derive(Debug, Deserialize)]
pub struct Drive {
    pub engine: String,
    pub kind: String,
    pub method: String,
    pub round_trip: u32,
    pub gap: f64,
    pub worst_gap: f64,
    pub clock_error: f64,
    pub ripple: f64,
    pub angle: f64,
    pub slide: f64,
    pub turning: f64,
    pub wag: f64,
    pub height: f64,
    pub bytes: f64,
    pub seconds: f64,
    /// The authority's and the replica's, for the first seed.
    #[serde(default)]
    pub paths: Vec<Path>,
    #[serde(default)]
    pub gaps: Vec<f64>,
}

#[derive(Debug, Deserialize)]
pub struct Crash {
    pub engine: String,
    pub kind: String,
    pub method: String,
    pub round_trip: u32,
    pub mode: String,
    pub floor: f64,
    pub outcome: f64,
    pub disagreement: f64,
    pub clock_error: f64,
    pub energy: f64,
    pub slide: f64,
    pub missed: bool,
    /// Each vehicle's on its authority, for the first steady crash of each kind.
    #[serde(default)]
    pub paths: Vec<Path>,
    #[serde(default)]
    pub reference_paths: Vec<Path>,
}

/// All the races of one track, mode, method and round trip.
#[derive(Debug, Deserialize)]
pub struct Race {
    pub engine: String,
    pub track: String,
    pub mode: String,
    pub method: String,
    pub round_trip: u32,
    pub cars: u32,
    pub gap: f64,
    /// The 99th percentile.
    pub high_gap: f64,
    pub worst_gap: f64,
    pub clock_error: f64,
    pub spins: f64,
    pub offline_spins: f64,
    pub teleports: f64,
    pub touching: f64,
    pub offline_touching: f64,
}

/// All the races over one line in one mode.
#[derive(Debug, Deserialize)]
pub struct LineRace {
    pub engine: String,
    pub line: String,
    pub mode: String,
    pub round_trip: u32,
    pub cars: u32,
    pub gap: f64,
    /// The 99th percentile.
    pub high_gap: f64,
    pub spins: u32,
    pub offline_spins: u32,
    /// The mean distance of a client's shared clock from the host's, in seconds.
    pub clock_error: f64,
    pub worst_clock_error: f64,
}

/// One run of a contact scenario. The test kit's `contact_figures.gd` defines the figures.
#[derive(Debug, Deserialize)]
pub struct Contact {
    pub engine: String,
    pub kind: String,
    pub mode: String,
    pub method: String,
    pub round_trip: u32,
    pub gap: f64,
    pub high_gap: f64,
    pub worst_gap: f64,
    pub clock_error: f64,
    pub teleports: f64,
    pub touching: f64,
    pub offline_touching: f64,
    pub travel_error: f64,
    pub extra_surge: f64,
    pub speed_ratio: f64,
    pub jump_back: f64,
    pub least_distance: Option<f64>,
    pub outside_loop: Option<f64>,
}

/// The items that share a key, with the keys in the order in which they first appear.
pub fn groups<'a, T, K: PartialEq>(
    items: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&'a T) -> K,
) -> Vec<(K, Vec<&'a T>)> {
    let mut groups: Vec<(K, Vec<&T>)> = Vec::new();
    for item in items {
        let key = key(item);
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, members)) => members.push(item),
            None => groups.push((key, vec![item])),
        }
    }
    groups
}

pub fn mean<T>(items: &[&T], figure: impl Fn(&T) -> f64) -> f64 {
    items.iter().map(|item| figure(item)).sum::<f64>() / items.len() as f64
}

pub fn sorted<T>(items: &[&T], figure: impl Fn(&T) -> f64) -> Vec<f64> {
    let mut values: Vec<f64> = items.iter().map(|item| figure(item)).collect();
    values.sort_by(f64::total_cmp);
    values
}

/// The least value that `share` of the items do not exceed.
pub fn percentile<T>(items: &[&T], share: f64, figure: impl Fn(&T) -> f64) -> f64 {
    let rank = (share * items.len() as f64).ceil() as usize;
    sorted(items, figure).get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let values = [9.0, 1.0, 8.0, 2.0, 7.0, 3.0, 6.0, 4.0, 5.0, 10.0];
        let items: Vec<&f64> = values.iter().collect();
        assert_eq!(
            [0.5, 0.9, 1.0].map(|share| percentile(&items, share, |value| *value)),
            [5.0, 9.0, 10.0]
        );
    }
}
