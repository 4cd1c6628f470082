//! [`Parser`], the classes `ConfigParser` and `RawConfigParser`.

mod options;

use std::cell::RefCell;

use super::interpolation::Interpolation;
use super::read::{self, Dialect};
use super::section::Section;
use super::values::{self, Getter, Request, Scope};
use super::{errors, items_of, lacks, mapping};
use crate::base::unicode::Case;
use crate::runtime::prelude::*;
use crate::runtime::types::iterator;
use crate::runtime::types::str::case;

pub const DEFAULT_SECTION: &str = "DEFAULT";

macro_rules! getter {
    ($name:literal, $getter:ident) => {
        native!($name => (|vm, parser, section, option, raw, vars, fallback| {
            values::get(vm, parser, section, option, Request { getter: Getter::$getter, raw, vars, fallback })
        })(vm, self, section, option, *, raw = false, vars = None, fallback?))
    };
}

static GETTERS: Type = Type {
    methods: &[
        getter!("get", Text),
        getter!("getint", Int),
        getter!("getfloat", Float),
        getter!("getboolean", Boolean),
    ],
    ..Type::extending("MutableMapping", &mapping::MAPPING)
};

pub static RAW_CONFIG_PARSER: Type = Type {
    module: Some("configparser"),
    constructor: Some(native!("RawConfigParser" => (options::new::<true>)
        (vm, defaults = None, dict_type?, allow_no_value = false, **options))),
    methods: natives! {
        "defaults" => (|parser: &Parser| parser.defaults.clone())(self),
        "sections" => (Parser::names)(self),
        "add_section" => (Parser::add_section)(self, section),
        "has_section" => (|parser: &Parser, name| parser.sections.borrow().contains(name))(self, section),
        remove_section(self, section),
        options(self, section),
        has_option(vm, self, section, option),
        remove_option(vm, self, section, option),
        set(vm, self, section, option, value = &Value::None),
        "items" => (values::items)(vm, self, section?, raw = false, vars = None),
        "read" => (read::by_name)(self, filenames, encoding = None),
        "read_file" => (read::file)(vm, self, f, source = None),
        "read_string" => (read::string)(vm, self, string, source = None),
        "read_dict" => (read::dictionary)(vm, self, dictionary, source = None),
        write(vm, self, fp, space_around_delimiters = true),
    },
    attributes: &["default_section", "optionxform"],
    ..Type::extending("RawConfigParser", &GETTERS)
};

pub static CONFIG_PARSER: Type = Type {
    module: Some("configparser"),
    constructor: Some(native!("ConfigParser" => (options::new::<false>)
        (vm, defaults = None, dict_type?, allow_no_value = false, **options))),
    ..Type::extending("ConfigParser", &RAW_CONFIG_PARSER)
};

/// What `optionxform` is until a program sets it.
static LOWER: Native = native!("optionxform" => lower(optionstr));

pub struct Parser {
    /// Whether it stores values of any type.
    is_raw: bool,
    pub dialect: Dialect,
    pub interpolation: Interpolation,
    pub default_section: RefCell<Value>,
    optionxform: RefCell<Value>,
    pub defaults: Dict,
    /// A dict of options for each name.
    sections: Dict,
}

fn lower(option: &Value) -> Result<Str> {
    option.as_str().ok_or_else(|| lacks(option, "lower"))?;
    case::convert(&option.to_str()?, Case::Lower)
}

impl Parser {
    /// The attributes that a program may set.
    fn setting(&self, name: &str) -> Option<&RefCell<Value>> {
        match name {
            "optionxform" => Some(&self.optionxform),
            "default_section" => Some(&self.default_section),
            _ => None,
        }
    }

    /// The name under which an option is stored.
    pub fn key(&self, vm: &mut Vm, option: &Value) -> Result<Value> {
        let transform = self.optionxform.borrow().clone();
        vm.call(&transform, std::slice::from_ref(option))
    }

