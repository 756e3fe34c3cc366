//! Text, keys and maps, and the framing below the protocol.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| lockstride_fuzz::formats(input));
