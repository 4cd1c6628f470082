//! [`Sampler`]: a word as the shell might fill it in, so that an edit can be judged before its line runs.
//!
//! After `T=/tmp/x`, the sample of `"$T/$name.txt"` is `"/tmp/x/1.txt"`. A number stands for what is
//! not known, since it is a file's name, a mode, an address of sed and a piece of a pattern alike.
//! A sample only decides whether an edit is worth moving. What runs gets the real words.

use std::collections::HashMap;

use super::{Script, Word, literal, quote};

/// Each `a=$a$a` doubles a value. Past this many bytes of values in a line, the rest are guesses.
const MOST_FILLED: usize = 1 << 20;

/// How near a sample is to what the shell will make of the word, nearest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Nearness {
    /// It is the word itself, which every shell reads alike.
    Same,
    /// The home folder is filled in.
    Home,
    /// It is a glob, which shells expand differently if nothing matches.
    Glob,
    /// It may become anything.
    Guess,
}

/// What a line says of its variables.
pub struct Sampler {
    values: HashMap<String, String>,
    guesses: usize,
    filled: usize,
}

impl Sampler {
    /// A sampler for the words of this line.
    pub fn new(script: &Script, home: &str) -> Self {
        let known = [("HOME", home), ("PWD", "."), ("TMPDIR", "/tmp")];
        let mut sampler = Sampler {
            values: known
                .map(|(name, value)| (name.into(), value.into()))
                .into(),
            guesses: 0,
            filled: 0,
        };
        let setters = script.commands.iter().flat_map(|command| {
            let exports = command
                .words
                .iter()
                .filter(|_| command.name() == Some("export"));
            command.assignments.iter().chain(exports)
        });
        for (name, text) in setters.filter_map(|word| word.text.split_once('=')) {
            let value = literal(&sampler.fill(text).0).unwrap_or_else(|| sampler.guess());
            sampler.values.insert(name.to_owned(), value);
        }
        sampler
    }

    /// The word's sample, as shell text with no expansion left but globs and braces.
    pub fn of(&mut self, word: &Word) -> (String, Nearness) {
        match word.literal {
            Some(_) => (word.text.clone(), Nearness::Same),
            None => self.fill(&word.text),
        }
    }

    /// Something for a place that is filled in later. No two are alike, as `mv` would refuse that.
    pub fn guess(&mut self) -> String {
        self.guesses += 1;
        self.guesses.to_string()
    }

    fn fill(&mut self, text: &str) -> (String, Nearness) {
        let (mut sample, mut nearness) = (String::new(), Nearness::Same);
        let (mut rest, mut is_quoted) = (text, false);
        while let Some(first) = rest.chars().next() {
            let (length, is_expanded) = piece(rest, is_quoted);
            let (taken, after) = rest.split_at(rest.ceil_char_boundary(length));
            let is_home = rest.len() == text.len()
                && first == '~'
                && (after.is_empty() || after.starts_with('/'));
            if is_expanded || is_home {
                let name = match taken {
                    "~" => "HOME",
                    _ => taken.trim_matches(['$', '{', '}']),
                };
                let (value, near) = self.value_of(name);
                sample += &value;
                nearness = nearness.max(near);
            } else if !is_quoted && taken == "*" && sample.ends_with('*') {
                // `**` goes into folders in zsh alone.
                nearness = Nearness::Guess;
            } else {
                if !is_quoted && matches!(first, '*' | '?' | '[') {
                    nearness = nearness.max(Nearness::Glob);
                }
                is_quoted ^= first == '"';
                sample += taken;
            }
            rest = after;
        }
        (sample, nearness)
    }

    /// A value that means the same inside quotes and out.
    fn value_of(&mut self, name: &str) -> (String, Nearness) {
        let value = self.values.get(name).filter(|_| self.filled < MOST_FILLED);
        self.filled += value.map_or(0, String::len);
        match value.filter(|value| quote(value) == **value) {
            Some(value) if name == "HOME" => (value.clone(), Nearness::Home),
            Some(value) => (value.clone(), Nearness::Guess),
            None if name.contains("mktemp") || name.starts_with("TMP") => {
                (format!("/tmp/{}", self.guess()), Nearness::Guess)
            }
            None => (self.guess(), Nearness::Guess),
        }
    }
}

/// The length of the quotation, the expansion or the character that starts `text`, and whether it
/// is an expansion.
fn piece(text: &str, is_quoted: bool) -> (usize, bool) {
    let past = |from: usize, end: char| {
        text[from..]
            .find(end)
            .map_or(text.len(), |at| from + at + 1)
    };
    let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
    match text.as_bytes() {
        [b'\\', ..] => (2, false),
        [b'\'', ..] if !is_quoted => (past(1, '\''), false),
        [b'`', ..] => (past(1, '`'), true),
        [b'$', b'{', ..] => (past(2, '}'), true),
        [b'$', b'(' | b'[', ..] => {
            let mut depth = 0;
            let closes = |byte: u8| {
                depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
                depth == 0
            };
            (
                text.bytes()
                    .skip(1)
                    .position(closes)
                    .map_or(text.len(), |at| at + 2),
                true,
            )
        }
        [b'$', b'@' | b'*' | b'#' | b'?' | b'$' | b'!' | b'-', ..] => (2, true),
        [b'$', name @ ..] => {
            let length = name.iter().take_while(is_in_name).count();
            (1 + length, length > 0)
        }
        _ => (1, false),
    }
}
