//! `match`. A pattern tests a register and jumps away if it fails. What it captures waits in
//! temporaries, since a case that fails halfway must bind nothing.

use foldhash::HashMap;

use super::Builder;
use super::builder::Label;
use crate::check::{Case, Constant, Expr, Name, Pattern, PatternKind, Symbol, VarId};
use crate::runtime::code::{Op, Operands, Register, Source};
use crate::runtime::value::{Collection, Comparison};

/// One try of a pattern.
#[derive(Clone, Copy)]
struct Trial<'c> {
    subject: Register,
    otherwise: Label,
    /// Where each name's value waits.
    captures: &'c HashMap<VarId, Register>,
}

impl Builder<'_, '_> {
    pub fn match_statement(&mut self, subject: &Expr, cases: &[Case]) {
        // A copy, since a case whose guard fails may have rebound the variable.
        let (subject, end) = (self.computed(subject), self.label());
        for case in cases {
            let otherwise = self.label();
            self.perhaps(|this| {
                this.at(case.pattern.span, |this| {
                    this.case_pattern(&case.pattern, subject, otherwise)
                });
                if let Some(guard) = &case.guard {
                    this.branch(guard, false, otherwise);
                }
                this.statements(&case.body);
            });
            self.emit(Op::Jump { target: end });
            self.place(otherwise);
        }
        self.place(end);
    }

    fn case_pattern(&mut self, pattern: &Pattern, subject: Register, otherwise: Label) {
        let names = captured_by(pattern);
        let captures = &names
            .iter()
            .map(|name| (name.variable, self.temporary()))
            .collect();
        let trial = Trial {
            subject,
            otherwise,
            captures,
        };
        self.pattern(pattern, trial);
        for name in names {
            self.bind(name, Source(captures[&name.variable]));
        }
    }

    fn pattern(&mut self, pattern: &Pattern, trial: Trial) {
        let (left, target) = (Source(trial.subject), trial.otherwise);
        self.at(pattern.span, |this| match &pattern.kind {
            PatternKind::Value(value) => {
                let right = this.operand(value);
                this.emit(Op::JumpIfCompare {
                    when: false,
                    op: Comparison::Eq,
                    left,
                    right,
                    target,
                });
            }
            PatternKind::Singleton(constant) => {
                let right = this.pass.literals.constant(constant);
                this.emit(Op::JumpIfIs {
                    when: false,
                    left,
                    right,
                    target,
                });
            }
            PatternKind::As { pattern, name } => {
                if let Some(pattern) = pattern {
                    this.pattern(pattern, trial);
                }
                if let Some(name) = name {
                    let to = trial.captures[&name.variable];
                    this.emit(Op::Copy { to, from: left });
                }
            }
            PatternKind::Or(alternatives) => {
                let matched = this.label();
                for alternative in alternatives {
                    let otherwise = this.label();
                    this.perhaps(|this| this.pattern(alternative, Trial { otherwise, ..trial }));
                    this.emit(Op::Jump { target: matched });
                    this.place(otherwise);
                }
                this.emit(Op::Jump { target });
                this.place(matched);
            }
            PatternKind::Sequence { items, star } => this.sequence_pattern(items, *star, trial),
            PatternKind::Mapping { entries, rest } => this.mapping_pattern(entries, *rest, trial),
            PatternKind::Class {
                class,
                positional,
                keywords,
            } => this.class_pattern(class, positional, keywords, trial),
        });
    }

