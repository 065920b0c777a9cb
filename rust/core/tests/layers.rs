//! Each part of the core uses only those that `docs/architecture.md` allows it.

use std::path::{Path, PathBuf};

const ARCHITECTURE: &str = include_str!("../../../docs/architecture.md");

fn sources(path: &Path) -> Vec<PathBuf> {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

#[test]
fn no_part_uses_one_that_it_may_not() {
    let parts = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap();
    for path in parts.map(|entry| entry.unwrap().path()).filter(|path| !path.ends_with("lib.rs")) {
        let part = path.file_stem().unwrap().to_str().unwrap();
        let row = ARCHITECTURE.lines().find(|line| line.starts_with(&format!("| `{part}` |")));
        let allowed = row.unwrap_or_else(|| panic!("{part} has no row")).split('|').nth(3).unwrap();
        for file in sources(&path) {
            let text = std::fs::read_to_string(&file).unwrap();
            let code: String = text
                .lines()
                .filter(|line| !line.contains("//") && !line.contains("_tunables!"))
                .collect();
            for rest in code.split("crate::").skip(1) {
                let used = rest.split(|it: char| !it.is_alphabetic()).next().unwrap();
                let is_allowed = used == part || allowed.contains(&format!("`{used}`"));
                assert!(is_allowed, "{} uses {used:?}", file.display());
            }
        }
    }
}
