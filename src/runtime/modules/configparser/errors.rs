//! The exceptions of `configparser`. Each shows its `message`, and has its facts as `args` and by name.

use super::interpolation::MAX_DEPTH;
use crate::runtime::prelude::*;

pub static ERROR: Type = Type {
    module: Some("configparser"),
    constructor: Some(
        native!("Error" => (|msg: &str| new(&ERROR, msg.to_owned(), &[("msg", &msg.into())]))(msg = "")),
    ),
    attributes: &[
        "errors",
        "line",
        "lineno",
        "message",
        "option",
        "reference",
        "section",
        "source",
    ],
    ..Type::extending("Error", &exc::EXCEPTION)
};

macro_rules! classes {
    ($($class:ident $name:literal < $base:ident $(= $new:ident $parameters:tt)?,)*) => {$(
        pub static $class: Type = Type {
            module: Some("configparser"),
            $(constructor: Some(native!($name => $new $parameters)),)?
            ..Type::extending($name, &$base)
        };
    )*};
}

classes! {
    NO_SECTION "NoSectionError" < ERROR = no_section(section),
    NO_OPTION "NoOptionError" < ERROR = no_option(option, section),
    DUPLICATE_SECTION "DuplicateSectionError" < ERROR = duplicate_section(section, source = None, lineno = None),
    DUPLICATE_OPTION "DuplicateOptionError" < ERROR = duplicate_option(section, option, source = None, lineno = None),
    INTERPOLATION "InterpolationError" < ERROR,
    INTERPOLATION_DEPTH "InterpolationDepthError" < INTERPOLATION = too_deep(option, section, rawval),
    INTERPOLATION_MISSING "InterpolationMissingOptionError" < INTERPOLATION = missing(option, section, rawval, reference),
    INTERPOLATION_SYNTAX "InterpolationSyntaxError" < INTERPOLATION = bad_reference(option, section, msg),
    PARSING "ParsingError" < ERROR = bad_source(source),
    MISSING_HEADER "MissingSectionHeaderError" < PARSING,
    CONTINUATION "MultilineContinuationError" < PARSING,
}

/// What `str` and `repr` show of an exception, if it is one of these.
pub fn message(exception: &Exception) -> Option<Value> {
    exception
        .own_attribute("message")
        .filter(|_| exception.kind().is_subtype(&ERROR))
}

fn new(class: &'static Type, message: String, facts: &[(&str, &Value)]) -> Exception {
    let args: Tuple = facts.iter().map(|(_, value)| (*value).clone()).collect();
    let exception = Exception::new(class, args).with("message", message);
    facts.iter().fold(exception, |exception, (name, value)| {
        exception.with(name, *value)
    })
}

pub fn no_section(section: &Value) -> Result<Exception> {
    let message = format!("No section: {}", section.repr()?);
    Ok(new(&NO_SECTION, message, &[("section", section)]))
}

pub fn no_option(option: &Value, section: &Value) -> Result<Exception> {
    let message = format!(
        "No option {} in section: {}",
        option.repr()?,
        section.repr()?
    );
    Ok(new(
        &NO_OPTION,
        message,
        &[("option", option), ("section", section)],
    ))
}

pub fn duplicate_section(
    section: &Value,
    source: Option<&Value>,
    line: Option<i64>,
) -> Result<Exception> {
    let message = repeated("Section", section.repr()?, source, line)?;
    let facts = [
        ("section", section),
        ("source", &source.into()),
        ("lineno", &line.into()),
    ];
    Ok(new(&DUPLICATE_SECTION, message, &facts))
}

pub fn duplicate_option(
    section: &Value,
    option: &Value,
    source: Option<&Value>,
    line: Option<i64>,
) -> Result<Exception> {
    let subject = format!("{} in section {}", option.repr()?, section.repr()?);
    let message = repeated("Option", subject, source, line)?;
    let facts = [
        ("section", section),
        ("option", option),
        ("source", &source.into()),
        ("lineno", &line.into()),
    ];
    Ok(new(&DUPLICATE_OPTION, message, &facts))
}

fn repeated(
    kind: &str,
    subject: String,
    source: Option<&Value>,
    line: Option<i64>,
) -> Result<String> {
    let Some(source) = source else {
        return Ok(format!("{kind} {subject} already exists"));
    };
    let line = line
        .map(|line| format!(" [line {line:2}]"))
        .unwrap_or_default();
    let (source, kind) = (source.repr()?, kind.to_lowercase());
    Ok(format!(
        "While reading from {source}{line}: {kind} {subject} already exists"
    ))
}

pub fn bad_reference(option: &Value, section: &Value, message: &str) -> Exception {
    let facts = [
        ("option", option),
        ("section", section),
        ("msg", &message.into()),
    ];
    new(&INTERPOLATION_SYNTAX, message.to_owned(), &facts)
}

pub fn too_deep(option: &Value, section: &Value, stored: &Value) -> Result<Exception> {
    let key = format!("which cannot be substituted in {MAX_DEPTH} steps");
    let message = format!(
        "Recursion limit exceeded in value substitution: {}",
        about_key(option, section, stored, &key)?
    );
    let facts = [("option", option), ("section", section), ("rawval", stored)];
    Ok(new(&INTERPOLATION_DEPTH, message, &facts))
}

pub fn missing(option: &Value, section: &Value, stored: &Value, name: &Value) -> Result<Exception> {
    let key = format!("{} which is not a valid option name", name.repr()?);
    let message = format!(
        "Bad value substitution: {}",
        about_key(option, section, stored, &key)?
    );
    let facts = [
        ("option", option),
        ("section", section),
        ("rawval", stored),
        ("reference", name),
    ];
    Ok(new(&INTERPOLATION_MISSING, message, &facts))
}

fn about_key(option: &Value, section: &Value, stored: &Value, key: &str) -> Result<String> {
    let (option, section, stored) = (option.repr()?, section.repr()?, stored.repr()?);
    Ok(format!(
        "option {option} in section {section} contains an interpolation key {key}. Raw value: {stored}"
    ))
}

fn bad_source(source: &Value) -> Result<Exception> {
    bad_lines(source, Vec::new())
}

/// An error that ends the reading at one line.
pub fn at_line(
    class: &'static Type,
    problem: &str,
    source: &Value,
    number: i64,
    line: &Value,
) -> Result<Exception> {
    let message = format!(
        "{problem}\nfile: {}, line: {number}\n{}",
        source.repr()?,
        line.repr()?
    );
    Ok(new(
        class,
        message,
        &[
            ("source", source),
            ("lineno", &number.into()),
            ("line", line),
        ],
    ))
}

/// The error for all the lines that are neither a header nor an option, each after its number.
pub fn bad_lines(source: &Value, lines: Vec<(i64, Value)>) -> Result<Exception> {
    let mut message = format!("Source contains parsing errors: {}", source.repr()?);
    for (number, line) in &lines {
        message += &format!("\n\t[line {number:2}]: {}", line.repr()?);
        meter::reserve(message.len())?;
    }
    Ok(new(&PARSING, message, &[("source", source)]).with("errors", Value::list(lines)))
}
