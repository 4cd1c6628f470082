//! What a test says about a variable, so that `if name.endswith(".py")` narrows `*` to `*.py`, and
//! `if name.isidentifier()` makes one name of any string.

use super::heap::{Hazard, Kind};
use super::instances::class_test;
use super::loss::Sort;
use super::value::{Atom, MAX_ATOMS, Value};
use super::{At, Flow, matches};
use crate::check::{Arguments, BoolOp, CompareOp, Constant, Expr, ExprKind, UnaryOp};
use crate::grade::text::strings::{self, Test};
use crate::grade::text::{Makeup, Text};

/// The methods that are true only of a string of letters, digits and the like.
const WORD_TESTS: [&str; 6] = [
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "isidentifier",
    "isnumeric",
];

const MAX_RECORDS: usize = 16;

/// What is known of a value that has passed a test.
enum Fact {
    /// It passes the test with one of these strings.
    Passes(Test, Value),
    /// The same, if it is a `Path`, of its last name.
    PathEndsWith(Value),
    /// It is one of these, if it is of this sort.
    IsAmong(Sort, Value),
    IsNotEmpty,
}

impl Fact {
    /// What is left of an atom.
    fn narrowed(&self, atom: &Atom) -> Value {
        let passing = |text: &Text, test, operands: &Value, kind: fn(Text) -> Atom| {
            let each = operands
                .atoms()
                .iter()
                .map(|operand| Some(strings::passing(text, test, &operand.exact()?)));
            Some(
                each.collect::<Option<Vec<_>>>()?
                    .into_iter()
                    .flatten()
                    .map(kind)
                    .collect(),
            )
        };
        let is_dots = atom.as_literal().is_none()
            && atom
                .exact()
                .is_some_and(|text| !Makeup::of_str(&text).is_proper() && !text.contains('/'));
        let narrowed = match (self, atom) {
            (Self::Passes(test, operands), Atom::Str(text)) => {
                passing(text, *test, operands, Atom::Str)
            }
            (Self::Passes(Test::Equals, operands), Atom::Unknown(_)) => {
                // The program has not spelt out this path, so the gate does not judge it.
                let computed = |operand: &Atom| match operand {
                    Atom::Str(text) => Some(Atom::Str(
                        text.as_literal()
                            .map_or(Some(text.clone()), |text| Text::computed(text)?.pop())?,
                    )),
                    _ => None,
                };
                operands.atoms().iter().map(computed).collect()
            }
            (Self::PathEndsWith(operands), Atom::Path(text)) => {
                passing(text, Test::EndsWith, operands, Atom::Path)
            }
            (Self::IsAmong(sort, value), Atom::Unknown(_)) if sort.admits(atom) => {
                Some(value.clone())
            }
            (Self::IsAmong(_, value), _) if is_dots && !value.covers(atom) => Some(Value::Empty),
            (Self::IsNotEmpty, _)
                if is_dots && atom.exact().is_some_and(|text| text.is_empty()) =>
            {
                Some(Value::Empty)
            }
            _ => None,
        };
        narrowed.unwrap_or_else(|| atom.clone().into())
    }

    fn cost(&self) -> usize {
        match self {
            Self::Passes(_, operands) | Self::PathEndsWith(operands) => operands.atoms().len(),
            _ => 1,
        }
    }

    fn among(sort: Sort, makeup: Makeup) -> Option<Self> {
        Some(Self::IsAmong(
            sort,
            makeup.texts()?.into_iter().map(Atom::Str).collect(),
        ))
    }
}

impl<'a> Flow<'a> {
    /// Evaluates a test, and says whether it may be assumed: it may not if it assigns a variable.
    pub(super) fn test(&mut self, test: &'a Expr) -> bool {
        let before = self.variables.mark();
        self.eval(test);
        self.variables.mark() == before
    }

    /// Keeps what a variable is compared with, for when the comparison is assumed.
    pub(super) fn remember_operand(&mut self, operand: &Value, at: At) {
        self.operands
            .insert((self.frame, at.expression), operand.clone());
    }

    pub(super) fn operand(&self, test: &Expr) -> Option<Value> {
        self.operands.get(&(self.frame, test.id.0)).cloned()
    }

