//! Grades: their footprints and levels, their soundness on generated programs, the `grade` command,
//! and the lackpy kit.

#[cfg(feature = "cli")]
mod command;
mod footprints;
mod generator;
#[cfg(feature = "cli")]
mod host_tools;
mod lackpy;
#[cfg(feature = "cli")]
mod snapshots;
mod soundness;
#[cfg(feature = "cli")]
#[path = "../support/mod.rs"]
mod support;
