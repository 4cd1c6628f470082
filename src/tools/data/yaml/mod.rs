//! YAML.

mod events;

pub use events::each_event;
