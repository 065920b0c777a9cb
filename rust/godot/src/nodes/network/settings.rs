//! Handing the node's settings to the core, each within its range.

use godot::prelude::*;
use vehicle_replica_core::model::Hooks;
use vehicle_replica_core::net::Caps;
use vehicle_replica_core::record::RecordingRules;
use vehicle_replica_core::roster::{CheckRules, Rules, SeatRules};
use vehicle_replica_core::session::Settings;
use vehicle_replica_core::wire::MAX_RELIABLE_BYTES;

use super::VehicleNetwork;
use crate::mistakes;

const MEGABYTE: f64 = 1e6;
/// The lowest cap on all that is sent, in bytes a second.
const LEAST_TOTAL: f64 = 2000.0;

impl VehicleNetwork {
    /// The settings to use. Each one that makes no sense is replaced, and reported by name.
    pub(super) fn settings(&self, mut report: impl FnMut(&'static str, String)) -> Settings {
        let usual = Settings::default();
        if self.max_reliable_bytes > MAX_RELIABLE_BYTES as i64 {
            let problem = format!(
                "max_reliable_bytes is {}, so {MAX_RELIABLE_BYTES} is used. Set it to that or less",
                self.max_reliable_bytes
            );
            report("max_reliable_bytes", problem);
        }
        let mut sound = |name: &'static str, value: f64, least: f64, default: f64| {
            if value >= least {
                return value;
            }
            report(
                name,
                format!("{name} is {value}, so {default} is used. Set it to {least} or more"),
            );
            default
        };
        macro_rules! sound {
            ($name:ident, $least:expr, $default:expr) => {
                sound(stringify!($name), self.$name as f64, $least, $default)
            };
        }
        let megabytes =
            sound!(recording_megabytes, 1.0, usual.recording.max_bytes as f64 / MEGABYTE);
        let reliable_bytes =
            sound!(max_reliable_bytes, 16.0, usual.rules.max_reliable_bytes as f64);
        Settings {
            rules: Rules {
                max_reliable_bytes: MAX_RELIABLE_BYTES.min(reliable_bytes as usize),
                seats: SeatRules {
                    reach: sound!(seat_reach, 0.0, usual.rules.seats.reach),
                    keep_authority: sound!(
                        keep_authority_time,
                        0.0,
                        usual.rules.seats.keep_authority
                    ),
                    keep_seat: sound!(keep_seat_time, 0.0, usual.rules.seats.keep_seat),
                },
                checks: CheckRules {
                    speed_tolerance: sound!(
                        speed_tolerance,
                        1.0,
                        usual.rules.checks.speed_tolerance
                    ),
                    jump_distance: sound!(jump_distance, 1.0, usual.rules.checks.jump_distance),
                    hover_time: sound!(hover_time, 0.5, usual.rules.checks.hover_time),
                    enforced: self.enforce_checks,
                },
            },
            caps: Caps {
                each: sound!(bytes_per_second, 1000.0, usual.caps.each).min(1e9),
                total: (self.total_bytes_per_second != 0.0)
                    .then(|| sound!(total_bytes_per_second, LEAST_TOTAL, LEAST_TOTAL).min(1e9)),
            },
            routes_through_host: self.route_through_host,
            has_teleport_validator: self.teleport_validator.is_valid(),
            has_property_validator: self.property_validator.is_valid(),
            recording: RecordingRules {
                seconds: sound!(recording_seconds, 0.0, usual.recording.seconds),
                max_bytes: RecordingRules::MAX_BYTES.min((megabytes * MEGABYTE) as usize),
                alarm_error: sound!(autosave_error, 0.0, usual.recording.alarm_error),
            },
            trajectories: self.show_trajectories,
        }
    }

    /// What is wrong with the settings.
    #[cfg(feature = "editor")]
    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        self.settings(|_, problem| problems.push(problem));
        self.bad_conditions(|_, problem| problems.push(problem));
        problems
    }

    /// Logs `problem` unless something with the same `topic` has been logged before.
    pub fn complain_once(&mut self, topic: &'static str, problem: String) {
        if !self.complaints.contains(&topic) {
            self.complaints.push(topic);
            crate::complain(&self.to_gd().upcast(), problem);
        }
    }

    /// What the host before this peer has decided by, and the game has not given this one.
    pub fn lacking_hooks(&self) -> Hooks {
        self.hub.session.borrow().register().lacking_hooks()
    }

    /// Shows the settings of the host before this peer, if it has just taken over.
    pub(super) fn fetch_inherited_settings(&mut self) {
        let Some(settings) = self.hub.session.borrow_mut().poll_inherited_settings() else {
            return;
        };
        let Rules { seats, checks, max_reliable_bytes } = settings.rules;
        self.max_reliable_bytes = max_reliable_bytes as i64;
        self.route_through_host = settings.routes_through_host;
        self.seat_reach = seats.reach;
        self.keep_authority_time = seats.keep_authority;
        self.keep_seat_time = seats.keep_seat;
        self.enforce_checks = checks.enforced;
        self.speed_tolerance = checks.speed_tolerance;
        self.jump_distance = checks.jump_distance;
        self.hover_time = checks.hover_time;
    }

    /// Hands the settings, the viewpoint and the avatars' positions to the core.
    pub(super) fn pass_settings(&mut self) {
        self.fetch_inherited_settings();
        let mut problems = Vec::new();
        let settings = self.settings(|name, problem| problems.push((name, problem)));
        let conditions = self.bad_conditions(|name, problem| problems.push((name, problem)));
        if self.configure_enet && self.connection.is_starved() {
            problems.push(("enet", mistakes::ENET_STARVED.into()));
        }
        problems.into_iter().for_each(|(name, problem)| self.complain_once(name, problem));
        self.apply_bad_network(conditions);
        let mut session = self.hub.session.borrow_mut();
        session.configure_peer(|old| *old = settings);
        let viewpoint = self.get_viewpoint().filter(|node| node.is_inside_tree());
        session.set_viewpoint(
            viewpoint.map(|node| self.hub.origin.to_core(node.get_global_position())),
        );
        self.avatars.retain(|peer, avatar| {
            let present = avatar.is_instance_valid() && avatar.is_inside_tree();
            session.set_avatar(
                *peer,
                present.then(|| self.hub.origin.to_core(avatar.get_global_position())),
            );
            avatar.is_instance_valid()
        });
    }
}
