//! YAML. It is read as PyYAML reads it, and written so that a reader of YAML 1.1 or 1.2 sees the same.

mod events;
mod read;
mod spell;
mod write;

pub use events::each_event;
pub use read::read;
pub use spell::{LongText, Yaml};
