//! [`Flow::eval`]: the value of each kind of expression.

use super::heap::Kind;
use super::instances::class_test;
use super::value::{Atom, Value};
use super::{At, Flow, Place, Reached, modelled};
use crate::check::{
    BoolOp, Clause, Comprehension, Constant, DictItem, Element, Expr, ExprKind, Output,
};

const LONG_TEXT: usize = 256;
/// What it costs to make a glob of a short path, and to hold it against the scope.
const PLACE_TOIL: usize = 20;

impl<'a> Flow<'a> {
    pub(super) fn eval(&mut self, expr: &'a Expr) -> Value {
        let value = self.descend(expr.span, |flow| flow.expression(expr));
        let value = self.with_shadows(value);
        self.heap.bounded(value, expr.span)
    }

    fn expression(&mut self, expr: &'a Expr) -> Value {
        let at = At::from(expr);
        match &expr.kind {
            ExprKind::Constant(constant @ Constant::Str(text)) if text.len() > LONG_TEXT => {
                let known = self.long_texts.entry(at.expression);
                known
                    .or_insert_with(|| constant_value(constant, at))
                    .clone()
            }
            ExprKind::Constant(constant) => constant_value(constant, at),
            ExprKind::FString(parts) => self.f_string(parts, at),
            ExprKind::Name(name) => self.load(*name),
            ExprKind::Predefined(name) => modelled::predefined(name, at.span),
            ExprKind::List(elements) => self.display(Kind::List, elements, at),
            ExprKind::Tuple(elements) => self.display(Kind::Tuple, elements, at),
            ExprKind::Set(elements) => {
                let all = self.positional(elements).all_from(0);
                self.collection(&all, at)
            }
            ExprKind::Dict(items) => self.dict_display(items, at),
            ExprKind::Comprehension(comprehension) => self.comprehension(comprehension, false, at),
            ExprKind::Lambda(function) => self.closure(function),
            ExprKind::Member { name, otherwise } => {
                let otherwise = otherwise.as_ref().map(|global| self.eval(global));
                self.load(*name).or(&otherwise.unwrap_or_default())
            }
            ExprKind::Super {
                class,
                receiver,
                name,
            } => {
                let (class, receiver) = (self.eval(class), self.eval(receiver));
                self.member_above([&class, &receiver], name, at)
            }
            ExprKind::Yield(value) => {
                let value = value.as_ref().map_or(Value::NONE, |value| self.eval(value));
                self.yield_value(&value, at.span)
            }
            ExprKind::YieldFrom(source) => {
                let source = self.eval(source);
                self.yield_from(&source, at)
            }
            ExprKind::Unary { op, operand } => super::operators::unary(*op, &self.eval(operand)),
            ExprKind::Binary { left, op, right } => {
                let (left, right) = (self.eval(left), self.eval(right));
                self.binary(&left, *op, &right, at)
            }
            ExprKind::Bool { op, operands } => {
                let mut result = Value::Empty;
                for operand in operands {
                    if *op == BoolOp::Or {
                        result = result.filter(|atom| {
                            *atom != Atom::None && atom.exact().as_deref() != Some("")
                        });
                    }
                    let value = self.eval(operand);
                    result = self.heap.bounded(result.or(&value), at.span);
                }
                result
            }
            ExprKind::Compare { left, rest } => {
                self.eval(left);
                for (_, operand) in rest {
                    let operand = self.eval(operand);
                    self.remember_operand(&operand, at);
                }
                Value::NUMBER
            }
            ExprKind::Conditional { test, then, orelse } => {
                self.conditional(test, [then, orelse], at)
            }
            ExprKind::Walrus { value, name } => {
                // No other expression binds a variable, so only this one cares what is skipped.
                let value = self.eval(value);
                self.maybe_assign(*name, &value, at.span);
                value
            }
            ExprKind::Attribute { object, name } => {
                let object = self.eval(object);
                self.attribute(&object, name, at)
            }
            ExprKind::Subscript { object, index } => {
                let object = self.eval(object);
                match self.slice_bounds(index) {
                    Some(bounds) => self.slice(&object, &bounds, at),
                    None => {
                        let key = self.eval(index);
                        self.get_item(&object, &key, at)
                    }
                }
            }
            ExprKind::Slice { .. } => {
                self.slice_bounds(expr);
                at.unmodelled()
            }
            ExprKind::Call { .. } if let Some(arguments) = class_test(expr) => {
                for argument in arguments {
                    let value = self.eval(argument);
                    self.remember_operand(&value, argument.into());
                }
                Value::NUMBER
            }
            ExprKind::Call { callee, args } => self.call_expression(callee, args, at),
            ExprKind::ToolCall { tool, args } => {
                let args = self.arguments(args, at);
                let result = self.call_tool(*tool, &args, at);
                let reached = self.tool_calls.last().map_or(&[][..], |call| &call.reached);
                let weight = |reached: &Reached| match &reached.place {
                    Place::Named(path, _) => PLACE_TOIL + 2 * path.path_weight(),
                    Place::Matching(glob) => 4 * PLACE_TOIL + glob.size(),
                    Place::Lost(_) | Place::Everything | Place::Rooted(_) => 1,
                };
                self.toil(reached.iter().map(weight).sum(), at.span);
                result
            }
        }
    }

