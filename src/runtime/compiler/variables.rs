//! Reading, binding and deleting variables and other targets.

use super::{Binder, Builder, VariableUse};
use crate::check::{self, Constant, Expr, ExprKind, Name, ScopeId, Slot, Target, TargetKind};
use crate::runtime::code::{Op, Register, Shared, Source};

/// Where a variable's value is.
pub enum Home {
    Register(Register),
    Shared(Shared),
}

impl Builder<'_, '_> {
    pub fn usage(&mut self, name: Name) -> &mut VariableUse {
        &mut self.pass.usage[name.variable.0 as usize]
    }

    pub fn home(&mut self, name: Name) -> Home {
        match name.slot {
            Slot::Global(index) if self.scope != ScopeId::MODULE || self.usage(name).shared => {
                self.usage(name).shared = true;
                Home::Shared(Shared::Global(index))
            }
            Slot::Cell(_) | Slot::Free(_) if self.usage(name).needs_cell() => {
                Home::Shared(Shared::Cell(self.register(name.slot)))
            }
            _ => Home::Register(self.register(name.slot)),
        }
    }

    pub fn is_bound(&mut self, name: Name) -> bool {
        self.pass.bound[name.variable.0 as usize] && !self.usage(name).deleted
    }

    fn check_bound(&mut self, name: Name, register: Register) {
        if !self.is_bound(name) {
            let is_global = matches!(name.slot, Slot::Global(_));
            self.emit(Op::CheckBound {
                is_global,
                register,
                variable: name.variable.0,
            });
            self.mark_bound(name.variable);
        }
    }

    /// The variable's own register, if it keeps its value to the end of the statement.
    pub fn read_in_place(&mut self, name: Name) -> Option<Register> {
        match self.home(name) {
            Home::Register(register) if !self.usage(name).volatile => {
                self.check_bound(name, register);
                Some(register)
            }
            _ => None,
        }
    }

    pub fn read(&mut self, name: Name, to: Register) {
        match self.home(name) {
            Home::Register(register) => {
                self.check_bound(name, register);
                self.emit(Op::Copy {
                    to,
                    from: Source(register),
                });
            }
            Home::Shared(from) => self.emit(Op::Load {
                to,
                from,
                variable: name.variable.0,
            }),
        }
    }

    pub fn bind(&mut self, name: Name, from: Source) {
        self.bind_by(Binder::Other, name, from);
    }

    pub fn bind_by(&mut self, binder: Binder, name: Name, from: Source) {
        self.usage(name).note_binder(binder);
        match self.home(name) {
            Home::Register(to) => {
                if Source(to) != from {
                    self.emit(Op::Move { to, from });
                }
                self.mark_bound(name.variable);
            }
            Home::Shared(to) => self.emit(Op::Store { to, from }),
        }
    }

    pub fn unbind(&mut self, name: Name) {
        self.usage(name).deleted = true;
        match self.home(name) {
            Home::Register(register) => {
                self.check_bound(name, register);
                self.emit(Op::Unbind { register });
            }
            Home::Shared(shared) => self.emit(Op::Delete {
                shared,
                variable: name.variable.0,
            }),
        }
    }

    fn own_register(&mut self, target: &Target) -> Option<Register> {
        match target.kind {
            TargetKind::Name(name) => match self.home(name) {
                Home::Register(register) => Some(register),
                Home::Shared(_) => None,
            },
            _ => None,
        }
    }

    /// Where to put a value that is then given to [`Builder::assign`].
    pub fn landing(&mut self, target: &Target) -> Register {
        self.own_register(target)
            .unwrap_or_else(|| self.temporary())
    }

