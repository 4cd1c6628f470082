//! [`lending`]: a call's arguments as one slice.

use std::mem::ManuallyDrop;

use crate::runtime::prelude::*;

/// So many arguments need no allocation.
pub const FEW_ARGUMENTS: usize = 8;

/// Gives `work` the values, and then lets go of them.
#[inline(always)]
pub fn lending<T>(
    values: impl ExactSizeIterator<Item = Value>,
    work: impl FnOnce(&[Value]) -> T,
) -> T {
    let mut few = ManuallyDrop::new([const { Value::Unbound }; FEW_ARGUMENTS]);
    let mut many;
    let lent = match few.get_mut(..values.len()) {
        Some(places) => {
            for (value, place) in values.zip(&mut *places) {
                place.fill(value);
            }
            places
        }
        None => {
            many = Vec::from_iter(values);
            &mut many[..]
        }
    };
    let result = work(lent);
    lent.iter_mut().for_each(|it| it.assign(Value::Unbound));
    result
}

/// The arguments of `callee(receiver, *values)`.
#[inline(always)]
pub fn after_receiver(receiver: &Value, values: &[Value]) -> impl ExactSizeIterator<Item = Value> {
    (0..values.len() + 1).map(|position| match position.checked_sub(1) {
        Some(position) => values[position].clone(),
        None => receiver.clone(),
    })
}
