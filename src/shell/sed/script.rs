//! [`Script`]: the commands of `sed`, parsed.

use super::Options;
use super::address::{Point, Selector};
use super::escapes::{self, Place};
use super::pattern::{self, Flags};
use super::quirks;
use super::reader::{Reader, malformed};
use crate::shell::Refusal;
use crate::shell::regex::{MAX_DEPTH, Node, Set, Substitution};
use crate::shell::stream::STDIN;

pub struct Script {
    pub commands: Vec<Command>,
    /// The files of `r`.
    pub reads: Vec<String>,
}

pub struct Command {
    pub selector: Option<Selector>,
    pub action: Action,
}

pub enum Action {
    Block(Vec<Command>),
    /// With whether it has the flag `p`.
    Substitute(Substitution, bool),
    /// `y`
    Map(String, String),
    /// `a`, `i` or `c`
    Text(char, String),
    /// `r`, with the file's number from 1, and whether it is standard input.
    Read(usize, bool),
    Label(String),
    /// `b` with a label.
    Jump(String),
    /// A command that is only a letter.
    Letter(char),
}

impl Command {
    /// This command and those in it.
    pub fn all(&self) -> Vec<&Self> {
        let inner = match &self.action {
            Action::Block(commands) => &commands[..],
            _ => &[],
        };
        std::iter::once(self)
            .chain(inner.iter().flat_map(Self::all))
            .collect()
    }

    pub fn is_one_of(&self, letters: &str) -> bool {
        letters.contains(match self.action {
            Action::Block(_) => '{',
            Action::Substitute(..) => 's',
            Action::Map(..) => 'y',
            Action::Read(..) => 'r',
            Action::Label(_) | Action::Jump(_) => ':',
            Action::Text(letter, _) | Action::Letter(letter) => letter,
        })
    }
}

impl Script {
    pub fn all(&self) -> impl Iterator<Item = &Command> {
        self.commands.iter().flat_map(Command::all)
    }

    pub fn has(&self, letters: &str) -> bool {
        self.all().any(|command| command.is_one_of(letters))
    }

    /// Whether what happens in one file can change what happens in the next.
    pub fn spans_files(&self) -> bool {
        self.has("qQhHx") || self.reads.iter().any(|path| path == STDIN)
    }

    /// `/a/,$d` alone need not read the rest of the file. It is `/a/Q`, for one file at a time.
    pub fn stop_early(&mut self) {
        if let [
            Command {
                selector: Some(selector),
                action: Action::Letter(letter @ 'd'),
            },
        ] = &mut self.commands[..]
            && matches!(selector.last, Some(Point::End))
            && !selector.negated
        {
            (selector.last, *letter) = (None, 'Q');
        }
    }
}

pub fn parse(sources: &[&str], options: Options) -> Result<Script, Refusal> {
    let source = sources.join("\n");
    if source.starts_with("#n") {
        return Err(Refusal::of("`#n` at the start of a sed script"));
    }
    let mut parser = Parser {
        reader: Reader::new(&source, sources),
        options,
        reads: Vec::new(),
        latest: None,
        at_border: false,
        ranges: 0,
    };
    let commands = parser.block(0)?;
    let reads = parser.reads;
    Ok(Script { commands, reads })
}

pub struct Parser<'a> {
    pub reader: Reader<'a>,
    options: Options,
    reads: Vec<String>,
    /// The pattern that is sure to be the last one tried, which an empty one stands for.
    pub latest: Option<Node>,
    /// Whether the next address is a [`Point::Border`].
    pub at_border: bool,
    /// How many ranges there have been.
    pub ranges: usize,
}

