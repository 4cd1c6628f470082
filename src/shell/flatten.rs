//! [`Flattener`]: from `brush-parser`'s tree to a [`Script`].

use std::ops::Range;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};

use super::{Command, Layout, Link, Place, Redirect, Script, Word, guard, quoting};

const MAX_SUBSTITUTION_DEPTH: usize = 3;

/// Parses and flattens a whole line.
pub fn script(line: &str) -> Option<Script> {
    let mut script = Script::default();
    add_source(&mut script, line, 0, 0)?;
    Some(script)
}

/// Adds the commands of `source`, which starts `offset` bytes into the line.
fn add_source(script: &mut Script, source: &str, offset: usize, depth: usize) -> Option<()> {
    let program = guard::parse(source)?;
    let char_starts = (!source.is_ascii()).then(|| source.char_indices().map(|(at, _)| at));
    let mut flattener = Flattener {
        script,
        source,
        char_starts: char_starts.map(Iterator::collect),
        offset,
        depth,
        chain: 0,
    };
    for list in &program.complete_commands {
        flattener.list(list, Place::Sequence);
    }
    Some(())
}

struct Flattener<'a> {
    script: &'a mut Script,
    source: &'a str,
    /// The parser counts characters. This maps them to bytes, when the two differ.
    char_starts: Option<Vec<usize>>,
    offset: usize,
    /// How many `$(` stand around `source`.
    depth: usize,
    chain: usize,
}

