//! [`steps`] reads ElementTree's subset of XPath.
//!
//! `.//a:b[@c='d']/..` is split into `.`, `//`, `a:b`, `[`, `@`, `c`, `=`, `'d'`, `]`, `/` and `..`. These
//! become three [`Step`]s: the descendants `{uri of a}b`, those of them whose `c` is `d`, and their parents.

use crate::base::unicode::is_space;
use crate::runtime::prelude::*;

pub enum Step {
    Children(Name),
    Descendants(Name),
    Parent,
    Keep(Test),
}

/// Which tags a step takes.
pub enum Name {
    /// `*`, which also takes comments.
    Any,
    Exactly(Value),
    /// `{*}b`, `{uri}*`, `{}*` or `{*}*`, as the parts in and after the braces.
    Wild(Str, Str),
}

/// What stands in brackets.
pub enum Test {
    Attribute(Str, Option<Wanted>),
    Child(Name, Option<Wanted>),
    Text(Wanted),
    /// Among the siblings of the same tag, from 0.
    Position {
        index: usize,
        from_end: bool,
    },
}

/// `='text'` or `!='text'`.
pub struct Wanted {
    pub text: Str,
    pub is_equal: bool,
}

enum Token<'a> {
    Sign(&'a str),
    Word(Str),
    Quoted(&'a str),
}

impl Name {
    fn of(word: &Str) -> Name {
        match word.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
            Some((uri, local)) if uri == "*" || local == "*" => {
                Name::Wild(uri.into(), local.into())
            }
            Some(("", local)) => Name::Exactly(local.into()),
            _ => Name::Exactly(word.into()),
        }
    }

    pub fn takes(&self, tag: &Value) -> Result<bool> {
        Ok(match (self, tag.as_str()) {
            (Name::Any, _) => true,
            (Name::Exactly(wanted), _) => wanted.equals(tag)?,
            (Name::Wild(..), None) => false,
            (Name::Wild(uri, local), Some(tag)) => {
                meter::charge_bytes(tag.len())?;
                let own = tag.strip_prefix('{').and_then(|rest| rest.split_once('}'));
                let (own_uri, own_local) = own.unwrap_or(("", tag));
                ["*", own_uri].contains(&uri.as_str()) && ["*", own_local].contains(&local.as_str())
            }
        })
    }
}

fn invalid(problem: impl Into<String>) -> Error {
    Error::new(&exc::SYNTAX_ERROR, problem)
}

/// Whether a path is only a tag, which is then taken as it is, with any colon or space.
fn is_only_tag(path: &str) -> bool {
    let mut in_braces = false;
    let is_sign = |c| {
        in_braces = c == '{' || in_braces && c != '}';
        !in_braces && "/*[@.".contains(c)
    };
    !(path.starts_with("{}") || path.starts_with("{*}") || path.contains(is_sign))
}

pub fn steps(path: &Value, namespaces: Option<&Dict>) -> Result<Vec<Step>> {
    let Some(text) = path.as_str() else {
        return Err(Error::type_error(format!(
            "a path must be a str, not {}",
            path.type_name()
        )));
    };
    meter::charge(1 + text.len() / 4)?;
    if namespaces.is_none() && is_only_tag(text) {
        return Ok(vec![Step::Children(Name::Exactly(path.clone()))]);
    }
    meter::reserve(text.len().saturating_mul(2 * size_of::<Step>()))?;
    let text = format!("{text}{}", if text.ends_with('/') { "*" } else { "" });
    if text.starts_with('/') {
        return Err(invalid("cannot use absolute path on element"));
    }
    let mut tokens = tokens(&text, namespaces)?.into_iter().peekable();
    let mut steps = Vec::new();
    while let Some(token) = tokens.next() {
        match token {
            Token::Word(word) => steps.push(Step::Children(Name::of(&word))),
            Token::Sign("*") => steps.push(Step::Children(Name::Any)),
            Token::Sign(".") => {}
            Token::Sign("..") => steps.push(Step::Parent),
            Token::Sign("//") => steps.push(Step::Descendants(match tokens.next() {
                Some(Token::Sign("*")) => Name::Any,
                Some(Token::Word(word)) => Name::of(&word),
                _ => return Err(invalid("invalid descendant")),
            })),
            Token::Sign("[") => steps.push(Step::Keep(test(&mut tokens)?)),
            Token::Sign(sign) | Token::Quoted(sign) => {
                let note = "a path finds only elements; `.get(name)` gives an attribute, and `.text` the text";
                return Err(Error::key_error(sign).with_note(note.to_owned()));
            }
        }
        tokens.next_if(|token| matches!(token, Token::Sign("/")));
    }
    Ok(steps)
}

