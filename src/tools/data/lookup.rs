//! Follows a list of keys through a tree, and says what is there when one is missing.

use foldhash::HashMap;

use super::tree::{Node, Shape, Step, Tally};
use super::values::{admit, canonical, is_collection, shown, shown_keys, type_error};
use crate::base::{ToolError, Value, suggest};
use crate::tools::Result;

/// How many of a map's keys an error lists.
const LISTED_KEYS: usize = 30;

/// The argument `keys`.
pub fn admit_keys(keys: Value) -> Result<Vec<Value>> {
    match admit(keys)? {
        Value::List(keys) if keys.len() > Value::MAX_DEPTH => Err(ToolError::value(format!(
            "there are more than {} keys",
            Value::MAX_DEPTH
        ))),
        Value::List(keys) => match keys.iter().find(|key| is_collection(key)) {
            Some(key) => Err(type_error(format!(
                "a key must be a str or an index, not {}",
                shown(key)
            ))),
            None => Ok(keys),
        },
        Value::Str(dotted) => {
            let parts = dotted
                .split(['.', '[', ']'])
                .filter(|part| !part.is_empty());
            let keys = parts
                .take(Value::MAX_DEPTH)
                .map(|it| it.parse().map_or_else(|_| it.into(), Value::Int));
            Err(type_error(format!(
                "keys must be a list, since a key may hold a dot: write {}",
                shown_keys(&Vec::from_iter(keys))
            )))
        }
        other => Err(type_error(format!(
            "keys must be a list, such as ['project', 'version'], not {}",
            other.type_name()
        ))),
    }
}

/// A map's entries, by key.
pub struct Entries<'t> {
    pub steps: Vec<Step<'t>>,
    places: HashMap<Vec<u8>, usize>,
}

impl<'t> Entries<'t> {
    pub fn of(text: &str, map: &'t Node, tally: &Tally) -> Result<Self> {
        let steps = map.entries(tally)?;
        // YAML reads `on` as True and `200` as a number. They answer to their spelling too.
        let spellings = (steps.iter().enumerate())
            .filter(|(_, step)| step.key.as_str().is_none())
            .map(|(place, step)| (canonical(&spelling(text, step)), place));
        let keys = steps
            .iter()
            .enumerate()
            .map(|(place, step)| (canonical(&step.key), place));
        let places = spellings.chain(keys).collect();
        Ok(Self { steps, places })
    }

    pub fn place(&self, key: &Value) -> Option<usize> {
        self.places.get(&canonical(key)).copied()
    }
}

fn spelling(text: &str, step: &Step) -> Value {
    match step.member.key.as_deref().map(Node::target) {
        Some(key) if step.key.as_str().is_none() => text[key.content..key.span.end].into(),
        _ => step.key.clone(),
    }
}

/// How far some keys lead.
pub struct Walk<'t> {
    text: &'t str,
    root: &'t Node,
    pub trail: Vec<Step<'t>>,
}

impl<'t> Walk<'t> {
    pub fn new(text: &'t str, root: &'t Node, keys: &[Value], tally: &Tally) -> Result<Self> {
        let mut walk = Self {
            text,
            root,
            trail: Vec::new(),
        };
        for key in keys {
            let node = walk.reached().target();
            let step = match (&node.shape, key) {
                (Shape::List(items), &Value::Int(index)) => {
                    let index = if index < 0 {
                        index + items.len() as i64
                    } else {
                        index
                    };
                    (0..items.len() as i64)
                        .contains(&index)
                        .then(|| node.item(index as usize))
                }
                (Shape::Map(_), _) => {
                    let mut entries = Entries::of(text, node, tally)?;
                    entries
                        .place(key)
                        .map(|place| entries.steps.swap_remove(place))
                }
                _ => None,
            };
            let Some(step) = step else { break };
            walk.trail.push(step);
        }
        Ok(walk)
    }

    pub fn reached(&self) -> &'t Node {
        self.trail
            .last()
            .map_or(self.root, |step| &step.member.node)
    }

    /// What all the keys lead to.
    pub fn found(&self, keys: &[Value], tally: &Tally) -> Result<&'t Node> {
        match self.trail.len() == keys.len() {
            true => Ok(self.reached()),
            false => Err(self.missing(keys, tally)?),
        }
    }

    /// The error for the first of the keys that leads nowhere.
    pub fn missing(&self, keys: &[Value], tally: &Tally) -> Result<ToolError> {
        let (done, node) = (&keys[..self.trail.len()], self.reached().target());
        let (key, name) = (&keys[done.len()], shown(&keys[done.len()]));
        let place = if done.is_empty() {
            "the top level".to_owned()
        } else {
            shown_keys(done)
        };
        let (class, message) = match (&node.shape, key) {
            (Shape::List(items), Value::Int(_)) => (
                "IndexError",
                format!("{place} has no index {name}; its length is {}", items.len()),
            ),
            (Shape::List(_), _) => (
                "TypeError",
                format!("{place} is a list, so it takes an index, not {name}"),
            ),
            (Shape::Scalar(Value::None), _) => (
                "KeyError",
                format!("{place} has no key {name}; it is empty"),
            ),
            (Shape::Scalar(value), _) => {
                let value = shown(value);
                (
                    "TypeError",
                    format!("{place} is the single value {value}, so it has no key {name}"),
                )
            }
            _ => (
                "KeyError",
                format!(
                    "{place} has no key {name}; {}",
                    self.choices(node, key, tally)?
                ),
            ),
        };
        Ok(ToolError::raise(class, message).with_code("no-key"))
    }

    fn choices(&self, map: &Node, key: &Value, tally: &Tally) -> Result<String> {
        let steps = map.entries(tally)?;
        let names = Vec::from_iter(steps.iter().map(|step| spelling(self.text, step)));
        let mut listed = Vec::from_iter(names.iter().take(LISTED_KEYS).map(shown)).join(", ");
        if names.len() > LISTED_KEYS {
            listed += &format!(" and {} more", names.len() - LISTED_KEYS);
        }
        let near = key
            .as_str()
            .and_then(|key| suggest::closest(key, names.iter().filter_map(Value::as_str)));
        Ok(match near {
            Some(near) => format!(
                "did you mean {}? Its keys are {listed}",
                shown(&near.into())
            ),
            None if names.is_empty() => "it is empty".to_owned(),
            None => format!("its keys are {listed}"),
        })
    }
}
