//! Whether a library would load on a user's machine, as far as its headers tell.

use anyhow::{Context, Result, ensure};
use goblin::Object;
use goblin::elf::program_header::PT_LOAD;
use goblin::mach::load_command::CommandVariant;
use goblin::mach::{Mach, MachO, SingleArch};

/// The function that Godot calls.
pub const ENTRY: &str = "gdext_rust_init";
/// The minor version of the oldest glibc 2 that Godot's own builds run on.
pub const OLDEST_GLIBC: u32 = 28;

/// The largest memory page that Android uses, in bytes. Google Play refuses a library made for less.
pub const ANDROID_PAGE: u64 = 16_384;

/// The size of the load command that points to a macOS signature.
const SIGNATURE_COMMAND_BYTES: u64 = 16;

/// How the names of libraries start that every supported system has.
const SYSTEM: [&str; 19] = [
    "ld-linux",
    "libc.so",
    "libdl.so",
    "libgcc_s.so",
    "liblog.so",
    "libm.so",
    "libpthread.so",
    "/usr/lib/libcharset.",
    "/usr/lib/libiconv.",
    "/usr/lib/libsystem.",
    "advapi32.dll",
    "api-ms-win-",
    "bcrypt",
    "kernel32.dll",
    "ntdll.dll",
    "userenv.dll",
    "user32.dll",
    "ws2_32.dll",
    "ucrtbase.dll",
];

/// What one processor's code asks of the system.
#[derive(Debug, Default)]
struct Needs {
    has_entry: bool,
    libraries: Vec<String>,
    glibc: Option<u32>,
    /// On macOS: the bytes of its header that are free for a signature's command, or hold one.
    signature_room: Option<u64>,
    /// On Android: the bytes that its segments are aligned to.
    page: Option<u64>,
}

/// Its needs in words, or why it would not load. One that is not `portable` is for machines like
/// this one, and may need whatever this one has.
pub fn library(bytes: &[u8], portable: bool) -> Result<String> {
    let mut findings = Vec::new();
    for needs in read(bytes)? {
        needs.check(portable)?;
        let glibc = needs.glibc.map_or(String::new(), |minor| format!(" of glibc 2.{minor}"));
        let room = needs.signature_room.map(|it| format!(", has {it} bytes for a signature"));
        let page = needs.page.map(|it| format!(", fits pages of {it} bytes"));
        let (libraries, more) = (needs.libraries.join(" "), room.or(page).unwrap_or_default());
        findings.push(format!("exports {ENTRY}, needs [{libraries}]{glibc}{more}"));
    }
    Ok(findings.join("; "))
}

impl Needs {
    fn check(&self, portable: bool) -> Result<()> {
        ensure!(self.has_entry, "it does not export {ENTRY}");
        ensure!(
            self.signature_room.is_none_or(|room| room >= SIGNATURE_COMMAND_BYTES),
            "its header has no room for a signature, so Godot would export unsigned apps. Link it \
             with -headerpad_max_install_names"
        );
        ensure!(
            self.page.is_none_or(|page| page >= ANDROID_PAGE),
            "it is not aligned to pages of 16 KB. Link it with -zmax-page-size={ANDROID_PAGE}"
        );
        for name in self.libraries.iter().filter(|_| portable) {
            let is_system = SYSTEM.iter().any(|start| name.to_lowercase().starts_with(start));
            ensure!(is_system, "it needs {name}, which is not part of the system");
        }
        let glibc = self.glibc.filter(|_| portable).unwrap_or(0);
        ensure!(glibc <= OLDEST_GLIBC, "it needs glibc 2.{glibc}, not 2.{OLDEST_GLIBC}");
        Ok(())
    }
}

