//! The tuner, with no engine: it searches a profile's values, and has worker processes play the
//! drives and crashes that each candidate is judged on.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod drive;
pub mod text;
#[cfg(feature = "search")]
pub mod tuner;