    /// `then if test else orelse`.
    pub(super) fn conditional(&mut self, test: &'a Expr, arms: [&'a Expr; 2], at: At) -> Value {
        let (may_assume, mut outcomes) = (self.test(test), Vec::new());
        let mut result = Value::Empty;
        for (arm, is_true) in arms.into_iter().zip([true, false]) {
            if is_true && self.is_never_true(test) {
                continue;
            }
            let start = self.variables.mark();
            if may_assume {
                self.assume(test, is_true);
            }
            let assumed = self.variables.mark();
            result.join(&self.eval(arm));
            if self.variables.mark() == assumed {
                self.variables.forget(start);
            }
            outcomes.push(self.variables.take_branch(start));
        }
        self.join_branches(outcomes, at.span);
        result
    }

    /// Narrows the variables, given that a test which has just been evaluated was true, or false.
    pub(super) fn assume(&mut self, test: &'a Expr, is_true: bool) {
        self.descend(test.span, |flow| match &test.kind {
            _ if flow.is_coarse => {}
            _ if let Some(arguments) = class_test(test) => {
                _ = flow.assume_instance(arguments, is_true)
            }
            ExprKind::Unary {
                op: UnaryOp::Not,
                operand,
            } => flow.assume(operand, !is_true),
            ExprKind::Bool { op, operands } if (*op == BoolOp::And) == is_true => {
                operands
                    .iter()
                    .for_each(|operand| flow.assume(operand, is_true));
            }
            ExprKind::Bool { operands, .. } => {
                let outcomes = Vec::from_iter(operands.iter().map(|operand| {
                    let mark = flow.variables.mark();
                    flow.assume(operand, is_true);
                    flow.variables.take_branch(mark)
                }));
                flow.join_branches(outcomes, test.span);
            }
            _ => {
                if let Some((subject, fact)) = flow.fact(test, is_true) {
                    flow.narrow(subject, fact, test.into());
                }
            }
        });
    }

    /// What a plain test says, and of which expression.
    fn fact(&mut self, test: &'a Expr, is_true: bool) -> Option<(&'a Expr, Fact)> {
        let (left, op, right) = match &test.kind {
            ExprKind::Name(_) if is_true => return Some((test, Fact::IsNotEmpty)),
            ExprKind::Call { callee, args } if is_true => {
                return self.fact_of_call(test, callee, args);
            }
            ExprKind::Compare { left, rest } if let [(op, right)] = &rest[..] => {
                (&**left, *op, right)
            }
            _ => return None,
        };
        let operand = self.operand(test)?;
        match (op, is_true) {
            (CompareOp::Eq, true) | (CompareOp::NotEq, false) => {
                Some((left, Fact::Passes(Test::Equals, operand)))
            }
            (CompareOp::In, true) | (CompareOp::NotIn, false) => match &operand {
                // `in` finds any stretch of a string, not only its characters.
                Value::One(Atom::Str(text)) => {
                    Some((left, Fact::among(Sort::Any, Makeup::of(text).thinned())?))
                }
                _ if operand.any(|atom| !matches!(atom, Atom::Object(_))) => None,
                _ => Some((
                    left,
                    Fact::Passes(Test::Equals, self.elements(&operand, test.into())),
                )),
            },
            (CompareOp::In, false) | (CompareOp::NotIn, true) if matches!(&left.kind, ExprKind::Constant(Constant::Str(text)) if &**text == "/") => {
                Some((right, Fact::among(Sort::Text, Makeup::ANY.without('/'))?))
            }
            (CompareOp::IsNot, true) | (CompareOp::Is, false) if operand == Value::NONE => {
                self.fact(left, true).filter(|(_, fact)| {
                    matches!(fact, Fact::IsAmong(Sort::Any, _))
                        && matches!(left.kind, ExprKind::Call { .. })
                })
            }
            _ => None,
        }
    }

    fn fact_of_call(
        &mut self,
        test: &Expr,
        callee: &'a Expr,
        args: &'a Arguments,
    ) -> Option<(&'a Expr, Fact)> {
        let ExprKind::Attribute { object, name } = &callee.kind else {
            return None;
        };
        if WORD_TESTS.contains(&&**name) {
            return Some((object, Fact::among(Sort::Text, Makeup::default())?));
        }
        let is_named = |name: Option<&str>| name != Some("flags");
        if args.positional.iter().any(|arg| arg.starred)
            || args
                .keywords
                .iter()
                .any(|arg| is_named(arg.name.as_deref()))
        {
            return None;
        }
        let operand = self.operand(test)?;
        let relation = match (&**name, &args.positional[..]) {
            ("startswith", [_]) => Test::StartsWith,
            ("endswith", [_]) => Test::EndsWith,
            ("match" | "fullmatch" | "search", [subject] | [_, subject, ..]) => {
                let is_whole =
                    operand.loss().is_none() && matches::all(&operand).all(|found| found.is_whole);
                let texts = matches::all(&operand)
                    .map(|found| found.group_or(0, &Value::Empty))
                    .collect::<Value>();
                return (is_whole && texts.loss().is_none())
                    .then_some((&subject.value, Fact::IsAmong(Sort::Any, texts)));
            }
            _ => return None,
        };
        let tuples = operand.filter(Atom::is_reference);
        let operands = self
            .elements(&tuples, test.into())
            .or(&operand.filter(|atom| !atom.is_reference()));
        Some((object, Fact::Passes(relation, operands)))
    }

    /// The part of a subject that may equal some value.
    pub(super) fn equal_to(&mut self, subject: &Value, wanted: Value) -> Value {
        let fact = Fact::Passes(Test::Equals, wanted);
        let cost = subject.atoms().len() * fact.cost();
        if self.is_coarse || cost > MAX_ATOMS {
            return subject.clone();
        }
        self.heap.work += cost;
        let narrowed = subject.atoms().iter().map(|atom| fact.narrowed(atom));
        narrowed.collect::<Value>().or(&self.impostors(subject))
    }

    /// Narrows a variable, given that it equals one of some strings.
    pub(super) fn assume_among(&mut self, subject: &Expr, texts: Value, at: At) {
        if !self.is_coarse {
            self.narrow(subject, Fact::Passes(Test::Equals, texts), at);
        }
    }

    /// What else a value may be that has passed for a string.
    fn impostors(&mut self, value: &Value) -> Value {
        match value.loss().filter(|loss| loss.sort == Sort::Any) {
            Some(loss) => {
                let culprits = self.heap.culprits(Hazard::Impostor);
                let unknown = culprits.loss().map(|_| loss.giving(Sort::Any));
                unknown.unwrap_or(culprits)
            }
            None => Value::Empty,
        }
    }

    /// Applies a fact to a variable, to the name or the suffix of its path, or to a field of its record.
    fn narrow(&mut self, subject: &Expr, fact: Fact, at: At) -> Option<()> {
        let (owner, field) = match &subject.kind {
            ExprKind::Attribute { object, name } => (&**object, Some(&**name)),
            ExprKind::Subscript { object, index }
                if let ExprKind::Constant(Constant::Str(key)) = &index.kind =>
            {
                (&**object, Some(&**key))
            }
            _ => (subject, None),
        };
        let ExprKind::Name(name) = owner.kind else {
            return None;
        };
        let now = self
            .own_value(name)
            .filter(|now| now.atoms().len() * fact.cost() <= MAX_ATOMS)?;
        self.heap.work += now.atoms().len() * fact.cost();
        let apply = |fact: &Fact, value: &Value| {
            value
                .atoms()
                .iter()
                .map(|atom| fact.narrowed(atom))
                .collect::<Value>()
        };
        let narrowed = match (field, fact) {
            (None, fact) => apply(&fact, &now).or(&self.impostors(&now)),
            (Some("name" | "suffix"), Fact::Passes(Test::Equals | Test::EndsWith, operands)) => {
                apply(&Fact::PathEndsWith(operands), &now)
            }
            // Each test leaves the variable one more record that it may hold.
            (Some(_), _) if now.atoms().len() > MAX_RECORDS => return None,
            (Some(field), fact) => {
                let narrow_one = |atom: &Atom| match *atom {
                    Atom::Object(record) if matches!(self.heap.kind(record), Kind::Record(known) if known.contains(&field)) =>
                    {
                        let site = self.site(at, 0);
                        let change =
                            |value: &Value| match value.atoms().len() * fact.cost() <= MAX_ATOMS {
                                true => apply(&fact, value),
                                false => value.clone(),
                            };
                        self.heap
                            .narrowed_record(site, record, field, change, at.span)
                    }
                    _ => atom.clone().into(),
                };
                now.atoms().iter().map(narrow_one).collect()
            }
        };
        if narrowed != now {
            self.variables.set(name.variable, narrowed);
        }
        Some(())
    }
}
