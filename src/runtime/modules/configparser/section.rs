//! [`Section`], the class `SectionProxy`: one section of a parser, as a mapping.

use super::parser::{self, Parser};
use super::values::{self, Getter, Request};
use super::{errors, mapping};
use crate::runtime::prelude::*;

macro_rules! getter {
    ($name:literal, $getter:ident) => {
        native!($name => (|vm, section: &Section, option, fallback, raw, vars| {
            let request = Request { getter: Getter::$getter, raw, vars, fallback: Some(fallback) };
            values::get(vm, section.parser(), &section.name, option, request)
        })(vm, self, option, fallback = &Value::None, *, raw = false, vars = None))
    };
}

pub static SECTION_PROXY: Type = Type {
    module: Some("configparser"),
    methods: &[
        getter!("get", Text),
        getter!("getint", Int),
        getter!("getfloat", Float),
        getter!("getboolean", Boolean),
    ],
    getters: natives! {
        "name" => (|section: &Section| section.name.clone())(self),
        "parser" => (|section: &Section| section.parser.clone())(self),
    },
    ..Type::extending("SectionProxy", &mapping::MAPPING)
};

/// It finds its options by name each time, so it outlives a section that is removed and added again.
pub struct Section {
    parser: Value,
    pub name: Value,
    /// The options that it was made for. All that are made for them are one object.
    origin: Dict,
}

impl Section {
    /// `parser` holds a [`Parser`].
    pub fn new(parser: &Value, name: &Value, origin: Dict) -> Section {
        Section {
            parser: parser.clone(),
            name: name.clone(),
            origin,
        }
    }

    pub fn parser(&self) -> &Parser {
        self.parser
            .downcast()
            .expect("only a parser makes a section")
    }

    pub fn keys(&self) -> Result<Vec<Value>> {
        match self.parser().scope(&self.name)? {
            Some(scope) => scope.keys(),
            None => Err(errors::no_section(&self.name)?.into()),
        }
    }
}

impl Instance for Section {
    const NAME: &'static str = "SectionProxy";
}

impl Object for Section {
    fn class(&self) -> &'static Type {
        &SECTION_PROXY
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push("<Section: ");
        out.display(&self.name)?;
        out.push(">");
        Ok(())
    }

    fn collection(&self) -> Option<Collection> {
        Some(Collection::Mapping)
    }

    fn length(&self) -> Option<usize> {
        Some(self.keys().map_or(0, |keys| keys.len()))
    }

    fn identity(&self) -> Option<usize> {
        Some(self.origin.id())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Err(Error::unhashable(Self::NAME))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        mapping::equals(self, op, other)
    }

    fn has_item(&self, vm: &mut Vm, option: &Value) -> Result<Option<bool>> {
        parser::has_option(vm, self.parser(), &self.name, option).map(Some)
    }

    fn get_item(&self, vm: &mut Vm, _: &Value, option: &Value) -> Result<Value> {
        if !parser::has_option(vm, self.parser(), &self.name, option)? {
            return Err(Error::key_error(option));
        }
        values::get(vm, self.parser(), &self.name, option, Request::default())
    }

    fn set_item(&self, vm: &mut Vm, _: &Value, option: &Value, value: Value) -> Result<()> {
        self.parser().check_types(option, &value)?;
        parser::set(vm, self.parser(), &self.name, option, &value)
    }

    fn del_item(&self, vm: &mut Vm, _: &Value, option: &Value) -> Result<()> {
        let was_there = parser::has_option(vm, self.parser(), &self.name, option)?
            && parser::remove_option(vm, self.parser(), &self.name, option)?;
        was_there
            .then_some(())
            .ok_or_else(|| Error::key_error(option))
    }

    fn iterate(&self, _: &Value) -> Result<Option<Iter>> {
        Value::from(self.keys()?).iter().map(Some)
    }
}
