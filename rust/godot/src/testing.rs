//! The test command's way into Rust, for `addons/vehicle_replica/test_kit/run_tests.gd`.

use godot::classes::{Engine, Os, ProjectSettings};
use godot::prelude::*;
use vehicle_replica_testing::command::{self, Game};

/// Internal to the test kit's command. It may change in any release, and exported games do not
/// have it.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct VehicleTestsInternal;

#[godot_api]
impl VehicleTestsInternal {
    /// Runs the tests that the command line names, prints the results, and gives the exit code.
    #[func]
    fn run(&self, arguments: PackedStringArray) -> i32 {
        let game = Game {
            godot: Os::singleton().get_executable_path().to_string().into(),
            project: ProjectSettings::singleton().globalize_path("res://").to_string().into(),
            tick_rate: Engine::singleton().get_physics_ticks_per_second().unsigned_abs(),
        };
        let arguments: Vec<_> = arguments.as_slice().iter().map(GString::to_string).collect();
        command::run(&game, &arguments, &mut |line| godot_print!("{line}"))
    }
}
