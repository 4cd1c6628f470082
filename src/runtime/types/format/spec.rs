//! [`Spec`], and its parser: `[[fill]align][sign][z][#][0][width][grouping][.precision][code]`.

use crate::base::unicode;
use crate::runtime::prelude::*;

/// Where a value stands in its field.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Align {
    Left,
    Center,
    Right,
    AfterSign,
}

/// A format specification. Whether it suits a value is checked when it writes one.
#[derive(Clone, Copy, Debug)]
pub struct Spec {
    /// The empty spec means `str(value)`, for any type.
    pub(super) is_empty: bool,
    pub fill: char,
    pub align: Option<Align>,
    pub(super) sign: Option<char>,
    pub no_negative_zero: bool,
    pub alternate: bool,
    /// The `0` flag, by which a number's padding follows its sign.
    pub zero: bool,
    pub(super) width: usize,
    pub grouping: Option<char>,
    pub precision: Option<usize>,
    pub code: Option<char>,
}

/// Why text is not a [`Spec`].
pub(super) enum Flaw {
    TooManyDigits,
    BothGroupings,
    MissingPrecision,
    LeftOver,
}

impl Flaw {
    pub(super) fn error(self, spec: &str, value: &Value) -> Error {
        Error::value_error(match self {
            Flaw::TooManyDigits => "Too many decimal digits in format string".to_owned(),
            Flaw::BothGroupings => "Cannot specify both ',' and '_'.".to_owned(),
            Flaw::MissingPrecision => "Format specifier missing precision".to_owned(),
            Flaw::LeftOver => format!(
                "Invalid format specifier '{spec}' for object of type '{}'",
                value.type_name()
            ),
        })
    }
}

impl Spec {
    /// A spec that sets nothing.
    pub(super) const PLAIN: Spec = Spec {
        is_empty: false,
        fill: ' ',
        align: None,
        sign: None,
        no_negative_zero: false,
        alternate: false,
        zero: false,
        width: 0,
        grouping: None,
        precision: None,
        code: None,
    };

    /// The spec, or `None` if it is malformed. The error names the value's type, so it is left to [`super::write`].
    pub fn parse(text: &str) -> Option<Spec> {
        Spec::read(text).ok()
    }

    pub(super) fn read(mut text: &str) -> Result<Spec, Flaw> {
        let mut spec = Spec {
            is_empty: text.is_empty(),
            ..Spec::PLAIN
        };
        let rest = &mut text;
        let has_fill = matches!(rest.chars().nth(1), Some('<' | '^' | '>' | '='));
        let fill = take(rest, |_| has_fill);
        spec.align = take(rest, |it| matches!(it, '<' | '^' | '>' | '=')).map(|mark| match mark {
            '<' => Align::Left,
            '^' => Align::Center,
            '>' => Align::Right,
            _ => Align::AfterSign,
        });
        spec.sign = take(rest, |it| matches!(it, '+' | '-' | ' '));
        spec.no_negative_zero = take(rest, |it| it == 'z').is_some();
        spec.alternate = take(rest, |it| it == '#').is_some();
        spec.zero = take(rest, |it| it == '0' && !has_fill).is_some();
        spec.fill = fill.unwrap_or(if spec.zero { '0' } else { ' ' });
        spec.width = take_number(rest)?.unwrap_or(0);
        spec.grouping = take(rest, |it| matches!(it, ',' | '_'));
        if spec
            .grouping
            .is_some_and(|mark| rest.starts_with(if mark == ',' { '_' } else { ',' }))
        {
            return Err(Flaw::BothGroupings);
        }
        if take(rest, |it| it == '.').is_some() {
            spec.precision = Some(take_number(rest)?.ok_or(Flaw::MissingPrecision)?);
        }
        spec.code = take(rest, |_| true);
        if rest.is_empty() {
            Ok(spec)
        } else {
            Err(Flaw::LeftOver)
        }
    }
}

/// Removes the first character if it passes the test.
#[inline]
pub(super) fn take(text: &mut &str, test: impl Fn(char) -> bool) -> Option<char> {
    let first = text.chars().next().filter(|&it| test(it))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}

/// Removes leading digits, of any script.
pub(super) fn take_number(text: &mut &str) -> Result<Option<usize>, Flaw> {
    let value = |it: char| {
        if it.is_ascii() {
            it.to_digit(10)
        } else {
            unicode::decimal_value(it)
        }
    };
    let mut number = None;
    while let Some(digit) = take(text, |it| value(it).is_some()).and_then(value) {
        let longer = number
            .unwrap_or(0i64)
            .checked_mul(10)
            .and_then(|tens| tens.checked_add(digit.into()));
        number = Some(longer.ok_or(Flaw::TooManyDigits)?);
    }
    Ok(number.map(|number| number as usize))
}