    pub fn is_default(&self, section: &Value) -> Result<bool> {
        self.default_section.borrow().equals(section)
    }

    pub fn names(&self) -> Result<Vec<Value>> {
        meter::charge(self.sections.len())?;
        Ok(self.sections.borrow().keys().cloned().collect())
    }

    /// The options that a section sets itself.
    pub fn own_options(&self, section: &Value) -> Result<Option<Dict>> {
        Ok(match self.sections.get(section)? {
            Some(Value::Dict(options)) => Some(options),
            _ => self.is_default(section)?.then(|| self.defaults.clone()),
        })
    }

    /// The same, for a change. An empty name means the defaults too.
    fn options_to_change(&self, section: &Value) -> Result<Dict> {
        match self.own_options(section)? {
            _ if !section.truth() => Ok(self.defaults.clone()),
            Some(options) => Ok(options),
            None => Err(errors::no_section(section)?.into()),
        }
    }

    pub fn scope(&self, section: &Value) -> Result<Option<Scope>> {
        Ok(self.own_options(section)?.map(|own| Scope {
            section: section.clone(),
            vars: None,
            own,
            defaults: self.defaults.clone(),
        }))
    }

    /// A section's own options, after it has been added if need be.
    pub fn ensure_section(&self, section: &Value) -> Result<Dict> {
        if let Some(options) = self.own_options(section)? {
            return Ok(options);
        }
        let options = Dict::new();
        self.sections.insert(section, options.clone())?;
        Ok(options)
    }

    fn add_section(&self, section: &Value) -> Result<()> {
        if !self.is_raw && section.as_str().is_none() {
            Err(Error::type_error("section names must be strings"))
        } else if self.is_default(section)? {
            Err(Error::value_error(format!(
                "Invalid section name: {}",
                section.repr()?
            )))
        } else if self.own_options(section)?.is_some() {
            Err(errors::duplicate_section(section, None, None)?.into())
        } else {
            self.ensure_section(section).map(drop)
        }
    }

    pub fn check_types(&self, option: &Value, value: &Value) -> Result<()> {
        if option.as_str().is_none() {
            Err(Error::type_error("option keys must be strings"))
        } else if value.as_str().is_none() && (value.truth() || !self.dialect.allows_no_value) {
            Err(Error::type_error("option values must be strings"))
        } else {
            Ok(())
        }
    }
}

pub fn has_option(vm: &mut Vm, parser: &Parser, section: &Value, option: &Value) -> Result<bool> {
    let own = if section.truth() {
        parser.own_options(section)?
    } else {
        Some(parser.defaults.clone())
    };
    let Some(own) = own else {
        return Ok(false);
    };
    let key = parser.key(vm, option)?;
    Ok(own.get(&key)?.is_some() || parser.defaults.get(&key)?.is_some())
}

pub fn set(
    vm: &mut Vm,
    parser: &Parser,
    section: &Value,
    option: &Value,
    value: &Value,
) -> Result<()> {
    if !parser.is_raw {
        parser.check_types(option, value)?;
    }
    parser.interpolation.check(value)?;
    parser
        .options_to_change(section)?
        .insert(parser.key(vm, option)?, value)
}

pub fn remove_option(
    vm: &mut Vm,
    parser: &Parser,
    section: &Value,
    option: &Value,
) -> Result<bool> {
    let (options, key) = (parser.options_to_change(section)?, parser.key(vm, option)?);
    Ok(options.borrow_mut().remove(&key)?.is_some())
}

fn remove_section(parser: &Parser, section: &Value) -> Result<bool> {
    Ok(parser.sections.borrow_mut().remove(section)?.is_some())
}

fn options(parser: &Parser, section: &Value) -> Result<Vec<Value>> {
    match parser.scope(section)? {
        Some(scope) if !parser.is_default(section)? => scope.keys(),
        _ => Err(errors::no_section(section)?.into()),
    }
}

