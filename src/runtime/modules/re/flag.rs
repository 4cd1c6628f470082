//! [`RegexFlag`]: `re.I` and its kin, which are integers that print by name.

use crate::pattern::Flags;
use crate::runtime::prelude::*;
use crate::runtime::types::int::INT;

/// `re.DEBUG`, which prints CPython's own program and so is not offered.
pub(super) const DEBUG: Flags = Flags(128);
/// The first bit above all that have a name.
const ABOVE_NAMED: u64 = 512;

/// In the order in which a flag prints them.
const NAMES: [(Flags, &str); 8] = [
    (Flags::ASCII, "ASCII"),
    (Flags::IGNORECASE, "IGNORECASE"),
    (Flags::LOCALE, "LOCALE"),
    (Flags::UNICODE, "UNICODE"),
    (Flags::MULTILINE, "MULTILINE"),
    (Flags::DOTALL, "DOTALL"),
    (Flags::VERBOSE, "VERBOSE"),
    (DEBUG, "DEBUG"),
];

pub(super) static REGEX_FLAG: Type = Type {
    module: Some("re"),
    constructor: Some(
        native!("RegexFlag" => (|FlagBits(flags)| RegexFlag::of(flags.0.cast_signed().into()))(value)),
    ),
    getters: natives! {
        "value" => (|flag: &RegexFlag| flag.0.0)(self),
        "name" => (RegexFlag::name)(self),
    },
    ..Type::extending("RegexFlag", &INT)
};

pub(super) struct RegexFlag(pub Flags);

/// A `flags` argument.
#[derive(Clone, Copy)]
pub(super) struct FlagBits(pub Flags);

impl FlagBits {
    pub const NONE: FlagBits = FlagBits(Flags::NONE);
}

impl FromArg<'_> for FlagBits {
    fn from_arg(value: &Value, _: Place) -> Result<Self> {
        let Some(bits) = value.as_int() else {
            let given = value.type_name();
            return Err(Error::type_error(format!(
                "unsupported operand type(s) for &: '{given}' and 'int'"
            )));
        };
        let bits = i32::try_from(bits)
            .map_err(|_| Error::overflow_error("Python int too large to convert to C int"))?;
        Ok(FlagBits(Flags(bits.cast_unsigned())))
    }
}

/// The flags by name, with `|` between them. A flag lists them as [`NAMES`] does, and a pattern by
/// value.
pub(super) fn spell(flags: Flags, prefix: &str, by_value: bool) -> String {
    let mut set: Vec<_> = NAMES.iter().filter(|(flag, _)| flags.has(*flag)).collect();
    if by_value {
        set.sort_by_key(|(flag, _)| flag.0);
    }
    let unknown = set.iter().fold(flags.0, |rest, (flag, _)| rest & !flag.0);
    let names = set.iter().map(|(_, name)| format!("{prefix}{name}"));
    names
        .chain((unknown != 0).then(|| format!("{unknown:#x}")))
        .collect::<Vec<_>>()
        .join("|")
}

impl RegexFlag {
    /// As with any `Flag`, a negative number counts down from the first bit above it and the names.
    fn of(number: i64) -> Value {
        let above = (number.unsigned_abs().saturating_add(1)).checked_next_power_of_two();
        let bits = match above {
            Some(above) if number < 0 => above.max(ABOVE_NAMED).wrapping_add_signed(number),
            _ => number.cast_unsigned(),
        };
        u32::try_from(bits).map_or(number.into(), |bits| RegexFlag(Flags(bits)).into())
    }

    fn is_named(&self) -> bool {
        self.0 == Flags::NONE || NAMES.iter().any(|(flag, _)| self.0.has(*flag))
    }

    fn name(&self) -> Option<String> {
        self.spelt("")
    }

    fn spelt(&self, prefix: &str) -> Option<String> {
        match self.0 {
            Flags::NONE => Some(format!("{prefix}NOFLAG")),
            flags => self.is_named().then(|| spell(flags, prefix, false)),
        }
    }

    fn number(&self) -> Value {
        self.0.0.into()
    }
}

/// The value, with a flag turned into its number.
fn plain(value: &Value) -> Value {
    value
        .downcast()
        .map_or_else(|| value.clone(), RegexFlag::number)
}

impl Instance for RegexFlag {
    const NAME: &'static str = "RegexFlag";
}

impl Object for RegexFlag {
    fn class(&self) -> &'static Type {
        &REGEX_FLAG
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        out.push(
            &self
                .spelt("re.")
                .unwrap_or_else(|| format!("re.RegexFlag({})", self.0.0)),
        );
        Ok(())
    }

    fn truth(&self) -> bool {
        self.0 != Flags::NONE
    }

    fn integer(&self) -> Option<i64> {
        Some(self.0.0.into())
    }

    /// Odd, so that it is no other object's address.
    fn identity(&self) -> Option<usize> {
        Some((self.0.0 as usize) << 1 | 1)
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        Ok(self.integer())
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        self.number().compare(op, &plain(other)).map(Some)
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        match op {
            UnaryOp::Invert => Ok(Some(RegexFlag::of(!i64::from(self.0.0)))),
            _ => self.number().object().unary(op),
        }
    }

    fn binary(
        &self,
        vm: &mut Vm,
        op: BinaryOp,
        left: &Value,
        right: &Value,
    ) -> Result<Option<Value>> {
        let result = vm.binary(op, &plain(left), &plain(right))?;
        Ok(Some(match (op, result.as_int()) {
            (BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor, Some(bits)) => {
                RegexFlag::of(bits)
            }
            _ => result,
        }))
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        Ok(item
            .downcast::<RegexFlag>()
            .map(|part| part.0.0 & self.0.0 == part.0.0))
    }
}
