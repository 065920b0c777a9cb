//! Finds the scene tests, runs each in a Godot process of its own and judges the log.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod case;
mod suite;
mod verdict;

pub use case::Case;
pub use suite::Suite;
pub use verdict::Verdict;
