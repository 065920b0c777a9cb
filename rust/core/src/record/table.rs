//! A recording as CSV.

use std::borrow::Cow;

use super::{Frame, Recording};

const COLUMNS: &str = "t,vehicle,peer,role,px,py,pz,qx,qy,qz,qw,vx,vy,vz,wx,wy,wz,speed,offset,\
                       error,weight,snapshots,events";

impl Recording {
    /// Writes a row for each frame, vehicle by vehicle.
    pub fn write_csv(&self, out: impl std::io::Write) -> std::io::Result<()> {
        let mut table = csv::Writer::from_writer(out);
        table.write_record(COLUMNS.split(','))?;
        for track in self.tracks() {
            let key = as_text(&track.key);
            let mut snapshots = track.snapshots.iter().peekable();
            let mut incidents = track.incidents.iter().peekable();
            for (index, frame) in track.frames.iter().enumerate() {
                let arrived =
                    std::iter::from_fn(|| snapshots.next_if(|it| it.after_frames <= index));
                let is_last = index + 1 == track.frames.len();
                let events: Vec<_> = std::iter::from_fn(|| {
                    incidents.next_if(|it| is_last || it.0 < frame.time + 1e-4)
                })
                .map(|(_, incident)| incident.to_string())
                .collect();
                let role = if frame.following.is_some() { "replica" } else { "authority" };
                let head = [&format!("{:.6}", frame.time), &*key, &self.peer.to_string(), role];
                head.iter().try_for_each(|cell| table.write_field(cell))?;
                numbers(frame).try_for_each(|cell| table.write_field(cell))?;
                table.write_record([arrived.count().to_string(), events.join(". ")])?;
            }
        }
        table.flush()
    }
}

/// The cells from `px` to `weight`.
fn numbers(frame: &Frame) -> impl Iterator<Item = String> {
    let (pose, velocity) = (frame.motion.pose, frame.motion.velocity);
    let cell = |value: f64| format!("{value:.3}");
    let following = frame.following.map(|it| [it.offset, it.error, it.weight].map(cell));
    (pose.position.to_array().map(cell).into_iter())
        .chain(pose.rotation.to_array().map(|part| format!("{part:.5}")))
        .chain(velocity.linear.to_array().map(cell))
        .chain(velocity.angular.to_array().map(cell))
        .chain([cell(velocity.linear.length())])
        .chain(following.unwrap_or_default())
}

/// An apostrophe keeps a spreadsheet from running a name as a formula.
fn as_text(text: &str) -> Cow<'_, str> {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    if is_formula || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}
