//! Mistakes in a replica's profile.

use godot::prelude::*;

use crate::nodes::VehicleReplica;

pub fn check(replica: &Gd<VehicleReplica>, found: &mut Vec<String>) {
    let Some(resource) = replica.bind().profile.clone() else { return };
    let tuning =
        resource.bind().tuning(|_, problem| found.push(format!("its profile's {problem}")));
    let profile = tuning.profile;
    let mut ordered = |(low, less): (&str, f64), (high, more): (&str, f64), result: &str| {
        if less > more {
            found.push(format!(
                "its profile's {low} is above its {high}, so {result}. Lower the one or raise the other"
            ));
        }
    };
    ordered(
        ("hold_time", profile.hold_time),
        ("hold_limit", profile.hold_limit),
        "a replica never waits for the authority's account of a crash",
    );
    ordered(
        ("offset_extra", profile.offset_extra),
        ("offset_max", profile.offset_max),
        "the offset is always cut short",
    );
    ordered(
        ("resend_error", profile.resend_error),
        ("teleport_distance", profile.teleport_distance),
        "a replica may jump before an extra snapshot is sent",
    );
    ordered(
        ("stuck_distance", profile.stuck_distance),
        ("teleport_distance", profile.teleport_distance),
        "a replica that is caught jumps when it should rest",
    );
}
