//! Android, linked by the NDK if there is one, and otherwise against empty stand-ins for its libraries.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use goblin::elf::Elf;

use super::Build;
use crate::package::inspect::ANDROID_PAGE;
use crate::{Flavour, Platform, files, process};

/// Android 7, the oldest that Godot 4.5 runs on.
const API_LEVEL: u32 = 24;
/// What the library may ask of Android's own, one to a line. All are there at that level.
const KNOWN_IMPORTS: &str = include_str!("android_imports.txt");

/// Returns the library's folder.
pub fn build(processor: &str) -> Result<PathBuf> {
    let ndk = env::var_os("ANDROID_NDK_HOME").filter(|path| !path.is_empty());
    let features = if ndk.is_some() { "threads" } else { "threads,own-unwinder" };
    let target = format!("{processor}-linux-android");
    let mut build = Build::new(["cargo", "build"], &target, Flavour::Game, features);
    let name = Platform::AndroidArm64.file_name("");
    let arguments = [format!("-zmax-page-size={ANDROID_PAGE}"), format!("-soname={name}")];
    if !build.has_standard_library()? {
        build.build_std("panic_unwind");
    }
    if let Some(ndk) = ndk {
        let programs = Path::new(&ndk).join("toolchains/llvm/prebuilt/linux-x86_64/bin");
        build.set("LINKER", programs.join(format!("{target}{API_LEVEL}-clang")));
        build.set("RUSTFLAGS", format!("-Clink-arg=-Wl,{}", arguments.join(",")));
        return build.run();
    }
    process::announce("ANDROID_NDK_HOME is not set, so this links without the NDK");
    let stand_ins = build.folder.with_file_name("stand-ins");
    write_stand_ins(&stand_ins, processor)?;
    build.set("LINKER", "rust-lld");
    build.command.env("RUSTC_BOOTSTRAP", "1");
    let arguments = arguments.map(|it| format!("-Clink-arg={it}")).join(" ");
    let libraries = "-Clink-arg=--no-as-needed -Clink-arg=-lc -Clink-arg=-lm -Clink-arg=-ldl";
    let flags = format!("-Clinker-flavor=ld.lld -L{} {arguments} {libraries}", stand_ins.display());
    build.set("RUSTFLAGS", flags);
    let folder = build.run()?;
    check_imports(&files::read(&folder.join(name))?)?;
    Ok(folder)
}

fn write_stand_ins(dir: &Path, processor: &str) -> Result<()> {
    let empty = dir.join("libunwind.a");
    files::write(&empty, "!<arch>\n")?;
    let libraries = process::capture(Command::new("rustc").args(["--print", "target-libdir"]))?;
    let kind = if processor == "aarch64" { "aarch64linux" } else { "elf_x86_64" };
    for name in ["libc.so", "libdl.so", "liblog.so", "libm.so"] {
        let mut linker = Command::new(Path::new(libraries.trim()).with_file_name("bin/rust-lld"));
        linker.args(["-flavor", "gnu"]);
        linker.args(["-shared", "-m", kind, "-soname", name, "-o"]).arg(dir.join(name)).arg(&empty);
        process::run(&mut linker)?;
    }
    Ok(())
}

/// Empty libraries refuse nothing, so a missing function would show only on a device.
fn check_imports(library: &[u8]) -> Result<()> {
    let elf = Elf::parse(library)?;
    let is_required =
        |it: &goblin::elf::Sym| it.is_import() && it.st_bind() != goblin::elf::sym::STB_WEAK;
    let imports = elf.dynsyms.iter().filter(is_required);
    let names = imports.filter_map(|it| elf.dynstrtab.get_at(it.st_name));
    let unknown: Vec<_> =
        names.filter(|name| !KNOWN_IMPORTS.lines().any(|it| it == *name)).collect();
    ensure!(
        unknown.is_empty(),
        "it needs {}. Add those to android_imports.txt that Android has at API level {API_LEVEL}",
        unknown.join(" ")
    );
    Ok(())
}
