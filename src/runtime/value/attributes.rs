//! [`Attributes`]: those that a program has set on a function or an exception.

use super::{Str, Value};

/// The names are written in the program, so there are few.
#[derive(Default)]
pub struct Attributes(Vec<(Str, Value)>);

impl Attributes {
    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(known, _)| known.as_str() == name)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn entries(&self) -> Vec<(Str, Value)> {
        self.0.clone()
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.position(name)
            .map(|position| self.0[position].1.clone())
    }

    pub fn set(&mut self, name: &str, value: Value) {
        match self.position(name) {
            Some(position) => self.0[position].1 = value,
            None => self.0.push((name.into(), value)),
        }
    }

    /// Returns whether it was there.
    pub fn remove(&mut self, name: &str) -> bool {
        self.position(name)
            .map(|position| self.0.remove(position))
            .is_some()
    }
}
