//! [`screen`] looks through a source's tokens for what libyaml and PyYAML read differently.
//!
//! | text | libyaml | PyYAML | so here |
//! |---|---|---|---|
//! | a tab, other than in a comment or in quoted or block text | white space | an error | a [`Stop`] |
//! | a byte order mark that starts a later line | indentation | text | a [`Stop`] |
//! | `[a?b]`, or `>#` | accepted | an error | a [`Stop`] |
//! | `[!tag, a]` | the crate panics | an unknown tag | a [`Stop`] |
//! | `[? ]`, a pair with no key | loses the next token | `[{null: null}]` | a [`Stop`] |
//! | `{a:[b]}` | an error | `{a: [b]}` | the space is added |
//! | block text whose first line starts with a tab | an error | text | its indentation is spelt out |

use libyaml_safer::{ScalarStyle, Token, TokenData};

use super::events::{stray, tokens};
use super::source::{Source, quoted};
use super::{CONSTRUCTOR_ERROR, MAX_DEPTH, PARSER_ERROR, SCANNER_ERROR, is_break};
use crate::base::yaml::without_such_tags;
use crate::runtime::prelude::*;

/// The byte before which the parser's input must end, and what to raise when it gets there.
pub struct Stop {
    pub at: usize,
    pub error: Error,
}

enum Finding {
    Stop(Stop),
    /// A character to put before a byte.
    Missing(char, usize),
    Nothing,
}

/// The text to give the parser, and why it ends early.
pub fn screen(source: &mut Source) -> Result<(Str, Option<Stop>)> {
    loop {
        meter::reserve(source.text.len())?;
        meter::charge(source.text.len() / 8)?;
        let (masked, mut covered) = (Str::from(without_such_tags(&source.text)), 0);
        let stop = match first_finding(source, &masked, &mut covered)? {
            Finding::Stop(stop) => Some(stop),
            Finding::Nothing => None,
            Finding::Missing(c, at) => {
                let (before, after) = source.text.split_at(at);
                source.text = Str::concat(&[before, &c.to_string(), after])?;
                continue;
            }
        };
        let end = stop.as_ref().map_or(masked.len(), |stop| stop.at);
        // An error takes the tokens of its line with it, unseen, so those stay masked.
        let text = match masked.get(covered..end) {
            None | Some("") => source.text.slice(0..end),
            Some(unseen) => Str::concat(&[&source.text[..covered], unseen])?,
        };
        return Ok((text, stop));
    }
}

/// `covered` is moved past each token that was found in order.
fn first_finding(source: &Source, masked: &Str, covered: &mut usize) -> Result<Finding> {
    let text = source.text.as_str();
    // The bytes at which the open flow collections start, and the columns of the open blocks.
    let (mut brackets, mut blocks) = (Vec::new(), Vec::new());
    // Where the last token starts, if it is a `?` in a flow sequence.
    let mut question = None;
    for token in tokens(masked.clone()) {
        meter::charge(2 + brackets.len() / 4)?;
        let token = match token {
            Ok(token) => token,
            Err(error) if error.problem() == "found unexpected ':'" => {
                let colon = error.problem_mark().unwrap_or_default().index as usize;
                return Ok(Finding::Missing(' ', colon + 1));
            }
            Err(error)
                if error
                    .problem()
                    .ends_with("an indentation space is expected") =>
            {
                let outer = blocks.last().copied().unwrap_or(0);
                return Ok(indentation(text, &error, outer).unwrap_or(Finding::Nothing));
            }
            // The parser meets it too, but a tab may be among the tokens that were lost with it.
            Err(error) => {
                let end = error.problem_mark().unwrap_or_default().index as usize;
                let lost = text.get(*covered..end.min(text.len())).unwrap_or_default();
                let tab = lost
                    .split(['\'', '"', '|', '>'])
                    .next()
                    .and_then(tab_outside_comments);
                return Ok(tab.map_or(Finding::Nothing, |tab| {
                    Finding::Stop(stop_at_tab(source, *covered + tab))
                }));
            }
        };
        let [start, end] =
            [token.start_mark, token.end_mark].map(|mark| text.len().min(mark.index as usize));
        let stop = match tab_outside_comments(&text[start.min(*covered)..start]) {
            Some(tab) => Some(stop_at_tab(source, *covered + tab)),
            None => stop_within(source, &token, start..end, brackets.last().copied()),
        };
        if let Some(stop) = stop {
            return Ok(Finding::Stop(stop));
        }
        if let Some(at) = question
            && let TokenData::Value | TokenData::FlowEntry | TokenData::FlowSequenceEnd = token.data
        {
            let problem = "found '?' with no key after it; quote it, or write '? null'";
            let error = source.error(&PARSER_ERROR, None, problem, at);
            return Ok(Finding::Stop(Stop { at, error }));
        }
        let in_sequence = brackets
            .last()
            .is_some_and(|&it: &usize| text.as_bytes()[it] == b'[');
        question = (in_sequence && matches!(token.data, TokenData::Key)).then_some(start);
        *covered = end.max(*covered);
        match token.data {
            TokenData::FlowSequenceStart | TokenData::FlowMappingStart => brackets.push(start),
            TokenData::FlowSequenceEnd | TokenData::FlowMappingEnd => drop(brackets.pop()),
            TokenData::BlockSequenceStart | TokenData::BlockMappingStart => {
                blocks.push(token.start_mark.column)
            }
            TokenData::BlockEnd => drop(blocks.pop()),
            _ => {}
        }
        if brackets.len() + blocks.len() > MAX_DEPTH {
            let error = meter::too_deep("");
            return Ok(Finding::Stop(Stop { at: start, error }));
        }
    }
    Ok(Finding::Nothing)
}

