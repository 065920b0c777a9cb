//! Keeping a `VehicleBody3D`'s wheels on while something other than physics moves it.
//!
//! With physics interpolation, its internal processing draws them in each frame where its last two physics
//! callbacks have had them in the world. So that is switched off until both are up to date.

use std::cell::Cell;

use super::Body;
use crate::bridge::values::WheelNode;

/// After this many callbacks, the engine has both of a wheel's poses afresh.
const FRESH_AFTER: u8 = 3;

#[derive(Default)]
pub(super) struct Wheels {
    /// The ticks of physics until the engine may draw them again.
    still_for: Cell<u8>,
}

impl Body {
    /// Leaves the wheels where they are on the body, since that is being moved without physics.
    pub fn still_wheels(&self) {
        if let Some(wheels) = self.wheels().filter(|_| self.is_interpolated()) {
            wheels.still_for.set(FRESH_AFTER);
            if self.node.is_processing_internal() {
                self.node.clone().set_process_internal(false);
                WheelNode::find(&self.node).iter().for_each(WheelNode::hang);
            }
        }
    }

    /// Notes a tick in which physics has moved the body.
    pub fn roll_wheels(&self) {
        match self.wheels().map(|wheels| &wheels.still_for) {
            Some(left) if left.get() == 1 => self.release_wheels(),
            Some(left) => left.set(left.get().saturating_sub(1)),
            None => {}
        }
    }

    pub(super) fn release_wheels(&self) {
        if self.wheels().is_some_and(|wheels| wheels.still_for.replace(0) > 0) {
            self.node.clone().set_process_internal(self.is_interpolated());
        }
    }

    fn wheels(&self) -> Option<&Wheels> {
        self.rigid.as_ref()?.wheels.as_ref()
    }

    fn is_interpolated(&self) -> bool {
        self.is_in_world() && self.node.is_physics_interpolated_and_enabled()
    }
}
