//! What bash's own `echo` and `printf` print, as a [`Content`].

use super::escapes::{self, Dialect};
use super::text::{Arg, Part, Text};
use super::{Refusal, Result, Translator, python};

const WIDEST: usize = 1000;

/// Bytes, between which text may stand that only the run knows.
#[derive(Default)]
pub struct Content {
    earlier: Text,
    last: Vec<u8>,
}

impl Content {
    fn text(&mut self) -> Result<&mut Text> {
        let known = str::from_utf8(&self.last);
        let known =
            known.map_err(|_| Refusal::of("a loop's variable among bytes that are not text"))?;
        self.earlier.push_str(known);
        self.last.clear();
        Ok(&mut self.earlier)
    }

    fn push(&mut self, text: &Text) -> Result<()> {
        for part in text.parts() {
            match part {
                Part::Known(known) => self.last.extend(known.as_bytes()),
                Part::Late(expression) => self.text()?.push_late(expression.clone()),
            }
        }
        Ok(())
    }

    /// Its text, if the line holds all of that.
    pub fn known(&self) -> Option<String> {
        Some([self.earlier.known()?, str::from_utf8(&self.last).ok()?].concat())
    }

    /// An expression for it: a `str` if it is text, and otherwise `bytes`.
    pub fn python(mut self) -> Result<String> {
        if self.is_binary() {
            return Ok(python::bytes(&self.last));
        }
        Ok(self.text()?.python())
    }

    /// An expression for its `bytes`.
    pub fn bytes(mut self) -> Result<String> {
        if self.is_binary() {
            return self.python();
        }
        Ok(self.text()?.receiver() + ".encode()")
    }

    fn is_binary(&self) -> bool {
        self.earlier.parts().is_empty() && str::from_utf8(&self.last).is_err()
    }
}

impl From<Text> for Content {
    fn from(earlier: Text) -> Self {
        Self {
            earlier,
            last: Vec::new(),
        }
    }
}

fn known(arg: &Arg) -> Result<&str> {
    arg.known().ok_or_else(|| {
        Refusal::of("a glob or a loop's variable that `echo` or `printf` would interpret")
    })
}

impl Translator<'_> {
    pub(super) fn echo(&mut self, mut args: &[Arg]) -> Result<Content> {
        let (mut ends_line, mut escapes) = (true, false);
        while let Some(letters) = args.first().and_then(|arg| arg.known()?.strip_prefix('-'))
            && !letters.is_empty()
            && letters.chars().all(|letter| "neE".contains(letter))
        {
            ends_line &= !letters.contains('n');
            escapes = letters
                .rfind(['e', 'E'])
                .map_or(escapes, |at| letters[at..].starts_with('e'));
            args = &args[1..];
        }
        match args.first() {
            Some(Arg::One(text)) if text.start().chars().skip(1).any(|c| !"neE".contains(c)) => {}
            Some(first) => self.guard_dash(first),
            None => {}
        }
        let mut content = Content::default();
        for (index, arg) in args.iter().enumerate() {
            content.last.extend((index > 0).then_some(b' '));
            match arg {
                _ if escapes => content
                    .last
                    .extend(escapes::unescaped(known(arg)?, Dialect::Echo)?),
                Arg::One(text) => content.push(text)?,
                Arg::Many(matches) => content
                    .text()?
                    .push_late(format!("\" \".join({})", matches.list)),
            }
        }
        content.last.extend(ends_line.then_some(b'\n'));
        Ok(content)
    }

    pub(super) fn printf(&mut self, args: &[Arg]) -> Result<Content> {
        let first = args.first().map(known).transpose()?;
        let (format, mut args) = match args {
            [_, format, args @ ..] if first == Some("--") => (known(format)?, args),
            [format, args @ ..] if !known(format)?.starts_with('-') => (known(format)?, args),
            _ => return Err(Refusal::of("`printf` with an option, or with no format")),
        };
        let mut content = Content::default();
        loop {
            let before = (args.len(), content.last.len());
            match args {
                [Arg::Many(matches), rest @ ..] => {
                    let (mut each, name) = (
                        Content::default(),
                        [Arg::One(Text::late("name".to_owned()))],
                    );
                    if formatted(format, &name, &mut each)? != 1 {
                        return Err(odd_glob());
                    }
                    let all = format!("\"\".join({} for name in {})", each.python()?, matches.list);
                    content.text()?.push_late(all);
                    args = rest;
                }
                _ => args = &args[formatted(format, args, &mut content)?.min(args.len())..],
            }
            self.charge(format.len() + content.last.len().saturating_sub(before.1))?;
            if args.is_empty() || args.len() == before.0 {
                return Ok(content);
            }
        }
    }
}

fn odd_glob() -> Refusal {
    Refusal::of("a glob for a format that does not take one word")
}

/// Goes through the format once. Returns how many arguments it asks for.
fn formatted(format: &str, args: &[Arg], content: &mut Content) -> Result<usize> {
    let (mut rest, mut taken) = (format.as_bytes(), 0);
    while let [byte, after @ ..] = rest {
        let (byte, after) = match (byte, after) {
            (b'\\', _) => escapes::escape(after, Dialect::C)?,
            (b'%', [b'%', after @ ..]) => (b'%', after),
            (b'%', _) => {
                let flags = after
                    .iter()
                    .take_while(|byte| matches!(byte, b'-' | b'0'..=b'9'));
                let (flags, after) = after.split_at(flags.count());
                let absent = Arg::One(Text::default());
                let arg = args.get(taken).unwrap_or(&absent);
                convert(&String::from_utf8_lossy(flags), after.first(), arg, content)?;
                (rest, taken) = (&after[1..], taken + 1);
                continue;
            }
            _ => (*byte, after),
        };
        content.last.push(byte);
        rest = after;
    }
    Ok(taken)
}

/// Adds one argument, as `%`, these flags and this letter ask.
fn convert(flags: &str, letter: Option<&u8>, arg: &Arg, content: &mut Content) -> Result<()> {
    let odd = || {
        let letter = letter.map_or(' ', |&letter| letter.into());
        Refusal::new(
            "a format of `printf`",
            format!("this use of `%{flags}{letter}` cannot be translated"),
        )
    };
    let digits = flags.strip_prefix('-').unwrap_or(flags);
    let width = format!("0{digits}")
        .parse()
        .ok()
        .filter(|width| *width <= WIDEST);
    let (width, has_zeros): (usize, _) = (width.ok_or_else(odd)?, digits.starts_with('0'));
    let bytes = match (letter, arg) {
        (_, Arg::Many(_)) => return Err(odd_glob()),
        (Some(b's'), Arg::One(text)) if flags.is_empty() => return content.push(text),
        (Some(b's'), _) if !has_zeros => known(arg)?.into(),
        (Some(b'b'), _) if flags.is_empty() => escapes::unescaped(known(arg)?, Dialect::Echo)?,
        (Some(b'd' | b'i'), _) => {
            let word = Some(known(arg)?)
                .filter(|word| !word.is_empty())
                .unwrap_or("0");
            // A leading zero means octal.
            let number = word
                .parse()
                .ok()
                .filter(|number: &i64| number.to_string() == word);
            let width = if flags.starts_with('0') { width } else { 0 };
            format!("{:0width$}", number.ok_or_else(odd)?).into_bytes()
        }
        _ => return Err(odd()),
    };
    let blanks = vec![b' '; width.saturating_sub(bytes.len())];
    let halves = if flags.starts_with('-') {
        [bytes, blanks]
    } else {
        [blanks, bytes]
    };
    content.last.extend(halves.concat());
    Ok(())
}
