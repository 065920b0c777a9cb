//! The tuner's way into Rust, for the scripts in `addons/vehicle_replica/tuner`.

use godot::prelude::*;
use vehicle_replica_tuning::tuner;

/// Internal to the tuner's scripts. It may change in any release, and exported games do not have
/// it.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct VehicleTunerInternal;

#[godot_api]
impl VehicleTunerInternal {
    /// Reads the tuner's command line, and gives JSON.
    #[func]
    fn parse(&self, arguments: PackedStringArray) -> GString {
        tuner::parse(&strings(&arguments)).as_str().into()
    }

    /// Tunes with `worker` processes, prints the progress, and gives the result as JSON.
    #[func]
    fn run(
        &self,
        arguments: PackedStringArray,
        drives: PackedStringArray,
        worker: PackedStringArray,
    ) -> GString {
        let [arguments, drives, worker] = [&arguments, &drives, &worker].map(strings);
        tuner::run(&arguments, &drives, &worker, &mut |line| godot_print!("{line}")).as_str().into()
    }

    /// Makes this process end when its standard input closes.
    #[func]
    fn watch_parent(&self) {
        tuner::watch_parent();
    }

    /// In a worker: waits for a job, as JSON.
    #[func]
    fn next_job(&self) -> GString {
        tuner::next_job().as_str().into()
    }

    /// In a worker: sends `json` to the tuner.
    #[func]
    fn reply(&self, json: GString) {
        tuner::reply(&json.to_string());
    }
}

fn strings(list: &PackedStringArray) -> Vec<String> {
    list.as_slice().iter().map(GString::to_string).collect()
}
