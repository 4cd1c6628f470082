//! [`Options`]: a command's arguments as the GNU tools read them, with options anywhere before `--`.

use super::text::Arg;
use super::{Refusal, Result, Translator};

/// The letters of an option, of which the first stands for it, and its long name.
pub type Known = [(&'static str, &'static str)];

pub struct Options {
    letters: String,
    /// The value of `-t`, the only option that has one.
    pub folder: Option<Arg>,
    pub operands: Vec<Arg>,
}

impl Options {
    pub fn has(&self, letter: char) -> bool {
        self.letters.contains(letter)
    }

    /// `, name=True` for each of these options that was given.
    pub fn keywords(&self, names: &[(char, &str)]) -> String {
        let given = names.iter().filter(|(letter, _)| self.has(*letter));
        given.map(|(_, name)| format!(", {name}=True")).collect()
    }
}

pub fn unknown(tool: &str, option: &str) -> Refusal {
    let name = option.split('=').next().unwrap_or(option);
    Refusal::of(format!("`{tool} {name}`"))
}

impl Translator<'_> {
    pub(super) fn options(&mut self, tool: &str, args: &[Arg], known: &Known) -> Result<Options> {
        let mut options = Options {
            letters: String::new(),
            folder: None,
            operands: Vec::new(),
        };
        let mut args = args.iter();
        while let Some(arg) = args.next() {
            let Some(word) = arg
                .known()
                .filter(|word| word.len() > 1 && word.starts_with('-'))
            else {
                self.guard_dash(arg);
                options.operands.push(arg.clone());
                continue;
            };
            let letters = match word.strip_prefix("--") {
                Some("") => break,
                Some(long) => match known.iter().find(|(_, name)| *name == long) {
                    Some((letters, _)) => &letters[..1],
                    None => return Err(unknown(tool, word)),
                },
                None => &word[1..],
            };
            for (at, letter) in letters.char_indices() {
                let found = known.iter().find(|(letters, _)| letters.contains(letter));
                let (same, _) = found.ok_or_else(|| unknown(tool, &format!("-{letter}")))?;
                options.letters += &same[..1];
                if letter == 't' {
                    let is_plain = at + 1 == letters.len() && options.folder.is_none();
                    let value = args
                        .next()
                        .filter(|value| is_plain && matches!(value, Arg::One(_)));
                    options.folder = Some(value.ok_or_else(|| unknown(tool, word))?.clone());
                }
            }
        }
        options.operands.extend(args.cloned());
        Ok(options)
    }
}
