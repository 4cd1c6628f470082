//! Values as text: `str`, f-strings, `str.format` and `%`.

use super::arguments::Args;
use super::heap::{Hazard, Kind};
use super::loss::Sort;
use super::stamps::spelt_date;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::check::{Conversion, FStringPart};
use crate::grade::text::Text;
use crate::grade::text::names::Side;
use crate::grade::text::strings::{self, Padding};

/// `format(value, spec)`. With the empty spec it is `str(value)`.
pub(super) fn formatted(value: &Value, spec: &str, at: At) -> Value {
    // A fill character could be a slash, and `c` makes any character of a number.
    // What counts as a number may be a date that `abs` or `-` had a part in, which prints `..` as it is.
    let keeps_digits = !spec.ends_with('.')
        && spec
            .chars()
            .all(|c| c.is_ascii_digit() || "<>^+-#_,.dxXobf".contains(c));
    let format_one = |atom: &Atom| match atom {
        // Only a number takes such a spec.
        Atom::Unknown(_) if keeps_digits && spec.ends_with(char::is_alphabetic) => {
            Atom::Str(Text::name()).into()
        }
        Atom::Unknown(loss) => loss.giving(Sort::Text),
        Atom::Str(text) | Atom::Path(text) if spec.is_empty() => Atom::Str(text.clone()).into(),
        Atom::Str(text) => Value::of_texts(
            padding(spec).and_then(|padding| strings::pad(text, padding)),
            Atom::Str,
            at.span,
        ),
        Atom::Int(number) if spec.is_empty() => number.to_string().as_str().into(),
        Atom::Date if spec.is_empty() => Atom::Str(Text::name()).into(),
        Atom::Date => Value::of_texts(spelt_date(spec), Atom::Str, at.span),
        Atom::None => Atom::Str(Text::derived("None")).into(),
        _ if atom.is_number() && keeps_digits => Atom::Str(Text::name()).into(),
        _ => at.unmodelled_text(),
    };
    value.atoms().iter().map(format_one).collect::<Value>()
}

/// A string's spec of the form `[[fill]align][width][s]`.
fn padding(spec: &str) -> Option<Padding> {
    let spec = spec.strip_suffix('s').unwrap_or(spec);
    let (alignment, width) =
        spec.split_at(spec.trim_end_matches(|c: char| c.is_ascii_digit()).len());
    let mut alignment = alignment.chars();
    let sides: &[Side] = match alignment.next_back() {
        None | Some('<') => &[Side::End],
        Some('>') => &[Side::Start],
        Some('^') => &[Side::Start, Side::End],
        _ => return None,
    };
    let fill = match alignment.as_str() {
        "" if width.starts_with('0') => '0',
        "" => ' ',
        fill => fill.parse().ok()?,
    };
    Some(Padding {
        sides,
        fill,
        width: width.parse().ok(),
        is_numeric: false,
    })
}

impl<'a> Flow<'a> {
    pub(super) fn f_string(&mut self, parts: &'a [FStringPart], at: At) -> Value {
        let pieces: Vec<Value> = parts
            .iter()
            .map(|part| self.f_string_part(part, at))
            .collect();
        self.concat_all(&pieces, at)
    }

    fn f_string_part(&mut self, part: &'a FStringPart, at: At) -> Value {
        match part {
            FStringPart::Text(text) => Value::from(&**text),
            FStringPart::Field {
                value,
                conversion,
                spec,
            } => {
                let value = self.eval(value);
                let value = self.printed(&value);
                let spec = if spec.is_empty() {
                    None
                } else {
                    Some(self.f_string(spec, at))
                };
                match (conversion, spec.as_ref().map(Value::exact)) {
                    (None | Some(Conversion::Str), None) => formatted(&value, "", at),
                    (None, Some(Some(spec))) => formatted(&value, &spec, at),
                    _ => at.unmodelled_text(),
                }
            }
        }
    }

    pub(super) fn concat_all(&mut self, pieces: &[Value], at: At) -> Value {
        if let Some(loss) = pieces.iter().find_map(Value::loss) {
            return if pieces.len() > 1 {
                loss.joined()
            } else {
                loss
            }
            .giving(Sort::Text);
        }
        let Some((first, rest)) = pieces.split_first() else {
            return "".into();
        };
        rest.iter()
            .fold(first.clone(), |text, piece| self.concat(&text, piece, at))
    }

