//! Filling a [`Parser`], from lines or from dicts.

use super::parser::{self, Parser};
use super::{errors, items_of};
use crate::base::unicode::is_space;
use crate::runtime::prelude::*;

/// How lines are read.
#[derive(Clone)]
pub struct Dialect {
    pub delimiters: Vec<Str>,
    pub comments: Vec<Str>,
    pub inline_comments: Vec<Str>,
    pub allows_no_value: bool,
    /// Whether one source may not repeat a section or an option.
    pub is_strict: bool,
    /// Whether a value goes on after an empty line.
    pub keeps_empty_lines: bool,
}

impl Dialect {
    pub fn new(allows_no_value: bool) -> Dialect {
        Dialect {
            delimiters: vec!['='.into(), ':'.into()],
            comments: vec!['#'.into(), ';'.into()],
            inline_comments: Vec::new(),
            allows_no_value,
            is_strict: true,
            keeps_empty_lines: true,
        }
    }

    /// The line without its comment and its outer white space.
    fn content<'a>(&self, line: &'a str) -> &'a str {
        let line = line.trim_start_matches(is_space);
        if self
            .comments
            .iter()
            .any(|it| line.trim_end_matches(is_space).starts_with(it.as_str()))
        {
            return "";
        }
        let gaps = line
            .match_indices(is_space)
            .map(|(at, space)| at + space.len());
        let is_comment = |at: &usize| {
            self.inline_comments
                .iter()
                .any(|it| line[*at..].starts_with(it.as_str()))
        };
        let end = std::iter::once(0)
            .chain(gaps)
            .find(is_comment)
            .unwrap_or(line.len());
        line[..end].trim_end_matches(is_space)
    }

    /// The parts around the first delimiter. One that is white space gives way to a later one in its gap.
    fn split<'a>(&self, content: &'a str) -> Option<(&'a str, Option<&'a str>)> {
        let delimiters = || self.delimiters.iter().map(Str::as_str);
        let Some(first) = delimiters().filter_map(|it| content.find(it)).min() else {
            return self.allows_no_value.then_some((content, None));
        };
        let gap_end = content.len() - content[first..].trim_start_matches(is_space).len();
        let mut starts = (first..=gap_end).rev().filter_map(|at| content.get(at..));
        let value = starts.find_map(|rest| delimiters().find_map(|it| rest.strip_prefix(it)))?;
        let name = content[..first].trim_end_matches(is_space);
        Some((name, Some(value.trim_start_matches(is_space))))
    }
}

/// A module does no IO, so `fix` must have turned this call into one of `read_file`.
pub fn by_name(_: &Parser, _names: &Value, _encoding: Option<&Value>) -> Result<()> {
    Err(Error::new(
        &exc::NOT_IMPLEMENTED_ERROR,
        "this call cannot open a file by its name; write `parser.read_file(open_reader(path))`",
    ))
}

pub fn file(vm: &mut Vm, parser: &Parser, lines: &Value, source: Option<&Value>) -> Result<()> {
    let source = match source {
        Some(source) => source.clone(),
        None => vm
            .try_attr(lines, "name")?
            .unwrap_or_else(|| "<???>".into()),
    };
    let mut reader = Reader {
        parser,
        source,
        seen: Table::new(),
        section: None,
        option: None,
        indent: 0,
        bad_lines: Vec::new(),
    };
    let outcome = reader.read(vm, &lines.iter()?);
    reader.store_option()?;
    outcome?;
    if reader.bad_lines.is_empty() {
        return Ok(());
    }
    Err(errors::bad_lines(&reader.source, reader.bad_lines)?.into())
}

pub fn string(vm: &mut Vm, parser: &Parser, text: &str, source: Option<&Value>) -> Result<()> {
    let lines = List::new();
    for line in text.split_inclusive('\n') {
        meter::charge(1)?;
        lines.push(line.into())?;
    }
    file(
        vm,
        parser,
        &lines.into(),
        Some(source.unwrap_or(&"<string>".into())),
    )
}

struct Reader<'a> {
    parser: &'a Parser,
    source: Value,
    /// The sections of this source, and the pairs of a section and an option.
    seen: Table<()>,
    /// The name, and its options.
    section: Option<(Value, Dict)>,
    /// The last key, and its lines so far if it has a value.
    option: Option<(Value, Option<String>)>,
    /// That of the last header or option. A line that is indented more goes on with the value.
    indent: usize,
    bad_lines: Vec<(i64, Value)>,
}

