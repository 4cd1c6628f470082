//! [`Literals`], the values that are known before the run. Equal ones are stored once.

use foldhash::HashMap;

use crate::check::{Constant, Element, Expr, ExprKind, Predefined, UnaryOp};
use crate::runtime::code::{Literal, Source};
use crate::runtime::native::Native;
use crate::runtime::value::{Type, Value};
use crate::runtime::{builtins, modules};

/// Tuples nested deeper than this are built at run time, so that asking about each level stays
/// cheap.
const MAX_FOLDED_DEPTH: usize = 4;

#[derive(PartialEq, Eq, Hash)]
enum Key {
    None,
    Bool(bool),
    Int(i64),
    Text(Box<str>),
    Tuple(Vec<Source>),
    Address(usize),
}

#[derive(Default)]
pub struct Literals {
    all: Vec<Literal>,
    known: HashMap<Key, Source>,
}

impl Literals {
    pub fn into_vec(self) -> Vec<Literal> {
        self.all
    }

    fn add(&mut self, key: Option<Key>, literal: impl FnOnce() -> Literal) -> Source {
        let next = Source(Source::FIRST_LITERAL + self.all.len() as u32);
        let source = key.map_or(next, |key| *self.known.entry(key).or_insert(next));
        if source == next {
            self.all.push(literal());
        }
        source
    }

    pub fn constant(&mut self, constant: &Constant) -> Source {
        let key = match constant {
            Constant::None => Some(Key::None),
            Constant::Bool(truth) => Some(Key::Bool(*truth)),
            Constant::Int(number) => Some(Key::Int(*number)),
            Constant::Str(text) => Some(Key::Text(text.clone())),
            _ => None,
        };
        self.add(key, || Literal::Constant(constant.clone()))
    }

    /// The integer that an operand is, if it is a literal that fits in an instruction.
    pub fn small(&self, source: Source) -> Option<i32> {
        match self.all[source.literal()? as usize] {
            Literal::Constant(Constant::Int(number)) => number.try_into().ok(),
            _ => None,
        }
    }

    pub fn none(&mut self) -> Source {
        self.constant(&Constant::None)
    }

    pub fn text(&mut self, text: &str) -> Source {
        self.constant(&Constant::Str(text.into()))
    }

    pub fn number(&mut self, number: i64) -> Source {
        self.constant(&Constant::Int(number))
    }

    pub fn native(&mut self, native: &'static Native) -> Source {
        self.add(Some(Key::Address(Value::Builtin(native).id())), || {
            Literal::Builtin(native)
        })
    }

    pub fn class(&mut self, class: &'static Type) -> Source {
        self.add(Some(Key::Address(Value::Type(class).id())), || {
            Literal::Type(class)
        })
    }

    /// A builtin, a class or a module.
    fn fixed(&mut self, value: Value) -> Option<Source> {
        let key = Some(Key::Address(value.id()));
        Some(match value {
            Value::Builtin(native) => self.add(key, || Literal::Builtin(native)),
            Value::Module(module) => self.add(key, || Literal::Module(module)),
            Value::Type(class) => self.class(class),
            Value::Int(number) => self.constant(&Constant::Int(number)),
            Value::Ellipsis => self.constant(&Constant::Ellipsis),
            _ => return None,
        })
    }

    pub fn predefined(&mut self, predefined: &Predefined) -> Option<Source> {
        self.fixed(match predefined {
            Predefined::Builtin(name) => builtins::lookup(name)?,
            Predefined::Module(name) => modules::lookup(name)?.into(),
        })
    }

    /// The expression's value, if it is known before the run.
    pub fn of(&mut self, expr: &Expr) -> Option<Source> {
        self.fold(expr, MAX_FOLDED_DEPTH)
    }

    /// The elements as a tuple, if all are known before the run.
    pub fn tuple_of(&mut self, elements: &[Element]) -> Option<Source> {
        self.fold_tuple(elements, MAX_FOLDED_DEPTH)
    }

    fn fold(&mut self, expr: &Expr, depth: usize) -> Option<Source> {
        match &expr.kind {
            ExprKind::Constant(constant) => Some(self.constant(constant)),
            ExprKind::Predefined(predefined) => self.predefined(predefined),
            ExprKind::Tuple(elements) => self.fold_tuple(elements, depth.checked_sub(1)?),
            ExprKind::Unary {
                op: UnaryOp::Neg,
                operand,
            } => match operand.kind {
                ExprKind::Constant(Constant::Int(number)) => {
                    Some(self.constant(&Constant::Int(number.checked_neg()?)))
                }
                ExprKind::Constant(Constant::Float(number)) => {
                    Some(self.constant(&Constant::Float(-number)))
                }
                _ => None,
            },
            ExprKind::Attribute { object, name } => match &object.kind {
                ExprKind::Predefined(Predefined::Module(module)) => {
                    self.fixed(modules::lookup(module)?.fixed_member(name)?)
                }
                _ => None,
            },
            _ => None,
        }
    }

    fn fold_tuple(&mut self, elements: &[Element], depth: usize) -> Option<Source> {
        let fold = |element: &Element| {
            if element.starred {
                None
            } else {
                self.fold(&element.value, depth)
            }
        };
        let items: Vec<Source> = elements.iter().map(fold).collect::<Option<_>>()?;
        Some(self.add(Some(Key::Tuple(items.clone())), || Literal::Tuple(items)))
    }
}
