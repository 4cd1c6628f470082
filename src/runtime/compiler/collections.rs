//! Displays and comprehensions.

use super::Builder;
use super::variables::Home;
use crate::check::{Clause, Comprehension, DictItem, Element, Expr, Output};
use crate::runtime::code::{Op, Operands, Register, Shared, Source};

impl Builder<'_, '_> {
    pub fn operands_of<'e>(&mut self, exprs: impl Iterator<Item = &'e Expr>) -> Operands {
        let sources: Vec<Source> = exprs.map(|expr| self.operand(expr)).collect();
        self.operands(sources)
    }

    /// A list or a set. `make` takes the elements before the first star.
    pub fn display(
        &mut self,
        elements: &[Element],
        to: Register,
        make: fn(Register, Operands) -> Op,
    ) {
        let (plain, rest) = elements.split_at(
            elements
                .iter()
                .take_while(|element| !element.starred)
                .count(),
        );
        let items = self.operands_of(plain.iter().map(|element| &element.value));
        if rest.is_empty() {
            return self.emit(make(to, items));
        }
        self.build(to, |this, collection| {
            this.emit(make(collection, items));
            for Element { value, starred } in rest {
                this.at(this.span, |this| {
                    let item = this.operand(value);
                    this.emit(if *starred {
                        Op::Extend {
                            collection,
                            items: item,
                        }
                    } else {
                        Op::Push { collection, item }
                    });
                });
            }
        });
    }

    pub fn tuple(&mut self, elements: &[Element], to: Register) {
        if elements.iter().all(|element| !element.starred) {
            return self.display(elements, to, |to, items| Op::MakeTuple { to, items });
        }
        let list = self.temporary();
        self.display(elements, list, |to, items| Op::MakeList { to, items });
        self.emit(Op::ListToTuple { to, list });
    }

    pub fn dict(&mut self, items: &[DictItem], to: Register) {
        let (plain, rest) =
            items.split_at(items.iter().take_while(|item| item.key.is_some()).count());
        let items = self.operands_of(
            plain
                .iter()
                .flat_map(|item| item.key.iter().chain([&item.value])),
        );
        if rest.is_empty() {
            return self.emit(Op::MakeDict { to, items });
        }
        self.build(to, |this, dict| {
            this.emit(Op::MakeDict { to: dict, items });
            for DictItem { key, value } in rest {
                this.at(this.span, |this| {
                    let (key, value) = (
                        key.as_ref().map(|key| this.operand(key)),
                        this.operand(value),
                    );
                    this.emit(match key {
                        Some(key) => Op::SetItem {
                            object: Source(dict),
                            key,
                            value,
                        },
                        None => Op::Merge { dict, from: value },
                    });
                });
            }
        });
    }

    pub fn comprehension(&mut self, comprehension: &Comprehension, to: Register) {
        let iterator = self.iterator(&comprehension.clauses[0].iter);
        let make = match comprehension.output {
            Output::Generator { scope, .. } => {
                return self.generator(comprehension, scope, iterator, to);
            }
            Output::List(_) => |to| Op::MakeList {
                to,
                items: Operands::NONE,
            },
            Output::Set(_) => |to| Op::MakeSet {
                to,
                items: Operands::NONE,
            },
            Output::Dict { .. } => |to| Op::MakeDict {
                to,
                items: Operands::NONE,
            },
        };
        for variable in &comprehension.variables {
            let register = self.register(variable.slot);
            self.emit(Op::Unbind { register });
            if let Home::Shared(Shared::Cell(_)) = self.home(*variable) {
                self.emit(Op::MakeCell {
                    to: register,
                    from: register,
                });
            }
        }
        self.build(to, |this, collection| {
            this.emit(make(collection));
            this.clauses(
                &comprehension.clauses,
                iterator,
                &comprehension.output,
                collection,
            );
        });
        for variable in &comprehension.variables {
            self.let_go(self.register(variable.slot));
        }
    }

    /// The loops of a comprehension, with `iterator` for the first. A generator has no use for
    /// `collection`.
    pub fn clauses(
        &mut self,
        clauses: &[Clause],
        iterator: Register,
        output: &Output,
        collection: Register,
    ) {
        let Some((clause, inner)) = clauses.split_first() else {
            return;
        };
        self.each(iterator, &clause.iter, &clause.target, |this, next| {
            clause
                .conditions
                .iter()
                .for_each(|condition| this.branch(condition, false, next));
            let Some(following) = inner.first() else {
                return this.produce(output, collection);
            };
            let iterator = this.iterator(&following.iter);
            // Clauses nest, but the tree lists them side by side, so its depth does not allow for
            // them.
            stacker::maybe_grow(1 << 16, 1 << 22, || {
                this.pass
                    .checked
                    .with_stack(|| this.clauses(inner, iterator, output, collection));
            });
        });
    }

    fn produce(&mut self, output: &Output, collection: Register) {
        let op = match output {
            Output::List(item) | Output::Set(item) => Op::Push {
                collection,
                item: self.operand(item),
            },
            Output::Dict { key, value } => Op::SetItem {
                object: Source(collection),
                key: self.operand(key),
                value: self.operand(value),
            },
            Output::Generator { element, .. } => Op::Yield {
                value: self.operand(element),
            },
        };
        self.emit(op);
    }
}
