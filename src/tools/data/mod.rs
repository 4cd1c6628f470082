//! Data files: JSON, TOML and YAML.

mod format;
mod yaml;

pub use format::{DataFormat, ParseFault};
