//! [`each_event`]: libyaml's parser, kept from the input on which it would panic or take too long.

use std::io::{BufReader, Read};
use std::ops::Range;

use foldhash::HashSet;
use libyaml_safer::{Encoding, EventData, Parser, ScalarStyle};

use crate::base::yaml::{LAST_BREAK, is_break, is_control, without_such_tags};
use crate::tools::data::ParseFault;

/// The parser's work for each token grows with the depth.
const MAX_DEPTH: usize = 500;

/// Its work for each tag grows with the `%TAG` lines.
const MAX_DIRECTIVE_BYTES: usize = 4096;

/// Gives each event to `visit`, with the bytes that it covers.
pub fn each_event<E: From<ParseFault>>(
    text: &str,
    visit: impl FnMut(EventData, Range<usize>) -> Result<(), E>,
) -> Result<(), E> {
    if let Some(at) = text.find(is_control) {
        return Err(ParseFault::at(text, at, "control characters are not allowed").into());
    }
    let directive = |(at, _): (usize, &str)| text[at..].find(is_break).unwrap_or(text.len() - at);
    let mut bytes = 0;
    for found in text.match_indices("%TAG") {
        bytes += directive(found);
        if bytes > MAX_DIRECTIVE_BYTES {
            let message = format!("its %TAG lines take more than {MAX_DIRECTIVE_BYTES} bytes");
            return Err(ParseFault::at(text, found.0, message).into());
        }
    }
    if text.contains('!') {
        let masked = without_such_tags(text);
        if masked != text {
            parse(&masked, |event, span| {
                let EventData::Scalar { .. } = event else {
                    return Ok(());
                };
                let at = span.start + properties(&masked[span.clone()]).1;
                if at < span.end && masked.as_bytes()[at] != text.as_bytes()[at] {
                    return Err(ParseFault::at(
                        text,
                        at,
                        "a tag must be followed by a space",
                    ));
                }
                Ok(())
            })?;
        }
    }
    parse(text, visit)
}

/// Where the anchor and the tag at the start of a scalar's text end, and where its content starts.
pub(super) fn properties(text: &str) -> (usize, usize) {
    let (mut end, mut next) = (0, 0);
    while text[next..].starts_with(['&', '!']) {
        (end, next) = skip_property(text, next);
    }
    (end, next)
}

/// The end of the anchor or tag at `at`, and the start of what follows it.
pub(super) fn skip_property(text: &str, at: usize) -> (usize, usize) {
    let rest = &text[at..];
    let length = rest.find(|c| c == ' ' || c == '\t' || is_break(c));
    let end = at + length.unwrap_or(rest.len());
    (end, skip_gap(text, end))
}

/// The first byte from `at` on that is neither white space nor in a comment.
pub(super) fn skip_gap(text: &str, at: usize) -> usize {
    let mut in_comment = false;
    let length = text[at..].find(|c| {
        in_comment = c == '#' || in_comment && !is_break(c);
        !(in_comment || matches!(c, ' ' | '\t' | '\u{feff}') || is_break(c))
    });
    length.map_or(text.len(), |length| at + length)
}

fn parse<E: From<ParseFault>>(
    text: &str,
    mut visit: impl FnMut(EventData, Range<usize>) -> Result<(), E>,
) -> Result<(), E> {
    let end = if text.ends_with(is_break) {
        ""
    } else {
        LAST_BREAK
    };
    let mut parser = Parser::new();
    parser.set_encoding(Encoding::Utf8);
    parser.set_input(BufReader::new(text.as_bytes().chain(end.as_bytes())));
    let (mut depth, mut anchors) = (0, HashSet::default());
    loop {
        let mut event = parser.parse().map_err(|error| {
            let at = error.problem_mark().unwrap_or_default().index as usize;
            let message = [error.problem()].into_iter().chain(error.context());
            ParseFault::at(text, at, Vec::from_iter(message).join(" "))
        })?;
        let [start, end] = [event.start_mark, event.end_mark].map(|mark| mark.index as usize);
        match &mut event.data {
            EventData::StreamEnd => return Ok(()),
            EventData::DocumentEnd { .. } => anchors = HashSet::default(),
            EventData::Alias { anchor } if !anchors.contains(anchor) => {
                let message = format!("the alias *{anchor} has no anchor before it");
                return Err(ParseFault::at(text, start, message).into());
            }
            EventData::Scalar {
                anchor,
                value,
                style,
                ..
            } => {
                anchors.extend(anchor.clone());
                if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded)
                    && end > text.len()
                    && let Some(own) = value.strip_suffix(LAST_BREAK)
                {
                    value.truncate(own.len());
                }
            }
            EventData::SequenceStart { anchor, .. } | EventData::MappingStart { anchor, .. } => {
                anchors.extend(anchor.clone());
                depth += 1;
            }
            EventData::SequenceEnd | EventData::MappingEnd => depth -= 1,
            _ => {}
        }
        if depth > MAX_DEPTH {
            let message = format!("it nests more than {MAX_DEPTH} deep");
            return Err(ParseFault::at(text, start, message).into());
        }
        visit(event.data, start.min(text.len())..end.min(text.len()))?;
    }
}
