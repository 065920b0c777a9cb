//! When the recorder is worth saving by itself.

/// Seconds from the cause to the saving, so that the file shows what came of it.
const AFTERMATH: f64 = 2.0;
/// The least time between two files, in seconds.
const INTERVAL: f64 = 15.0;

/// Turns any number of causes into a file now and then.
#[derive(Debug, Default)]
pub struct Alarm {
    /// When the next file is due, and the first cause since the last.
    pending: Option<(f64, String)>,
    last_saved: Option<f64>,
}

impl Alarm {
    /// Notes a cause at time `now`. One that comes soon after a file waits for the next.
    pub fn raise(&mut self, now: f64, reason: impl FnOnce() -> String) {
        let earliest = self.last_saved.map_or(now, |last| last + INTERVAL);
        self.pending.get_or_insert_with(|| (earliest.max(now + AFTERMATH), reason()));
    }

    /// The reason for saving now, if there is one. Pass infinity when there will be no later call.
    pub fn poll(&mut self, now: f64) -> Option<String> {
        let (due, reason) = self.pending.take_if(|(due, _)| *due <= now)?;
        self.last_saved = Some(due);
        Some(reason)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_storm_of_causes_gives_a_file_after_the_first_and_then_a_few() {
        let mut alarm = Alarm::default();
        let saved = (0..40).filter_map(|second| {
            alarm.raise(second.into(), || format!("cause {second}"));
            Some(format!("{second}: {}", alarm.poll(second.into())?))
        });
        assert_eq!(saved.collect::<Vec<_>>(), ["2: cause 0", "17: cause 3", "32: cause 18"]);
    }
}