impl Flattener<'_> {
    fn list(&mut self, list: &ast::CompoundList, place: Place) {
        let outer = self.chain;
        for ast::CompoundListItem(chain, separator) in &list.0 {
            self.chain = self.script.commands.len();
            let background = matches!(separator, ast::SeparatorOperator::Async);
            self.script.has_structure |= background;
            let mut place = if background { Place::Nested } else { place };
            let unless_apart = |link| if background { Link::Apart } else { link };
            self.pipeline(&chain.first, place, unless_apart(Link::Then));
            for next in &chain.additional {
                match next {
                    ast::AndOr::And(next) => self.pipeline(next, place, unless_apart(Link::And)),
                    ast::AndOr::Or(next) => {
                        if let Some(last) = self.script.commands.last_mut() {
                            last.may_fail = true;
                        }
                        place = Place::Nested;
                        self.pipeline(next, place, Link::Apart);
                    }
                }
            }
        }
        self.chain = outer;
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, place: Place, link: Link) {
        let is_prefixed = pipeline.bang || pipeline.timed.is_some();
        self.script.has_structure |= is_prefixed;
        let alone = pipeline.seq.len() == 1;
        for (index, command) in pipeline.seq.iter().enumerate() {
            let place = if alone { place } else { Place::Nested };
            self.command(command, place, index > 0);
        }
        if let ([ast::Command::Simple(_)], false) = (&pipeline.seq[..], is_prefixed)
            && let Some(command) = self.script.commands.last_mut()
        {
            command.link = link;
        }
    }

    fn command(&mut self, command: &ast::Command, place: Place, piped: bool) {
        match command {
            ast::Command::Simple(simple) => return self.simple(simple, place, piped),
            ast::Command::Compound(compound, redirects) => {
                for redirect in redirects.iter().flat_map(|list| &list.0) {
                    self.redirect(redirect);
                }
                self.compound(compound);
            }
            ast::Command::Function(function) => {
                self.script.functions.push(function.fname.value.clone());
                self.compound(&function.body.0);
            }
            ast::Command::ExtendedTest(..) => {}
        }
        self.script.has_structure = true;
    }

    fn compound(&mut self, compound: &Compound) {
        let lists = match compound {
            Compound::Arithmetic(_) => vec![],
            Compound::ArithmeticForClause(clause) => vec![&clause.body.list],
            Compound::BraceGroup(group) => vec![&group.list],
            Compound::Subshell(subshell) => vec![&subshell.list],
            Compound::ForClause(clause) => {
                for value in clause.values.iter().flatten() {
                    self.word(value);
                }
                vec![&clause.body.list]
            }
            Compound::CaseClause(clause) => clause.cases.iter().flat_map(|c| &c.cmd).collect(),
            Compound::IfClause(clause) => {
                let elses = clause.elses.iter().flatten();
                let elses = elses.flat_map(|other| other.condition.iter().chain([&other.body]));
                let first = [&clause.condition, &clause.then];
                first.into_iter().chain(elses).collect()
            }
            Compound::WhileClause(clause) | Compound::UntilClause(clause) => {
                vec![&clause.0, &clause.1.list]
            }
            Compound::Coprocess(clause) => return self.command(&clause.body, Place::Nested, false),
        };
        for list in lists {
            self.list(list, Place::Nested);
        }
    }

    fn simple(&mut self, simple: &ast::SimpleCommand, place: Place, piped: bool) {
        let mut command = Command {
            piped,
            chain: self.chain,
            place: match self.depth {
                0 => place,
                _ => Place::Substitution,
            },
            layout: Layout::of(simple, self.source, |word| self.span(word))
                .filter(|_| self.depth == 0),
            ..Command::default()
        };
        for item in simple.prefix.iter().flat_map(|prefix| &prefix.0) {
            self.item(item, &mut command);
        }
        command.assignments = std::mem::take(&mut command.words);
        if let Some(name) = &simple.word_or_name {
            command.words.push(self.word(name));
        }
        for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
            self.item(item, &mut command);
        }
        self.script.commands.push(command);
    }

    fn item(&mut self, item: &Item, command: &mut Command) {
        match item {
            Item::Word(word) | Item::AssignmentWord(_, word) => command.words.push(self.word(word)),
            Item::IoRedirect(redirect) => command.redirects.push(self.redirect(redirect)),
            Item::ProcessSubstitution(_, subshell) => {
                self.list(&subshell.list, Place::Nested);
                self.script.has_structure = true;
                command.words.push(Word {
                    text: "<(...)".to_owned(),
                    literal: None,
                    span: 0..0,
                });
            }
        }
    }

    fn redirect(&mut self, redirect: &ast::IoRedirect) -> Redirect {
        use ast::IoFileRedirectKind::{Append, Clobber, DuplicateInput, Read, ReadAndWrite, Write};
        use ast::IoFileRedirectTarget::{Filename, ProcessSubstitution};
        use ast::IoRedirect::{File, HereDocument, HereString, OutputAndError};
        if let File(_, _, ProcessSubstitution(_, subshell)) = redirect {
            self.list(&subshell.list, Place::Nested);
            self.script.has_structure = true;
        }
        match redirect {
            HereDocument(None | Some(0), here) if here.requires_expansion => {
                Redirect::Text(quoting::here_document(&here.doc.value))
            }
            HereDocument(None | Some(0), here) => Redirect::Text(Some(here.doc.value.clone())),
            HereString(None | Some(0), word) => {
                Redirect::Text(self.word(word).literal.map(|text| text + "\n"))
            }
            File(Some(0), ..) | File(None, Read | ReadAndWrite | DuplicateInput, _) => {
                Redirect::Input
            }
            File(None | Some(1), Write | Append | Clobber, Filename(file))
            | OutputAndError(file, _)
                if file.value != "/dev/null" =>
            {
                let appends = matches!(redirect, File(_, Append, _) | OutputAndError(_, true));
                Redirect::Output {
                    replaces: quoting::literal(&file.value).filter(|_| !appends),
                }
            }
            File(_, Write | Append | Clobber, Filename(file)) if file.value != "/dev/null" => {
                Redirect::SideOutput
            }
            _ => Redirect::Other,
        }
    }

    /// A word is literal only if the source at its span and the parser's token say the same, so
    /// a span that is off can never be edited.
    fn word(&mut self, word: &ast::Word) -> Word {
        let span = self.span(word).unwrap_or_default();
        let text = &self.source[span.clone()];
        let literal = quoting::literal(text).filter(|value| {
            text == word.value || quoting::literal(&word.value).as_ref() == Some(value)
        });
        if literal.is_none() && self.depth < MAX_SUBSTITUTION_DEPTH && text.contains("python") {
            self.substitutions(span.clone());
        }
        Word {
            text: text.to_owned(),
            literal,
            span: self.offset + span.start..self.offset + span.end,
        }
    }

    fn span(&self, word: &ast::Word) -> Option<Range<usize>> {
        let byte = |index: usize| match &self.char_starts {
            Some(starts) => starts.get(index).copied().unwrap_or(self.source.len()),
            None => index.min(self.source.len()),
        };
        let location = word.loc.as_ref()?;
        let end = byte(location.end.index);
        // After a line continuation, the parser's start falls short of the word.
        let mut text = self.source.get(byte(location.start.index)..end)?;
        while let Some(rest) = text
            .strip_prefix([' ', '\t', '\n'])
            .or(text.strip_prefix("\\\n"))
        {
            text = rest;
        }
        Some(end - text.len()..end)
    }

    /// Adds the commands of each `$(...)` in a word. The parser keeps those as text.
    fn substitutions(&mut self, word: Range<usize>) {
        let source = self.source;
        let mut at = word.start;
        let mut in_double_quotes = false;
        while at < word.end {
            at += match &source.as_bytes()[at..word.end] {
                [b'\\', ..] => 2,
                [b'"', ..] => {
                    in_double_quotes = !in_double_quotes;
                    1
                }
                [b'\'', rest @ ..] if !in_double_quotes => {
                    memchr::memchr(b'\'', rest).unwrap_or(rest.len()) + 2
                }
                // These have quoting rules of their own.
                [b'`', ..] | [b'$', b'{' | b'\'', ..] | [b'$', b'(', b'(', ..] => return,
                [b'$', b'(', ..] => match self.substitution(at + 2..word.end) {
                    Some(length) => length + 3,
                    None => return,
                },
                _ => 1,
            };
        }
    }

    /// Adds the substitution that starts `rest` of a word, and returns its length.
    fn substitution(&mut self, rest: Range<usize>) -> Option<usize> {
        let (text, offset) = (&self.source[rest.clone()], self.offset + rest.start);
        // A here-document may hold unbalanced quotes, and then ends at the word's last bracket.
        let ends = closing_bracket(text).into_iter().chain(text.rfind(')'));
        ends.into_iter()
            .find(|&end| add_source(self.script, &text[..end], offset, self.depth + 1).is_some())
    }
}

/// The first `)` outside quotes that closes nothing in `text`.
fn closing_bracket(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0, None);
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (None | Some(b'"'), b'\\') => drop(bytes.next()),
            (Some(open), _) if byte == open => quote = None,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'(') => depth += 1,
            (None, b')') if depth == 0 => return Some(at),
            (None, b')') => depth -= 1,
            _ => {}
        }
    }
    None
}
