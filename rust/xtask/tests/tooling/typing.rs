//! The static type check, in real Godot.

use xtask::{Addon, typing};

use crate::{ADDON, GODOT, PROJECT_FILE, assert_fails, folder, read, write};

#[test]
fn an_untyped_declaration_fails_in_the_game_and_in_the_addon() {
    let typed = "extends Node\nvar speed := 1.0\nfunc go(gear: int) -> int:\n\treturn gear\n";
    let name = "vehicle_replica.gdextension";
    let source = folder(&[(name, &read(ADDON.source.join(name))), ("kit/tool.gd", typed)]);
    let addon = Addon { source: source.path().to_owned(), library: ADDON.library.clone() };
    let project = folder(&[PROJECT_FILE, ("car.gd", typed)]);
    let check = || typing::check("typing-test", project.path(), &GODOT, &addon);
    check().unwrap();

    write(project.path().join("car.gd"), &typed.replace(":=", "="));
    write(source.path().join("kit/tool.gd"), &typed.replace("gear: int", "gear"));
    assert_fails(
        check(),
        &[
            "\"speed\" has no static type",
            "car.gd:2",
            "\"gear\" has no static type",
            "kit/tool.gd:3",
        ],
    );
}
