//! The plain data and the arithmetic that all other parts share. It depends on none of them.

mod body;
mod channel;
mod config;
mod contacts;
mod controls;
mod drop_reason;
mod events;
mod faults;
mod field;
mod footprint;
mod heritage;
mod hull;
mod ids;
mod impulse;
mod intent;
mod motion;
mod mover;
mod notices;
mod past;
mod prediction;
mod profile;
mod sample;
mod snapshot;
mod state;
mod time;
mod values;
mod variant;
mod wheels;

pub(crate) use body::along;
pub use body::{Barrier, Deck, Ground, Hit, Physics, Reading, ReplicaStats, Steering, Sweep};
pub(crate) use channel::nearest;
pub use channel::{Channel, ChannelError, Interpolation};
pub use config::{Config, Placement, SeatTerms};
pub use contacts::{Contact, Felt, Obstruction, Touch, UPRIGHT};
pub use controls::{
    Command, ControlRun, Controls, DriverReport, MAX_CONTROLS, MAX_LATENESS, MAX_LEAD, MAX_RUN,
    REPLAY_REACH, Timing, tick_at,
};
pub use drop_reason::DropReason;
pub use events::{Crash, Crossing, Event, Events};
pub use faults::{Problem, Refusal, Verdict, Violation};
pub use field::{Easing, Field, Legend, NamedField};
pub use footprint::Footprint;
pub use heritage::{Hooks, HostSettings, HostTerms, Viewers};
pub use hull::Hull;
pub use ids::{
    Attendance, ByHandle, Handle, NOBODY, PeerId, PlayerKey, PropertyName, USUAL_HOST, VehicleId,
    property_name,
};
pub use impulse::{Impulse, ImpulseNumber, shows_impulse};
pub use intent::{Intent, SteeringControl};
pub use motion::{Motion, Pose, Twist, flat};
pub use mover::{Mover, Outlook};
pub use notices::Notices;
pub use past::{Excerpt, PAST_LENGTH, Past, PastState, SMOOTH_GAP, Stretch, TOO_LATE, Waypoint};
pub(crate) use prediction::path_turn;
pub use prediction::{Arc, predict};
pub use profile::{OutOfRange, Prediction, Profile, Smoothing};
pub use sample::ValueSample;
pub use snapshot::{Activity, Landing, Snapshot};
pub use state::{MAX_EXTRAS, State};
pub use time::{LocalTime, Moment, SharedTime, WorldTime, ease};
pub use values::{Item, MAX_VALUES, Values};
pub use variant::{Flaw, MAX_DEPTH, check_variant};
pub use wheels::Wheel;
