//! [`Document`]: the tables of a TOML text. Each remembers its [`Declared`], which says how it may
//! still be added to.

use hashbrown::HashMap;

use super::cursor::{Number, TomlCursor, is_bare};
use super::dates;
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int};

const OVERWRITE: &str = "Cannot overwrite a value";
const IMMUTABLE: &str = "Cannot mutate immutable namespace";

/// How a table or an array came to be. A table that a header only passed through has none.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    /// `[table]` or `[[array]]`.
    Header,
    /// A dotted key under the header with this number. Only keys under the same header can add to
    /// it.
    Dotted(usize),
    /// `{ ... }` or `[ ... ]`. Nothing can add to it.
    Inline,
}

struct Document<'a> {
    cursor: TomlCursor<'a>,
    parse_float: Option<&'a Value>,
    root: Dict,
    /// By the identity of the table or the array.
    origins: HashMap<usize, Declared>,
    /// The last header's key, its number and its table.
    header: Vec<Value>,
    section: usize,
    table: Dict,
}

pub(super) fn parse(vm: &mut Vm, text: &str, parse_float: Option<&Value>) -> Result<Dict> {
    let root = Dict::new();
    let (cursor, table) = (TomlCursor::new(text), root.clone());
    let mut document = Document {
        cursor,
        parse_float,
        root,
        origins: HashMap::new(),
        header: Vec::new(),
        section: 0,
        table,
    };
    while document.statement(vm)? {
        document.cursor.skip_comment()?;
        if document.cursor.peek().is_some() {
            document.cursor.expect(
                "\n",
                "Expected newline or end of document after a statement",
            )?;
        }
    }
    Ok(document.root)
}

/// The value under `name`, which is a new table if there was none.
fn child(table: &Dict, name: &Value) -> Result<Value> {
    meter::charge(1)?;
    table
        .borrow_mut()
        .get_or_insert_with(name, || Dict::new().into())
        .cloned()
}

fn spelt(key: &[&[Value]]) -> String {
    format!("{:?}", Value::tuple(key.concat()))
}

