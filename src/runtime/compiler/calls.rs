//! Calls of values, methods and tools.

use super::Builder;
use super::variables::Home;
use crate::check::{Arguments, Element, Expr, ExprKind, Keyword, Predefined};
use crate::runtime::code::{Call, Callee, Op, Register, Source};
use crate::runtime::vm::shortcuts::{self, Kind};

impl Builder<'_, '_> {
    pub fn call(&mut self, callee: &Expr, args: &Arguments, to: Register) {
        let spreads = args.positional.iter().any(|element| element.starred)
            || args.keywords.iter().any(|keyword| keyword.name.is_none());
        if spreads {
            let callee = Callee::Value(self.operand(callee));
            return self.call_spreading(callee, args, to);
        }
        let only = if let ([only], []) = (&args.positional[..], &args.keywords[..]) {
            Some(&only.value)
        } else {
            None
        };
        let keywords = self.names(
            args.keywords
                .iter()
                .filter_map(|keyword| keyword.name.as_deref()),
        );
        let op = match (&callee.kind, only) {
            (ExprKind::Predefined(Predefined::Builtin(name)), Some(only)) if &**name == "len" => {
                Op::Length {
                    to,
                    operand: self.first_operand(only, to),
                }
            }
            (ExprKind::Attribute { object, name }, _)
                if self.pass.literals.of(callee).is_none() =>
            {
                let (receiver, attribute) = (self.first_operand(object, to), self.attribute(name));
                let found = (!values(args).all(|value| self.is_inert(value))).then(|| {
                    let (found, _takes_receiver) = (self.temporary(), self.temporary());
                    self.at(callee.span, |this| {
                        this.emit(Op::CheckMethod {
                            receiver,
                            attribute,
                            found,
                        })
                    });
                    Source(found)
                });
                let rest: Vec<Source> = values(args).map(|value| self.operand(value)).collect();
                if let (Some(_), &[item], "append") = (only, &rest[..], &**name) {
                    self.emit(Op::Append { to, receiver, item });
                }
                self.operands(found);
                let args = self.operands([receiver].into_iter().chain(rest));
                let call = Call { to, args, keywords };
                self.shortcut(Kind::Method, name, call);
                Op::CallMethod {
                    is_checked: found.is_some(),
                    attribute,
                    call,
                }
            }
            (kind, _) => {
                let (callee, args) = (self.operand(callee), self.operands_of(values(args)));
                let call = Call { to, args, keywords };
                if let ExprKind::Predefined(Predefined::Builtin(name)) = kind {
                    self.shortcut(Kind::Builtin, name, call);
                }
                Op::Call { callee, call }
            }
        };
        self.emit(op);
    }

    /// Emits the shortcut for the call that comes next, if there is one.
    fn shortcut(&mut self, kind: Kind, name: &str, call: Call) {
        let given = &self.code.operands[call.args.range()];
        if call.keywords == 0
            && let Some(shortcut) = shortcuts::find(kind, name, given.len())
        {
            let operands = [0, 1, 2].map(|position| *given.get(position).unwrap_or(&given[0]));
            self.emit(Op::Shortcut {
                shortcut,
                to: call.to,
                operands,
            });
        }
    }

    /// Whether evaluating it can neither fail nor have an effect.
    fn is_inert(&mut self, expr: &Expr) -> bool {
        match expr.kind {
            ExprKind::Name(name) => {
                matches!(self.home(name), Home::Register(_)) && self.is_bound(name)
            }
            _ => self.pass.literals.of(expr).is_some(),
        }
    }

    pub fn call_tool(&mut self, tool: usize, args: &Arguments, to: Register) {
        self.call_spreading(Callee::Tool(tool as u32), args, to);
    }

    fn call_spreading(&mut self, callee: Callee, args: &Arguments, to: Register) {
        let positional = match &args.positional[..] {
            [
                Element {
                    value,
                    starred: true,
                },
            ] => self.operand(value),
            elements => {
                let list = self.temporary();
                self.display(elements, list, |to, items| Op::MakeList { to, items });
                Source(list)
            }
        };
        let keywords = self.keywords(callee, &args.keywords);
        self.emit(Op::CallSpread {
            to,
            callee,
            args: positional,
            keywords,
        });
    }

    /// The keyword arguments as a dict, or `None` if there are none.
    fn keywords(&mut self, callee: Callee, keywords: &[Keyword]) -> Source {
        if keywords.is_empty() {
            return self.pass.literals.none();
        }
        let (named, rest) = keywords.split_at(
            keywords
                .iter()
                .take_while(|keyword| keyword.name.is_some())
                .count(),
        );
        let dict = self.named_arguments(named);
        for group in rest.chunk_by(|one, next| one.name.is_some() && next.name.is_some()) {
            self.at(self.span, |this| {
                let from = match group {
                    [Keyword { name: None, value }] => this.operand(value),
                    named => Source(this.named_arguments(named)),
                };
                this.emit(Op::MergeKeywords { dict, from, callee });
            });
        }
        Source(dict)
    }

    fn named_arguments(&mut self, keywords: &[Keyword]) -> Register {
        let to = self.temporary();
        let pair = |Keyword { name, value }: &Keyword| {
            [
                self.pass.literals.text(name.as_deref().unwrap_or_default()),
                self.operand(value),
            ]
        };
        let pairs: Vec<Source> = keywords.iter().flat_map(pair).collect();
        let items = self.operands(pairs);
        self.emit(Op::MakeDict { to, items });
        to
    }
}

/// The arguments, in the order of evaluation.
fn values(args: &Arguments) -> impl Iterator<Item = &Expr> {
    args.positional
        .iter()
        .map(|element| &element.value)
        .chain(args.keywords.iter().map(|keyword| &keyword.value))
}
