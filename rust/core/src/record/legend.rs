//! What a file needs beside its entries to play a vehicle back: its legend and its reliable values.
//!
//! These types are the file format. A change to them needs a new kind of block.

use std::ops::Range;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::entry::{Vector, pack};
use crate::model::{Channel, Interpolation, Item, Legend, NamedField, PropertyName};

/// A longer path is left out, so that all of a vehicle's fit in one block.
const MAX_PATH_BYTES: usize = 400;
/// More paths than a vehicle can list. A ghost works through all of them in every tick.
const MAX_PATHS: usize = 128;
/// The most bytes of one reliable value, which must fit in a block too, and of all of a vehicle's.
const MAX_VALUE_BYTES: usize = 60_000;
const MAX_HISTORY_BYTES: usize = 128_000;
const INTERPOLATIONS: [Interpolation; 3] =
    [Interpolation::None, Interpolation::Linear, Interpolation::Angle];

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredLegend {
    pub vehicle: u32,
    pub centre_of_mass: Vector,
    fields: Vec<StoredField>,
    reliable: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
struct StoredField {
    path: String,
    heading: i32,
    offset: u8,
    width: u8,
    range: (f64, f64),
    precision: f64,
    interpolation: u8,
    is_loose: bool,
    is_rotation: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct StoredReliable<'a> {
    pub vehicle: u32,
    pub time: f64,
    pub name: PropertyName,
    pub bytes: &'a [u8],
}

impl StoredLegend {
    pub fn new(vehicle: u32, centre_of_mass: DVec3, legend: &Legend) -> Self {
        let field = |it: &NamedField| StoredField {
            path: it.path.clone(),
            heading: it.item.heading(),
            offset: it.offset as u8,
            width: it.width as u8,
            range: it.channel.range(),
            precision: it.channel.precision(),
            interpolation: INTERPOLATIONS
                .iter()
                .position(|one| *one == it.channel.interpolation())
                .unwrap_or(0) as u8,
            is_loose: it.channel.is_loose(),
            is_rotation: it.is_rotation,
        };
        Self {
            vehicle,
            centre_of_mass: pack(centre_of_mass),
            fields: legend
                .fields
                .iter()
                .filter(|it| it.path.len() <= MAX_PATH_BYTES)
                .map(field)
                .collect(),
            reliable: legend
                .reliable
                .iter()
                .filter(|it| it.len() <= MAX_PATH_BYTES)
                .cloned()
                .collect(),
        }
    }

    /// None if any of it is out of range.
    pub fn restore(self) -> Option<Legend> {
        let mut paths = self.fields.iter().map(|field| &field.path).chain(&self.reliable);
        if self.fields.len() + self.reliable.len() > MAX_PATHS
            || paths.any(|path| path.len() > MAX_PATH_BYTES || path.contains('\0'))
        {
            return None;
        }
        let field = |it: StoredField| {
            let (item, offset, width) =
                (Item::from_heading(it.heading), it.offset.into(), it.width.into());
            let make = if it.is_loose { Channel::loose } else { Channel::new };
            let interpolation = *INTERPOLATIONS.get(usize::from(it.interpolation))?;
            let channel = make(it.range.0, it.range.1, it.precision, interpolation).ok()?;
            let fits =
                offset + width <= item.width && width <= 4 && (width == 4 || !it.is_rotation);
            fits.then_some(NamedField {
                path: it.path,
                item,
                offset,
                channel,
                width,
                is_rotation: it.is_rotation,
            })
        };
        Some(Legend {
            fields: self.fields.into_iter().map(field).collect::<Option<_>>()?,
            reliable: self.reliable,
        })
    }
}

impl NamedField {
    /// The same field, whose numbers never leave the range from `min` to `max` whatever the file says.
    /// None if it has nothing in that range.
    pub fn within(&self, min: f64, max: f64) -> Option<Self> {
        let (channel, (low, high)) = (self.channel, self.channel.range());
        let make = if channel.is_loose() { Channel::loose } else { Channel::new };
        let channel =
            make(low.max(min), high.min(max), channel.precision(), channel.interpolation());
        Some(Self { channel: channel.ok()?, ..self.clone() })
    }
}

/// One vehicle's reliable values, in order of time. They change too seldom to be among the entries,
/// where the one that still holds would be dropped with the oldest block.
#[derive(Clone, Debug, Default)]
pub(super) struct Reliables(Vec<(f64, PropertyName, Vec<u8>)>);

impl Reliables {
    /// Adds a value at the end of `kept` if it is new, and drops those that ended before its start.
    pub fn note(&mut self, name: PropertyName, bytes: &[u8], kept: Range<f64>) {
        let last = self.0.iter().rfind(|it| it.1 == name);
        if bytes.len() > MAX_VALUE_BYTES || last.is_some_and(|it| it.2 == bytes) {
            return;
        }
        self.0.push((kept.end, name, bytes.to_vec()));
        let size = |all: &Self| all.0.iter().map(|it| it.2.len() + size_of_val(it)).sum::<usize>();
        while let Some((index, ended)) = self.first_replaced()
            && (ended < kept.start || size(self) > MAX_HISTORY_BYTES)
        {
            self.0.remove(index);
        }
    }

    pub fn all(&self) -> &[(f64, PropertyName, Vec<u8>)] {
        &self.0
    }

    /// The index of the oldest that another has followed, and the time of that.
    fn first_replaced(&self) -> Option<(usize, f64)> {
        self.0.iter().enumerate().find_map(|(index, old)| {
            Some((index, self.0[index + 1..].iter().find(|it| it.1 == old.1)?.0))
        })
    }
}
