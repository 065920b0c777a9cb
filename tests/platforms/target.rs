//! The platforms that can be tried, and running a game that was exported for one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use scene_tests::Preset;
use xtask::godot::{Arm64, Ending, Godot, Outcome, Run, Small};
use xtask::{Platform, process, workspace};

use crate::browser::{Browser, Pace};
use crate::release::source;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Target {
    /// This machine, with Godot's release template
    Native,
    /// Chromium, without threads
    Web,
    /// Chromium with threads, in a Godot that lacks some classes
    WebThreads,
    /// Wine
    Windows,
    /// Linux on an emulated arm64
    Arm64,
    /// Android's library in that Linux, through a shim
    AndroidArm64,
    /// Android's library in this machine's Linux, through a shim
    #[value(name = "android-x86_64")]
    AndroidX86_64,
    /// This machine, with Debian's debug template, in which `bad_network` works
    #[value(skip)]
    NativeDebug,
}

/// An exported game.
#[derive(Clone)]
pub struct Game {
    target: Target,
    /// The program, or the page.
    pub path: PathBuf,
    /// Browsers that have run it and are free again. Starting one takes longer than most tests.
    browsers: Arc<Mutex<Vec<Browser>>>,
}

impl Target {
    pub fn platform(self) -> Result<Platform> {
        Ok(match self {
            Self::Native | Self::NativeDebug => Platform::native()?,
            Self::Web => Platform::Web,
            Self::WebThreads => Platform::WebThreads,
            Self::Windows => Platform::WindowsX86_64,
            Self::Arm64 => Platform::LinuxArm64,
            Self::AndroidArm64 => Platform::AndroidArm64,
            Self::AndroidX86_64 => Platform::AndroidX86_64,
        })
    }

    /// The first call fetches or builds its template.
    pub fn preset(self, godot: &Godot) -> Result<Preset> {
        Ok(match self {
            Self::Native | Self::AndroidX86_64 => Preset::native(&godot.release_template()?),
            Self::NativeDebug => {
                Preset::native(&godot.release_template()?.with_file_name("godot-template-debug"))
            }
            Self::Web => Preset::new("Web", "wasm32", &Small::Web.template()?),
            Self::WebThreads => Preset::new("Web", "wasm32", &Small::WebThreads.template()?)
                .option("variant/thread_support", true),
            Self::Windows => Preset::new("Windows Desktop", "x86_64", &Small::Windows.template()?)
                .option("debug/export_console_wrapper", 0),
            Self::Arm64 | Self::AndroidArm64 => {
                Preset::new("Linux", "arm64", &Arm64::fetch()?.template())
            }
        })
    }

    /// Adds what the exported `program` needs in order to run here. `library` is the zip's for this target.
    pub fn finish(self, program: &Path, library: &Path) -> Result<Game> {
        let beside = |name: &str| program.with_file_name(name);
        match self {
            Self::Windows => {
                let mut compiler = Command::new("x86_64-w64-mingw32-gcc");
                compiler.args(["-shared", "-o"]).arg(beside("bcryptprimitives.dll"));
                process::quietly(compiler.arg(source("shims/wine.c")).arg("-ladvapi32"))?;
                process::quietly(wine().args(["wineboot", "--init"]))?;
            }
            Self::AndroidArm64 | Self::AndroidX86_64 => {
                fs::copy(library, beside("libvehicle_replica.so"))?;
                let processor = if self == Self::AndroidArm64 { "aarch64" } else { "x86_64" };
                for name in ["libc.so", "libdl.so", "liblog.so", "libm.so"] {
                    let mut compiler = Command::new("cargo-zigbuild");
                    compiler.args(["zig", "cc", "--", "-shared", "-target"]);
                    compiler.arg(format!("{processor}-linux-gnu")).arg("-o").arg(beside(name));
                    process::quietly(compiler.arg(source("shims/android.c")))?;
                }
            }
            _ => {}
        }
        Ok(Game { target: self, path: program.to_owned(), browsers: Arc::default() })
    }
}

impl Game {
    /// Runs it to its end with no window, and in a browser as fast as it can.
    pub fn run(&self, arguments: &[String], deadline: Duration) -> Result<Outcome> {
        let mut command = match self.target {
            Target::Web | Target::WebThreads => return self.run_in_browser(arguments, deadline),
            Target::Arm64 | Target::AndroidArm64 => Arm64::fetch()?.command(&self.path),
            Target::Windows => {
                let mut command = wine();
                command.arg(&self.path);
                command
            }
            _ => Command::new(&self.path),
        };
        if self.target == Target::AndroidX86_64 {
            command.env("LD_LIBRARY_PATH", self.path.with_file_name(""));
        }
        command.env("GODOT_SILENCE_ROOT_WARNING", "1").args(arguments);
        Run::new(command, deadline).finish()
    }

    fn run_in_browser(&self, arguments: &[String], deadline: Duration) -> Result<Outcome> {
        let browsers = || self.browsers.lock().map_err(|error| anyhow!("{error}"));
        let free = browsers()?.pop();
        let browser = free.map_or_else(|| Browser::open(&self.path), Ok)?;
        browser.load(arguments, Pace::Unbounded)?;
        let outcome = browser.finish(deadline);
        if matches!(outcome.ending, Ending::Exited(_)) {
            browsers()?.push(browser);
        }
        Ok(outcome)
    }
}

/// Wine with settings of its own, which offers no downloads.
fn wine() -> Command {
    let mut command = Command::new("wine");
    command.env("WINEPREFIX", workspace::target_dir().join("wine"));
    command.env("WINEDEBUG", "-all").env("WINEDLLOVERRIDES", "mscoree,mshtml=");
    command
}
