//! The F1 help, as Godot itself writes it out.

use std::fs;

use anyhow::{Result, ensure};
use xtask::godot::Run;

/// Each kind of entry, and the tag that holds its text if that is not its own.
const ENTRIES: [(&str, Option<&str>); 5] = [
    ("class", Some("brief_description")),
    ("method", Some("description")),
    ("signal", Some("description")),
    ("member", None),
    ("constant", None),
];

#[test]
fn every_class_and_member_has_help() -> Result<()> {
    let project = crate::project("help", crate::BLANK)?;
    let output = project.with_file_name("help");
    fs::create_dir_all(&output)?;
    let mut command = crate::godot(&project);
    command.arg("--doctool").arg(&output).arg("--gdextension-docs");
    Run::new(command, crate::DEADLINE).finish()?.require(|_| false)?;

    let mut all = Vec::new();
    for path in xtask::list_files(&output)?.into_values() {
        all.extend(entries(&fs::read_to_string(path)?));
    }
    for known in [
        "class VehicleNetwork",
        "method VehicleReplica.teleport",
        "signal VehicleReplica.collided",
        "member ReplicaProfile.blend_time",
        "constant SyncedProperty.INTERPOLATION_ANGLE",
    ] {
        ensure!(all.iter().any(|(name, _)| name == known), "the help does not list {known}");
    }
    let bare: Vec<_> = all.iter().filter(|(_, text)| text.is_empty()).map(|it| &it.0).collect();
    ensure!(bare.is_empty(), "these have no help; give each a doc comment: {bare:#?}");
    Ok(())
}

/// The name and the text of everything on one class's page.
fn entries(page: &str) -> Vec<(String, String)> {
    let class = between(page, "<class name=\"", "\"");
    let mut found = Vec::new();
    for (kind, text_tag) in ENTRIES {
        for entry in page.split(&format!("<{kind} name=\"")).skip(1) {
            let text = match text_tag {
                Some(tag) => between(entry, &format!("<{tag}>"), &format!("</{tag}>")),
                None => between(entry, ">", &format!("</{kind}>")),
            };
            let name = match kind {
                "class" => class.to_owned(),
                _ => format!("{class}.{}", between(entry, "", "\"")),
            };
            found.push((format!("{kind} {name}"), text.trim().to_owned()));
        }
    }
    found
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).and_then(|(_, rest)| rest.split_once(end)).map_or("", |split| split.0)
}
