//! The `pprint` module. A value is written on one line if that fits, which is the work of `flat`, and is
//! otherwise broken into its items by `layout`.

mod flat;
mod layout;
mod strings;

use self::flat::Flattener;
use self::layout::Layout;
use super::io;
use crate::runtime::prelude::*;
use crate::runtime::types::{int, sequence};

/// Beyond any line that fits in memory, and far from overflow.
const WIDEST: i64 = 1 << 40;

/// `pprint`, or `pp`, which differs in one default.
macro_rules! printing {
    ($name:literal, $sorts:literal) => {
        native!($name => (|vm: &mut Vm, value, stream, indent, width, depth, compact, sorts, groups| {
            let settings = Settings::new(vm, [indent, width, depth], [compact, sorts, groups])?;
            Printer { settings, stream }.print(vm, value)
        })(
            vm, object, stream = None, indent = 1.into(), width = 80.into(), depth = Value::None,
            *, compact = false, sort_dicts = $sorts, underscore_numbers = false
        ))
    };
}

pub static MODULE: Module = Module {
    functions: &[
        native!("isreadable" => (|vm, value| Settings::PLAIN.is_readable(vm, value))(vm, object)),
        native!("isrecursive" => (|vm, value| Settings::PLAIN.is_recursive(vm, value))(vm, object)),
        native!("pformat" => (|vm: &mut Vm, value, indent, width, depth, compact, sorts, groups| {
            Settings::new(vm, [indent, width, depth], [compact, sorts, groups])?.format(vm, value)
        })(
            vm, object, indent = 1.into(), width = 80.into(), depth = Value::None,
            *, compact = false, sort_dicts = true, underscore_numbers = false
        )),
        printing!("pp", false),
        printing!("pprint", true),
        native!("saferepr" => (|vm, value| Flattener::new(Settings::PLAIN).text(vm, value))(vm, object)),
    ],
    types: &[&PRINTER],
    ..Module::named("pprint")
};

static PRINTER: Type = Type {
    module: Some("pprint"),
    constructor: Some(native!(
        "PrettyPrinter" => (|vm, indent, width, depth, stream, compact, sorts, groups| {
            let settings = Settings::new(vm, [indent, width, depth], [compact, sorts, groups]);
            settings.map(|settings| Printer { settings, stream })
        })(
            vm, indent = 1.into(), width = 80.into(), depth = Value::None, stream = None,
            *, compact = false, sort_dicts = true, underscore_numbers = false
        )
    )),
    methods: natives! {
        "isreadable" => (|vm, it: &Printer, value| it.settings.unbounded().is_readable(vm, value))(vm, self, object),
        "isrecursive" => (|vm, it: &Printer, value| it.settings.unbounded().is_recursive(vm, value))(vm, self, object),
        "pformat" => (|vm, it: &Printer, value| it.settings.format(vm, value))(vm, self, object),
        "pprint" => (|vm, it: &Printer, value| it.print(vm, value))(vm, self, object),
    },
    ..Type::named("PrettyPrinter")
};

#[derive(Clone, Copy)]
struct Settings {
    indent: i64,
    width: i64,
    /// The level from which containers are shown as `[...]`.
    depth: i64,
    is_compact: bool,
    sorts_dicts: bool,
    groups_digits: bool,
}

impl Settings {
    const PLAIN: Settings = Settings {
        indent: 1,
        width: 80,
        depth: i64::MAX,
        is_compact: false,
        sorts_dicts: true,
        groups_digits: false,
    };

    fn new(
        vm: &mut Vm,
        [indent, width, depth]: [Value; 3],
        [is_compact, sorts_dicts, groups_digits]: [bool; 3],
    ) -> Result<Settings> {
        let mut whole = |given: Value| -> Result<i64> {
            let number = sequence::clamped(&vm.call(&Value::Type(&int::INT), &[given])?);
            Ok(number.unwrap_or_default().clamp(-WIDEST, WIDEST))
        };
        let (indent, width) = (whole(indent)?, whole(width)?);
        let depth = match depth {
            Value::None => i64::MAX,
            depth => depth.to_float()?.ceil() as i64,
        };
        let fault = match () {
            () if indent < 0 => "indent must be >= 0",
            () if depth <= 0 => "depth must be > 0",
            () if width == 0 => "width must be != 0",
            () => {
                return Ok(Settings {
                    indent,
                    width,
                    depth,
                    is_compact,
                    sorts_dicts,
                    groups_digits,
                });
            }
        };
        Err(Error::value_error(fault))
    }

    fn unbounded(self) -> Settings {
        Settings {
            depth: i64::MAX,
            ..self
        }
    }

    fn format(self, vm: &mut Vm, value: &Value) -> Result<Str> {
        Layout::text(self, vm, value)
    }

    fn is_readable(self, vm: &mut Vm, value: &Value) -> Result<bool> {
        let mut flattener = Flattener::new(self);
        flattener.text(vm, value).map(|_| flattener.is_readable)
    }

    fn is_recursive(self, vm: &mut Vm, value: &Value) -> Result<bool> {
        let mut flattener = Flattener::new(self);
        flattener.text(vm, value).map(|_| flattener.is_recursive)
    }
}

/// A `PrettyPrinter`.
#[derive(Clone)]
struct Printer {
    settings: Settings,
    stream: Option<Value>,
}

impl Printer {
    fn print(&self, vm: &mut Vm, value: &Value) -> Result<()> {
        let text = self.settings.format(vm, value)?.into();
        io::print(vm, &[text], None, None, self.stream.as_ref(), false)
    }
}

impl Instance for Printer {
    const NAME: &'static str = "PrettyPrinter";
}

impl Object for Printer {
    fn class(&self) -> &'static Type {
        &PRINTER
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(self.clone().into())
    }
}
