//! Between the engine and the core: reading bodies and values, and applying what the core says.

mod attachment;
mod body;
pub mod convert;
mod direct;
mod exceptions;
mod hider;
mod hub;
mod joints;
mod origin;
mod prefetch;
mod puppet;
mod time;
mod values;
mod visual;

pub use attachment::{Attachment, Declaration, Owner};
pub use body::bounds;
pub use hub::Hub;
pub use origin::Origin;
pub use puppet::{Named, Puppet};
#[cfg(feature = "editor")]
pub use values::{Layout, Property};
pub use values::{Reliable, WheelState};
#[cfg(feature = "editor")]
pub use visual::Visual;
