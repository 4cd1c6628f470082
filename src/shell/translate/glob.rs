//! A word's wildcards, as a call of `find_files` in Python's dialect.

use super::text::{Arg, Matches};
use super::words::{Atom, text_of};
use super::{Refusal, Result, Translator, python};

fn odd() -> Refusal {
    Refusal::of("a glob of this form")
}

fn escaped(text: &str) -> String {
    text.replace('[', "[[]")
        .replace('*', "[*]")
        .replace('?', "[?]")
}

/// The pattern that a word is, unless it has no wildcard.
fn pattern(word: &[Atom]) -> Result<Option<String>> {
    let (mut pattern, mut is_wild, mut rest) = (String::new(), false, word);
    let last_closer = word.iter().rposition(|atom| *atom == Atom::Bare(']'));
    while let [atom, after @ ..] = rest {
        let is_closed = last_closer.is_some_and(|last| last > word.len() - rest.len());
        rest = after;
        match atom {
            Atom::Bare('*') if pattern.ends_with('*') => {}
            Atom::Bare(c @ ('*' | '?')) => {
                pattern.push(*c);
                is_wild = true;
            }
            Atom::Bare('[') if is_closed => {
                let end = rest.iter().position(|atom| *atom == Atom::Bare(']'));
                let (members, after) = rest.split_at(end.ok_or_else(odd)?);
                pattern += &class(members).ok_or_else(odd)?;
                (is_wild, rest) = (true, &after[1..]);
            }
            Atom::Bare(c) | Atom::Quoted(c) => pattern += &escaped(&c.to_string()),
            Atom::Quotes | Atom::Gap | Atom::Late(_) => {}
        }
    }
    Ok(is_wild.then_some(pattern))
}

/// A class of plain characters and rising ranges, on which bash and Python agree.
fn class(atoms: &[Atom]) -> Option<String> {
    let member = |atom: &Atom| match *atom {
        Atom::Bare(c) if c.is_ascii_alphanumeric() || "._-+,!^".contains(c) => Some(c),
        _ => None,
    };
    let inside: String = atoms.iter().map(member).collect::<Option<_>>()?;
    let negated = inside.strip_prefix(['!', '^']);
    let members = negated.unwrap_or(&inside);
    let is_range =
        |three: &[u8]| three[0] != b'-' && three[0] <= three[2] && three[0].is_ascii_alphanumeric();
    let are_ranges_plain = members
        .as_bytes()
        .windows(3)
        .all(|three| three[1] != b'-' || is_range(three));
    let sign = if negated.is_some() { "!" } else { "" };
    (!members.is_empty() && are_ranges_plain).then(|| format!("[{sign}{members}]"))
}

impl Translator<'_> {
    /// The argument that a field is, or the list that it expands to.
    pub(super) fn glob(&mut self, field: &[Atom]) -> Result<Arg> {
        let text = text_of(field);
        let Some(own) = pattern(field)? else {
            return Ok(Arg::One(text));
        };
        let word = text
            .known()
            .ok_or_else(|| Refusal::of("a glob with a loop's variable in it"))?;
        let here = if word.starts_with('/') {
            ""
        } else {
            &self.shell.here
        }
        .to_owned();
        let whole = escaped(&here) + &own;
        let first_wild = whole.find(['*', '?', '[']).unwrap_or_default();
        if word.contains("//")
            || whole[first_wild..]
                .split('/')
                .any(|name| matches!(name, "." | ".."))
        {
            return Err(odd());
        }
        self.guard_path(&format!("{here}{word}"))?;
        // A walk enters no link that a wildcard matches, and the shell does.
        for (slash, _) in whole.match_indices('/').filter(|(at, _)| *at > first_wild) {
            let folders = self.code.call("sh_glob", python::string(&whole[..slash]));
            self.code.run("sh_unlinked", folders);
        }
        let mut arguments = python::string(&whole);
        if !here.is_empty() {
            arguments += &format!(", {}", python::string(&here));
        }
        let (list, found) = (
            self.code.fresh("names"),
            self.code.call("sh_glob", arguments),
        );
        self.code
            .line(format!("{list} = {found} or [{}]", python::string(word)));
        Ok(Arg::Many(Matches {
            list,
            pattern: word.to_owned(),
        }))
    }
}
