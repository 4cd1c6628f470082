//! Lists of a text's pieces: `split`, `partition` and `Path.parts`, and putting such lists together again.
//!
//! `"src/**/*.py".split("/")` has no known length, so the list remembers the text that it was made of.
//! While nothing changes it, `[1:]` is the list of `**/*.py`, and `[-1]` is `*.py`.

use super::arguments::Args;
use super::heap::Kind;
use super::loss::{Cause, Loss, Sort};
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::names::Side;
use crate::grade::text::pieces::{self, Halves};
use crate::grade::text::replace::replace;
use crate::grade::text::{self, Makeup, Text, Texts, paths};

impl Flow<'_> {
    pub(super) fn split(
        &mut self,
        subject: Subject,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        if !args.names_only(&["sep", "maxsplit"]) {
            return None;
        }
        let separator = self.argument(args, Some(0), Some("sep"), &Value::NONE, at);
        let limit = self.argument(args, Some(1), Some("maxsplit"), &Atom::Int(-1).into(), at);
        let is_default = separator == Value::NONE;
        // The argument of `splitlines` is a flag.
        let (separator, limit) = (
            separator.exact().filter(|_| name != "splitlines"),
            limit.as_int(),
        );
        let is_known = is_default || separator.is_some();
        let is_partition = name.ends_with("partition");
        let kind = if is_partition {
            Kind::Tuple
        } else {
            Kind::List
        };
        let gives = |texts| subject.gives(texts, Cause::Cut, at);

        if let (Some(text), Some(limit), true) = (subject.text(), limit, is_known)
            && let Some(exact) = text.exact()
            && let Some(found) =
                pieces::split(&exact, name, separator.as_deref(), limit.try_into().ok())
        {
            let items = Vec::from_iter(found.into_iter().map(|piece| match text.as_literal() {
                Some(_) => piece.into(),
                None => gives(Text::computed(piece)),
            }));
            return Some(self.heap.sequence(self.site(at, 0), kind, &items, at.span));
        }
        let side = if name.starts_with('r') {
            Side::End
        } else {
            Side::Start
        };
        let character = separator
            .as_deref()
            .and_then(|text| text.parse::<char>().ok());
        Some(match (separator.as_deref(), character, limit) {
            (Some(separator), _, _) if is_partition || limit == Some(1) => {
                let Halves { head, tail, whole } = pieces::halves(subject.text(), separator, side);
                let [head, tail, whole, between, none] = [
                    head,
                    tail,
                    whole,
                    Text::computed(separator),
                    Text::computed(""),
                ]
                .map(gives);
                let ways = match side {
                    _ if !is_partition => [vec![head, tail], vec![whole]],
                    Side::Start => [vec![head, between, tail], vec![whole, none.clone(), none]],
                    Side::End => [vec![head, between, tail], vec![none.clone(), none, whole]],
                };
                let possible = ways
                    .iter()
                    .filter(|items| !items.iter().any(Value::is_empty));
                possible
                    .map(|items| self.heap.sequence(self.site(at, 0), kind, items, at.span))
                    .collect()
            }
            (_, Some(separator), Some(..0)) => {
                let elements = gives(pieces::pieces(subject.text(), separator));
                match subject.text() {
                    Some(text) => self.pieces_of(text, separator, kind, &elements, at),
                    None => self.collection(&elements, at),
                }
            }
            _ => self.collection(&gives(subject.makeup().thinned().texts()), at),
        })
    }

    fn pieces_of(
        &mut self,
        text: &Text,
        separator: char,
        kind: Kind,
        elements: &Value,
        at: At,
    ) -> Value {
        let (site, whole) = (
            self.site(at, separator as usize),
            Atom::Str(text.clone()).into(),
        );
        self.heap
            .pieces(site, kind, (separator, &whole), elements, at.span)
    }

    /// `path.parts`.
    pub(super) fn path_parts(&mut self, path: &Text, at: At) -> Value {
        let gives = |texts| Value::of_texts(texts, Atom::Str, at.span);
        if let Some(exact) = path.exact() {
            let names = exact.split('/').filter(|name| !matches!(*name, "" | "."));
            let parts = exact
                .starts_with('/')
                .then_some("/")
                .into_iter()
                .chain(names);
            let items = Vec::from_iter(parts.map(|part| gives(Text::computed(part))));
            return self
                .heap
                .sequence(self.site(at, 0), Kind::Tuple, &items, at.span);
        }
        let names = gives(pieces::pieces(Some(path), '/'));
        match path.has_an_empty_name() {
            true => self.collection(&names.or(&gives(Text::computed("/"))), at),
            false => self.pieces_of(path, '/', Kind::Tuple, &names, at),
        }
    }

    /// Applies an operation to the texts that a list is the pieces of.
    pub(super) fn with_whole(
        &mut self,
        list: usize,
        operation: impl Fn(&Text, char) -> Texts,
        at: At,
    ) -> Option<Value> {
        let (separator, whole) = self.heap.whole(list)?;
        let result = self.map_text(&whole, |text| operation(text, separator), Atom::Str, at);
        result.loss().is_none().then_some(result)
    }

    /// `separator.join(iterable)`.
    pub(super) fn join(&mut self, separator: Subject, iterable: &Value, at: At) -> Value {
        let between = match separator {
            Subject::Known(text) => Value::from(Atom::Str(text.clone())),
            Subject::Lost(loss) => return loss.joined().giving(Sort::Text),
        };
        if let Some(items) = self.common_items(iterable) {
            let only_text =
                |item: Value| item.filter(|atom| matches!(atom, Atom::Str(_) | Atom::Unknown(_)));
            let pieces = items
                .into_iter()
                .flat_map(|item| [between.clone(), only_text(item)]);
            return self.concat_all(&Vec::from_iter(pieces.skip(1)), at);
        }
        let exact = separator.exact();
        let join_one = |atom: &Atom| {
            if let (Atom::Object(list), Some(new)) = (atom, &exact) {
                let rejoin = |text: &Text, old: char| match new.parse() == Ok(old) {
                    true => Some(vec![text.clone()]),
                    false => replace(Some(text), &old.to_string(), new, Some(-1)),
                };
                if let Some(joined) = self.with_whole(*list, rejoin, at) {
                    return joined;
                }
            }
            let elements = self.elements(&atom.clone().into(), at);
            if let Some(loss) = elements.loss() {
                return loss.joined().giving(Sort::Text);
            }
            let (each, own) = (makeup(&elements), separator.makeup());
            let joined = Makeup {
                empty: true,
                dots_only: each.dots_only || (each.empty && own.dots_only),
                ..each.or(own)
            };
            let (texts, cause) = match exact.as_deref() {
                Some("/") if each.is_proper() => (some_names(false), Cause::Slashes),
                Some("/") if !each.slash => (None, Cause::Slashes),
                Some(text) if text.contains('\n') => (None, Cause::Unmodelled),
                _ => (joined.texts(), Cause::Unmodelled),
            };
            texts.map_or(Loss::new(at.span, cause).giving(Sort::Text), |texts| {
                texts.into_iter().map(Atom::Str).collect()
            })
        };
        iterable.atoms().iter().map(join_one).collect()
    }

    /// Joins paths to `start`, one for each argument from the `first`th on, as `join` does two.
    pub(super) fn join_paths(
        &mut self,
        start: Value,
        (args, first): (&Args, usize),
        join: fn(&Text, &Text) -> Texts,
        kind: fn(Text) -> Atom,
        at: At,
    ) -> Value {
        let plain = args
            .positional
            .iter()
            .skip(first)
            .map(|value| (value, false));
        let others = args
            .tail
            .iter()
            .map(|(value, is_starred)| (value, *is_starred));
        plain
            .chain(others)
            .fold(start, |path, (value, is_starred)| {
                if !is_starred {
                    return self.combine([&path, value], join, kind, at);
                }
                let below: Value = value
                    .atoms()
                    .iter()
                    .map(|atom| self.spread(atom, at))
                    .collect();
                let may_be_none =
                    below.any(|atom| atom.exact().is_some_and(|text| text.is_empty()));
                let joined = self.combine([&path, &below], join, kind, at);
                if may_be_none {
                    joined.or(&path)
                } else {
                    joined
                }
            })
    }

    /// What `os.path.join(*iterable)` adds to a folder. The empty text also stands for nothing.
    fn spread(&mut self, iterable: &Atom, at: At) -> Value {
        let as_it_is = |text: &Text, separator| {
            let is_plain =
                !text.has_an_empty_name() || text.exact().is_some_and(|text| text.is_empty());
            (separator == '/' && is_plain).then(|| vec![text.clone()])
        };
        if let Atom::Object(list) = iterable
            && let Some(path) = self.with_whole(*list, as_it_is, at)
        {
            return path;
        }
        let elements = self.elements(&iterable.clone().into(), at);
        let each = makeup(&elements);
        match elements.loss() {
            Some(loss) => loss.joined().giving(Sort::Text),
            None if each.slash || each.dots_only => at.unmodelled(),
            None => Value::of_texts(some_names(each.empty), Atom::Str, at.span),
        }
    }
}

pub(super) fn makeup(value: &Value) -> Makeup {
    let of_one = |atom: &Atom| match atom {
        Atom::Unknown(_) => Some(Makeup::ANY),
        _ => atom.as_path().map(Makeup::of),
    };
    value
        .atoms()
        .iter()
        .filter_map(of_one)
        .fold(Makeup::default(), Makeup::or)
}

/// Any number of proper names, or none, with slashes between them and maybe one after.
fn some_names(may_end_in_a_slash: bool) -> Texts {
    let (mut texts, none) = (vec![Text::names()], Text::derived(""));
    if may_end_in_a_slash {
        texts.extend(text::each(&texts, |names| paths::join(names, &none))?);
    }
    texts.push(none);
    Some(texts)
}
