//! The order of the search, with shell scripts standing in for editors.
#![cfg(unix)]

use std::path::Path;
use std::process::Command;

use tempfile::TempDir;
use xtask::godot::{Search, Source};

use crate::{assert_fails, folder};

fn editors(versions: &[(&str, &str)]) -> TempDir {
    let dir = folder(&[]);
    for (name, version) in versions {
        // Written by a child: a file that any of our threads has open for writing cannot be run.
        let script = format!("printf '#!/bin/sh\\necho {version}\\n' > {name} && chmod +x {name}");
        let status = Command::new("sh").args(["-c", &script]).current_dir(&dir).status().unwrap();
        assert!(status.success());
    }
    dir
}

fn find(chosen: Option<&Path>, path: &TempDir) -> anyhow::Result<String> {
    let search = Search {
        chosen: chosen.map(Into::into),
        path: vec![path.path().to_owned()],
        cache: None,
        source: Source::Official { url: String::new(), version: String::new() },
    };
    Ok(search.find()?.version().to_owned())
}

#[test]
fn the_variable_comes_before_the_path() {
    let dir = editors(&[("godot", "4.5.stable"), ("mine", "4.4.1.stable")]);
    assert_eq!(find(None, &dir).unwrap(), "4.5.stable");
    assert_eq!(find(Some(&dir.path().join("mine")), &dir).unwrap(), "4.4.1.stable");
    assert_eq!(find(Some("mine".as_ref()), &dir).unwrap(), "4.4.1.stable");
}

#[test]
fn a_bad_variable_is_an_error_even_with_a_good_path() {
    let dir = editors(&[("godot", "4.5.stable"), ("old", "4.3.stable"), ("other", "hello")]);
    for (name, cause) in
        [("old", "too old"), ("other", "no Godot version"), ("gone", "no such file")]
    {
        assert_fails(find(Some(&dir.path().join(name)), &dir), &["GODOT is set", cause]);
    }
}

#[test]
fn godot_3_on_the_path_is_passed_over() {
    let dir = editors(&[("godot", "3.6.stable"), ("godot4", "4.10.stable")]);
    assert_eq!(find(None, &dir).unwrap(), "4.10.stable");
}

#[test]
fn with_no_godot_the_error_says_what_to_install() {
    assert_fails(find(None, &editors(&[("godot", "3.6.stable")])), &["Install Godot 4.4 or newer"]);
}
