//! Whatever a relay may send to a session.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::peer(input));
