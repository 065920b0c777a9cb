//! The check of reliable values: it accepts only whole ones.

#![no_main]

use vehicle_replica_core::model::check_variant;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if check_variant(bytes).is_ok() {
        assert!(check_variant(&bytes[..bytes.len() - 1]).is_err());
    }
});
