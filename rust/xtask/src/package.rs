//! `cargo xtask package`: the zip that users unpack into their projects.

mod cross;
mod inspect;
mod notices;

use std::collections::BTreeMap;
use std::io::{Cursor, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{Platform, Profile, addon, files, process, workspace};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What to put in the zip.
#[derive(Debug, Default, clap::Args)]
pub struct Options {
    /// Build for all platforms, not just for this machine. docs/development.md lists
    /// the tools
    #[arg(long, conflicts_with = "platforms")]
    pub all: bool,
    /// As --all, but only for these
    #[arg(long, value_delimiter = ',')]
    pub platforms: Vec<Platform>,
    /// Pack unoptimised libraries, which are quicker to make and not for release
    #[arg(long, conflicts_with_all = ["all", "platforms"])]
    pub debug: bool,
}

/// Builds the zip in `target/package`, and returns its path.
pub fn run(options: &Options) -> Result<PathBuf> {
    let root = workspace::root();
    let mut sources = addon::sources(&root.join(addon::FOLDER))?;
    sources.extend(["README.md", "CHANGELOG.md"].map(|name| (name.to_owned(), root.join(name))));
    let manual = files::list(&root.join("docs"))?.into_iter();
    sources.extend(manual.map(|(name, path)| (format!("docs/{name}"), path)));
    let examples = files::list(&workspace::demo_project().join("examples"))?.into_iter();
    sources.extend(examples.map(|(name, path)| (format!("docs/examples/{name}"), path)));
    let mut contents = (sources.into_iter())
        .map(|(name, path)| Ok((name, files::read(&path)?)))
        .collect::<Result<BTreeMap<_, _>>>()?;
    // The manual's pictures and examples are not the game's resources.
    contents.insert("docs/.gdignore".to_owned(), Vec::new());
    contents.insert("THIRD-PARTY.txt".to_owned(), notices::text()?.into_bytes());

    let crossed = if options.all { Platform::value_variants() } else { &options.platforms };
    let native = [Platform::native()?];
    let platforms = if crossed.is_empty() { &native } else { crossed };
    for &platform in platforms {
        for &flavour in platform.flavours() {
            let name = platform.library(flavour);
            process::announce(&format!("Building {name}"));
            let library = files::read(&if crossed.is_empty() {
                addon::build(if options.debug { Profile::Dev } else { Profile::Release }, flavour)?
            } else {
                cross::build(platform, flavour)?
            })?;
            let findings = inspect::library(&library, !crossed.is_empty())
                .with_context(|| format!("{name} would not load for users"))?;
            println!("{name}: {:.1} MB, {findings}", library.len() as f64 / 1e6);
            contents.insert(name, library);
        }
    }

    let mut name = vec!["vehicle-replica", VERSION];
    name.extend(platforms.iter().filter(|_| !options.all).map(|platform| platform.name()));
    name.extend(options.debug.then_some("debug"));
    let path = workspace::target_dir().join("package").join(name.join("-") + ".zip");
    files::write(&path, zip(&contents, !options.debug)?)?;
    println!("Wrote {}", path.display());
    Ok(path)
}

/// The Asset Library strips one folder, so there is one above `addons`.
fn zip(contents: &BTreeMap<String, Vec<u8>>, compress: bool) -> Result<Vec<u8>> {
    let method = if compress { CompressionMethod::Deflated } else { CompressionMethod::Stored };
    let options = SimpleFileOptions::default().compression_method(method);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut folders = std::collections::BTreeSet::new();
    for (name, bytes) in contents {
        let path = format!("vehicle-replica-{VERSION}/{}/{name}", addon::FOLDER);
        for (end, _) in path.match_indices('/') {
            if folders.insert(path[..end].to_owned()) {
                zip.add_directory(&path[..end], options)?;
            }
        }
        let mode = if addon::is_library(name) { 0o755 } else { 0o644 };
        zip.start_file(path, options.unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
