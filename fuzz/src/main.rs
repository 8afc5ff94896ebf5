//! One libFuzzer binary for every parser, so that the daemon's library is linked once.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| android_mcpd_fuzz::run(input));
