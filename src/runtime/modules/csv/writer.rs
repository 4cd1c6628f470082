//! [`CsvWriter`] and [`DictWriter`], which spell rows by a `CsvDialect`.

use std::cell::RefCell;

use super::dialect::{CsvDialect, Quoting};
use super::{error, field_names};
use crate::runtime::modules::decimal::DECIMAL;
use crate::runtime::prelude::*;
use crate::runtime::types::{float, int};

static WRITER: Type = Type {
    methods: natives! {
        "writerow" => (|vm, writer: &CsvWriter, row| writer.write(vm, row))(vm, self, row, /),
        "writerows" => (|vm, writer: &CsvWriter, rows| {
            each(vm, rows, |vm, row| writer.write(vm, row))
        })(vm, self, rows, /),
    },
    getters: natives! { "dialect" => (|writer: &CsvWriter| writer.dialect.clone())(self) },
    ..Type::named("_csv.writer")
};

pub(super) static DICT_WRITER: Type = Type {
    module: Some("csv"),
    constructor: Some(native!("DictWriter" => (DictWriter::new)(
        vm, f, fieldnames, restval = "".into(), extrasaction = "raise",
        dialect = "excel".into(), **kwds
    ))),
    methods: natives! {
        "writeheader" => (|vm, writer: &DictWriter| {
            writer.writer.write(vm, &writer.names())
        })(vm, self),
        "writerow" => (|vm, writer: &DictWriter, row| writer.write(vm, row))(vm, self, rowdict),
        "writerows" => (|vm, it: &DictWriter, rows| {
            each(vm, rows, |vm, row| it.write(vm, row))
        })(vm, self, rowdicts),
    },
    getters: natives! {
        "fieldnames" => (DictWriter::names)(self),
        "restval" => (|writer: &DictWriter| writer.rest_value.clone())(self),
        "extrasaction" => (|writer: &DictWriter| {
            if writer.ignores_extras { "ignore" } else { "raise" }
        })(self),
    },
    ..Type::named("DictWriter")
};

fn each(vm: &mut Vm, rows: Iter, write: impl Fn(&mut Vm, &Value) -> Result<Value>) -> Result<()> {
    while let Some(row) = rows.next(vm)? {
        write(vm, &row)?;
    }
    Ok(())
}

pub(super) struct CsvWriter {
    /// The file's method.
    write: Value,
    dialect: CsvDialect,
}

impl CsvWriter {
    pub fn new(
        vm: &mut Vm,
        file: &Value,
        dialect: Option<&Value>,
        options: Keywords,
    ) -> Result<CsvWriter> {
        let write = vm.try_attr(file, "write")?.filter(Value::is_callable);
        let write =
            write.ok_or_else(|| Error::type_error("argument 1 must have a \"write\" method"))?;
        Ok(CsvWriter {
            write,
            dialect: CsvDialect::new(vm, dialect, options)?,
        })
    }

    fn write(&self, vm: &mut Vm, row: &Value) -> Result<Value> {
        let fields = row
            .try_iter()?
            .ok_or_else(|| error(format!("iterable expected, not {}", row.type_name())))?;
        let fields = fields.collect(vm)?;
        let mut line = String::new();
        for (position, field) in fields.iter().enumerate() {
            line.extend((position > 0).then_some(self.dialect.delimiter));
            self.push_field(&mut line, field, fields.len() == 1)?;
        }
        line.push_str(&self.dialect.terminator);
        vm.call(&self.write, &[line.into()])
    }

    fn push_field(&self, line: &mut String, field: &Value, is_alone: bool) -> Result<()> {
        let dialect = &self.dialect;
        let text = if field.is_none() {
            Str::empty()
        } else {
            field
                .as_text()
                .cloned()
                .map_or_else(|| field.to_str(), Ok)?
        };
        meter::reserve(line.len() + 5 * text.len())?;
        meter::charge(text.len().saturating_mul(1 + dialect.terminator.len() / 8) / 8)?;
        let start = line.len();
        let needs_quotes = if text.is_empty() {
            self.empty_needs_quotes(field, is_alone)?
        } else {
            self.push_text(line, &text)?
        };
        let wants_quotes = match dialect.quoting {
            Quoting::Minimal | Quoting::None => false,
            Quoting::All => true,
            Quoting::NonNumeric => ![&int::INT, &float::FLOAT, &DECIMAL]
                .iter()
                .any(|class| field.is_instance(class)),
            Quoting::Strings => field.as_str().is_some(),
            Quoting::NotNull => !field.is_none(),
        };
        if let Some(quote) = dialect.quote.filter(|_| needs_quotes || wants_quotes) {
            line.insert(start, quote);
            line.push(quote);
        }
        Ok(())
    }

