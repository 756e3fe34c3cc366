//! Snapshots, commands and field listings.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::snapshots(input));
