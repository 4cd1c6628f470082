//! Where the parser crate's grammar of parameters differs from Python 3.13's, [`adapt`] mends a
//! logical line's tokens or refuses them.

use rustpython_parser::Tok;
use rustpython_parser::text_size::TextRange;

use crate::base::Span;
use crate::syntax::error::{Parsed, invalid};

/// Adapts the line that starts at index `first` and ends the stream.
pub fn adapt(stream: &mut Vec<(Tok, TextRange)>, first: usize) -> Parsed<()> {
    let mut type_params = None;
    for at in first..stream.len() {
        let span = Span::new(stream[at].1.start().into(), stream[at].1.end().into());
        match &stream[at..] {
            [
                (Tok::DoubleStar, _),
                (Tok::Rpar | Tok::Colon | Tok::Comma, _),
                ..,
            ] => return invalid(span, "invalid syntax"),
            [(Tok::Star, _), (Tok::Comma, _), (Tok::DoubleStar, _), ..] => {
                return invalid(span, "named arguments must follow bare *");
            }
            [
                (Tok::Def | Tok::Class | Tok::Type, _),
                _,
                (Tok::Lsqb, _),
                ..,
            ] => type_params = Some(at + 2),
            _ => {}
        }
    }
    if let Some(start) = type_params {
        defaults_to_bounds(stream, start);
    }
    Ok(())
}

/// Writes `T = default` as `T, _: default` in the type parameters at `start`. `full` undoes it.
fn defaults_to_bounds(stream: &mut Vec<(Tok, TextRange)>, start: usize) {
    let mut rest = stream.split_off(start).into_iter().peekable();
    let mut depth = 0;
    while let Some((token, range)) = rest.next() {
        match token {
            Tok::Lpar | Tok::Lsqb | Tok::Lbrace => depth += 1,
            Tok::Rpar | Tok::Rsqb | Tok::Rbrace => depth -= 1,
            Tok::Equal if depth == 1 => {
                let name = Tok::Name {
                    name: "_".to_owned(),
                };
                stream.extend([Tok::Comma, name, Tok::Colon].map(|token| (token, range)));
                rest.next_if(|(token, _)| *token == Tok::Star);
                continue;
            }
            _ => {}
        }
        stream.push((token, range));
        if depth == 0 {
            break;
        }
    }
    stream.extend(rest);
}
