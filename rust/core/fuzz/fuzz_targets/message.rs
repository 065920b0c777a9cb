//! Reliable messages: whatever is accepted survives another trip over the wire.

#![no_main]

use vehicle_replica_core::wire::Message;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(message) = Message::decode(bytes) {
        assert_eq!(Message::decode(&message.encode()), Ok(message));
    }
});