    /// Whether an empty field would be lost without quotes.
    fn empty_needs_quotes(&self, field: &Value, is_alone: bool) -> Result<bool> {
        let dialect = &self.dialect;
        let fault = if dialect.delimiter == ' ' && dialect.skips_space {
            "empty field must be quoted if delimiter is a space and skipinitialspace is true"
        } else if is_alone {
            "single empty field record must be quoted"
        } else {
            return Ok(false);
        };
        let must_be_bare =
            dialect.quoting == Quoting::None || field.is_none() && dialect.quoting.has_null();
        if must_be_bare {
            Err(error(fault))
        } else {
            Ok(true)
        }
    }

    /// Adds `text` with its escapes, and returns whether it needs quotes too.
    fn push_text(&self, line: &mut String, text: &str) -> Result<bool> {
        let dialect = &self.dialect;
        let mut needs_quotes = false;
        for c in text.chars() {
            let (is_quote, is_escape) = (Some(c) == dialect.quote, Some(c) == dialect.escape);
            let separates = c == dialect.delimiter
                || matches!(c, '\n' | '\r')
                || dialect.terminator.chars().any(|it| it == c);
            if is_quote || is_escape || separates {
                if dialect.quoting == Quoting::None
                    || is_escape
                    || is_quote && !dialect.doubles_quotes
                {
                    line.push(
                        dialect
                            .escape
                            .ok_or_else(|| error("need to escape, but no escapechar set"))?,
                    );
                } else {
                    line.extend(is_quote.then_some(c));
                    needs_quotes = true;
                }
            }
            line.push(c);
        }
        Ok(needs_quotes)
    }
}

impl Instance for CsvWriter {
    const NAME: &'static str = "_csv.writer";
}

impl Object for CsvWriter {
    fn class(&self) -> &'static Type {
        &WRITER
    }
}

struct DictWriter {
    writer: CsvWriter,
    names: RefCell<Value>,
    rest_value: Value,
    ignores_extras: bool,
}

impl DictWriter {
    fn new(
        vm: &mut Vm,
        file: &Value,
        names: &Value,
        rest_value: Value,
        extras: &str,
        dialect: Value,
        options: Keywords,
    ) -> Result<DictWriter> {
        let names = field_names(vm, names)?.into();
        let ignores_extras = match extras.to_lowercase().as_str() {
            "ignore" => true,
            "raise" => false,
            other => {
                return Err(Error::value_error(format!(
                    "extrasaction ({other}) must be 'raise' or 'ignore'"
                )));
            }
        };
        Ok(DictWriter {
            writer: CsvWriter::new(vm, file, Some(&dialect), options)?,
            names,
            rest_value,
            ignores_extras,
        })
    }

    fn names(&self) -> Value {
        self.names.borrow().clone()
    }

    fn write(&self, vm: &mut Vm, row: &Value) -> Result<Value> {
        if !self.ignores_extras {
            let keys = vm.call_method(row, "keys", &[])?;
            let extras = vm.binary(BinaryOp::Sub, &keys, &self.names())?;
            if extras.truth() {
                let mut names = Repr::default();
                names.items(&extras.iter()?.collect(vm)?)?;
                return Err(Error::value_error(format!(
                    "dict contains fields not in fieldnames: {}",
                    names.text
                )));
            }
        }
        let names = self.names().iter()?.collect(vm)?;
        let fields = names
            .into_iter()
            .map(|name| vm.call_method(row, "get", &[name, self.rest_value.clone()]));
        let fields = fields.collect::<Result<Vec<_>>>()?.into();
        self.writer.write(vm, &fields)
    }
}

impl Instance for DictWriter {
    const NAME: &'static str = "DictWriter";
    const HOLDS_VALUES: bool = true;
}

impl Object for DictWriter {
    fn class(&self) -> &'static Type {
        &DICT_WRITER
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        Ok((name == "fieldnames")
            .then(|| self.names.replace(value))
            .is_some())
    }

    fn drop_values(&self) {
        self.names.take();
    }
}