/// White space is an empty word.
fn tokens<'a>(mut rest: &'a str, namespaces: Option<&Dict>) -> Result<Vec<Token<'a>>> {
    const SIGNS: &str = ":: // .. () != / . * : [ ] ( ) @ =";
    let ends_word = |c| "/[]()@!=".contains(c) || is_space(c);
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        meter::charge_bytes(rest.len())?;
        let quoted = rest
            .strip_prefix(['\'', '"'])
            .and_then(|inner| inner.split_once(first));
        if let Some((text, after)) = quoted {
            tokens.push(Token::Quoted(text));
            rest = after;
        } else if let Some(sign) = SIGNS.split(' ').find(|sign| rest.starts_with(sign)) {
            tokens.push(Token::Sign(sign));
            rest = &rest[sign.len()..];
        } else if is_space(first) {
            tokens.push(Token::Word(Str::empty()));
            rest = rest.trim_start_matches(is_space);
        } else if first == '!' {
            rest = &rest[1..];
        } else {
            let brace = if first == '{' { rest.find('}') } else { None };
            let uri = brace
                .filter(|at| rest[at + 1..].starts_with(|c| !ends_word(c)))
                .unwrap_or(0);
            let word;
            (word, rest) = rest.split_at(
                rest[uri..]
                    .find(ends_word)
                    .map_or(rest.len(), |end| uri + end),
            );
            let is_attribute = matches!(tokens.last(), Some(Token::Sign("@")));
            tokens.push(Token::Word(qualified(word, is_attribute, namespaces)?));
        }
    }
    Ok(tokens)
}

/// A word with its namespace in braces. An attribute is not in the default one.
fn qualified(word: &str, is_attribute: bool, namespaces: Option<&Dict>) -> Result<Str> {
    let uri_of = |prefix| namespaces.and_then(|it| it.get_str(prefix));
    let (uri, local) = match word.split_once(':') {
        _ if word.starts_with('{') => return Ok(word.into()),
        Some((prefix, local)) => match uri_of(prefix) {
            Some(uri) => (uri, local),
            None => {
                let prefix = Value::from(prefix).repr()?;
                return Err(invalid(format!("prefix {prefix} not found in prefix map")));
            }
        },
        None => match uri_of("").filter(|uri| uri.truth() && !is_attribute) {
            Some(uri) => (uri, word),
            None => return Ok(word.into()),
        },
    };
    Str::concat(&["{", &uri.to_str()?, "}", local])
}

fn number(word: &str) -> Option<i64> {
    let digits = word.strip_prefix('-').unwrap_or(word);
    let is_number = !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
    is_number.then(|| {
        word.parse()
            .unwrap_or(if word == digits { i64::MAX } else { -i64::MAX })
    })
}

/// Takes the tokens up to a `]`.
fn test<'a>(tokens: &mut impl Iterator<Item = Token<'a>>) -> Result<Test> {
    use Token::{Quoted, Sign, Word};
    let mut inside = Vec::new();
    loop {
        match tokens.next().ok_or_else(|| invalid("invalid path"))? {
            Sign("]") => break,
            Word(word) if word.is_empty() => {}
            token => inside.push(token),
        }
    }
    let (subject, wanted) = match &inside[..] {
        [subject @ .., Sign(sign @ ("=" | "!=")), Quoted(text)] => (
            subject,
            Some(Wanted {
                text: (*text).into(),
                is_equal: *sign == "=",
            }),
        ),
        all => (all, None),
    };
    let position = |index: i64, from_end| {
        Ok(Test::Position {
            index: index as usize,
            from_end,
        })
    };
    match (subject, wanted) {
        ([Sign("@"), Word(name)], wanted) => Ok(Test::Attribute(name.clone(), wanted)),
        ([Sign(".")], Some(wanted)) => Ok(Test::Text(wanted)),
        ([Word(name)], wanted) if number(name).is_none() => Ok(Test::Child(Name::of(name), wanted)),
        ([Word(count)], None) => match number(count) {
            Some(count @ 1..) => position(count - 1, false),
            _ => Err(invalid("XPath position >= 1 expected")),
        },
        ([Word(name), Sign("()")] | [Word(name), Sign("()"), Word(_)], None)
            if name.as_str() != "last" =>
        {
            Err(invalid("unsupported function"))
        }
        ([Word(_), Sign("()")], None) => position(0, true),
        ([Word(_), Sign("()"), Word(offset)], None) => match number(offset.trim_start_matches('+'))
        {
            Some(offset @ ..0) => position(-offset, true),
            Some(_) => Err(invalid("XPath offset from last() must be negative")),
            None => Err(invalid("unsupported expression")),
        },
        _ => Err(invalid("invalid predicate")),
    }
}
