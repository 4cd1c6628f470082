//! [`Native`]: a tool's [`Signature`] joined to a function, whose typed arguments come from [`FromArg`].

use super::{Context, Result};
use crate::base::text::{Codec, Errors, Newline};
use crate::base::{Reply, ToolError, Value};
use crate::kit::{Signature, Type};
use crate::workspace::{ReadPath, WritePath};

/// An argument of the type that its parameter declares.
pub struct Arg {
    pub value: Value,
    pub(super) is_default: bool,
}

type Run = dyn Fn(&mut Context, Vec<Arg>) -> Result<Reply> + Send + Sync;
type Admit = dyn Fn(&[Value]) -> Result<()> + Send + Sync;

/// A tool that is carried out in Rust: one of scantpy's, or a host's.
pub struct Native {
    pub signature: Signature,
    pub(super) run: Box<Run>,
    /// Checks the arguments of a call that is to be queued.
    pub admit: Option<Box<Admit>>,
}

impl Native {
    /// The function takes the context, and then one argument for each parameter.
    pub(super) fn new<Args, F: Function<Args>>(function: F, signature: Signature) -> Self {
        debug_assert_eq!(F::ARITY, signature.params.len(), "{signature}");
        Self {
            signature,
            run: Box::new(move |cx, args| function.call(cx, args)),
            admit: None,
        }
    }

    pub fn call(&self, cx: &mut Context, args: Vec<Arg>) -> Result<Reply> {
        (self.run)(cx, args)
    }
}

/// Applies the defaults to a call's slots, and checks the types.
pub fn bind(signature: &Signature, slots: Vec<Option<Value>>) -> Result<Vec<Arg>> {
    let args = signature.params.iter().zip(slots).map(|(param, slot)| {
        let is_default = slot.is_none();
        let value = slot.or_else(|| param.default.clone()).unwrap_or_default();
        let argument = || format!("{}() argument '{}'", signature.name, param.name);
        let value = match (param.kind, value) {
            (Type::Int, Value::BigInt(_)) => {
                return Err(ToolError::raise(
                    "OverflowError",
                    format!("{} is too large", argument()),
                ));
            }
            (_, value) if !param.accepts(&value) => {
                let message = format!(
                    "{} must be {}, not {}",
                    argument(),
                    param.kind.name(),
                    value.type_name()
                );
                return Err(ToolError::raise("TypeError", message));
            }
            (Type::Int, Value::Bool(flag)) => Value::Int(flag.into()),
            (Type::Bool, Value::Int(number)) => Value::Bool(number != 0),
            (Type::List | Type::Strs, Value::Tuple(items)) => Value::List(items),
            (_, value) => value,
        };
        Ok(Arg { value, is_default })
    });
    args.collect()
}

/// A type that a tool's function can take.
pub(super) trait FromArg: Sized {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self>;

    fn from_arg(arg: Arg, cx: &mut Context) -> Result<Self> {
        Self::from_value(arg.value, cx)
    }
}

pub(super) fn expected(what: &str, found: &Value) -> ToolError {
    ToolError::raise(
        "TypeError",
        format!("expected {what}, not {}", found.type_name()),
    )
}

impl FromArg for Value {
    fn from_value(value: Value, _: &mut Context) -> Result<Self> {
        Ok(value)
    }
}

impl FromArg for String {
    fn from_value(value: Value, _: &mut Context) -> Result<Self> {
        match value {
            Value::Str(text) => Ok(text),
            other => Err(expected("str", &other)),
        }
    }
}

impl FromArg for i64 {
    fn from_value(value: Value, _: &mut Context) -> Result<Self> {
        match value {
            Value::Int(number) => Ok(number),
            other => Err(expected("int", &other)),
        }
    }
}

impl FromArg for usize {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let number = i64::from_value(value, cx)?;
        Self::try_from(number).map_err(|_| {
            ToolError::value(format!(
                "expected a number that is not negative, not {number}"
            ))
        })
    }
}

impl FromArg for bool {
    fn from_value(value: Value, _: &mut Context) -> Result<Self> {
        Ok(value == Value::Bool(true))
    }
}

impl<T: FromArg> FromArg for Option<T> {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        (value != Value::None)
            .then(|| T::from_value(value, cx))
            .transpose()
    }
}

