//! Constants, docstrings and f-strings.
//!
//! The last two take the first quote that spares them escapes. In `it's {x["a"]}` the text rules
//! out `'` and the field rules out `"`, so it is written with `"""`.

use super::super::constants::{Complex, codes_of, escaped, usual_quote};
use super::super::node::Node;
use super::Unparser;
use super::templates::TEST;
use crate::runtime::prelude::*;
use crate::syntax::full::Kind;

const QUOTES: [&str; 4] = ["'", "\"", "\"\"\"", "'''"];

/// The smallest power of ten that reads back as infinity.
const INFINITY: &str = "1e309";

/// A piece of an f-string.
enum Segment {
    /// With its braces doubled.
    Text(Vec<u32>),
    Field(String),
}

/// Escapes a text, and leaves in `quotes` those that can enclose it, the best first. It gives
/// `None` if even escaped quotes would not do.
fn fit(codes: &[u32], quotes: &mut Vec<&'static str>, kept: &str) -> Option<String> {
    let mut text = escaped(codes, None, kept);
    if quotes.iter().all(|quote| text.contains(quote)) {
        let usual = usual_quote(codes);
        *quotes = vec![quotes.iter().find(|quote| quote.starts_with(usual))?];
        return Some(escaped(codes, Some(usual), ""));
    }
    quotes.retain(|quote| !text.contains(quote));
    let touches = |quote: &&str| text.ends_with(&quote[..1]);
    quotes.sort_by_key(touches);
    if touches(&quotes[0]) {
        text.insert(text.len() - 1, '\\');
    }
    Some(text)
}

/// The content of an f-string, and its quote.
fn fit_all(segments: &[Segment]) -> Option<(String, &'static str)> {
    let (mut quotes, mut content) = (QUOTES.to_vec(), String::new());
    for segment in segments {
        match segment {
            Segment::Text(codes) => content += &fit(codes, &mut quotes, "")?,
            Segment::Field(code) => {
                quotes.retain(|quote| quote.len() == 3 || !code.contains('\n'));
                if !quotes.iter().all(|quote| code.contains(quote)) {
                    quotes.retain(|quote| !code.contains(quote));
                }
                content += code;
            }
        }
    }
    Some((content, quotes.first()?))
}

/// The text of a string constant with its braces doubled, or `None` for any other node.
fn braced_text(part: &Value) -> Result<Option<Vec<u32>>> {
    let Some(constant) = Node::of_kind(part, Kind::Constant) else {
        return Ok(None);
    };
    let doubled = |code: u32| {
        let is_brace = matches!(char::from_u32(code), Some('{' | '}'));
        std::iter::repeat_n(code, 1 + usize::from(is_brace))
    };
    let codes = codes_of(&constant.field("value")?)?;
    Ok(codes.map(|codes| codes.into_iter().flat_map(doubled).collect()))
}

impl Unparser {
    fn prefix(&mut self, constant: &Node) -> Result<()> {
        let has_u = constant.field("kind")?.as_str() == Some("u");
        self.out.extend(has_u.then_some('u'));
        Ok(())
    }

    pub(super) fn constant(&mut self, node: &Node) -> Result<()> {
        match node.field("value")? {
            Value::Ellipsis => self.text("..."),
            Value::Tuple(items) => {
                self.text("(");
                let start = self.out.len();
                for item in items.iter() {
                    self.comma_since(start);
                    self.scalar(item)?;
                }
                self.text(if items.len() == 1 { ",)" } else { ")" });
            }
            value => {
                self.prefix(node)?;
                self.scalar(&value)?;
            }
        }
        Ok(())
    }

    pub(super) fn scalar(&mut self, value: &Value) -> Result<()> {
        let mut text = value.repr()?;
        if matches!(value, Value::Float(_)) || value.downcast::<Complex>().is_some() {
            let nan = format!("({INFINITY}-{INFINITY})");
            text = text.replace("inf", INFINITY).replace("nan", &nan);
        }
        self.out.push_str(&text);
        meter::reserve(self.out.len())
    }

    pub(super) fn docstring(&mut self, constant: &Node) -> Result<()> {
        self.text("\n");
        self.prefix(constant)?;
        let codes = codes_of(&constant.field("value")?)?.unwrap_or_default();
        let mut quotes = QUOTES[2..].to_vec();
        let text = fit(&codes, &mut quotes, "\n\t").unwrap_or_default();
        self.out.extend([quotes[0], &text, quotes[0]]);
        Ok(())
    }

    pub(super) fn f_string(&mut self, node: &Node) -> Result<()> {
        let (mut segments, mut held) = (Vec::new(), meter::Held::default());
        for part in node.items("values")? {
            let segment = match braced_text(&part)? {
                Some(codes) => Segment::Text(codes),
                None => Segment::Field(self.aside(|it| it.inner(&part, false))?),
            };
            held.grow(match &segment {
                Segment::Text(codes) => 16 * codes.len(),
                Segment::Field(code) => 2 * code.len(),
            })?;
            segments.push(segment);
        }
        let (content, quote) = fit_all(&segments).unwrap_or_else(|| {
            let plainly = |segment| match segment {
                Segment::Text(codes) => escaped(&codes, Some('\''), ""),
                Segment::Field(code) => code,
            };
            (segments.into_iter().map(plainly).collect(), "'''")
        });
        self.out.extend(["f", quote, &content, quote]);
        Ok(())
    }

    /// A part of an f-string or of a format spec, without quotes.
    fn inner(&mut self, part: &Value, in_spec: bool) -> Result<()> {
        let _nested = meter::nest("")?;
        if let Some(codes) = braced_text(part)? {
            for code in codes {
                match char::from_u32(code) {
                    Some(it @ ('\\' | '\'' | '"' | '\n')) if in_spec => {
                        self.out.push_str(&escaped(&[code], Some(it), ""));
                    }
                    Some(it) => self.out.push(it),
                    None => self.out.push_str(&escaped(&[code], None, "")),
                }
            }
            return meter::reserve(self.out.len());
        }
        match part.downcast::<Node>() {
            Some(node) if node.kind == Kind::FormattedValue => self.field(node),
            Some(node) if node.kind == Kind::JoinedStr => {
                (node.items("values")?.iter()).try_for_each(|part| self.inner(part, in_spec))
            }
            _ => Err(Error::value_error(format!(
                "Unexpected node inside JoinedStr, {}",
                part.repr()?
            ))),
        }
    }

    pub(super) fn field(&mut self, node: &Node) -> Result<()> {
        let code = self.aside(|it| it.node(&node.field("value")?, TEST + 1))?;
        let opener = if code.starts_with('{') { "{ " } else { "{" };
        self.out.extend([opener, &code]);
        let conversion = node.field("conversion")?.to_index()?;
        if let Some(letter) = u32::try_from(conversion).ok().and_then(char::from_u32) {
            self.out.extend(['!', letter]);
        }
        let spec = node.field("format_spec")?;
        if spec.truth() {
            self.text(":");
            self.inner(&spec, true)?;
        }
        self.text("}");
        Ok(())
    }
}
