//! [`Events`]: libyaml's parser, charged, and with its errors in PyYAML's words.

use std::io::{BufReader, Chain, Cursor, Read};

use libyaml_safer::{
    Encoding, ErrorKind, Event, EventData, Parser, ScalarStyle, Scanner, TokenData,
};

use super::screen::{Stop, screen};
use super::source::Source;
use super::{PARSER_ERROR, SCANNER_ERROR, is_break};
use crate::base::yaml::LAST_BREAK;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

pub struct Utf8(Str);

impl AsRef<[u8]> for Utf8 {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// Buffered, since the crate widens all that it is given at once to four bytes a character.
type Input = BufReader<Chain<Cursor<Utf8>, &'static [u8]>>;

fn input(text: Str) -> Input {
    let end = if text.ends_with(is_break) {
        ""
    } else {
        LAST_BREAK
    };
    BufReader::new(Cursor::new(Utf8(text)).chain(end.as_bytes()))
}

pub fn tokens(text: Str) -> Scanner<Input> {
    let mut scanner = Scanner::new();
    scanner.set_encoding(Encoding::Utf8);
    scanner.set_input(input(text));
    scanner
}

pub struct Events {
    pub source: Source,
    /// As much of the source as the parser is given.
    parsed: Str,
    parser: Parser<Input>,
    stop: Option<Stop>,
    /// For the parser's copies of a scalar, which may be as long as the text.
    _held: Held,
}

impl Events {
    pub fn new(mut source: Source) -> Result<Events> {
        let mut held = Held::default();
        held.grow(2 * source.text.len())?;
        // The parser searches all the directives for each one, and for each tag.
        let directives = source.text.matches("%TAG").count();
        meter::charge(directives.saturating_mul(source.text.len() / 8))?;
        let (parsed, stop) = screen(&mut source)?;
        let mut parser = Parser::new();
        parser.set_encoding(Encoding::Utf8);
        parser.set_input(input(parsed.clone()));
        Ok(Events {
            source,
            parsed,
            parser,
            stop,
            _held: held,
        })
    }

    /// The next event, and the byte at which it starts. There is none after an error or the end.
    pub fn next(&mut self, depth: usize) -> Result<(EventData, usize)> {
        meter::charge(4 + depth / 4)?;
        let event = self.parser.parse();
        let reached = match &event {
            Ok(Event {
                data: EventData::DocumentEnd { .. } | EventData::StreamEnd,
                start_mark,
                ..
            }) => Some(*start_mark),
            Ok(_) => None,
            Err(error) => error.problem_mark(),
        };
        if let Some(stop) = self
            .stop
            .take_if(|stop| reached.is_some_and(|it| it.index as usize >= stop.at))
        {
            return Err(stop.error);
        }
        let mut event = event.map_err(|error| self.reworded(&error))?;
        if let EventData::Scalar {
            value,
            style: ScalarStyle::Literal | ScalarStyle::Folded,
            ..
        } = &mut event.data
            && event.end_mark.index as usize > self.parsed.len()
            && let Some(text) = value.strip_suffix(LAST_BREAK)
        {
            value.truncate(text.len());
        }
        Ok((event.data, event.start_mark.index as usize))
    }

    fn reworded(&self, error: &libyaml_safer::Error) -> Error {
        let source = &self.source;
        let mut at = error.problem_mark().unwrap_or_default().index as usize;
        let start = error.context_mark().map(|mark| mark.index as usize);
        let mut doing = error.context();
        let token = |lead: &str| format!("{lead} {}", self.token_at(at, start));
        let character = |lead: &str| format!("{lead}, but found {}", source.shown_at(at));
        let problem = match error.problem() {
            "found character that cannot start any token" => return stray(source, at),
            problem if problem.starts_with("found a tab character") => return stray(source, at),
            "did not find expected key" | "did not find expected '-' indicator" => {
                token("expected <block end>, but found")
            }
            "did not find expected ',' or ']'" => token("expected ',' or ']', but got"),
            "did not find expected ',' or '}'" => token("expected ',' or '}', but got"),
            "did not find expected node content" => token("expected the node content, but found"),
            "did not find expected <document start>" => {
                token("expected '<document start>', but found")
            }
            "did not find expected alphabetic or numeric character" => {
                character("expected alphabetic or numeric character")
            }
            "did not find expected whitespace or line break" => character("expected ' '"),
            "did not find expected comment or line break" => {
                character(match source.text.get(..at) {
                    Some(before) if before.ends_with(' ') => "expected a comment or a line break",
                    _ => "expected chomping or indentation indicators",
                })
            }
            "found unknown escape character" => {
                (doing, at) = (Some("while scanning a double-quoted scalar"), at + 1);
                format!("found unknown escape character {}", source.shown_at(at))
            }
            problem => problem
                .replace("in this context", "here")
                .replace("block sequence entries", "sequence entries")
                .replace("document indicator", "document separator"),
        };
        let class = match error.kind() {
            ErrorKind::Parser => &PARSER_ERROR,
            _ => &SCANNER_ERROR,
        };
        source.error(class, doing.map(|doing| (doing, start)), &problem, at)
    }

    /// PyYAML's name for the token that the parser could not use, which libyaml does not tell.
    /// `context` is where the collection around it starts.
    fn token_at(&self, at: usize, context: Option<usize>) -> &'static str {
        meter::charge_later(at * 32);
        let mut all = tokens(self.parsed.clone()).map_while(|token| token.ok());
        let token = all.find(|it| match it.data {
            TokenData::StreamStart { .. } | TokenData::BlockEnd => false,
            TokenData::BlockMappingStart if context == Some(at) => false,
            _ => it.start_mark.index as usize >= at,
        });
        match token.map_or(TokenData::StreamEnd, |token| token.data) {
            TokenData::VersionDirective { .. } | TokenData::TagDirective { .. } => "'<directive>'",
            TokenData::DocumentStart => "'<document start>'",
            TokenData::DocumentEnd => "'<document end>'",
            TokenData::BlockSequenceStart => "'<block sequence start>'",
            TokenData::BlockMappingStart => "'<block mapping start>'",
            TokenData::FlowSequenceStart => "'['",
            TokenData::FlowSequenceEnd => "']'",
            TokenData::FlowMappingStart => "'{'",
            TokenData::FlowMappingEnd => "'}'",
            TokenData::BlockEntry => "'-'",
            TokenData::FlowEntry => "','",
            TokenData::Key => "'?'",
            TokenData::Value => "':'",
            TokenData::Alias { .. } => "'<alias>'",
            TokenData::Anchor { .. } => "'<anchor>'",
            TokenData::Tag { .. } => "'<tag>'",
            TokenData::Scalar { .. } => "'<scalar>'",
            _ => "'<stream end>'",
        }
    }
}

/// The error for a character, most often a tab, where a token should start.
pub fn stray(source: &Source, at: usize) -> Error {
    let problem = format!(
        "found character {} that cannot start any token",
        source.shown_at(at)
    );
    let context = Some(("while scanning for the next token", None));
    source.error(&SCANNER_ERROR, context, &problem, at)
}
