//! From source to result: no input may panic, overflow the stack, or outrun its limits.
//!
//! ```text
//! python3 .fuzz/prepare.py
//! cargo fuzz run --fuzz-dir .fuzz -a -s none run -- -dict=.fuzz/corpus/python.dict -timeout=20
//! ```
//!
//! `-s none` is for a stable toolchain, and `-a` keeps the checks for overflow.

#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use scantpy::{Kit, Limits, Program};

/// It has no tools, so no input can reach a file.
static KIT: LazyLock<Kit> = LazyLock::new(|| {
    let mut limits = Limits::default();
    limits.max_steps = 100_000;
    limits.max_memory = 16 << 20;
    limits.max_output = 1 << 20;
    // Longer than the fuzzer waits, so that work which costs no steps is found.
    limits.timeout = Duration::from_secs(3600);
    Kit::load("pure", ".")
        .expect("the kit is built in")
        .with_limits(limits)
});

libfuzzer_sys::fuzz_target!(|source: &[u8]| {
    let program = Program::builder(&KIT)
        .fix(source.len() % 2 == 0)
        .build_from_bytes(source);
    program.explain();
    program.run();
});
