//! The binary, used as a person or a harness would: a module for each command or group of tools.

#[path = "../support/mod.rs"]
mod support;

mod check;
mod check_syntax;
mod clock;
#[cfg(feature = "code")]
mod code;
mod command_io;
mod commands;
mod cwd;
mod edits;
mod examples;
mod fix;
mod git;
mod init;
mod keep;
mod kits;
mod manual;
mod mcp;
mod modes;
#[cfg(feature = "code")]
mod partial_parse;
mod queries;
mod run;
mod saved;
mod secrets;
mod servers;
mod stages;
mod walks;