    /// `template.format(...)`.
    pub(super) fn format(&mut self, template: &Text, args: &Args, at: At) -> Value {
        // Looking up `{0[key]}` adds that key to a `defaultdict`.
        let Some(template) = template
            .as_literal()
            .filter(|template| !template.contains('['))
        else {
            return self.call_unknown(args, at);
        };
        self.heap.toil += template.len() / 2;
        let keyword = |name: &str| self.argument(args, None, Some(name), &Value::Empty, at);
        if let Some(pieces) = format_pieces(template, args, keyword, at) {
            return self.concat_all(&pieces, at);
        }
        // `{0.name}` may run a property, or raise an error that holds the value.
        let mut fields = template.split('{').skip(1);
        let is_dotted = |field: &str| {
            field
                .split(['}', ':'])
                .next()
                .is_some_and(|name| name.contains('.'))
        };
        if fields.any(is_dotted) && (self.heap.has_hazard(Hazard::Computing) || self.is_inspected())
        {
            self.call_unknown(args, at);
        }
        at.unmodelled_text()
    }

    /// `templates % values`, for the strings among the templates.
    pub(super) fn percent(&mut self, templates: &Value, values: &Value, at: At) -> Value {
        let mut result = Value::Empty;
        for atom in templates
            .atoms()
            .iter()
            .filter(|atom| matches!(atom, Atom::Str(_) | Atom::Unknown(_)))
        {
            let Some(template) = atom
                .as_literal()
                .filter(|template| !template.contains("%("))
            else {
                self.heap.escape(values, at.span);
                return at.unmodelled_text();
            };
            for value in values.atoms() {
                if !self.toil(template.len() / 2, at.span) {
                    return result;
                }
                let items = match *value {
                    Atom::Object(object) if self.heap.kind(object) == Kind::Tuple => {
                        self.heap.items(object)
                    }
                    Atom::Object(_) => None,
                    Atom::Unknown(loss) => {
                        // A number fills such a field, whatever the value is.
                        let is_numeric = !template.contains("%s");
                        let pieces =
                            percent_pieces(template, &[Value::NUMBER], at).filter(|_| is_numeric);
                        result.join(&pieces.map_or(loss.joined().giving(Sort::Text), |pieces| {
                            self.concat_all(&pieces, at)
                        }));
                        continue;
                    }
                    _ => Some(vec![value.clone().into()]),
                };
                let pieces = items.and_then(|items| percent_pieces(template, &items, at));
                result.join(
                    &pieces.map_or(at.unmodelled_text(), |pieces| self.concat_all(&pieces, at)),
                );
            }
        }
        result
    }
}

/// The pieces of a template whose fields are `{}`, `{0}` or `{name}`, with or without a plain spec.
fn format_pieces(
    mut template: &str,
    args: &Args,
    mut keyword: impl FnMut(&str) -> Value,
    at: At,
) -> Option<Vec<Value>> {
    let (mut pieces, mut automatic) = (Vec::new(), args.positional.iter());
    while let Some((text, rest)) = template.split_once('{') {
        let (field, rest) = rest
            .split_once('}')
            .filter(|(field, _)| !field.contains('{') && !text.contains('}'))?;
        let (name, spec) = field.split_once(':').unwrap_or((field, ""));
        let value = match name {
            "" => automatic.next()?.clone(),
            _ if name.bytes().all(|byte| byte.is_ascii_digit()) => {
                args.positional.get(name.parse::<usize>().ok()?)?.clone()
            }
            _ if name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') =>
            {
                keyword(name)
            }
            _ => return None,
        };
        pieces.extend([text.into(), formatted(&value, spec, at)]);
        template = rest;
    }
    pieces.push(template.into());
    (!template.contains('}')).then_some(pieces)
}

/// The pieces of a template whose fields are `%s`, `%d` or like `%03d`.
fn percent_pieces(template: &str, values: &[Value], at: At) -> Option<Vec<Value>> {
    let mut texts = template.split('%');
    let (mut pieces, mut values) = (vec![texts.next()?.into()], values.iter());
    for text in texts {
        let (value, after_width) = (
            values.next()?,
            text.trim_start_matches(|c: char| c.is_ascii_digit()),
        );
        pieces.extend(match text.strip_prefix('s') {
            Some(rest) => [formatted(value, "", at), rest.into()],
            None if text.starts_with('d') && value.as_int().is_some() => {
                [formatted(value, "", at), text[1..].into()]
            }
            None => [
                Atom::Str(Text::name()).into(),
                after_width.strip_prefix('d')?.into(),
            ],
        });
    }
    Some(pieces)
}
