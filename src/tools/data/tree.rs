//! [`Node`]: a value of any of the formats, with where and how it is written.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::HashMap;

use super::ParseFault;
use super::values::canonical;
use crate::base::{Budget, Stop, Value};

/// About what a node takes, in the parser's tree and in ours.
pub const NODE_BYTES: usize = 400;

/// A step is charged for making this many bytes.
const BYTES_PER_STEP: usize = 16;

/// Charges one call's work and memory to the run.
pub struct Tally<'a> {
    pub budget: &'a Budget,
    kept: Cell<usize>,
}

impl<'a> Tally<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let kept = Cell::new(0);
        Self { budget, kept }
    }

    /// For bytes that are soon dropped again.
    pub fn pass(&self, bytes: usize) -> Result<(), Stop> {
        self.budget
            .fits(self.kept.get().saturating_add(bytes) as u64)?;
        self.budget
            .charge_steps(1 + (bytes / BYTES_PER_STEP) as u64)
    }

    /// For bytes that may last until the call ends.
    pub fn keep(&self, bytes: usize) -> Result<(), Stop> {
        self.pass(bytes)?;
        self.kept.set(self.kept.get().saturating_add(bytes));
        Ok(())
    }
}

/// Why a text gave no tree.
pub enum Unread {
    Fault(ParseFault),
    Stopped(Stop),
}

