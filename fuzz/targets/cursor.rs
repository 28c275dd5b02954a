#![no_main]

libfuzzer_sys::fuzz_target!(|input: &str| tidings::properties::cursor(input));
