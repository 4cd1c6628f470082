//! [`Events`], what `iterparse` gives.

use std::cell::{Cell, RefCell};

use super::element::Element;
use super::{Parser, build, content};
use crate::runtime::prelude::*;

static EVENTS: Type = Type {
    methods: natives! { "close" => (Events::close)(self) },
    getters: natives! { "root" => (|it: &Events| it.root.borrow().clone())(self) },
    ..Type::named("IterParseIterator")
};

pub struct Events {
    heard: List,
    next: Cell<usize>,
    /// What follows the last event, until that is reached.
    outcome: Cell<Option<Result<Element, Exception>>>,
    root: RefCell<Option<Element>>,
}

/// The whole document is read at once. An error still comes after the events before it.
pub(super) fn iterparse(
    vm: &mut Vm,
    source: &Value,
    events: Option<Iter>,
    parser: Option<&Parser>,
) -> Result<Events> {
    let mut wanted = Vec::new();
    for event in events.map_or_else(|| Ok(vec!["end".into()]), |events| events.collect(vm))? {
        let mut known = ["start", "end", "start-ns", "end-ns", "comment", "pi"].into_iter();
        let Some(name) = known.find(|name| event.as_str() == Some(name)) else {
            return Err(Error::value_error(format!(
                "unknown event {}",
                event.repr()?
            )));
        };
        if !wanted.contains(&name) {
            wanted.push(name);
        }
    }
    let heard = List::new();
    let outcome = build(&content(vm, source)?, parser, &mut |event, subject| {
        if wanted.contains(&event) {
            heard.push((event, subject).into())
        } else {
            Ok(())
        }
    });
    let outcome = match outcome {
        Ok(root) => Ok(root),
        Err(error) => Err(error.into_exception()?),
    };
    Ok(Events {
        heard,
        next: Cell::new(0),
        outcome: Some(outcome).into(),
        root: None.into(),
    })
}

impl Events {
    fn close(&self) {
        self.next.set(self.heard.len());
        self.outcome.take();
    }
}

impl Instance for Events {
    const NAME: &'static str = "IterParseIterator";
}

impl Object for Events {
    fn class(&self) -> &'static Type {
        &EVENTS
    }

    fn is_iterator(&self) -> bool {
        true
    }

    fn advance(&self, _: &mut Vm) -> Result<Option<Value>> {
        let event = self.heard.get(self.next.get());
        if event.is_some() {
            self.next.set(self.next.get() + 1);
        } else if let Some(outcome) = self.outcome.take() {
            self.root.replace(Some(outcome?));
        }
        Ok(event)
    }
}
