//! The methods of `str` that give a string, on a text or on an unknown string.

use std::borrow::Cow;

use super::arguments::Args;
use super::loss::{Cause, Loss, Sort};
use super::value::{Atom, MAX_ATOMS, Value};
use super::{At, Flow};
use crate::grade::text::names::{Side, untouched};
use crate::grade::text::replace::{Rewrite, replace};
use crate::grade::text::strings::{self, Casing, Padding};
use crate::grade::text::{Makeup, Text, Texts};

const BOTH: &[Side] = &[Side::Start, Side::End];

/// A string that an operation works on.
#[derive(Clone, Copy)]
pub(super) enum Subject<'t> {
    Known(&'t Text),
    Lost(Loss),
}

impl<'t> Subject<'t> {
    /// Those of a value's atoms that may be strings.
    pub(super) fn all(value: &'t Value) -> impl Iterator<Item = Self> {
        value.atoms().iter().filter_map(|atom| match atom {
            Atom::Str(text) => Some(Self::Known(text)),
            Atom::Unknown(loss) => Some(Self::Lost(*loss)),
            _ => None,
        })
    }

    pub(super) fn text(self) -> Option<&'t Text> {
        match self {
            Self::Known(text) => Some(text),
            Self::Lost(_) => None,
        }
    }

    pub(super) fn exact(self) -> Option<Cow<'t, str>> {
        self.text()?.exact()
    }

    pub(super) fn makeup(self) -> Makeup {
        self.text().map_or(Makeup::ANY, Makeup::of)
    }

    /// An operation's result. If that is unknown, the cause is the first loss on the way to it.
    pub(super) fn gives(self, texts: Texts, cause: Cause, at: At) -> Value {
        match (texts, self) {
            (Some(texts), _) => texts.into_iter().map(Atom::Str).collect(),
            (None, Self::Lost(loss)) => loss.giving(Sort::Text),
            (None, Self::Known(text)) if text.exact().is_some() => {
                Loss::new(at.span, Cause::Unmodelled).giving(Sort::Text)
            }
            (None, Self::Known(_)) => Loss::new(at.span, cause).giving(Sort::Text),
        }
    }

    /// The same for an operation that only takes characters out.
    fn thinned(self, operation: impl FnOnce(&Text) -> Texts, at: At) -> Value {
        let texts = self.text().and_then(operation);
        self.gives(
            texts.or_else(|| self.makeup().thinned().texts()),
            Cause::Cut,
            at,
        )
    }
}

impl Flow<'_> {
    pub(super) fn str_method(
        &mut self,
        subject: Subject,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        if self.is_coarse && subject.text().and_then(Text::as_literal).is_none() {
            return None;
        }
        let plainly = |texts| subject.gives(texts, Cause::Unmodelled, at);
        if let Some(casing) = Casing::of_method(name) {
            return Some(plainly(
                subject
                    .text()
                    .and_then(|text| strings::change_case(text, casing)),
            ));
        }
        Some(match (name, &args.positional[..]) {
            ("format", _) => self.format(subject.text()?, args, at),
            ("split" | "rsplit" | "splitlines" | "partition" | "rpartition", _) => {
                return self.split(subject, name, args, at);
            }
            ("replace", [old, new, ..]) if args.names_only(&["count"]) => {
                let count = self.argument(args, Some(2), Some("count"), &Atom::Int(-1).into(), at);
                self.replace(subject, [old, new], count.as_int(), at)?
            }
            _ if !args.names_only(&[]) => return None,
            ("startswith" | "endswith" | "count" | "find" | "rfind" | "index" | "rindex", _) => {
                Value::NUMBER
            }
            (_, []) if name.starts_with("is") => Value::NUMBER,
            ("join", [iterable]) => self.join(subject, iterable, at),
            ("strip" | "lstrip" | "rstrip", sets) => {
                let sides = match name {
                    "lstrip" => &BOTH[..1],
                    "rstrip" => &BOTH[1..],
                    _ => BOTH,
                };
                let strip = |set: &Atom| match set {
                    Atom::None => subject.thinned(|text| strings::strip(text, sides, None), at),
                    _ => {
                        subject.thinned(|text| strings::strip(text, sides, Some(&set.exact()?)), at)
                    }
                };
                sets.first()
                    .unwrap_or(&Value::NONE)
                    .atoms()
                    .iter()
                    .map(strip)
                    .collect()
            }
            ("removeprefix" | "removesuffix", [affixes]) => {
                let remove = match name {
                    "removeprefix" => strings::remove_prefix,
                    _ => strings::remove_suffix,
                };
                let without =
                    |affix: &Atom| subject.thinned(|text| remove(text, &affix.exact()?), at);
                affixes.atoms().iter().map(without).collect()
            }
            ("zfill" | "ljust" | "rjust" | "center", [width, fill @ ..]) => {
                let padding = Padding {
                    sides: match name {
                        "center" => BOTH,
                        "ljust" => &BOTH[1..],
                        _ => &BOTH[..1],
                    },
                    fill: match fill {
                        [fill, ..] => fill.exact()?.parse().ok()?,
                        [] if name == "zfill" => '0',
                        [] => ' ',
                    },
                    width: width.as_int(),
                    is_numeric: name == "zfill",
                };
                plainly(subject.text().and_then(|text| strings::pad(text, padding)))
            }
            _ => return None,
        })
    }

    fn replace(
        &mut self,
        subject: Subject,
        [olds, news]: [&Value; 2],
        count: Option<i64>,
        at: At,
    ) -> Option<Value> {
        let pairs = olds.atoms().len() * news.atoms().len();
        if pairs > MAX_ATOMS {
            return None;
        }
        self.heap.work += pairs;
        self.heap.toil += pairs * subject.text().map_or(0, Text::weight);
        let replace_one = |old: Subject, new: Subject| {
            let (old, rewrite) = (old.exact(), Rewrite::putting(new.makeup()));
            let texts = match (&old, new.exact(), subject.text()) {
                (Some(old), Some(new), text) => replace(text, old, &new, count),
                (Some(old), None, Some(text)) if !old.contains('/') && !old.is_empty() => rewrite
                    .of_names(text, false, |ending, is_whole| {
                        (!is_whole || ending.contains(&**old)).then(|| untouched(ending, old).len())
                    }),
                _ => None,
            };
            let texts = texts.or_else(|| rewrite.of(subject.makeup()).texts());
            match (subject, new) {
                (Subject::Known(_), Subject::Lost(loss)) => loss.joined().giving(Sort::Text),
                _ if rewrite.new.slash && !subject.makeup().slash => {
                    subject.gives(texts, Cause::Slashes, at)
                }
                _ => subject.gives(texts, Cause::Cut, at),
            }
        };
        let with_old = |old| Subject::all(news).map(move |new| replace_one(old, new));
        Some(Subject::all(olds).flat_map(with_old).collect())
    }
}
