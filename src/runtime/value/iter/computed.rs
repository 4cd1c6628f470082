//! The iterators whose items come from code: a native's, or the program's own.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Cursor, FINISHED, Iter, Source, Type, Value};
use crate::runtime::error::{Error, Result};
use crate::runtime::value::heap::{self, Clear};
use crate::runtime::vm::{Resumable, Vm};
use crate::runtime::{exc, meter};

/// What computes the items of an [`Iter`]. A closure is one.
pub trait Generator: 'static {
    fn resume(&mut self, vm: &mut Vm) -> Result<Option<Value>>;
}

impl<F: FnMut(&mut Vm) -> Result<Option<Value>> + 'static> Generator for F {
    fn resume(&mut self, vm: &mut Vm) -> Result<Option<Value>> {
        self(vm)
    }
}

pub(super) type Draw = Box<dyn Fn(&mut Vm) -> Result<Option<Value>>>;

impl Iter {
    /// An iterator of type `class` whose items come from a closure. After its first `None` the
    /// closure is dropped.
    pub fn from_fn(
        class: &'static Type,
        next: impl FnMut(&mut Vm) -> Result<Option<Value>> + 'static,
    ) -> Iter {
        Iter::from_generator(class, next)
    }

    pub fn from_generator(class: &'static Type, generator: impl Generator) -> Iter {
        let generator = RefCell::new(Some(Box::new(generator) as Box<dyn Generator>));
        Iter::tracked(Source::Computed { class, generator })
    }

    /// An iterator like `map`, which draws on other iterators or calls a function. Those may ask it
    /// for an item in turn, and it asks them again after they have ended.
    pub fn drawing(
        class: &'static Type,
        next: impl Fn(&mut Vm) -> Result<Option<Value>> + 'static,
    ) -> Iter {
        Iter::from_draw(class, Box::new(next), false)
    }

    /// The same for one like `islice`, which lets go of its sources at the first end or exception.
    pub fn drawing_once(
        class: &'static Type,
        next: impl Fn(&mut Vm) -> Result<Option<Value>> + 'static,
    ) -> Iter {
        Iter::from_draw(class, Box::new(next), true)
    }

    fn from_draw(class: &'static Type, next: Draw, stops: bool) -> Iter {
        let next = RefCell::new(Some(next));
        Iter::tracked(Source::Drawing { class, next, stops })
    }

    /// The handle of one of the program's generators.
    pub fn resuming(generator: Rc<Resumable>) -> Iter {
        Iter::tracked(Source::Program(generator))
    }

    /// The generator, if this is one of the program's.
    #[inline]
    pub fn resumable(&self) -> Option<&Resumable> {
        match &self.0.source {
            Source::Program(generator) => Some(generator),
            _ => None,
        }
    }

    fn tracked(source: Source) -> Iter {
        let iter = Iter::over(source, 0);
        heap::track(&iter.0);
        iter
    }
}

pub(super) fn resume(
    class: &Type,
    generator: &RefCell<Option<Box<dyn Generator>>>,
    vm: &mut Vm,
) -> Result<Option<Value>> {
    let _nested = meter::nest("")?;
    let Ok(mut slot) = generator.try_borrow_mut() else {
        return Err(Error::value_error(format!(
            "{} already executing",
            class.short_name()
        )));
    };
    let Some(generator) = slot.as_mut() else {
        return Ok(None);
    };
    let item = match generator.resume(vm) {
        Err(error) => return stop_as_end(error),
        item => item?,
    };
    if item.is_none() {
        heap::release(slot.take());
    }
    Ok(item)
}

/// A `StopIteration`, as from the function of a `map`, is the end to whoever asked for an item.
#[cold]
fn stop_as_end(error: Error) -> Result<Option<Value>> {
    if error.is(&exc::STOP_ITERATION) {
        Ok(None)
    } else {
        Err(error)
    }
}

impl Cursor {
    pub(super) fn draw(
        &self,
        next: &RefCell<Option<Draw>>,
        stops: bool,
        vm: &mut Vm,
    ) -> Result<Option<Value>> {
        let _nested = meter::nest("")?;
        let item = match &*next.borrow() {
            Some(next) => next(vm).or_else(stop_as_end),
            None => Ok(None),
        };
        if stops && !matches!(item, Ok(Some(_))) {
            self.remaining.set(FINISHED);
            self.clear();
        }
        item
    }
}

impl Clear for Cursor {
    fn clear(&self) {
        fn release<T: 'static>(slot: &RefCell<Option<T>>) {
            let taken = slot.try_borrow_mut().ok().and_then(|mut slot| slot.take());
            heap::release(taken);
        }
        match &self.source {
            Source::Computed { generator, .. } => release(generator),
            Source::Drawing { next, .. } => release(next),
            Source::Program(generator) => generator.abandon(),
            _ => {}
        }
    }
}
