//! Whatever a client may send to a relay.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::relay(input));
