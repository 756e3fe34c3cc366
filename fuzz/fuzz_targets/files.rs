//! Replays, saves and desync reports.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::files(input));