impl Parser<'_> {
    fn block(&mut self, depth: usize) -> Result<Vec<Command>, Refusal> {
        let mut commands = Vec::new();
        loop {
            self.reader.take_while(|c| " \t\n;".contains(c));
            match self.reader.peek() {
                None if depth == 0 => return Ok(commands),
                None => return Err(malformed("an unmatched `{`")),
                Some('#') => drop(self.reader.take_while(|c| c != '\n')),
                Some('}') if depth > 0 => {
                    self.reader.take();
                    return Ok(commands);
                }
                Some(_) => {
                    let selector = self.selector()?;
                    let action = self.action(selector.is_some(), depth)?;
                    if selector.is_some() || matches!(action, Action::Label(_)) {
                        self.latest = None;
                    }
                    commands.push(Command { selector, action });
                }
            }
        }
    }

    fn action(&mut self, has_address: bool, depth: usize) -> Result<Action, Refusal> {
        let letter = self.reader.take();
        let letter = letter.ok_or_else(|| malformed("an address without a command"))?;
        let action = match letter {
            'a' | 'i' | 'c' => {
                return match self.reader.text()? {
                    // GNU then writes nothing, not even a newline that the line before lacks.
                    text if text.is_empty() && letter == 'c' => Ok(Action::Letter('d')),
                    text if text.is_empty() && letter == 'i' => Ok(Action::Block(Vec::new())),
                    text => Ok(Action::Text(letter, text)),
                };
            }
            '{' if depth < MAX_DEPTH => Action::Block(self.block(depth + 1)?),
            's' => self.substitute()?,
            'y' => self.map()?,
            'r' => self.read()?,
            ':' | 'b' => match self.reader.label() {
                "" if letter == 'b' => Action::Letter('b'),
                label if letter == 'b' => Action::Jump(label.to_owned()),
                label if label.is_empty() || has_address => return Err(malformed("a bad label")),
                label => Action::Label(label.to_owned()),
            },
            _ if "dDpPnNgGhHxzqQ=".contains(letter) => Action::Letter(letter),
            _ => {
                let message = format!("sed's command {letter:?} is not taken");
                return Err(Refusal::new("a command of sed", message));
            }
        };
        self.reader.end_of_command()?;
        Ok(action)
    }

    /// Parses a pattern that has the flags `I` and `M` among these.
    pub fn pattern(&mut self, source: &str, flags: &str) -> Result<Node, Refusal> {
        let flags = Flags {
            extended: self.options.extended,
            bsd: self.options.bsd,
            ignore_case: flags.contains(['I', 'i']),
            multiline: flags.contains(['M', 'm']),
        };
        if flags.multiline && self.options.zero {
            return Err(Refusal::of("sed's flag M with -z"));
        }
        if !source.is_empty() {
            self.latest = Some(pattern::parse(source, flags)?);
        } else if flags.ignore_case || flags.multiline {
            return Err(malformed("flags on an empty pattern"));
        }
        let unknown = || Refusal::of("an empty pattern that is not right after the one it repeats");
        self.latest.clone().ok_or_else(unknown)
    }

    fn substitute(&mut self) -> Result<Action, Refusal> {
        let start = self.reader.at - 1;
        let delimiter = self.reader.delimiter()?;
        let pattern = self.reader.delimited(delimiter, Place::Pattern)?;
        let replacement = self.reader.delimited(delimiter, Place::Replacement)?;
        let (mut flags, mut first) = (String::new(), None);
        self.reader.blanks();
        while let Some(flag) = self.reader.peek().filter(char::is_ascii_alphanumeric) {
            if matches!(flag, '1'..='9') && first.is_none() {
                first = Some(self.reader.number()?);
            } else if "gpiImM".contains(flag) && !flags.contains(flag) {
                flags.extend(self.reader.take());
            } else {
                let message = format!("the flag {flag:?} of sed's `s` is not taken");
                return Err(Refusal::new("a flag of sed's s", message));
            }
        }
        let source = self.reader.since(start).trim_end().to_owned();
        let pattern = self.pattern(&pattern, &flags)?;
        let replacement = escapes::replacement(&replacement, &pattern)?;
        let uses_groups = replacement.groups().any(|group| group > 0);
        if uses_groups {
            quirks::check_groups(&pattern)?;
        }
        let pattern = pattern.longest_first(uses_groups).ok_or_else(|| {
            let message = format!("in `{source}`, sed may take a longer match than Python");
            Refusal::new(
                "a pattern whose first match may not be its longest",
                message,
            )
        })?;
        let substitution = Substitution {
            source,
            pattern,
            replacement,
            first: first.unwrap_or(1),
            global: flags.contains('g'),
        };
        Ok(Action::Substitute(substitution, flags.contains('p')))
    }

    fn map(&mut self) -> Result<Action, Refusal> {
        let delimiter = self.reader.delimiter()?;
        let mut side = || escapes::characters(&self.reader.delimited(delimiter, Place::Text)?);
        let (from, to) = (side()?, side()?);
        // GNU also maps a stray byte that could begin such a character.
        if !from.is_ascii() {
            return Err(Refusal::of("sed's `y` of characters past ASCII"));
        }
        let counts = [Set::of(from.chars()).chars.len(), to.chars().count()];
        match counts == [from.chars().count(); 2] {
            true => Ok(Action::Map(from, to)),
            false => Err(malformed("a `y` whose sides do not pair up")),
        }
    }

    fn read(&mut self) -> Result<Action, Refusal> {
        self.reader.blanks();
        let path = self.reader.take_while(|c| c != '\n');
        let is_input =
            path == STDIN && self.options.in_place && !self.reads.iter().any(|p| p == STDIN);
        if path.is_empty() || (path.starts_with("/dev/") && !is_input) {
            return Err(Refusal::of("sed's `r` of what is not a file"));
        }
        self.reads.push(path.to_owned());
        Ok(Action::Read(self.reads.len(), is_input))
    }
}
