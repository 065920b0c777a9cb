//! Controls between a driver's peer and the server that simulates its vehicle.

use vehicle_replica_core::values::ValueSample;

use super::Attachment;

impl Attachment {
    /// On the driver's peer: takes the controls that the game has set in the last tick, unless that
    /// is done already. The end of a frame, the body's callback and the next tick all call this.
    pub fn take_controls(&self) {
        let time = self.hub.time.get();
        if !self.predicted.get()
            || self.taken.replace(time.count) == time.count
            || !self.is_in_world()
            || !self.body.node.can_process()
        {
            return;
        }
        let controls = self.layout().controls();
        if let Some(mut session) = self.session() {
            session.take_controls(self.handle, controls, time.tick, time.step);
        }
    }

    /// On the driver's peer: puts the synced properties right by the server's.
    pub(super) fn amend_properties(&self, sample: Option<&ValueSample>) {
        let (layout, time) = (self.layout(), self.hub.time.get());
        let Some((last_tick, is_hidden)) = self.session().map(|session| {
            (session.shown_time(self.handle, time.tick - time.step), session.is_hidden(self.handle))
        }) else {
            return;
        };
        let mut amender = self.amender.take();
        if is_hidden {
            return layout.write_properties(sample);
        }
        layout.amend_properties(&mut amender, sample, last_tick, time.step);
        self.amender.replace(amender);
    }

    /// On the server: writes this tick's controls, if another peer drives.
    pub(super) fn obey_driver(&self) {
        let command = self.session().and_then(|mut session| session.obey_driver(self.handle));
        let Some(command) = command else { return };
        let layout = self.layout();
        // The driver's own body is awake all the time.
        if !self.simulated.get()
            && command.controls.as_ref().is_some_and(|controls| *controls != layout.controls())
        {
            self.body.wake();
        }
        layout.obey(&command);
    }
}
