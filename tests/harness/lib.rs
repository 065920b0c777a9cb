//! This project's scene tests, on both physics engines and as cases of `cargo test`.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod case;
mod export;
mod suite;

pub use case::Case;
pub use export::{Preset, unpack};
pub use suite::Suite;
pub use vehicle_replica_testing::Verdict;
