//! The ratchet: finds what agents do in the shell, promotes it to tools, and measures the result.
//!
//! [`Logs`] reads every format into `tables`, naming each call's `pattern`s on the way. The steps
//! count over those tables. scantpy's own run log is one of the logs.

mod calibrate;
mod cost;
mod deed;
mod discover;
mod edits;
mod error;
mod export;
mod logs;
mod names;
mod pattern;
mod promote;
mod report;
mod runs;
mod tables;
mod terminal;
mod tighten;
mod time;

pub use calibrate::Calibration;
pub use discover::Discovery;
pub use error::Error;
pub use export::export;
pub use logs::{Detail, Logs, ShellTools};
pub use promote::{Proposal, record_file};
pub use report::{Grouping, Report};
pub use tables::Tables;
pub use tighten::Tightening;
pub use time::Time;
