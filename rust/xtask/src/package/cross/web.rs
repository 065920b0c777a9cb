//! The web, with Emscripten as the linker.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::Build;
use crate::{Flavour, process};

/// Godot's official templates are made with Emscripten 4, and refuse a library from a later one.
const EMSCRIPTEN: &str = ") 4.";
/// Godot's templates cannot unwind. Beyond -O1, the link needs a newer Binaryen than some packages of
/// Emscripten have, and the Rust code is fully optimised by then.
const FLAGS: &str = "-Clink-args=-sSIDE_MODULE=2 -Clink-arg=-O1 -Cpanic=abort \
    -Zdefault-visibility=hidden -Zlink-native-libraries=no -Zemscripten-wasm-eh=false \
    -Cllvm-args=-enable-emscripten-cxx-exceptions=0";
const THREAD_FLAGS: &str = "-Clink-args=-pthread -Ctarget-feature=+atomics";

/// Returns the library's folder.
pub fn build(has_threads: bool) -> Result<PathBuf> {
    let version = process::capture(Command::new("emcc").arg("--version"))?;
    let version = version.lines().next().context("`emcc` names no version")?;
    ensure!(version.contains(EMSCRIPTEN), "it needs Emscripten 4, and this is {version}");
    let (features, more_flags) =
        if has_threads { ("threads", THREAD_FLAGS) } else { ("no-threads", "") };
    let mut build =
        Build::new(["cargo", "build"], "wasm32-unknown-emscripten", Flavour::Game, features);
    build.set("RUSTFLAGS", format!("{FLAGS} {more_flags}"));
    // The bindings fill their tables in functions so long that optimising them takes a quarter of an hour.
    for setting in ["lto=false", "package.godot-ffi.opt-level=0"] {
        build.command.args(["--config", &format!("profile.release.{setting}")]);
    }
    build.build_std("panic_abort");
    build.run()
}