impl Document<'_> {
    /// Reads the next statement. Returns whether there was one.
    fn statement(&mut self, vm: &mut Vm) -> Result<bool> {
        self.cursor.skip_gap()?;
        match self.cursor.peek() {
            None => return Ok(false),
            Some('[') => self.header()?,
            Some(c) if is_bare(c) || matches!(c, '"' | '\'') => self.assignment(vm)?,
            Some(_) => return Err(self.cursor.error("Invalid statement")),
        }
        Ok(true)
    }

    fn origin(&self, value: &Value) -> Option<Declared> {
        self.origins
            .get(&value.id())
            .copied()
            .filter(|_| matches!(value, Value::Dict(_) | Value::List(_)))
    }

    /// The table that `value` is, or the last of an array of tables.
    fn table_of(&self, value: &Value) -> Result<Dict> {
        match value {
            Value::Dict(table) => Ok(table.clone()),
            Value::List(tables) if let Some(Value::Dict(last)) = tables.borrow().last() => {
                Ok(last.clone())
            }
            _ => Err(self.cursor.error(OVERWRITE)),
        }
    }

    fn header(&mut self) -> Result<()> {
        let is_array = self.cursor.eat("[[") || !self.cursor.eat("[");
        self.header = self.cursor.key()?;
        self.section += 1;
        let mut table = self.root.clone();
        for (name, left) in self.header.iter().zip((0..self.header.len()).rev()) {
            if left == 0 && is_array && table.get(name)?.is_none() {
                table.insert(name, List::new())?;
            }
            let value = child(&table, name)?;
            match (self.origin(&value), &value) {
                (Some(Declared::Inline), _) if is_array => {
                    return Err(self
                        .cursor
                        .error(&format!("{IMMUTABLE} {}", spelt(&[&self.header]))));
                }
                (Some(origin), _) if !is_array && (origin == Declared::Inline || left == 0) => {
                    return Err(self
                        .cursor
                        .error(&format!("Cannot declare {} twice", spelt(&[&self.header]))));
                }
                (_, Value::List(tables)) if left == 0 => tables.push(Dict::new().into())?,
                _ if left == 0 && is_array => return Err(self.cursor.error(OVERWRITE)),
                _ => {}
            }
            self.origins
                .extend((left == 0).then(|| (value.id(), Declared::Header)));
            table = self.table_of(&value)?;
        }
        self.table = table;
        if is_array {
            self.cursor
                .expect("]]", "Expected ']]' at the end of an array declaration")
        } else {
            self.cursor
                .expect("]", "Expected ']' at the end of a table declaration")
        }
    }

    /// Reads `a.b.c = value`, and returns the tables to go through, the last name and the value.
    fn pair(&mut self, vm: &mut Vm) -> Result<(Vec<Value>, Value, Value)> {
        let mut path = self.cursor.key()?;
        self.cursor
            .expect("=", "Expected '=' after a key in a key/value pair")?;
        self.cursor.skip_blanks();
        let value = self.value(vm)?;
        if let Value::Dict(_) | Value::List(_) = value {
            self.origins.insert(value.id(), Declared::Inline);
        }
        let name = path.pop().unwrap_or_default();
        Ok((path, name, value))
    }

    fn assignment(&mut self, vm: &mut Vm) -> Result<()> {
        let (path, name, value) = self.pair(vm)?;
        let mut table = self.table.clone();
        for (depth, step) in path.iter().enumerate() {
            let next = child(&table, step)?;
            match self.origin(&next) {
                Some(Declared::Inline) => {
                    return Err(self
                        .cursor
                        .error(&format!("{IMMUTABLE} {}", spelt(&[&self.header, &path]))));
                }
                Some(origin) if origin != Declared::Dotted(self.section) => {
                    let key = spelt(&[&self.header, &path[..=depth]]);
                    return Err(self
                        .cursor
                        .error(&format!("Cannot redefine namespace {key}")));
                }
                _ => table = self.table_of(&next)?,
            }
            self.origins
                .insert(table.id(), Declared::Dotted(self.section));
        }
        let earlier = table.borrow_mut().insert(name, value)?;
        earlier.map_or(Ok(()), |_| Err(self.cursor.error(OVERWRITE)))
    }

    fn value(&mut self, vm: &mut Vm) -> Result<Value> {
        meter::charge(1)?;
        let _nested = meter::nest("")?;
        let start = self.cursor;
        match start.peek() {
            Some(quote @ ('"' | '\'')) => self.cursor.string(quote).map(Value::from),
            _ if self.cursor.eat("true") => Ok(true.into()),
            _ if self.cursor.eat("false") => Ok(false.into()),
            _ if self.cursor.eat("[") => self.array(vm).map(Value::from),
            _ if self.cursor.eat("{") => self.inline_table(vm).map(Value::from),
            _ => match dates::read(&mut self.cursor) {
                Some(Ok(moment)) => Ok(moment.into()),
                Some(Err(_)) => Err(start.error("Invalid date or datetime")),
                None => self.number(vm),
            },
        }
    }

    fn number(&mut self, vm: &mut Vm) -> Result<Value> {
        match (self.cursor.number(), self.parse_float) {
            (None, _) => Err(self.cursor.error("Invalid value")),
            (Some(Number::Whole(text)), _) => int::parse(text, 0),
            (Some(Number::Float(text)), None) => Ok(float::parse(text).into()),
            (Some(Number::Float(text)), Some(hook)) => match vm.call(hook, &[text.into()])? {
                Value::Dict(_) | Value::List(_) => Err(Error::value_error(
                    "parse_float must not return dicts or lists",
                )),
                number => Ok(number),
            },
        }
    }

    fn array(&mut self, vm: &mut Vm) -> Result<List> {
        let items = List::new();
        self.cursor.skip_gap()?;
        while !self.cursor.eat("]") {
            items.push(self.value(vm)?)?;
            self.cursor.skip_gap()?;
            if self.cursor.peek() != Some(']') {
                self.cursor.expect(",", "Unclosed array")?;
                self.cursor.skip_gap()?;
            }
        }
        Ok(items)
    }

    fn inline_table(&mut self, vm: &mut Vm) -> Result<Dict> {
        let table = Dict::new();
        self.cursor.skip_blanks();
        while !self.cursor.eat("}") {
            if !table.is_empty() {
                self.cursor.expect(",", "Unclosed inline table")?;
            }
            let (path, name, value) = self.pair(vm)?;
            self.set_inline(table.clone(), &path, name, value)?;
            self.cursor.skip_blanks();
        }
        Ok(table)
    }

    fn set_inline(&self, mut table: Dict, path: &[Value], name: Value, value: Value) -> Result<()> {
        let check_open = |value: &Value| match self.origin(value) {
            Some(_) => Err(self.cursor.error(&format!(
                "{IMMUTABLE} {}",
                spelt(&[path, std::slice::from_ref(&name)])
            ))),
            None => Ok(()),
        };
        for step in path {
            let next = child(&table, step)?;
            check_open(&next)?;
            table = self.table_of(&next)?;
        }
        let Some(earlier) = table.borrow_mut().insert(name.clone(), value)? else {
            return Ok(());
        };
        check_open(&earlier)?;
        Err(self
            .cursor
            .error(&format!("Duplicate inline table key {name:?}")))
    }
}
