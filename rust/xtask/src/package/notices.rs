//! The licences of all that is compiled into the libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::{addon, files, process, workspace};

const INTRODUCTION: &str = "\
Third-party software in Vehicle Replica's libraries

Pass this file on with a game that includes the addon. Each part is used unchanged, and its source
is at the address given. The godot-rust crates are under the Mozilla Public License 2.0
(https://mozilla.org/MPL/2.0/), which asks that players can find that source. It puts no condition
on a game's own code.

The Rust standard library: MIT OR Apache-2.0, https://github.com/rust-lang/rust
";

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    version: String,
    /// None for this project's own.
    source: Option<String>,
    license: Option<String>,
    repository: Option<String>,
    manifest_path: PathBuf,
}

/// The list of crates, then each distinct licence text once.
pub fn text() -> Result<String> {
    let (in_game, in_editor) = (linked("threads,own-unwinder")?, linked("editor,own-unwinder")?);
    let metadata = cargo(&["metadata", "--locked", "--format-version=1"])?;
    let mut text = INTRODUCTION.to_owned();
    let mut licences = BTreeMap::<String, Vec<String>>::new();
    for package in serde_json::from_str::<Metadata>(&metadata)?.packages {
        let name = format!("{} v{}", package.name, package.version);
        if package.source.is_none() || !in_editor.contains(&name) {
            continue;
        }
        let licence = package.license.with_context(|| format!("{name} names no licence"))?;
        let only = if in_game.contains(&name) { "" } else { " (editor only)" };
        writeln!(text, "{name}{only}: {licence}, {}", package.repository.unwrap_or_default())?;
        for (file, path) in files::list(&package.manifest_path.with_file_name(""))? {
            let is_licence = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];
            if is_licence.iter().any(|start| file.to_uppercase().starts_with(start)) {
                let words = files::read_text(&path)?.replace('\r', "").trim().to_owned();
                licences.entry(words).or_default().push(name.clone());
            }
        }
    }
    for (words, names) in licences {
        write!(text, "\n{}\n{}\n\n{words}\n", "=".repeat(80), names.join(", "))?;
    }
    Ok(text)
}

/// The name and version of each crate in the extension, on any platform that it is built for.
fn linked(features: &str) -> Result<BTreeSet<String>> {
    let tree = "tree --locked -e normal,no-proc-macro --prefix none \
                --target x86_64-unknown-linux-gnu --target x86_64-pc-windows-gnu \
                --target aarch64-apple-darwin --target aarch64-linux-android \
                --target wasm32-unknown-emscripten";
    let tree =
        cargo(&Vec::from_iter(tree.split_whitespace().chain(addon::cargo_arguments(features))))?;
    Ok(tree.lines().map(|line| line.split(' ').take(2).collect::<Vec<_>>().join(" ")).collect())
}

fn cargo(arguments: &[&str]) -> Result<String> {
    process::capture(workspace::cargo().args(arguments))
}
