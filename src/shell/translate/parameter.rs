//! The value of `$name` and `${name...}`, and the variables that a line may set.

use std::rc::Rc;

use super::text::Text;
use super::{Refusal, Result, Translator, python};

/// Variables that bash or a program that it starts would act on, or that cannot be set.
const SPECIAL: &str = "_ CDPATH DIRSTACK ENV EUID EXECIGNORE FUNCNAME GLOBIGNORE GROUPS HOME IFS LANG \
    LANGUAGE LINENO OLDPWD OPTIND PATH PIPESTATUS POSIXLY_CORRECT PPID PWD RANDOM SECONDS SHELLOPTS SRANDOM UID";
const SPECIAL_STARTS: [&str; 7] = ["BASH", "EPOCH", "HIST", "LC_", "LD_", "PERL", "PYTHON"];

/// How much of `text` is a variable's name.
pub fn name_length(text: &str) -> usize {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    match text.starts_with(|c: char| c.is_ascii_digit()) {
        true => 0,
        false => text.len() - rest.len(),
    }
}

impl Translator<'_> {
    pub(super) fn set(&mut self, name: &str, value: Text) -> Result<()> {
        if name_length(name) != name.len()
            || SPECIAL.split(' ').any(|special| special == name)
            || SPECIAL_STARTS.iter().any(|start| name.starts_with(start))
        {
            let message = format!("setting `{name}` cannot be translated");
            return Err(Refusal::new("a special variable", message));
        }
        self.shell.variables.insert(name.to_owned(), Rc::new(value));
        Ok(())
    }

    /// The value of what stands between `${` and `}`.
    pub(super) fn parameter(&mut self, inside: &str) -> Result<Text> {
        let (name, operation) = inside.split_at(name_length(inside));
        let odd = || {
            Refusal::new(
                "an expansion",
                format!("`${{{inside}}}` cannot be translated"),
            )
        };
        let value = match (self.shell.variables.get(name), self.home) {
            (Some(value), _) => Text::clone(value),
            (None, Some(home)) if name == "HOME" => home.into(),
            _ if name.is_empty() => return Err(odd()),
            _ => {
                let message = format!(
                    "`${name}` cannot be translated, since the line is not sure to have set it"
                );
                return Err(Refusal::new("a variable from outside the line", message));
            }
        };
        self.charge(value.python().len().saturating_mul(operation.len().max(1)))?;
        match operation {
            "" => Ok(value),
            _ => Operation::read(operation)
                .map(|how| how.apply(&value))
                .ok_or_else(odd),
        }
    }
}

/// The operations whose pattern is plain text, with a `*` on its far side at most.
enum Operation<'a> {
    /// `%end`
    DropEnd(&'a str),
    /// `#start`
    DropStart(&'a str),
    /// `%mark*`, and `%%mark*` for the first mark
    Before { mark: &'a str, is_last: bool },
    /// `#*mark`, and `##*mark` for the last mark
    After { mark: &'a str, is_last: bool },
    /// `/old/new`, and `//old/new` for all
    Replace {
        old: &'a str,
        new: &'a str,
        all: bool,
    },
}

impl<'a> Operation<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let plain = |text: &'a str| {
            let is_plain = |c: char| c.is_alphanumeric() || "._-/ +=:@".contains(c);
            Some(text).filter(|text| !text.is_empty() && text.chars().all(is_plain))
        };
        let sign = text.chars().next().filter(|sign| "%#/".contains(*sign))?;
        let doubled = text[1..].strip_prefix(sign);
        let (rest, is_doubled) = (doubled.unwrap_or(&text[1..]), doubled.is_some());
        Some(
            match (sign, rest.strip_suffix('*'), rest.strip_prefix('*')) {
                ('%', Some(mark), _) => Self::Before {
                    mark: plain(mark)?,
                    is_last: !is_doubled,
                },
                ('%', ..) => Self::DropEnd(plain(rest)?),
                ('#', _, Some(mark)) => Self::After {
                    mark: plain(mark)?,
                    is_last: is_doubled,
                },
                ('#', ..) => Self::DropStart(plain(rest)?),
                _ => {
                    let (old, new) = rest.split_once('/').unwrap_or((rest, ""));
                    Self::Replace {
                        old: plain(old)?,
                        new: if new.is_empty() { new } else { plain(new)? },
                        all: is_doubled,
                    }
                }
            },
        )
    }

    fn apply(&self, value: &Text) -> Text {
        let Some(text) = value.known() else {
            return Text::late(format!("{}.{}", value.receiver(), self.method()));
        };
        let split = |mark, is_last| match is_last {
            true => text.rsplit_once::<&str>(mark),
            false => text.split_once(mark),
        };
        let kept = match *self {
            Self::DropEnd(end) => text.strip_suffix(end),
            Self::DropStart(start) => text.strip_prefix(start),
            Self::Before { mark, is_last } => split(mark, is_last).map(|(before, _)| before),
            Self::After { mark, is_last } => split(mark, is_last).map(|(_, after)| after),
            Self::Replace { old, new, all } => {
                return (&*text.replacen(old, new, if all { usize::MAX } else { 1 })).into();
            }
        };
        kept.unwrap_or(text).into()
    }

    fn method(&self) -> String {
        let split = |mark, is_last, index| {
            let side = if is_last { "r" } else { "" };
            format!("{side}split({}, 1)[{index}]", python::string(mark))
        };
        match *self {
            Self::DropEnd(end) => format!("removesuffix({})", python::string(end)),
            Self::DropStart(start) => format!("removeprefix({})", python::string(start)),
            Self::Before { mark, is_last } => split(mark, is_last, 0),
            Self::After { mark, is_last } => split(mark, is_last, -1),
            Self::Replace { old, new, all } => {
                let count = if all { "" } else { ", 1" };
                format!(
                    "replace({}, {}{count})",
                    python::string(old),
                    python::string(new)
                )
            }
        }
    }
}
