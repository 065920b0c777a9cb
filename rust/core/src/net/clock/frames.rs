//! How late in its frame a packet may have been read.
//!
//! Local time stands still during a frame. A packet that is read after a hitch would therefore seem
//! quicker than it was, and the clock goes by the quickest. So a packet counts only once its frame has
//! ended, and as later by however much longer than usual that took.

use crate::model::LocalTime;

/// The usual frame grows by at most this factor with each longer one.
const GROWTH: f64 = 1.1;

#[derive(Debug, Default)]
pub(super) struct Frames {
    start: Option<LocalTime>,
    usual: Option<f64>,
}

impl Frames {
    /// If a new frame has begun at `now`: by how many seconds the last one has overrun.
    pub fn begin(&mut self, now: LocalTime) -> Option<f64> {
        let length = now - self.start.replace(now)?;
        if length <= 0.0 {
            return None;
        }
        let usual = self.usual.map_or(length, |usual| length.min(usual * GROWTH));
        self.usual = Some(usual);
        Some(length - usual)
    }
}