/// The digit for the header of a block scalar, if the error is about a tab that starts its text.
fn indentation(text: &str, error: &libyaml_safer::Error, outer: u64) -> Option<Finding> {
    let (start, tab) = (error.context_mark()?.index as usize, error.problem_mark()?);
    let (header, blanks) = text.get(start..tab.index as usize)?.split_once(is_break)?;
    let has_digit = header
        .split('#')
        .next()?
        .contains(|c: char| c.is_ascii_digit());
    let depth = tab
        .column
        .checked_sub(outer)
        .filter(|depth| (1..=9).contains(depth))?;
    let digit = char::from_digit(depth as u32, 10)?;
    let is_blank = |line: &str| line.len() as u64 <= tab.column && line.trim().is_empty();
    (blanks.split(is_break).all(is_blank) && !has_digit)
        .then_some(Finding::Missing(digit, start + 1))
}

/// A byte order mark counts as one.
fn tab_outside_comments(gap: &str) -> Option<usize> {
    let mut in_comment = false;
    gap.find(|c| {
        in_comment = c == '#' || in_comment && !is_break(c);
        matches!(c, '\t' | '\u{feff}') && !in_comment
    })
}

fn stop_at_tab(source: &Source, at: usize) -> Stop {
    let error = stray(source, at);
    Stop { at, error }
}

/// `bracket` is where the flow collection around the token starts.
fn stop_within(
    source: &Source,
    token: &Token,
    span: std::ops::Range<usize>,
    bracket: Option<usize>,
) -> Option<Stop> {
    let (start, spelt) = (span.start, source.text.get(span)?);
    let TokenData::Scalar { style, .. } = token.data else {
        return tab_outside_comments(spelt).map(|tab| stop_at_tab(source, start + tab));
    };
    match style {
        ScalarStyle::Plain if spelt.starts_with('!') => {
            let tag = source.text[start..].split(char::is_whitespace).next()?;
            let tag = quoted(&tag.replacen("!!", "tag:yaml.org,2002:", 1));
            let problem = format!("could not determine a constructor for the tag {tag}");
            let error = source.error(&CONSTRUCTOR_ERROR, None, &problem, start);
            Some(Stop { at: start, error })
        }
        ScalarStyle::Plain => {
            let at = start + spelt.find(|c| c == '\t' || c == '?' && bracket.is_some())?;
            let (doing, closer) = match bracket.map(|it| source.text.as_bytes()[it]) {
                _ if source.text[at..].starts_with('\t') => return Some(stop_at_tab(source, at)),
                Some(b'[') => ("while parsing a flow sequence", ']'),
                _ => ("while parsing a flow mapping", '}'),
            };
            let problem = format!("expected ',' or '{closer}', but got '?'");
            let error = source.error(&PARSER_ERROR, Some((doing, bracket)), &problem, at);
            Some(Stop { at, error })
        }
        ScalarStyle::Literal | ScalarStyle::Folded => {
            let header = spelt.split(is_break).next()?;
            if let Some(tab) = tab_outside_comments(header) {
                return Some(stop_at_tab(source, start + tab));
            }
            let at = start + header.split(' ').next()?.find('#')?;
            let context = Some(("while scanning a block scalar", Some(start)));
            let problem = "expected chomping or indentation indicators, but found '#'";
            let error = source.error(&SCANNER_ERROR, context, problem, at);
            Some(Stop { at, error })
        }
        _ => None,
    }
}