impl Reader<'_> {
    fn read(&mut self, vm: &mut Vm, lines: &Iter) -> Result<()> {
        let mut number = 0;
        while let Some(line) = lines.next(vm)? {
            number += 1;
            self.line(vm, number, &line.to_str()?)?;
        }
        Ok(())
    }

    fn line(&mut self, vm: &mut Vm, number: i64, line: &Str) -> Result<()> {
        let dialect = &self.parser.dialect;
        let signs = dialect
            .delimiters
            .iter()
            .chain(&dialect.comments)
            .chain(&dialect.inline_comments);
        meter::charge(
            signs
                .map(|sign| (1 + sign.len() / 16) * (1 + line.len() / 16))
                .sum(),
        )?;
        let content = dialect.content(line);
        let indent = line.chars().take_while(|c| is_space(*c)).count();
        let open = self
            .option
            .as_mut()
            .filter(|(key, _)| key.truth())
            .map(|(_, value)| value);
        match open {
            _ if content.is_empty() && !dialect.keeps_empty_lines => self.indent = usize::MAX,
            Some(Some(value))
                if indent == line.char_len() || !content.is_empty() && indent > self.indent =>
            {
                meter::reserve(2 * (value.len() + content.len()))?;
                value.extend(["\n", content]);
            }
            _ if content.is_empty() => {}
            Some(None) if indent > self.indent => {
                let problem = "Key without value continued with an indented line.";
                return Err(errors::at_line(
                    &errors::CONTINUATION,
                    problem,
                    &self.source,
                    number,
                    &line.into(),
                )?
                .into());
            }
            _ => {
                self.indent = indent;
                let header = content
                    .strip_prefix('[')
                    .and_then(|rest| rest.rsplit_once(']'));
                match header.filter(|(name, _)| !name.is_empty()) {
                    Some((name, _)) => self.start_section(number, name.into())?,
                    None => self.start_option(vm, number, line, content)?,
                }
            }
        }
        Ok(())
    }

    fn is_repeated(&mut self, key: Value) -> Result<bool> {
        Ok(self.seen.insert(key, ())?.is_some() && self.parser.dialect.is_strict)
    }

    fn start_section(&mut self, number: i64, name: Value) -> Result<()> {
        self.store_option()?;
        if !self.parser.is_default(&name)? && self.is_repeated(name.clone())? {
            return Err(errors::duplicate_section(&name, Some(&self.source), Some(number))?.into());
        }
        self.section = Some((name.clone(), self.parser.ensure_section(&name)?));
        Ok(())
    }

    fn start_option(&mut self, vm: &mut Vm, number: i64, line: &Str, content: &str) -> Result<()> {
        let Some((section, _)) = self.section.clone() else {
            let problem = "File contains no section headers.";
            return Err(errors::at_line(
                &errors::MISSING_HEADER,
                problem,
                &self.source,
                number,
                &line.into(),
            )?
            .into());
        };
        let parts = self.parser.dialect.split(content);
        if parts.is_none_or(|(name, _)| name.is_empty()) {
            self.bad_lines.push((number, line.into()));
        }
        let Some((name, value)) = parts else {
            return Ok(());
        };
        self.store_option()?;
        let key = self.parser.key(vm, &name.into())?;
        if self.is_repeated((&section, &key).into())? {
            return Err(errors::duplicate_option(
                &section,
                &key,
                Some(&self.source),
                Some(number),
            )?
            .into());
        }
        self.option = Some((key, value.map(str::to_owned)));
        Ok(())
    }

    fn store_option(&mut self) -> Result<()> {
        match (&self.section, self.option.take()) {
            (Some((_, options)), Some((key, value))) => options.insert(
                key,
                value.as_deref().map(|it| it.trim_end_matches(is_space)),
            ),
            _ => Ok(()),
        }
    }
}

pub fn dictionary(
    vm: &mut Vm,
    parser: &Parser,
    given: &Value,
    source: Option<&Value>,
) -> Result<()> {
    let given = items_of(vm, given)?;
    sections(vm, parser, given, source)
}

/// Adds sections, each given as a name and a mapping.
pub fn sections(
    vm: &mut Vm,
    parser: &Parser,
    given: Vec<(Value, Value)>,
    source: Option<&Value>,
) -> Result<()> {
    let mut seen = Table::<()>::new();
    let mut is_repeated =
        |key| Ok::<_, Error>(seen.insert(key, ())?.is_some() && parser.dialect.is_strict);
    for (section, options) in given {
        let section = Value::from(section.to_str()?);
        if is_repeated(section.clone())? {
            return Err(errors::duplicate_section(&section, None, None)?.into());
        }
        parser.ensure_section(&section)?;
        for (option, value) in items_of(vm, &options)? {
            let key = parser.key(vm, &option.to_str()?.into())?;
            if is_repeated((&section, &key).into())? {
                let source = source.cloned().unwrap_or_else(|| "<dict>".into());
                return Err(errors::duplicate_option(&section, &key, Some(&source), None)?.into());
            }
            let value = if value.is_none() {
                value
            } else {
                value.to_str()?.into()
            };
            parser::set(vm, parser, &section, &key, &value)?;
        }
    }
    Ok(())
}
