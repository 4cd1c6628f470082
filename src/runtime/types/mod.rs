//! What each built-in type does: a static `Type` that lists its methods, and an `impl Object` for its operators.
//! What the values are made of is in `value`.

pub mod bytes;
pub mod callable;
pub mod class;
pub mod classes;
pub mod codecs;
pub mod dict;
pub mod exception;
pub mod float;
pub mod format;
pub mod generator;
pub mod int;
pub mod iterator;
pub mod list;
pub mod mapping_proxy;
pub mod number;
pub mod range;
pub mod sequence;
pub mod set;
pub mod singleton;
pub mod sort;
pub mod str;
pub mod text;
pub mod tuple;
pub mod view;
