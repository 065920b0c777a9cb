//! What travels with a pose (controls, wheels, the game's own values) as whole numbers.
//!
//! The numbers of each item follow a heading that names it. So items may come and go on any peer at
//! any time, and those that both ends have still arrive.

use smallvec::SmallVec;

use super::Footprint;

/// Most numbers for one vehicle, with their headings.
pub const MAX_VALUES: usize = 400;
/// As many as most vehicles have. More take memory of their own.
const USUAL_VALUES: usize = 44;
/// A heading has an item's width in this many bits.
const WIDTH_BITS: u32 = 7;

/// One thing among a vehicle's values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Item {
    /// Odd if every peer is meant to list it.
    name: i32,
    /// How many numbers it has, up to 127. One whose node is away has none.
    pub width: usize,
}

impl Item {
    /// A `VehicleBody3D`'s own controls.
    pub const CONTROLS: Self = Self { name: 1, width: 3 };
    /// The rotation of the node that shows the vehicle, with its rate and the change of that.
    pub const VISUAL: Self = Self { name: 3, width: 10 };
    /// The vehicle's motion relative to what it stands on.
    pub const ON_DECK: Self = Self { name: 2, width: 16 };
    /// What its controls ask of it.
    pub const INTENT: Self = Self { name: 4, width: 7 };
    /// Where its centre of mass is.
    pub const CENTRE: Self = Self { name: 6, width: 3 };

    /// All of a vehicle's wheels.
    pub const fn wheels(count: usize) -> Self {
        Self { name: 0, width: count * 4 }
    }

    /// One that every peer's lists should have, with the same `description`.
    pub fn listed(description: &str, width: usize) -> Self {
        let digest = crc::Crc::<u16>::new(&crc::CRC_16_IBM_3740).checksum(description.as_bytes());
        Self { name: 5 + 2 * i32::from(digest), width }
    }

    /// The one with this heading.
    pub fn from_heading(heading: i32) -> Self {
        Self { name: heading >> WIDTH_BITS, width: (heading & ((1 << WIDTH_BITS) - 1)) as usize }
    }

    /// The number that stands before its own.
    pub fn heading(self) -> i32 {
        self.name << WIDTH_BITS | self.width as i32
    }

    /// The same item while its node is away.
    pub fn away(self) -> Self {
        Self { width: 0, ..self }
    }
}

/// One vehicle's values, each in steps of its [`Channel`](super::Channel)'s precision.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Values {
    steps: SmallVec<[i32; USUAL_VALUES]>,
}

/// The list's own way goes number by number.
impl Clone for Values {
    fn clone(&self) -> Self {
        Self { steps: SmallVec::from_slice(&self.steps) }
    }

    fn clone_from(&mut self, source: &Self) {
        self.steps.clear();
        self.steps.extend_from_slice(&source.steps);
    }
}

impl Values {
    /// The values in order.
    pub fn steps(&self) -> &[i32] {
        &self.steps
    }

    /// The values in order, for changing.
    pub fn steps_mut(&mut self) -> &mut [i32] {
        &mut self.steps
    }

    /// Adds a value, unless there are [`MAX_VALUES`] already.
    pub fn push(&mut self, steps: i32) {
        if self.steps.len() < MAX_VALUES {
            self.steps.push(steps);
        }
    }

    /// Adds the heading of `item`. Its numbers must come next.
    pub fn begin(&mut self, item: Item) {
        self.push(item.heading());
    }

    /// The index of the first number of `item`, if all of those are there.
    pub fn start_of(&self, item: Item) -> Option<usize> {
        self.items().find(|(it, _)| *it == item).map(|(_, start)| start)
    }

    /// The numbers of `item`.
    pub fn of(&self, item: Item) -> Option<&[i32]> {
        self.start_of(item).map(|start| &self.steps[start..start + item.width])
    }

    /// The index of the number that has so many numbers before it, not counting headings.
    pub fn index_of_number(&self, count: usize) -> Option<usize> {
        self.items().flat_map(|(item, start)| start..start + item.width).nth(count)
    }

    /// How many wheels they tell of.
    pub fn wheel_count(&self) -> usize {
        self.items().find(|(it, _)| it.name == 0).map_or(0, |(it, _)| it.width / 4)
    }

    /// Adds the memory that holds them.
    pub fn trace(&self, footprint: &mut Footprint) {
        footprint.add(self);
    }

    /// Whether the two have the same items in the same places.
    pub fn is_like(&self, other: &Values) -> bool {
        self.steps.len() == other.steps.len() && self.items().eq(other.items())
    }

    /// Whether the two come from the same lists, whichever of the nodes are there.
    pub fn has_lists_of(&self, other: &Values) -> bool {
        let covers = |one: &Values, two: &Values| {
            let mut listed = two.items().filter(|(it, _)| it.name & 1 == 1);
            listed.all(|(wanted, _)| one.items().any(|(it, _)| it.name == wanted.name))
        };
        self.is_like(other) || (covers(self, other) && covers(other, self))
    }

    /// Each item with the index of its first number, up to any that is cut short.
    fn items(&self) -> impl Iterator<Item = (Item, usize)> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let (item, start) = (Item::from_heading(*self.steps.get(end)?), end + 1);
            end = start + item.width;
            (end <= self.steps.len()).then_some((item, start))
        })
    }
}

impl Extend<i32> for Values {
    fn extend<I: IntoIterator<Item = i32>>(&mut self, values: I) {
        values.into_iter().for_each(|value| self.push(value));
    }
}

impl FromIterator<i32> for Values {
    fn from_iter<I: IntoIterator<Item = i32>>(values: I) -> Self {
        let mut all = Self::default();
        all.extend(values);
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(items: &[Item]) -> Values {
        let mut values = Values::default();
        for item in items {
            values.begin(*item);
            values.extend(std::iter::repeat_n(item.name, item.width));
        }
        values
    }

    #[test]
    fn an_item_is_found_whatever_else_is_there() {
        let (gear, aim) = (Item::listed("gear", 1), Item::listed("aim", 2));
        let (all, torn) =
            (values(&[Item::wheels(4), aim, gear]), values(&[Item::wheels(3), aim.away(), gear]));
        assert_eq!(torn.of(gear), Some(&[gear.name][..]));
        assert_eq!((torn.of(aim), torn.of(Item::wheels(4))), (None, None));
        assert!(all.has_lists_of(&torn) && !all.is_like(&torn));
        assert!(!all.has_lists_of(&values(&[Item::wheels(4), gear])));
    }

    #[test]
    fn an_item_that_is_cut_short_is_not_there() {
        let whole = values(&[Item::CONTROLS]);
        let cut: Values = whole.steps()[..3].iter().copied().collect();
        assert_eq!((whole.start_of(Item::CONTROLS), cut.start_of(Item::CONTROLS)), (Some(1), None));
    }
}
