//! The `scantpy` binary.

#[global_allocator]
static ALLOCATOR: scantpy::Allocator = scantpy::Allocator;

fn main() -> std::process::ExitCode {
    scantpy::main()
}
