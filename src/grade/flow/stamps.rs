//! Dates and checksums. Their values are not known, but their usual spellings stay within one name.

use super::arguments::Args;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::{self, Makeup, Text, Texts};

/// The directives of `strftime` that give letters, digits, `-` and `:`, and never nothing.
const WORD_DIRECTIVES: &str = "aAbBdFfGHIjmMpRSTuUVwWyY";

/// What `strftime` makes of a format.
pub(super) fn spelt_date(format: &str) -> Texts {
    if !format.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return None;
    }
    let mut pieces = format.split('%');
    let mut texts = Text::computed(pieces.next()?)?;
    for piece in pieces {
        let piece = piece.strip_prefix('-').unwrap_or(piece);
        let after = piece.strip_prefix(|c| WORD_DIRECTIVES.contains(c))?;
        for next in [word()?.pop()?, Text::computed(after)?.pop()?] {
            texts = text::each(&texts, |text| text.concat(&next))?;
        }
    }
    Some(texts)
}

fn word() -> Texts {
    Makeup::default().texts()
}

impl Flow<'_> {
    /// The functions of `datetime` and `hashlib`.
    pub(super) fn stamp_function(&mut self, name: &str, args: &Args, at: At) -> Option<Value> {
        let made = match name.split_once('.')? {
            ("datetime", _) => Atom::Date,
            ("hashlib", _) => Atom::Hash,
            _ => return None,
        };
        // `file_digest` calls its second argument, and returns what that made.
        let maker = self.argument(args, Some(1), Some("digest"), &Value::Empty, at);
        let is_named = |atom: &Atom| match atom {
            Atom::Builtin(builtin) => builtin.name.starts_with("hashlib."),
            _ => matches!(atom, Atom::Str(_)),
        };
        if name == "hashlib.file_digest" && !maker.atoms().iter().all(is_named) {
            return None;
        }
        self.call_unknown(args, at);
        Some(made.into())
    }

    pub(super) fn stamp_method(
        &mut self,
        stamp: &Atom,
        name: &str,
        args: &Args,
        at: At,
    ) -> Option<Value> {
        let strings = |texts| Value::of_texts(texts, Atom::Str, at.span);
        Some(match (stamp, name, &args.positional[..]) {
            (Atom::Date, "astimezone" | "date" | "replace" | "time", _) => Atom::Date.into(),
            // The separator could be a slash.
            (Atom::Date, "isoformat", []) if args.names_only(&["timespec"]) => {
                Atom::Str(Text::name()).into()
            }
            _ if !args.names_only(&[]) => return None,
            (Atom::Date, "strftime", [formats]) => {
                self.heap.toil += 8 * formats.text_weight();
                let spell = |format: &Atom| strings(format.exact().and_then(|it| spelt_date(&it)));
                formats.atoms().iter().map(spell).collect()
            }
            (
                Atom::Date,
                "timestamp" | "toordinal" | "total_seconds" | "weekday" | "isoweekday",
                [],
            ) => Value::NUMBER,
            (Atom::Hash, "hexdigest", []) => strings(word()),
            (Atom::Hash, "copy", []) => Atom::Hash.into(),
            _ => return None,
        })
    }
}
