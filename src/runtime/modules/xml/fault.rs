//! [`Problem`]: what can be wrong with a document, with the words, the codes and the places of expat,
//! which is CPython's parser.

use xmlparser::{Error as TokenError, StreamError, TextPos, XmlCharExt};

use super::entities::first_piece;
use crate::runtime::prelude::*;

pub static PARSE_ERROR: Type = Type {
    module: Some("xml.etree.ElementTree"),
    attributes: &["code", "position"],
    ..Type::extending("ParseError", &exc::SYNTAX_ERROR)
};

#[derive(Clone, Copy)]
pub enum Problem {
    Syntax = 2,
    NoElement = 3,
    InvalidToken = 4,
    UnclosedToken = 5,
    MismatchedTag = 7,
    DuplicateAttribute = 8,
    Junk = 9,
    UndefinedEntity = 11,
    RecursiveEntity = 12,
    UnbalancedEntity = 13,
    InvalidCharacter = 14,
    ExternalInAttribute = 16,
    MisplacedDeclaration = 17,
    WrongEncoding = 19,
    UnclosedCdata = 20,
    UnboundPrefix = 27,
    UndeclaredPrefix = 28,
    InvalidDeclaration = 30,
    ReservedPrefix = 38,
    ReservedNamespace = 40,
    Amplification = 43,
}

impl Problem {
    fn words(self) -> &'static str {
        match self {
            Problem::Syntax => "syntax error",
            Problem::NoElement => "no element found",
            Problem::InvalidToken => "not well-formed (invalid token)",
            Problem::UnclosedToken => "unclosed token",
            Problem::MismatchedTag => "mismatched tag",
            Problem::DuplicateAttribute => "duplicate attribute",
            Problem::Junk => "junk after document element",
            Problem::UndefinedEntity => "undefined entity",
            Problem::RecursiveEntity => "recursive entity reference",
            Problem::UnbalancedEntity => "asynchronous entity",
            Problem::InvalidCharacter => "reference to invalid character number",
            Problem::ExternalInAttribute => "reference to external entity in attribute",
            Problem::MisplacedDeclaration => "XML or text declaration not at start of entity",
            Problem::WrongEncoding => "encoding specified in XML declaration is incorrect",
            Problem::UnclosedCdata => "unclosed CDATA section",
            Problem::UnboundPrefix => "unbound prefix",
            Problem::UndeclaredPrefix => "must not undeclare prefix",
            Problem::InvalidDeclaration => "XML declaration not well-formed",
            Problem::ReservedPrefix => {
                "reserved prefix (xml) must not be undeclared or bound to another namespace name"
            }
            Problem::ReservedNamespace => {
                "prefix must not be bound to one of the reserved namespace names"
            }
            Problem::Amplification => {
                "limit on input amplification factor (from DTD and entities) breached"
            }
        }
    }

    /// The `ParseError` for a byte of a document.
    pub fn at(self, document: &str, at: usize) -> Error {
        self.about("", document, at)
    }

    /// The same, with more words.
    pub fn about(self, subject: &str, document: &str, at: usize) -> Error {
        let before = &document[..document.floor_char_boundary(at)];
        let line = 1 + before.matches('\n').count();
        let column = before.chars().rev().take_while(|c| *c != '\n').count();
        let message = format!("{}{subject}: line {line}, column {column}", self.words());
        Exception::new(&PARSE_ERROR, [message.into()])
            .with("code", self as i64)
            .with("position", (line, column))
            .into()
    }
}

/// Where the tokenizer was when it failed.
#[derive(Clone, Copy, PartialEq)]
pub enum Region {
    BeforeRoot,
    /// With the byte at which the tag starts.
    StartTag(usize),
    Content,
    AfterRoot,
}

fn offset(text: &str, place: TextPos) -> usize {
    let lines = text.split_inclusive('\n').take(place.row as usize - 1);
    let start: usize = lines.map(str::len).sum();
    start
        + text[start..]
            .chars()
            .take(place.col as usize - 1)
            .map(char::len_utf8)
            .sum::<usize>()
}

/// The byte after the name at `start`, which may have one prefix. With no name there, it is `start`.
pub fn end_of_name(text: &str, start: usize) -> usize {
    let (mut is_first, mut has_prefix) = (true, false);
    let length = text[start..].find(|c: char| {
        let fits = match c {
            ':' => !is_first && !std::mem::replace(&mut has_prefix, true),
            _ if is_first => c.is_xml_name_start(),
            _ => c.is_xml_name(),
        };
        is_first = c == ':';
        !fits
    });
    length.map_or(text.len(), |length| start + length)
}

