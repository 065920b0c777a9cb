//! The one list of numeric tunables, from which both the core's and the inspector's are made.

/// Calls `$callback!` with every numeric tunable: an optional `[group]`, the tooltip, then
/// `name = default, (least, most, step), unit;`.
#[macro_export]
macro_rules! with_tunables {
    ($callback:ident) => {
        $callback! {
            ["Sending"]
            /// Snapshots a second while the vehicle moves. More cost bandwidth; fewer make
            /// replicas late to notice a change of course.
            send_rate = 20.0, (1.0, 60.0, 1.0), "Hz";
            /// The authority sends an extra snapshot when its replicas are about to be this far
            /// off, and leaves out every other one while they are off by under a tenth of it. Too
            /// little wastes bandwidth on rough ground. 0 sends by the clock alone.
            resend_error = 0.08, (0.0, 5.0, 0.01), "m";
            /// Further than this from a receiver's own vehicle or avatar, the rate falls with the
            /// square of the distance, down to 2 a second. Too little shows as rough motion afar.
            full_rate_distance = 50.0, (1.0, 100000.0, 1.0), "m";

            ["Prediction"]
            /// How long a replica keeps predicting once snapshots are overdue. Then it coasts.
            /// Too much carries it on round a bend that the real vehicle has left.
            prediction_limit = 0.3, (0.0, 2.0, 0.01), "s";
            /// A replica whose snapshots are overdue by this long collides with no other vehicle
            /// until they come again and it is clear. 0 is never. Too little lets cars through
            /// each other whenever a few packets are lost.
            ghost_after = 0.0, (0.0, 10.0, 0.05), "s";
            /// A larger acceleration counts as a blow, as from a boost pad: it is not predicted to
            /// go on, and on a replica it starts a hand-over, as half of it does if it is sudden,
            /// forwards or backwards. Keep it above what the vehicle reaches by braking, cornering
            /// and falling.
            acceleration_limit = 40.0, (1.0, 400.0, 1.0), "m/s²";

            ["Time Offset"]
            /// The share of the measured lag by which a replica is drawn in the past. 0 predicts
            /// the present. Too much makes crashes differ between peers.
            offset_lag_share = 0.0, (0.0, 2.0, 0.01), "× lag";
            /// Added at any speed. Two snapshot intervals, with a lag share of 1, make a replica
            /// interpolate and never predict.
            offset_extra = 0.0, (0.0, 1.0, 0.001), "s";
            /// Added for a body at rest, and falling to nothing at `offset_fast_speed`. It
            /// hides the overshoot of sudden stops; too much makes starts late.
            offset_slow_extra = 0.0, (0.0, 1.0, 0.001), "s";
            /// The speed from which `offset_slow_extra` adds nothing.
            offset_fast_speed = 20.0, (0.1, 200.0, 0.1), "m/s";
            /// The share of the offset that is dropped when a collision is certain.
            offset_collision_cut = 1.0, (0.0, 1.0, 0.01), "× offset";
            /// The largest offset.
            offset_max = 0.25, (0.0, 1.0, 0.001), "s";
            /// The time constant with which the offset follows its target. Too little shows as
            /// uneven speed; too much cuts the offset only after the crash.
            offset_ease_time = 0.25, (0.0, 10.0, 0.01), "s";
            /// How fast the offset may change. At 0.1 a replica plays at 0.9 to 1.1 times real
            /// speed meanwhile.
            offset_max_rate = 0.2, (0.01, 0.9, 0.01), "s/s";

            ["Correction"]
            /// The time in which most of an error is taken out. Too little shows as uneven
            /// speed; too much leaves the replica off its line.
            blend_time = 0.25, (0.02, 2.0, 0.01), "s";
            /// About how fast a small error may move a vehicle sideways, or one that stands. The
            /// rest is taken out by steering. Too much shows as a slide; too little as a wagging nose.
            slide_speed = 0.4, (0.05, 20.0, 0.05), "m/s";
            /// On the ground, height, pitch and roll are left to local physics while they are
            /// within this distance of the authority's. 0 always steers them, as for an aircraft.
            ground_tolerance = 0.25, (0.0, 5.0, 0.01), "m";
            /// A replica caught behind a wall or tree rests there while it is within this
            /// distance of its place.
            stuck_distance = 1.0, (0.0, 20.0, 0.1), "m";
            /// How long a replica that is caught further off waits before it teleports, when the
            /// real vehicle stands still. The faster that goes, the shorter the wait.
            stuck_time = 1.0, (0.0, 10.0, 0.05), "s";
            /// A replica further than this from its place, plus a fifth of a second of travel,
            /// teleports there. Too little makes it jump in crashes.
            teleport_distance = 8.0, (0.5, 500.0, 0.5), "m";

            ["Hand-over"]
            /// The least closing speed that counts as a crash. Too little makes crashes of kerbs.
            impact_speed = 1.5, (0.1, 20.0, 0.1), "m/s";
            /// Loose objects lighter than this share of the vehicle's mass are brushed aside
            /// without a hand-over.
            prop_mass_share = 0.1, (0.0, 1.0, 0.01), "× mass";
            /// The least time of pure local physics after an impact.
            hold_time = 0.1, (0.0, 2.0, 0.01), "s";
            /// The longest that a replica waits for the authority's account of a crash. Keep it
            /// above the worst lag, or the replica pushes on through the other vehicle.
            hold_limit = 1.0, (0.0, 5.0, 0.01), "s";
            /// The share of local physics while the vehicles still touch. Too little makes them
            /// shove each other; too much lets peers drift apart in a long push.
            touch_weight = 0.8, (0.0, 1.0, 0.01), "× local";
            /// The time from the end of a hard collision back to pure dead reckoning. Light
            /// vehicles leave collisions sooner and want less.
            ramp_time = 2.0, (0.0, 5.0, 0.01), "s";
        }
    };
}