    /// Stores a value, which is used up if it is a temporary.
    pub fn assign(&mut self, target: &Target, value: Source) {
        self.at(target.span, |this| match &target.kind {
            TargetKind::Name(name) => this.bind(*name, value),
            TargetKind::Subscript { object, index } => {
                let (object, key) = (this.operand(object), this.operand(index));
                this.emit(Op::SetItem { object, key, value });
            }
            TargetKind::Attribute { object, name } => {
                let (object, attribute) = (this.operand(object), this.attribute(name));
                this.emit(Op::SetAttribute {
                    object,
                    attribute,
                    value,
                });
            }
            TargetKind::Unpack { targets, star } => this.unpack(value, targets, *star),
        });
    }

    fn unpack(&mut self, from: Source, targets: &[Target], star: Option<usize>) {
        // Targets are bound from left to right, so only the variables at the front can be filled at
        // once.
        let mut landings: Vec<Source> = targets
            .iter()
            .map_while(|target| self.own_register(target).map(Source))
            .collect();
        landings.resize_with(targets.len(), || Source(self.temporary()));
        let registers = self.operands(landings.iter().copied());
        self.emit(match star {
            Some(star) => Op::UnpackStarred {
                from,
                targets: registers,
                star: star as u32,
            },
            None => Op::Unpack {
                from,
                targets: registers,
            },
        });
        for (target, landing) in targets.iter().zip(landings) {
            self.assign(target, landing);
        }
    }

    pub fn delete(&mut self, target: &Target) {
        self.at(target.span, |this| match &target.kind {
            TargetKind::Name(name) => this.unbind(*name),
            TargetKind::Subscript { object, index } => {
                let (object, key) = (this.operand(object), this.operand(index));
                this.emit(Op::DeleteItem { object, key });
            }
            TargetKind::Attribute { object, name } => {
                let (object, attribute) = (this.operand(object), this.attribute(name));
                this.emit(Op::DeleteAttribute { object, attribute });
            }
            TargetKind::Unpack { targets, .. } => {
                targets.iter().for_each(|target| this.delete(target))
            }
        });
    }

    /// `target <op>= value`. Without `in_place` it is `target = target <op> value`.
    pub fn update(&mut self, target: &Target, op: check::BinaryOp, in_place: bool, value: &Expr) {
        let may_join_text = op == check::BinaryOp::Add
            && !matches!(value.kind, ExprKind::Constant(Constant::Int(_)));
        match &target.kind {
            TargetKind::Name(name) => {
                let left = self.read_in_place(*name).unwrap_or_else(|| {
                    let copy = self.temporary();
                    self.read(*name, copy);
                    copy
                });
                let right = self.operand(value);
                if may_join_text && let Home::Shared(shared) = self.home(*name) {
                    self.emit(Op::Release {
                        shared,
                        left,
                        right,
                    });
                }
                self.arithmetic(op, in_place, left, Source(left), right);
                self.bind(*name, Source(left));
            }
            TargetKind::Subscript { object, index } => {
                let (object, key, left) =
                    (self.operand(object), self.operand(index), self.temporary());
                self.at(target.span, |this| {
                    this.emit(Op::GetItem {
                        to: left,
                        object,
                        key,
                    })
                });
                let right = self.operand(value);
                if may_join_text {
                    self.emit(Op::ReleaseItem {
                        object,
                        key,
                        left,
                        right,
                    });
                }
                self.arithmetic(op, in_place, left, Source(left), right);
                self.emit(Op::SetItem {
                    object,
                    key,
                    value: Source(left),
                });
            }
            TargetKind::Attribute { object, name } => {
                let (object, attribute, left) =
                    (self.operand(object), self.attribute(name), self.temporary());
                self.at(target.span, |this| {
                    this.emit(Op::GetAttribute {
                        to: left,
                        object,
                        attribute,
                    })
                });
                let right = self.operand(value);
                self.arithmetic(op, in_place, left, Source(left), right);
                self.emit(Op::SetAttribute {
                    object,
                    attribute,
                    value: Source(left),
                });
            }
            TargetKind::Unpack { .. } => {
                unreachable!("the checker refuses an augmented assignment that unpacks")
            }
        }
    }
}