    fn slice_bounds(&mut self, index: &'a Expr) -> Option<[Value; 3]> {
        let ExprKind::Slice { lower, upper, step } = &index.kind else {
            return None;
        };
        Some([lower, upper, step].map(|bound| {
            let value = bound.as_ref().map_or(Value::NONE, |bound| self.eval(bound));
            // A slice can be a dict's key, and gives its bounds back.
            self.heap.escape(&value, index.span);
            value
        }))
    }

    fn display(&mut self, kind: Kind, elements: &'a [Element], at: At) -> Value {
        let elements = self.positional(elements);
        match elements.rest {
            None => self
                .heap
                .sequence(self.site(at, 0), kind, &elements.positional, at.span),
            Some(_) => self.collection(&elements.all_from(0), at),
        }
    }

    fn dict_display(&mut self, items: &'a [DictItem], at: At) -> Value {
        let dict = self.heap.object(self.site(at, 0), Kind::Dict, None);
        for item in items {
            let key = item.key.as_ref().map(|key| self.eval(key));
            let value = self.eval(&item.value);
            match key {
                Some(key) => self.heap.store(dict, &key, &value, at.span),
                None => self.merge(dict, &value, at),
            }
        }
        Atom::Object(dict).into()
    }

    /// `is_drained` says that a generator is used up before anything else runs.
    pub(super) fn comprehension(
        &mut self,
        comprehension: &'a Comprehension,
        is_drained: bool,
        at: At,
    ) -> Value {
        let Comprehension {
            clauses, output, ..
        } = comprehension;
        let kind = if let Output::Dict { .. } = output {
            Kind::Dict
        } else {
            Kind::List
        };
        let result = self.heap.object(self.site(at, 0), kind, None);
        let first = clauses.first().map(|clause| self.eval(&clause.iter));
        let run = |flow: &mut Self| flow.clauses(clauses, first, output, result);
        match output {
            Output::Generator { scope, .. } if is_drained => self.in_scope(*scope, at, run),
            Output::Generator { scope, .. } => self.deferred(|flow| flow.in_scope(*scope, at, run)),
            _ => run(self),
        }
        Atom::Object(result).into()
    }

    /// `iterable` is that of the first clause, if it has been evaluated.
    fn clauses(
        &mut self,
        clauses: &'a [Clause],
        iterable: Option<Value>,
        output: &'a Output,
        result: usize,
    ) {
        let Some((clause, inner)) = clauses.split_first() else {
            return match output {
                Output::List(element)
                | Output::Set(element)
                | Output::Generator { element, .. } => {
                    let value = self.eval(element);
                    self.heap.add(result, &value, element.span);
                }
                Output::Dict { key, value } => {
                    let (span, key, value) = (key.span, self.eval(key), self.eval(value));
                    self.heap.store(result, &key, &value, span);
                }
            };
        };
        let at = At::from(&clause.iter);
        let iterable = iterable.unwrap_or_else(|| self.eval(&clause.iter));
        let elements = self.elements(&iterable, at);
        self.repeat(&elements, at, |flow, element| {
            flow.store(&clause.target, element, at);
            for condition in &clause.conditions {
                if flow.test(condition) {
                    flow.assume(condition, true);
                }
            }
            flow.descend(at.span, |flow| flow.clauses(inner, None, output, result));
        });
    }
}

fn constant_value(constant: &Constant, at: At) -> Value {
    match constant {
        Constant::None => Value::NONE,
        Constant::Bool(flag) => Atom::Bool(*flag).into(),
        Constant::Int(number) => Atom::Int(*number).into(),
        Constant::BigInt(_) | Constant::Float(_) => Value::NUMBER,
        Constant::Str(text) => Value::from(&**text),
        Constant::Bytes(_) | Constant::Ellipsis => at.unmodelled(),
    }
}
