//! TOML.

mod places;
mod read;
mod spell;
mod write;

pub use read::read;
pub use spell::Toml;
