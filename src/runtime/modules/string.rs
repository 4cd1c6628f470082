//! The `string` module: its constants, `capwords` and [`StringTemplate`].

use std::cell::RefCell;

use crate::runtime::prelude::*;
use crate::runtime::types::str::lines;

const DIGITS: &str = "0123456789";
const LOWERCASE: &str = "abcdefghijklmnopqrstuvwxyz";
const UPPERCASE: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
const PUNCTUATION: &str = r##"!"#$%&'()*+,-./:;<=>?@[\]^_`{|}~"##;
const WHITESPACE: &str = " \t\n\r\x0b\x0c";

pub static MODULE: Module = Module {
    functions: natives! { capwords(vm, s, sep = &Value::None) },
    values: natives! {
        "ascii_letters" => (|| [LOWERCASE, UPPERCASE].concat())(),
        "ascii_lowercase" => (|| LOWERCASE)(),
        "ascii_uppercase" => (|| UPPERCASE)(),
        "digits" => (|| DIGITS)(),
        "hexdigits" => (|| [DIGITS, &LOWERCASE[..6], &UPPERCASE[..6]].concat())(),
        "octdigits" => (|| &DIGITS[..8])(),
        "printable" => (|| [DIGITS, LOWERCASE, UPPERCASE, PUNCTUATION, WHITESPACE].concat())(),
        "punctuation" => (|| PUNCTUATION)(),
        "whitespace" => (|| WHITESPACE)(),
    },
    types: &[&TEMPLATE],
    ..Module::named("string")
};

static TEMPLATE: Type = Type {
    module: Some("string"),
    constructor: Some(
        native!("Template" => (|text: &Str| StringTemplate(RefCell::new(text.clone())))(template)),
    ),
    methods: natives! {
        "substitute" => (substitute::<false>)(vm, self, mapping?, /, **kws),
        "safe_substitute" => (substitute::<true>)(vm, self, mapping?, /, **kws),
        is_valid(self),
        get_identifiers(self),
    },
    getters: natives! {
        "template" => (StringTemplate::text)(self),
        "delimiter" => (|_: &StringTemplate| '$')(self),
    },
    ..Type::named("Template")
};

fn capwords(vm: &mut Vm, text: &Value, separator: &Value) -> Result<Value> {
    let words = vm
        .call_method(text, "split", std::slice::from_ref(separator))?
        .iter()?;
    let capitalized = List::new();
    while let Some(word) = words.next(vm)? {
        capitalized.push(vm.call_method(&word, "capitalize", &[])?)?;
    }
    let separator = if separator.is_none() {
        ' '.into()
    } else {
        separator.clone()
    };
    vm.call_method(&separator, "join", &[capitalized.into()])
}

struct StringTemplate(RefCell<Str>);

impl StringTemplate {
    fn text(&self) -> Str {
        meter::charge_later(8 * self.0.borrow().len());
        self.0.borrow().clone()
    }
}

impl Instance for StringTemplate {
    const NAME: &'static str = "Template";
}

impl Object for StringTemplate {
    fn class(&self) -> &'static Type {
        &TEMPLATE
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        let ("template", Value::Str(text)) = (name, value) else {
            return Ok(false);
        };
        self.0.replace(text);
        Ok(true)
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(StringTemplate(self.0.clone()).into())
    }
}

/// What a stretch of a template means.
enum TemplatePart<'a> {
    Text(&'a str),
    Name(&'a str),
    /// A `$` that begins no placeholder, and ends at this offset.
    Stray(usize),
}

/// The parts of a template, each with its spelling.
fn parts(template: &str) -> impl Iterator<Item = (TemplatePart<'_>, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = &template[at..];
        let (part, length) = match rest.as_bytes() {
            [] => return None,
            [b'$', b'$', ..] => (TemplatePart::Text("$"), 2),
            [b'$', b'{', ..]
                if let Some(name) =
                    identifier(&rest[2..]).filter(|it| rest[2 + it.len()..].starts_with('}')) =>
            {
                (TemplatePart::Name(name), name.len() + 3)
            }
            [b'$', ..] => identifier(&rest[1..]).map_or((TemplatePart::Stray(at + 1), 1), |it| {
                (TemplatePart::Name(it), it.len() + 1)
            }),
            _ => {
                let length = rest.find('$').unwrap_or(rest.len());
                (TemplatePart::Text(&rest[..length]), length)
            }
        };
        at += length;
        Some((part, &rest[..length]))
    })
}

fn identifier(text: &str) -> Option<&str> {
    let name = &text[..text
        .find(|c: char| c != '_' && !c.is_ascii_alphanumeric())
        .unwrap_or(text.len())];
    name.starts_with(|c: char| !c.is_ascii_digit())
        .then_some(name)
}

/// With `SAFE`, what cannot be replaced is left as it is.
fn substitute<const SAFE: bool>(
    vm: &mut Vm,
    template: &StringTemplate,
    mapping: Option<&Value>,
    keywords: Keywords,
) -> Result<String> {
    let (text, mut out) = (template.text(), String::new());
    for (part, spelling) in parts(&text) {
        match part {
            TemplatePart::Text(text) => out.push_str(text),
            TemplatePart::Stray(_) if SAFE => out.push_str(spelling),
            TemplatePart::Stray(end) => return Err(stray(&text[..end])),
            TemplatePart::Name(name) => {
                meter::charge(1 + keywords.len() / 8)?;
                let value = match (
                    keywords.iter().find(|(given, _)| given.as_str() == name),
                    mapping,
                ) {
                    (Some((_, value)), _) => Ok(value.clone()),
                    (None, Some(mapping)) => vm.get_item(mapping, &name.into()),
                    (None, None) => Err(Error::key_error(name)),
                };
                match value {
                    Err(error) if SAFE && error.is(&exc::KEY_ERROR) => out.push_str(spelling),
                    value => value?.write_str(&mut out)?,
                }
            }
        }
    }
    Ok(out)
}

fn stray(so_far: &str) -> Error {
    let (line, last) = (1..).zip(lines(so_far, true)).last().unwrap_or((1, "$"));
    Error::value_error(format!(
        "Invalid placeholder in string: line {line}, col {}",
        last.chars().count()
    ))
}

fn is_valid(template: &StringTemplate) -> bool {
    !parts(&template.text()).any(|(part, _)| matches!(part, TemplatePart::Stray(_)))
}

fn get_identifiers(template: &StringTemplate) -> Result<Value> {
    let mut names = Table::new();
    for (part, _) in parts(&template.text()) {
        if let TemplatePart::Name(name) = part {
            names.insert(name.into(), ())?;
        }
    }
    Ok(Value::list(names.keys()))
}
