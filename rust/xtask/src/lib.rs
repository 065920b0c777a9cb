//! Builds the addon, finds Godot and runs the two together.
//!
//! The `cargo xtask` commands and the scene test harness are both made of these parts.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

mod addon;
pub mod bench;
pub mod check;
pub mod demo;
mod files;
mod gdtoolkit;
pub mod godot;
pub mod install;
pub mod package;
mod platform;
pub mod process;
mod stage;
pub mod typing;
pub mod workspace;

pub use addon::{Addon, Profile};
pub use files::list as list_files;
pub use platform::{Flavour, Platform};
pub use stage::{Engine, Stage};