    /// Matches each pattern against a register of its own, from `first` on.
    fn parts<'p>(
        &mut self,
        parts: impl Iterator<Item = &'p Pattern>,
        first: Register,
        trial: Trial,
    ) {
        for (subject, part) in (first..).zip(parts) {
            self.pattern(part, Trial { subject, ..trial });
        }
    }

    /// The first of `count` new temporaries.
    fn temporaries(&mut self, count: usize) -> Register {
        let first = self.top;
        (0..count).for_each(|_| _ = self.temporary());
        first
    }

    fn expect(&mut self, kind: Collection, least: usize, is_exact: bool, trial: Trial) {
        self.emit(Op::JumpUnlessCollection {
            kind,
            is_exact,
            subject: trial.subject,
            least: least as u32,
            target: trial.otherwise,
        });
    }

    fn sequence_pattern(&mut self, items: &[Pattern], star: Option<usize>, trial: Trial) {
        let least = items.len() - usize::from(star.is_some());
        self.expect(Collection::Sequence, least, star.is_none(), trial);
        if let Some(star) = star.filter(|&star| is_wildcard(&items[star])) {
            // By index, so that `[first, *_]` does not copy a long list.
            let subject = self.temporary();
            for (position, item) in items.iter().enumerate().filter(|it| !is_wildcard(it.1)) {
                let index = position as i64
                    - if position > star {
                        items.len() as i64
                    } else {
                        0
                    };
                let key = self.pass.literals.constant(&Constant::Int(index));
                self.emit(Op::GetItem {
                    to: subject,
                    object: Source(trial.subject),
                    key,
                });
                self.pattern(item, Trial { subject, ..trial });
            }
        } else if !items.is_empty() {
            // Unpacking uses up a temporary, and the subject may be needed again.
            let first = self.temporaries(items.len());
            self.emit(Op::Copy {
                to: first,
                from: Source(trial.subject),
            });
            let (from, targets) = (Source(first), self.operands((first..self.top).map(Source)));
            self.emit(match star {
                Some(star) => Op::UnpackStarred {
                    from,
                    targets,
                    star: star as u32,
                },
                None => Op::Unpack { from, targets },
            });
            self.parts(items.iter(), first, trial);
        }
    }

    fn mapping_pattern(&mut self, entries: &[(Expr, Pattern)], rest: Option<Name>, trial: Trial) {
        self.expect(Collection::Mapping, entries.len(), false, trial);
        let keys: Vec<Source> = entries.iter().map(|(key, _)| self.operand(key)).collect();
        let (first, operands) = (self.temporaries(keys.len()), self.operands(keys.clone()));
        self.emit(Op::MatchKeys {
            first,
            subject: trial.subject,
            keys: operands,
            target: trial.otherwise,
        });
        self.parts(entries.iter().map(|(_, value)| value), first, trial);
        if let Some(rest) = rest {
            let (dict, items) = (trial.captures[&rest.variable], Operands::NONE);
            self.emit(Op::MakeDict { to: dict, items });
            self.emit(Op::Merge {
                dict,
                from: Source(trial.subject),
            });
            let object = Source(dict);
            for key in keys {
                self.emit(Op::DeleteItem { object, key });
            }
        }
    }

    fn class_pattern(
        &mut self,
        class: &Expr,
        positional: &[Pattern],
        keywords: &[(Symbol, Pattern)],
        trial: Trial,
    ) {
        let first = self.computed(class);
        self.temporaries(positional.len() + keywords.len());
        let names = self.names(keywords.iter().map(|(name, _)| &**name));
        self.emit(Op::MatchClass {
            class: first,
            subject: trial.subject,
            positional: positional.len() as u32,
            names,
            target: trial.otherwise,
        });
        let parts = positional.iter().chain(keywords.iter().map(|it| &it.1));
        self.parts(parts, first + 1, trial);
    }
}

fn is_wildcard(pattern: &Pattern) -> bool {
    matches!(
        pattern.kind,
        PatternKind::As {
            pattern: None,
            name: None
        }
    )
}

fn captured_by(pattern: &Pattern) -> Vec<Name> {
    let (mut names, mut pending) = (Vec::new(), vec![pattern]);
    while let Some(pattern) = pending.pop() {
        match &pattern.kind {
            PatternKind::Value(_) | PatternKind::Singleton(_) => {}
            PatternKind::As { pattern, name } => {
                names.extend(*name);
                pending.extend(pattern.as_deref());
            }
            // All of them bind the same names.
            PatternKind::Or(alternatives) => pending.extend(alternatives.first()),
            PatternKind::Sequence { items, .. } => pending.extend(items),
            PatternKind::Mapping { entries, rest } => {
                names.extend(*rest);
                pending.extend(entries.iter().map(|(_, value)| value));
            }
            PatternKind::Class {
                positional,
                keywords,
                ..
            } => pending.extend(positional.iter().chain(keywords.iter().map(|it| &it.1))),
        }
    }
    names
}