/// `None` is no items, and anything but a list is one item.
impl<T: FromArg> FromArg for Vec<T> {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        match value {
            Value::None => Ok(Self::new()),
            Value::List(items) => items
                .into_iter()
                .map(|item| T::from_value(item, cx))
                .collect(),
            one => Ok(vec![T::from_value(one, cx)?]),
        }
    }
}

/// An argument, and whether the program left it out.
pub(super) struct Defaulted<T>(pub T, pub bool);

impl<T: FromArg> FromArg for Defaulted<T> {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        Ok(Self(T::from_value(value, cx)?, false))
    }

    fn from_arg(arg: Arg, cx: &mut Context) -> Result<Self> {
        Ok(Self(T::from_value(arg.value, cx)?, arg.is_default))
    }
}

impl FromArg for ReadPath {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let path = String::from_value(value, cx)?;
        cx.workspace.readable(&path)
    }
}

impl FromArg for WritePath {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let path = String::from_value(value, cx)?;
        cx.workspace.rewritable(&path)
    }
}

impl FromArg for Codec {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let name = String::from_value(value, cx)?;
        Self::lookup(&name)
            .ok_or_else(|| ToolError::raise("LookupError", format!("unknown encoding: {name}")))
    }
}

impl FromArg for Errors {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let Some(name) = Option::<String>::from_value(value, cx)? else {
            return Ok(Self::default());
        };
        Self::lookup(&name).ok_or_else(|| {
            ToolError::raise(
                "LookupError",
                format!("unknown error handler name '{name}'"),
            )
        })
    }
}

impl FromArg for Newline {
    fn from_value(value: Value, cx: &mut Context) -> Result<Self> {
        let Some(text) = Option::<String>::from_value(value, cx)? else {
            return Ok(Self::default());
        };
        Self::lookup(&text)
            .ok_or_else(|| ToolError::value(format!("illegal newline value: {text}")))
    }
}

/// A type that a tool's function can return.
pub(super) trait IntoReply {
    fn into_reply(self) -> Reply;
}

impl IntoReply for Reply {
    fn into_reply(self) -> Reply {
        self
    }
}

impl<T: Into<Value>> IntoReply for T {
    fn into_reply(self) -> Reply {
        Reply::Value(self.into())
    }
}

/// A function that can be a tool.
pub(super) trait Function<Args>: Send + Sync + 'static {
    const ARITY: usize;

    fn call(&self, cx: &mut Context, args: Vec<Arg>) -> Result<Reply>;
}

/// The next argument, as the type that the function asks for.
fn next<T: FromArg>(args: &mut impl Iterator<Item = Arg>, cx: &mut Context) -> Result<T> {
    T::from_arg(
        args.next().unwrap_or(Arg {
            value: Value::None,
            is_default: true,
        }),
        cx,
    )
}

impl<Run, Out: IntoReply> Function<()> for Run
where
    Run: Fn(&mut Context) -> Result<Out> + Send + Sync + 'static,
{
    const ARITY: usize = 0;

    fn call(&self, cx: &mut Context, _: Vec<Arg>) -> Result<Reply> {
        self(cx).map(IntoReply::into_reply)
    }
}

macro_rules! function_of {
    ($arity:literal: $($name:ident $type:ident),+) => {
        impl<Run, Out: IntoReply, $($type: FromArg),+> Function<($($type,)+)> for Run
        where
            Run: Fn(&mut Context, $($type),+) -> Result<Out> + Send + Sync + 'static,
        {
            const ARITY: usize = $arity;

            fn call(&self, cx: &mut Context, args: Vec<Arg>) -> Result<Reply> {
                let mut args = args.into_iter();
                $(let $name = next(&mut args, cx)?;)+
                self(cx, $($name),+).map(IntoReply::into_reply)
            }
        }
    };
}

function_of!(1: a A);
function_of!(2: a A, b B);
function_of!(3: a A, b B, c C);
function_of!(4: a A, b B, c C, d D);
function_of!(5: a A, b B, c C, d D, e E);
function_of!(6: a A, b B, c C, d D, e E, f F);
function_of!(7: a A, b B, c C, d D, e E, f F, g G);
function_of!(8: a A, b B, c C, d D, e E, f F, g G, h H);
