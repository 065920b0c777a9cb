//! Small export templates for other platforms, built from Debian's source of Godot.
//!
//! They have 3D physics, GDScript and the multiplayer and WebSocket modules, and little else. So they
//! also stand for the templates that games trim to save size.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::apt::Apt;
use super::debian::{self, STABLE};
use crate::{files, process};

/// The libraries that Debian takes out of Godot's source: their package, its suite, its folder, and
/// where that belongs below `thirdparty`.
const PUT_BACK: [(&str, &str, &str, &str); 7] = [
    ("brotli", debian::SUITE, "c", "brotli"),
    ("freetype", STABLE, "", "freetype"),
    ("libpng1.6", STABLE, "", "libpng"),
    ("libzstd", STABLE, "lib", "zstd"),
    ("mbedtls", STABLE, "", "mbedtls"),
    ("wslay", STABLE, "lib", "wslay"),
    ("zlib", STABLE, "", "zlib"),
];

/// What those libraries' own builds would make, and Godot's additions to them.
const WRITTEN: [(&str, &str); 5] = [
    ("certs/ca-bundle.crt", ""),
    ("mbedtls/include/godot_core_mbedtls_config.h", include_str!("small/mbedtls_config.h")),
    ("mbedtls/library/godot_core_mbedtls_platform.c", include_str!("small/mbedtls_platform.c")),
    ("wslay/config.h", ""),
    ("wslay/wslay/wslayver.h", "#define WSLAY_VERSION \"1.1.1\"\n"),
];
const COPIED: [(&str, &str); 2] = [
    ("libpng/scripts/pnglibconf.h.prebuilt", "libpng/pnglibconf.h"),
    ("wslay/includes/wslay/wslay.h", "wslay/wslay/wslay.h"),
];

const OPTIONS: &str = "target=template_debug debug_symbols=no lto=none scu_build=yes \
    modules_enabled_by_default=no module_gdscript_enabled=yes module_multiplayer_enabled=yes \
    module_websocket_enabled=yes module_jolt_physics_enabled=yes \
    module_godot_physics_3d_enabled=yes builtin_certs=no sdl=no accesskit=no vulkan=no \
    disable_advanced_gui=yes disable_physics_2d=yes disable_navigation_2d=yes \
    disable_navigation_3d=yes disable_xr=yes disable_path_overrides=no";
const PROFILE: &str = "stripped.gdbuild";
const STRIPPED: &str =
    r#"{"disabled_classes": ["Path3D", "MultiMesh", "MultiMeshInstance3D", "Label3D"]}"#;
const HEADLESS: &str = "optimize=none opengl3=no brotli=no";

/// One of the templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Small {
    /// The only one that is optimised and can draw, so that games can be timed and seen in it.
    Web,
    /// For pages that may use threads. It also lacks classes that only traffic and the overlay need.
    WebThreads,
    /// A console program for x86_64.
    Windows,
}

impl Small {
    /// The template's path in the user's cache. The first call builds it.
    pub fn template(self) -> Result<PathBuf> {
        let cache = super::cache()?;
        let source = cache.join(format!("godot-source-{}", debian::SUITE));
        let template = cache.join(format!("small-{}", debian::SUITE)).join(self.file_name());
        if template.exists() {
            return Ok(template);
        }
        let _lock = files::lock(&source.with_added_extension("lock"))?;
        if !template.exists() {
            fetch(&source).context("cannot fetch Godot's source from Debian")?;
            process::announce(&format!("Building {}, once. That takes long", template.display()));
            files::write(&source.join(PROFILE), STRIPPED)?;
            let mut scons = Command::new("scons");
            scons.current_dir(&source).args(OPTIONS.split(' ')).args(self.options().split(' '));
            scons.arg(format!("-j{}", std::thread::available_parallelism()?));
            process::quietly(&mut scons)
                .context("cannot build Godot; docs/development.md lists what it needs")?;
            files::copy(&source.join("bin").join(self.file_name()), &template)?;
        }
        Ok(template)
    }

    fn file_name(self) -> &'static str {
        match self {
            Self::Web => "godot.web.template_debug.wasm32.nothreads.dlink.zip",
            Self::WebThreads => "godot.web.template_debug.wasm32.dlink.zip",
            Self::Windows => "godot.windows.template_debug.x86_64.exe",
        }
    }

    fn options(self) -> String {
        const WEB: &str = "platform=web dlink_enabled=yes module_webrtc_enabled=yes";
        match self {
            // Beyond -O1, the link needs a newer Binaryen than some packages of Emscripten have.
            Self::Web => format!(
                "{WEB} threads=no optimize=custom ccflags=-O1 linkflags=-O1 \
                 module_freetype_enabled=yes module_text_server_fb_enabled=yes"
            ),
            Self::WebThreads => format!("{WEB} threads=yes build_profile={PROFILE} {HEADLESS}"),
            Self::Windows => format!(
                "platform=windows arch=x86_64 use_mingw=yes d3d12=no windows_subsystem=console \
                 {HEADLESS}"
            ),
        }
    }
}

/// Puts a source that builds in `dir`, unless one is there.
fn fetch(dir: &Path) -> Result<()> {
    if dir.exists() {
        return Ok(());
    }
    ensure!(debian::is_this_system(), "that needs Debian's apt");
    process::announce(&format!("Fetching Godot's source into {}", dir.display()));
    let downloads = dir.with_added_extension("downloads");
    let apt = Apt::new(&downloads, "deb-src", &[debian::SUITE, STABLE], None)?;
    let godot = apt.source("godot", debian::SUITE)?;
    let libraries = godot.join("thirdparty");
    for (package, suite, folder, name) in PUT_BACK {
        fs::rename(apt.source(package, suite)?.join(folder), libraries.join(name))?;
    }
    for (path, text) in WRITTEN {
        files::write(&libraries.join(path), text)?;
    }
    for (from, to) in COPIED {
        files::copy(&libraries.join(from), &libraries.join(to))?;
    }
    fs::rename(godot, dir)?;
    Ok(fs::remove_dir_all(downloads)?)
}
