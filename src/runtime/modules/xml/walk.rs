//! [`Walk`] goes through a tree without recursion, for `iter`, `itertext` and `indent`.

use super::element::Element;
use super::tree::Tree;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

pub static ITERATOR: Type = Type::named("_elementtree._element_iterator");

/// It looks at each list of children only when it gets there, so it sees changes as CPython's does.
pub struct Walk {
    first: Option<Element>,
    /// Each with the position of its next child.
    open: Vec<(Element, usize)>,
    /// An element can be put inside itself, and then `open` grows until the memory runs out.
    held: Held,
}

enum Visit {
    Enter(Element),
    Leave(Element),
}

impl Walk {
    pub fn from(root: Element) -> Walk {
        Walk {
            first: Some(root),
            open: Vec::new(),
            held: Held::default(),
        }
    }

    fn visit(&mut self) -> Result<Option<Visit>> {
        meter::charge(1)?;
        let next = self.first.take().or_else(|| {
            let (parent, position) = self.open.last_mut()?;
            *position += 1;
            parent.child(*position - 1)
        });
        let Some(element) = next else {
            return Ok(self.open.pop().map(|(element, _)| Visit::Leave(element)));
        };
        self.open.push((element.clone(), 0));
        self.held
            .resize(self.open.capacity() * size_of::<(Element, usize)>())?;
        Ok(Some(Visit::Enter(element)))
    }

    /// The next element, in the order of the document.
    pub fn element(&mut self) -> Result<Option<Element>> {
        loop {
            match self.visit()? {
                Some(Visit::Enter(element)) => return Ok(Some(element)),
                Some(Visit::Leave(_)) => {}
                None => return Ok(None),
            }
        }
    }

    /// The next text or tail that is not empty.
    pub fn text(&mut self) -> Result<Option<Value>> {
        loop {
            let text = match self.visit()? {
                Some(Visit::Enter(element)) => match &*element.tag.borrow() {
                    // A comment or an instruction.
                    tag if tag.as_str().is_none() && !tag.is_none() => continue,
                    _ => element.text.borrow().clone(),
                },
                Some(Visit::Leave(element)) if !self.open.is_empty() => {
                    element.tail.borrow().clone()
                }
                _ => return Ok(None),
            };
            if text.truth() {
                return Ok(Some(text));
            }
        }
    }
}

pub fn iter(root: Element, tag: Option<&Value>) -> Iter {
    let wanted = tag.filter(|tag| tag.as_str() != Some("*")).cloned();
    let mut walk = Walk::from(root);
    Iter::from_fn(&ITERATOR, move |_| {
        while let Some(element) = walk.element()? {
            if wanted
                .as_ref()
                .map_or(Ok(true), |tag| tag.equals(&element.tag.borrow()))?
            {
                return Ok(Some(element.into()));
            }
        }
        Ok(None)
    })
}

pub fn itertext(root: Element) -> Iter {
    let mut walk = Walk::from(root);
    Iter::from_fn(&ITERATOR, move |_| walk.text())
}

/// Puts each child on a line of its own, wherever only white space is in the way.
pub fn indent(tree: &Value, space: &str, level: i64) -> Result<()> {
    let mut walk = Walk::from(Tree::root_of(tree)?);
    let level = usize::try_from(level).map_err(|_| {
        Error::value_error(format!(
            "Initial indentation level must be >= 0, got {level}"
        ))
    })?;
    // That of each depth so far.
    let mut margins: Vec<Value> = Vec::new();
    while let Some(visit) = walk.visit()? {
        let (slot, depth) = match (&visit, walk.open.last()) {
            (Visit::Enter(element), _) if element.child_count() > 0 => {
                (&element.text, walk.open.len())
            }
            (Visit::Leave(element), Some((parent, next))) => {
                let is_last = *next == parent.child_count();
                (&element.tail, walk.open.len() - usize::from(is_last))
            }
            _ => continue,
        };
        for count in margins.len()..=depth {
            meter::reserve(space.len().saturating_mul(level + count))?;
            margins.push(format!("\n{}", space.repeat(level + count)).into());
        }
        let old = slot.borrow().clone();
        meter::charge_bytes(old.as_str().map_or(0, str::len))?;
        if !old.truth()
            || old
                .as_str()
                .is_some_and(|it| it.chars().all(crate::base::unicode::is_space))
        {
            slot.replace(margins[depth].clone());
        }
    }
    Ok(())
}