fn write(vm: &mut Vm, parser: &Parser, file: &Value, is_spaced: bool) -> Result<()> {
    let gap = if is_spaced { " " } else { "" };
    let Some(delimiter) = parser.dialect.delimiters.first() else {
        return Err(Error::index_error("tuple index out of range"));
    };
    let defaults = (!parser.defaults.is_empty()).then(|| parser.default_section.borrow().clone());
    for section in defaults.into_iter().chain(parser.names()?) {
        let mut text = format!("[{}]\n", section.to_str()?);
        for (key, value) in items_of(vm, &parser.ensure_section(&section)?.into())? {
            key.write_str(&mut text)?;
            if !(value.is_none() && parser.dialect.allows_no_value) {
                let value = value.to_str()?;
                meter::charge(1 + value.len() / 8)?;
                meter::reserve(text.len() + 4 * value.len())?;
                let lines = value.replace("\r\n", "\n").replace(['\r', '\n'], "\n\t");
                text.extend([gap, delimiter, gap, &lines]);
            }
            text.push('\n');
        }
        text.push('\n');
        vm.call_method(file, "write", &[text.into()])?;
    }
    Ok(())
}

impl Instance for Parser {
    const NAME: &'static str = "RawConfigParser";
    const HOLDS_VALUES: bool = true;
}

impl Object for Parser {
    fn class(&self) -> &'static Type {
        if self.is_raw {
            &RAW_CONFIG_PARSER
        } else {
            &CONFIG_PARSER
        }
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection::Mapping)
    }

    fn length(&self) -> Option<usize> {
        Some(1 + self.sections.len())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Err(Error::unhashable(self.class().name))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        mapping::equals(self, op, other)
    }

    fn has_item(&self, _: &mut Vm, section: &Value) -> Result<Option<bool>> {
        Ok(Some(self.own_options(section)?.is_some()))
    }

    fn get_item(&self, _: &mut Vm, this: &Value, section: &Value) -> Result<Value> {
        let options = self
            .own_options(section)?
            .ok_or_else(|| Error::key_error(section))?;
        Ok(Section::new(this, section, options).into())
    }

    fn set_item(&self, vm: &mut Vm, _: &Value, section: &Value, options: Value) -> Result<()> {
        if let Some(old) = self.own_options(section)? {
            if options
                .downcast::<Section>()
                .is_some_and(|it| it.identity() == Some(old.id()))
            {
                return Ok(());
            }
            old.borrow_mut().clear();
        }
        read::sections(vm, self, vec![(section.clone(), options)], None)
    }

    fn del_item(&self, _: &mut Vm, _: &Value, section: &Value) -> Result<()> {
        if self.is_default(section)? {
            return Err(Error::value_error("Cannot remove the default section."));
        }
        remove_section(self, section)?
            .then_some(())
            .ok_or_else(|| Error::key_error(section))
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(self.setting(name).map(|setting| setting.borrow().clone()))
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        Ok(self
            .setting(name)
            .map(|setting| setting.replace(value))
            .is_some())
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        let mut first = Some(self.default_section.borrow().clone());
        let names = Iter::over_dict(&self.sections, DictPart::Keys);
        Ok(Some(Iter::from_fn(
            &iterator::GENERATOR,
            move |vm| match first.take() {
                None => names.next(vm),
                default => Ok(default),
            },
        )))
    }

    fn duplicate(&self, vm: &mut Vm, _: &Value, copier: &mut Copier) -> Result<Value> {
        let mut copy = |dict: &Dict| match copier.part(vm, &dict.clone().into())? {
            Value::Dict(copy) => Ok(copy),
            other => Err(lacks(&other, "items")),
        };
        let twin = Parser {
            dialect: self.dialect.clone(),
            default_section: self.default_section.clone(),
            optionxform: self.optionxform.clone(),
            defaults: copy(&self.defaults)?,
            sections: copy(&self.sections)?,
            ..*self
        };
        Ok(twin.into())
    }

    fn drop_values(&self) {
        self.optionxform.take();
        self.default_section.take();
    }
}
