//! Making Godot's packed arrays.
//!
//! Use nothing of the bindings' that grows one: not `from`, `collect`, `push` or `resize`. In version 0.5
//! they write through a shared reference, so the optimiser may go on with the array as it was before. On
//! the web it does, and the panic that follows ends the game.

use godot::builtin::PackedArray;
use godot::meta::PackedElement;
use godot::prelude::*;

/// An array with a copy of the `items`.
pub fn from_slice<T: PackedElement>(items: &[T]) -> PackedArray<T> {
    // A variant keeps its array on the heap, of which the optimiser assumes nothing.
    let holder = PackedArray::<T>::new().to_variant();
    holder.call("resize", vslice![items.len() as i64]);
    let mut array = holder.to::<PackedArray<T>>();
    drop(holder);
    array.as_mut_slice().clone_from_slice(items);
    array
}

/// An array of the `items`.
pub fn collect<T: PackedElement>(items: impl IntoIterator<Item = T>) -> PackedArray<T> {
    from_slice(&Vec::from_iter(items))
}
