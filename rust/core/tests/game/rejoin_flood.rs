use vehicle_replica_core::model::DropReason;
use vehicle_replica_core::net::Lane;
use vehicle_replica_core::wire::Message;

use crate::bad_input::Siege;
use crate::fixture::HOST;
use crate::packets::hello;

#[test]
fn a_goodbye_does_not_reset_the_rate_limits() {
    let mut siege = Siege::new(1);
    let messages = [Message::Goodbye.encode(), hello()];
    for message in messages.iter().cycle().take(20_000) {
        siege.burst(Lane::Reliable, message);
    }
    let floods = siege.game.peer(HOST).session.stats().dropped(DropReason::Flood);
    assert!(floods >= 9000, "{floods} of 20,000 messages in one tick count as a flood");
    siege.assert_unharmed();
}
