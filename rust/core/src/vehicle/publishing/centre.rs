//! Snapshots are of the authority's centre of mass, which may move or differ from a replica's. So
//! they say where in the body that is.

use glam::DVec3;

use crate::model::{Channel, Interpolation, Item, Values};

const CENTRE: Channel = Channel::symmetric(1000.0, 0.002, Interpolation::None);

/// Adds `centre` to a vehicle's values, unless it is the body's origin.
pub fn write_centre(centre: DVec3, values: &mut Values) {
    let steps = centre.to_array().map(|it| CENTRE.quantise(it));
    if steps != [0; 3] {
        values.begin(Item::CENTRE);
        values.extend(steps);
    }
}

/// The way from the centre in a snapshot's `values` to this peer's `own`, in the body's axes.
pub fn centre_shift(values: &Values, own: DVec3) -> DVec3 {
    let shift = own - values.of(Item::CENTRE).map_or(DVec3::ZERO, |steps| CENTRE.vector(steps));
    if shift.abs().max_element() > CENTRE.precision() { shift } else { DVec3::ZERO }
}