fn read(bytes: &[u8]) -> Result<Vec<Needs>> {
    if bytes.starts_with(b"\0asm") {
        return Ok(vec![wasm(bytes)?]);
    }
    Ok(match Object::parse(bytes)? {
        Object::Elf(elf) => {
            let name = |at| elf.dynstrtab.get_at(at).unwrap_or_default();
            let mut versions = Vec::new();
            for file in elf.verneed.iter().flatten() {
                versions.extend(file.iter().map(|version| name(version.vna_name)));
            }
            let minor = |it: &str| it.strip_prefix("GLIBC_2.")?.split('.').next()?.parse().ok();
            let segments = elf.program_headers.iter().filter(|it| it.p_type == PT_LOAD);
            let alignments = segments.map(|it| it.p_align);
            vec![Needs {
                has_entry: elf
                    .dynsyms
                    .iter()
                    .any(|it| !it.is_import() && name(it.st_name) == ENTRY),
                libraries: owned(&elf.libraries),
                glibc: versions.into_iter().filter_map(minor).max(),
                signature_room: None,
                // Only Android's C library has no version in its name.
                page: alignments.min().filter(|_| elf.libraries.contains(&"libc.so")),
            }]
        }
        Object::PE(pe) => vec![Needs {
            has_entry: pe.exports.iter().any(|export| export.name == Some(ENTRY)),
            libraries: owned(&pe.libraries),
            ..Needs::default()
        }],
        Object::Mach(Mach::Binary(binary)) => vec![mach(&binary)?],
        Object::Mach(Mach::Fat(all)) => (all.into_iter())
            .map(|one| match one? {
                SingleArch::MachO(binary) => mach(&binary),
                SingleArch::Archive(_) => None.context("it holds a static library"),
            })
            .collect::<Result<_>>()?,
        _ => None.context("it is no dynamic library")?,
    })
}

fn wasm(bytes: &[u8]) -> Result<Needs> {
    let mut needs = Needs::default();
    for part in wasmparser::Parser::new(0).parse_all(bytes) {
        if let wasmparser::Payload::ExportSection(exports) = part? {
            needs.has_entry = exports.into_iter().flatten().any(|export| export.name == ENTRY);
        }
    }
    Ok(needs)
}

fn mach(binary: &MachO) -> Result<Needs> {
    Ok(Needs {
        has_entry: binary.exports()?.iter().any(|it| it.name.strip_prefix('_') == Some(ENTRY)),
        // The first is the library itself.
        libraries: owned(binary.libs.get(1..).unwrap_or_default()),
        signature_room: Some(signature_room(binary)?),
        ..Needs::default()
    })
}

fn signature_room(binary: &MachO) -> Result<u64> {
    let mut first_content = u64::MAX;
    for segment in &binary.segments {
        let starts = segment.sections()?.into_iter().map(|(section, _)| section.offset.into());
        first_content = starts.filter(|start| *start > 0).fold(first_content, u64::min);
    }
    let unsigned = (binary.load_commands.iter())
        .filter(|it| !matches!(it.command, CommandVariant::CodeSignature(_)))
        .map(|it| (it.offset + it.command.cmdsize()) as u64);
    Ok(first_content.saturating_sub(unsigned.max().unwrap_or(0)))
}

fn owned(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_without_the_entry_is_refused() {
        let program = std::fs::read(std::env::current_exe().unwrap()).unwrap();
        assert!(library(&program, false).unwrap_err().to_string().contains("does not export"));
    }

    /// The header of an x86_64 library with one section, which begins `room` bytes after that header.
    fn mach_header(room: u32) -> Vec<u8> {
        let mut words = [0_u32; 64];
        words[..6].copy_from_slice(&[0xfeed_facf, 0x0100_0007, 3, 6, 1, 152]);
        (words[8], words[9], words[24], words[38]) = (0x19, 152, 1, 184 + room);
        words.iter().flat_map(|word| word.to_le_bytes()).collect()
    }

    #[test]
    fn a_macos_library_needs_room_for_a_signature() {
        let check = |room| {
            let needs = read(&mach_header(room)).unwrap().remove(0);
            Needs { has_entry: true, ..needs }.check(true).map_err(|error| error.to_string())
        };
        assert!(check(8).unwrap_err().contains("no room for a signature"));
        assert_eq!(check(16), Ok(()));
    }

    #[test]
    fn an_android_library_needs_large_pages() {
        let check =
            |page| Needs { has_entry: true, page: Some(page), ..Needs::default() }.check(true);
        assert!(check(4096).unwrap_err().to_string().contains("16 KB"));
        assert!(check(16_384).is_ok());
    }

    #[test]
    fn a_portable_library_needs_only_what_old_systems_have() {
        let needs = |name: &str, glibc| Needs {
            has_entry: true,
            libraries: vec![name.into()],
            glibc,
            ..Needs::default()
        };
        assert!(needs("KERNEL32.dll", None).check(true).is_ok());
        assert!(needs("libc.so.6", Some(28)).check(true).is_ok());
        assert!(needs("libc.so.6", Some(34)).check(false).is_ok());
        assert!(needs("libc.so.6", Some(34)).check(true).is_err());
        assert!(needs("libwinpthread-1.dll", None).check(true).is_err());
    }
}
