//! Stand-ins for the two constants that the language cannot hold, so that a file that has one can
//! still be walked, dumped and unparsed.

use crate::base::unicode::Class;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::{float, str};

static COMPLEX: Type = Type {
    getters: natives! {
        "real" => (|it: &Complex| it.real)(self),
        "imag" => (|it: &Complex| it.imag)(self),
    },
    ..Type::named("complex")
};

static SURROGATES: Type = Type::extending("str with a lone surrogate", &str::STR);

/// It has no arithmetic.
pub struct Complex {
    pub real: f64,
    pub imag: f64,
}

impl Instance for Complex {
    const NAME: &'static str = "complex";
}

impl Object for Complex {
    fn class(&self) -> &'static Type {
        &COMPLEX
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let [real, imag] = [self.real, self.imag].map(|part| {
            let mut text = String::new();
            float::write_repr(&mut text, part);
            text.trim_end_matches(".0").to_owned()
        });
        match &*real {
            "0" => write!(out, "{imag}j"),
            _ if imag.starts_with('-') => write!(out, "({real}{imag}j)"),
            _ => write!(out, "({real}+{imag}j)"),
        }
        Ok(())
    }

    fn truth(&self) -> bool {
        self.real != 0.0 || self.imag != 0.0
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        let (real, imag) = (
            Value::from(self.real).hash()?,
            Value::from(self.imag).hash()?,
        );
        Ok(Some(real.wrapping_add(imag.wrapping_mul(1_000_003))))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        Ok(match other.downcast::<Complex>() {
            _ if op != Comparison::Eq => None,
            Some(other) => Some((self.real, self.imag) == (other.real, other.imag)),
            None => Some(self.imag == 0.0 && Value::from(self.real).equals(other)?),
        })
    }

    fn unary(&self, op: UnaryOp) -> Result<Option<Value>> {
        let sign = match op {
            UnaryOp::Pos => 1.0,
            UnaryOp::Neg => -1.0,
            _ => return Ok(None),
        };
        let (real, imag) = (sign * self.real, sign * self.imag);
        Ok(Some(Complex { real, imag }.into()))
    }
}

/// A string that holds a lone surrogate. It is a `str` to `isinstance`, whose methods refuse it.
pub struct Surrogates {
    codes: Box<[u32]>,
    _held: Held,
}

impl Surrogates {
    pub fn new(codes: Box<[u32]>) -> Surrogates {
        let _held = Held::new(size_of_val(&*codes));
        Surrogates { codes, _held }
    }
}

/// The code points of either kind of string.
pub fn codes_of(value: &Value) -> Result<Option<Vec<u32>>> {
    if !value.is_instance(&str::STR) {
        return Ok(None);
    }
    let length = value.length()?;
    meter::charge(length)?;
    meter::reserve(length.saturating_mul(16))?;
    Ok(match value.downcast::<Surrogates>() {
        Some(it) => Some(it.codes.to_vec()),
        None => value
            .as_str()
            .map(|text| text.chars().map(u32::from).collect()),
    })
}

/// The text of a literal without its quotes. `\` and what cannot be printed are escaped, and so is
/// `quote`; what is in `kept` is not.
pub fn escaped(codes: &[u32], quote: Option<char>, kept: &str) -> String {
    let mut out = String::new();
    for &code in codes {
        match char::from_u32(code) {
            None => out.push_str(&format!("\\u{code:04x}")),
            Some(it) if kept.contains(it) => out.push(it),
            Some(it) if it != '\\' && Some(it) != quote && Class::PRINTABLE.contains(it) => {
                out.push(it);
            }
            Some(it) => str::write_escape(&mut out, it, true),
        }
    }
    out
}

/// The quote that `repr` chooses.
pub fn usual_quote(codes: &[u32]) -> char {
    let has = |quote: char| codes.contains(&quote.into());
    if has('\'') && !has('"') { '"' } else { '\'' }
}

impl Instance for Surrogates {
    const NAME: &'static str = "str";
}

impl Object for Surrogates {
    fn class(&self) -> &'static Type {
        &SURROGATES
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        meter::charge(self.codes.len())?;
        let quote = usual_quote(&self.codes);
        write!(
            out,
            "{quote}{}{quote}",
            escaped(&self.codes, Some(quote), "")
        );
        Ok(())
    }

    fn display(&self, _: &mut Repr) -> Result<()> {
        Err(Error::value_error(
            "a str cannot hold a lone surrogate here; use repr() of this constant",
        ))
    }

    fn length(&self) -> Option<usize> {
        Some(self.codes.len())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        meter::charge(self.codes.len())?;
        Ok(Some(Str::hash_of(&escaped(&self.codes, None, ""))))
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        meter::charge(self.codes.len())?;
        Ok(codes_of(other)?.map(|other| op.holds(self.codes[..].cmp(&other))))
    }

    fn has_item(&self, _: &mut Vm, item: &Value) -> Result<Option<bool>> {
        let Some(part) = codes_of(item)? else {
            return Ok(None);
        };
        meter::charge(self.codes.len().saturating_mul(1 + part.len() / 16))?;
        let is_found = part.is_empty() || self.codes.windows(part.len()).any(|it| it == part);
        Ok(Some(is_found))
    }
}
