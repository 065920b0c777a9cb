//! The memory that a vehicle's step reads.

use std::ops::Range;
use std::ptr::from_ref;

use arrayvec::ArrayVec;

/// Where the state of one vehicle lies, so that the processor can fetch it ahead of its step.
///
/// Between two steps of a vehicle, the engine works on all other bodies, and pushes its state out of
/// the caches. Waiting for it to come back, one pointer after another, takes longer than the step.
/// It is only a hint: what is missing or out of date costs time, and nothing else.
#[derive(Clone, Debug, Default)]
pub struct Footprint(ArrayVec<Range<usize>, 14>);

impl Footprint {
    /// Adds the memory of `item` itself, and not what that points to.
    pub fn add<T: ?Sized>(&mut self, item: &T) {
        self.add_from(item, item);
    }

    /// Adds the memory from the start of `first` to the end of `last`.
    pub fn add_from<F: ?Sized, L: ?Sized>(&mut self, first: &F, last: &L) {
        let _ = self.0.try_push(from_ref(first).addr()..from_ref(last).addr() + size_of_val(last));
    }

    /// Empties it.
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// The addresses.
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.0
    }
}
