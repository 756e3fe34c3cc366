//! Whatever a journal may hold.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::journals(input));
