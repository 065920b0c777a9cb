//! Finds scene tests, runs each in a Godot process of its own and judges its log.
//!
//! The addon's test command and this project's `cargo test` are both made of these parts.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

pub mod command;
mod junit;
mod log;
mod run;
mod script;
mod verdict;

pub use log::{Log, Message, Severity};
pub use run::{Ending, Outcome, Run};
pub use script::Script;
pub use verdict::Verdict;