/// What expat says where the tokenizer gave this error, and at which byte.
pub fn diagnose(text: &str, error: TokenError, region: Region) -> (Problem, usize) {
    use StreamError::*;
    let start = offset(text, error.pos());
    let rest = &text[start..];
    let cause = match error {
        TokenError::UnknownToken(_) => return stray(text, start, region),
        TokenError::InvalidDeclaration(..) if !rest.contains("?>") => UnexpectedEndOfStream,
        TokenError::InvalidElement(..)
            if region == Region::BeforeRoot && rest.starts_with("</") =>
        {
            return (Problem::InvalidToken, start + 1);
        }
        TokenError::InvalidDeclaration(cause, _)
        | TokenError::InvalidComment(cause, _)
        | TokenError::InvalidPI(cause, _)
        | TokenError::InvalidDoctype(cause, _)
        | TokenError::InvalidEntity(cause, _)
        | TokenError::InvalidElement(cause, _)
        | TokenError::InvalidAttribute(cause, _)
        | TokenError::InvalidCdata(cause, _)
        | TokenError::InvalidCharData(cause, _) => cause,
    };
    let after = |skipped: usize, sign: &str| {
        rest[skipped..]
            .find(sign)
            .map(|at| start + skipped + at + 2)
    };
    let at = match cause {
        _ if matches!(error, TokenError::InvalidComment(..))
            && !matches!(cause, NonXmlChar(..)) =>
        {
            after(4, "--").unwrap_or(text.len())
        }
        NonXmlChar(_, place)
        | InvalidChar(_, _, place)
        | InvalidCharMultiple(_, _, place)
        | InvalidQuote(_, place)
        | InvalidSpace(_, place)
        | InvalidString(_, place) => offset(text, place),
        InvalidCharacterData => after(0, "]]>").unwrap_or(start),
        InvalidName => {
            let name = match region {
                Region::StartTag(_) => rest.trim_start_matches([' ', '\t', '\n']),
                _ => rest
                    .strip_prefix('<')
                    .map_or(rest, |it| it.strip_prefix(['/', '?']).unwrap_or(it)),
            };
            end_of_name(text, text.len() - name.len())
        }
        UnexpectedEndOfStream => text.len(),
        _ => start,
    };
    // The tokenizer does not look at references, and a wrong one may come first.
    let wrong_reference = text[start..at.max(start)]
        .match_indices('&')
        .find_map(|(offset, _)| {
            let (problem, more) = first_piece(&rest[offset..]).err()?;
            Some((problem, start + offset + more)).filter(|(_, at)| *at < text.len())
        });
    match (error, region) {
        (TokenError::InvalidAttribute(..) | TokenError::InvalidCharData(..), _)
            if let Some(wrong) = wrong_reference =>
        {
            wrong
        }
        (TokenError::InvalidCdata(..), _) if at == text.len() => {
            let closer = ["]]", "]"].into_iter().find(|it| text.ends_with(it));
            (Problem::UnclosedCdata, at - closer.map_or(0, str::len))
        }
        (_, Region::StartTag(tag)) if at == text.len() => (Problem::UnclosedToken, tag),
        _ if at == text.len() => (Problem::UnclosedToken, start),
        (TokenError::InvalidDeclaration(..), _) => (Problem::InvalidDeclaration, at),
        (TokenError::InvalidDoctype(..) | TokenError::InvalidEntity(..), _) => {
            (Problem::Syntax, at)
        }
        _ => (Problem::InvalidToken, at),
    }
}

/// For what cannot stand at `start`. Outside the root, expat first reads it as a word of a DTD.
fn stray(text: &str, start: usize, region: Region) -> (Problem, usize) {
    let rest = &text[start..];
    let misplaced = if region == Region::AfterRoot {
        Problem::Junk
    } else {
        Problem::Syntax
    };
    let after_word = rest.trim_start_matches(|c: char| c.is_xml_name());
    let is_word = after_word.len() < rest.len();
    match rest.as_bytes() {
        _ if rest.starts_with("<?xml") && region != Region::AfterRoot => {
            (Problem::MisplacedDeclaration, start)
        }
        b"<" | b"<!" | b"<!-" => (Problem::UnclosedToken, start),
        [b'<', b'!', b'-', ..] => (Problem::InvalidToken, start + 3),
        [b'<', b'!', b'[', word @ ..] if region == Region::Content => match word.get(..6) {
            Some(word) => {
                let right = word.iter().zip(b"CDATA[").take_while(|(a, b)| a == b);
                (Problem::InvalidToken, start + 3 + right.count())
            }
            None => (Problem::UnclosedToken, start),
        },
        _ if region == Region::Content => (Problem::InvalidToken, start + 2),
        [b'<', b'/' | b' ' | b'\n' | b'<' | b'>', ..] => (Problem::InvalidToken, start + 1),
        [quote @ (b'"' | b'\''), more @ ..] if !more.contains(quote) => {
            (Problem::UnclosedToken, start)
        }
        [b'#', next, ..] if !next.is_ascii_alphabetic() => (Problem::InvalidToken, start + 1),
        _ if rest.starts_with(|c| "<>[](),|\"'#%".contains(c)) => (misplaced, start),
        _ if is_word
            && after_word
                .chars()
                .next()
                .is_none_or(|c| " \t\n>),|[%+*?".contains(c)) =>
        {
            (misplaced, start)
        }
        _ => (Problem::InvalidToken, text.len() - after_word.len()),
    }
}
