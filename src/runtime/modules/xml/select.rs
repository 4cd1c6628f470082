//! [`Search`] follows a path's steps from an element, and finds no more than it is asked for.

use foldhash::{HashMap, HashSet};

use super::element::Element;
use super::path::{self, Name, Step, Test, Wanted};
use super::walk::Walk;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::iterator;

struct Search {
    root: Element,
    steps: Vec<Step>,
    /// What each step so far still has to offer. The first offers the root.
    offers: Vec<Offer>,
    /// The parent of each element below the root, once it is needed.
    parents: Option<HashMap<usize, Element>>,
    /// The parents that each `..` has given, since it gives each once.
    given: HashSet<(usize, usize)>,
    held: Held,
}

enum Offer {
    One(Option<Element>),
    /// With the position of the next.
    Children(Element, usize),
    Descendants(Walk),
}

impl Offer {
    fn next(&mut self, name: &Name) -> Result<Option<Element>> {
        loop {
            meter::charge(1)?;
            let next = match self {
                Offer::One(element) => element.take(),
                Offer::Children(parent, position) => {
                    *position += 1;
                    parent.child(*position - 1)
                }
                Offer::Descendants(walk) => walk.element()?,
            };
            match next {
                Some(element) if !name.takes(&element.tag.borrow())? => {}
                next => return Ok(next),
            }
        }
    }
}

impl Search {
    fn new(root: Element, path: &Value, namespaces: Option<&Dict>) -> Result<Search> {
        let steps = path::steps(path, namespaces)?;
        Ok(Search {
            held: Held::new(steps.len() * (size_of::<Step>() + size_of::<Offer>())),
            offers: vec![Offer::One(Some(root.clone()))],
            root,
            steps,
            parents: None,
            given: HashSet::default(),
        })
    }

    fn next(&mut self) -> Result<Option<Element>> {
        while let Some(done) = self.offers.len().checked_sub(1) {
            let name = match self.steps[..done].last() {
                Some(Step::Children(name) | Step::Descendants(name)) => name,
                _ => &Name::Any,
            };
            let Some(element) = self.offers[done].next(name)? else {
                self.offers.pop();
                continue;
            };
            if let Some(Step::Parent | Step::Keep(Test::Position { .. })) = self.steps.get(done) {
                self.learn_parents()?;
            }
            let parent = self.parents.as_ref().and_then(|it| it.get(&element.id()));
            let offer = match self.steps.get(done) {
                None => return Ok(Some(element)),
                Some(Step::Children(_)) => Offer::Children(element, 0),
                Some(Step::Descendants(_)) => {
                    let mut walk = Walk::from(element);
                    walk.element()?;
                    Offer::Descendants(walk)
                }
                Some(Step::Parent) => {
                    let parent = parent.filter(|parent| self.given.insert((done, parent.id())));
                    self.held.grow(parent.map_or(0, |_| 32))?;
                    Offer::One(parent.cloned())
                }
                Some(Step::Keep(test)) => {
                    Offer::One(passes(&element, parent, test)?.then_some(element))
                }
            };
            self.offers.push(offer);
        }
        Ok(None)
    }

    fn learn_parents(&mut self) -> Result<()> {
        if self.parents.is_some() {
            return Ok(());
        }
        let (mut walk, mut parents) = (Walk::from(self.root.clone()), HashMap::default());
        while let Some(parent) = walk.element()? {
            self.held.grow(32 * parent.child_count())?;
            let children = (0..).map_while(|position| parent.child(position));
            parents.extend(children.map(|child| (child.id(), parent.clone())));
        }
        self.parents = Some(parents);
        Ok(())
    }
}

fn passes(element: &Element, parent: Option<&Element>, test: &Test) -> Result<bool> {
    match test {
        Test::Attribute(name, wanted) => {
            let Some(value) = element.attrib().get_str(name).filter(|it| !it.is_none()) else {
                return Ok(false);
            };
            wanted.as_ref().map_or(Ok(true), |it| {
                Ok(value.equals(&(&it.text).into())? == it.is_equal)
            })
        }
        Test::Text(wanted) => has_text(element.clone(), wanted),
        Test::Child(name, wanted) => {
            let mut children = Offer::Children(element.clone(), 0);
            while let Some(child) = children.next(name)? {
                if wanted
                    .as_ref()
                    .map_or(Ok(true), |wanted| has_text(child, wanted))?
                {
                    return Ok(true);
                }
            }
            Ok(false)
        }
        Test::Position { index, from_end } => {
            let Some(parent) = parent else {
                return Ok(false);
            };
            let (count, mut before) = (parent.child_count(), 0);
            let positions = (0..count).map(|at| if *from_end { count - 1 - at } else { at });
            for sibling in positions.filter_map(|position| parent.child(position)) {
                meter::charge(1)?;
                if sibling.tag.borrow().equals(&element.tag.borrow())? {
                    if before == *index {
                        return Ok(sibling.id() == element.id());
                    }
                    before += 1;
                }
            }
            Ok(false)
        }
    }
}

/// Compares all the text inside an element.
fn has_text(element: Element, wanted: &Wanted) -> Result<bool> {
    meter::charge_bytes(wanted.text.len())?;
    let (mut walk, mut rest) = (Walk::from(element), wanted.text.as_str());
    while let Some(piece) = walk.text()? {
        let Some(piece) = piece.as_str() else {
            return Err(Error::type_error(format!(
                "expected str instance, {} found",
                piece.type_name()
            )));
        };
        match rest.strip_prefix(piece) {
            Some(after) => rest = after,
            None => return Ok(!wanted.is_equal),
        }
    }
    Ok(rest.is_empty() == wanted.is_equal)
}

pub fn find(root: Element, path: &Value, namespaces: Option<&Dict>) -> Result<Option<Element>> {
    Search::new(root, path, namespaces)?.next()
}

pub fn findall(root: Element, path: &Value, namespaces: Option<&Dict>) -> Result<List> {
    let (mut search, found) = (Search::new(root, path, namespaces)?, List::new());
    while let Some(element) = search.next()? {
        found.push(element.into())?;
    }
    Ok(found)
}

pub fn findtext(
    root: Element,
    path: &Value,
    default: Option<&Value>,
    namespaces: Option<&Dict>,
) -> Result<Value> {
    Ok(
        match find(root, path, namespaces)?.map(|it| it.text.borrow().clone()) {
            None => default.into(),
            Some(Value::None) => "".into(),
            Some(text) => text,
        },
    )
}

pub fn iterfind(root: Element, path: &Value, namespaces: Option<&Dict>) -> Result<Iter> {
    // Here alone, a bare tag is read as a path too.
    let mut search = Search::new(root, path, Some(namespaces.unwrap_or(&Dict::new())))?;
    Ok(Iter::from_fn(&iterator::GENERATOR, move |_| {
        Ok(search.next()?.map(Value::from))
    }))
}