impl From<ParseFault> for Unread {
    fn from(fault: ParseFault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Stop> for Unread {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub struct Node {
    /// In YAML it includes the anchor and the tag. Of a TOML table that is not inline it is the header, or else the key.
    pub span: Range<usize>,
    /// Where it starts after its anchor and tag.
    pub content: usize,
    pub form: Form,
    pub shape: Shape,
    pub anchor: Option<String>,
    /// How many YAML tags in it have no meaning here, such as `!Ref`.
    pub foreign_tags: usize,
    /// The bytes of its value, with every alias expanded.
    weight: usize,
    /// The same for its keys alone, with those that merges bring.
    breadth: usize,
    height: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A scalar, or a collection in brackets.
    Inline,
    /// YAML that is laid out by indentation, or a TOML table with a header, or the root table.
    Block,
    /// A TOML table that dotted keys make.
    Dotted,
    /// A TOML table that only the headers of tables in it make.
    Implied,
    /// TOML's array of tables.
    Sections,
}

pub enum Shape {
    /// A date is a [`Value::Opaque`] of its text, which reaches a program as a `str`.
    Scalar(Value),
    List(Vec<Member>),
    Map(Vec<Member>),
    Alias(Rc<Node>),
}

pub struct Member {
    /// Where its key, its dash or else its value starts.
    pub start: usize,
    pub key: Option<Rc<Node>>,
    pub node: Rc<Node>,
    /// Whether it is YAML's `<<`.
    pub is_merge: bool,
}

impl Member {
    pub fn new(key: Option<Rc<Node>>, node: Rc<Node>) -> Self {
        Self {
            start: key.as_ref().unwrap_or(&node).span.start,
            key,
            node,
            is_merge: false,
        }
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.node.span.end
    }

    /// The maps that a `<<` names, the one that wins first.
    pub fn merged(&self) -> Vec<&Node> {
        match &self.node.target().shape {
            Shape::List(items) => items.iter().map(|item| item.node.target()).collect(),
            _ => vec![self.node.target()],
        }
    }
}

/// One key of a map or index of a list, and what it leads to.
#[derive(Clone)]
pub struct Step<'t> {
    pub parent: &'t Node,
    pub member: &'t Member,
    pub key: Value,
    /// The member's place in `parent`, unless a merge brought it.
    pub index: Option<usize>,
}

impl Node {
    pub fn new(
        text: &str,
        span: Range<usize>,
        form: Form,
        shape: Shape,
    ) -> Result<Self, ParseFault> {
        let mut node = Self {
            content: span.start,
            span,
            form,
            shape,
            anchor: None,
            foreign_tags: 0,
            weight: 0,
            breadth: 0,
            height: 0,
        };
        let (mut weight, mut breadth, mut height, mut tags) = match &node.shape {
            Shape::Scalar(value) => (value.weight(), 0, 0, 0),
            Shape::Alias(it) => (it.weight, it.breadth, it.height, it.foreign_tags),
            _ => (Value::None.weight(), 1, 0, 0),
        };
        for member in node.members() {
            for part in member.key.iter().chain([&member.node]) {
                weight = weight.saturating_add(part.weight);
                tags = tags.saturating_add(part.foreign_tags);
                height = height.max(part.height + 1);
            }
            breadth = breadth.saturating_add(member.key.as_ref().map_or(0, |key| key.weight));
            if member.is_merge {
                breadth = (member.merged().iter())
                    .fold(breadth, |sum, map| sum.saturating_add(map.breadth));
            }
        }
        if height > Value::MAX_DEPTH {
            return Err(too_deep(text, node.span.start));
        }
        (node.weight, node.breadth, node.height, node.foreign_tags) =
            (weight, breadth, height, tags);
        Ok(node)
    }

    pub fn scalar(text: &str, span: Range<usize>, value: Value) -> Result<Rc<Self>, ParseFault> {
        Self::new(text, span, Form::Inline, Shape::Scalar(value)).map(Rc::new)
    }

    /// The node itself, or what an alias stands for.
    pub fn target(&self) -> &Self {
        match &self.shape {
            Shape::Alias(target) => target,
            _ => self,
        }
    }

    /// As they are written.
    pub fn members(&self) -> &[Member] {
        match &self.shape {
            Shape::List(members) | Shape::Map(members) => members,
            _ => &[],
        }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.shape, Shape::Map(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.shape, Shape::List(_))
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.shape {
            Shape::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    /// The quote around a string.
    pub fn quote(&self, text: &str) -> Option<char> {
        let first = self
            .as_str()
            .and(text[self.content..self.span.end].chars().next());
        first.filter(|first| matches!(first, '"' | '\''))
    }

    /// The first answer for a member at any depth, given with its parent, in the order of the text.
    pub fn find<T>(&self, test: &impl Fn(&Self, &Member) -> Option<T>) -> Option<T> {
        let mut members = self.members().iter();
        members.find_map(|member| test(self, member).or_else(|| member.node.find(test)))
    }

    pub fn item(&self, index: usize) -> Step<'_> {
        Step {
            parent: self,
            member: &self.members()[index],
            key: index.into(),
            index: Some(index),
        }
    }

    /// A map's keys as Python has them: those of merges first, and of equal keys the first place and the last value.
    pub fn entries(&self, tally: &Tally) -> Result<Vec<Step<'_>>, Stop> {
        tally.pass(self.breadth.saturating_mul(4))?;
        Ok(self.paid_entries())
    }

    fn paid_entries(&self) -> Vec<Step<'_>> {
        let merges = self.members().iter().filter(|member| member.is_merge);
        let inherited = merges
            .flat_map(|merge| merge.merged().into_iter().rev())
            .flat_map(Self::paid_entries)
            .map(|step| (step.key, step.member, None));
        let own = (self.members().iter().enumerate())
            .filter(|(_, member)| !member.is_merge)
            .filter_map(|(index, member)| {
                Some((member.key.as_ref()?.paid_value(), member, Some(index)))
            });
        let (mut steps, mut places) = (Vec::new(), HashMap::default());
        for (key, member, index) in inherited.chain(own) {
            let place = *places.entry(canonical(&key)).or_insert(steps.len());
            let step = Step {
                parent: self,
                member,
                key,
                index,
            };
            match steps.get_mut(place) {
                Some(earlier) => *earlier = step,
                None => steps.push(step),
            }
        }
        steps
    }

    pub fn value(&self, tally: &Tally) -> Result<Value, Stop> {
        tally.pass(self.weight.saturating_mul(3))?;
        Ok(self.paid_value())
    }

    fn paid_value(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::Alias(target) => target.paid_value(),
            Shape::List(items) => {
                Value::List(items.iter().map(|it| it.node.paid_value()).collect())
            }
            Shape::Map(_) => {
                let steps = self.paid_entries().into_iter();
                Value::Dict(
                    steps
                        .map(|it| (it.key, it.member.node.paid_value()))
                        .collect(),
                )
            }
        }
    }
}

pub fn too_deep(text: &str, at: usize) -> ParseFault {
    ParseFault::at(
        text,
        at,
        format!("it nests more than {} deep", Value::MAX_DEPTH),
    )
}
