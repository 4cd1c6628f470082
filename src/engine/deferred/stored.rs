//! A plan with deferred calls, as a file: the plan of its files, wrapped in a format of its own, so that
//! no reader can land the files and overlook the calls. A plan without calls is not wrapped.

use data_encoding::BASE64;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::{DeferredCall, find};
use crate::base::{Value, one_line};
use crate::engine::{Kit, RunError, Status};

const FORMAT: &str = "scantpy-plan-with-calls";
const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

#[derive(Deserialize)]
struct Wrapper<'a> {
    calls: Vec<Call>,
    #[serde(borrow)]
    files: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Call {
    tool: String,
    /// Each is a value in prefix order, so that no depth is too much for a JSON reader.
    args: IndexMap<String, Vec<Token>>,
}

/// Plain JSON would turn a tuple into a list, and bytes or a number that is a key into a string.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Token {
    None,
    Bool(bool),
    Int(String),
    Float(String),
    Str(String),
    Base64(String),
    Opaque(String),
    /// This many values follow, or for a dict this many pairs.
    List(usize),
    Tuple(usize),
    Dict(usize),
    Record(Vec<String>),
}

fn flatten(value: &Value, tokens: &mut Vec<Token>) {
    tokens.push(match value {
        Value::None => Token::None,
        Value::Bool(flag) => Token::Bool(*flag),
        Value::Int(number) => Token::Int(number.to_string()),
        Value::BigInt(digits) => Token::Int(digits.clone()),
        Value::Float(number) => Token::Float(format!("{number:?}")),
        Value::Str(text) => Token::Str(text.clone()),
        Value::Bytes(bytes) => Token::Base64(BASE64.encode(bytes)),
        Value::Opaque(text) => Token::Opaque(text.clone()),
        Value::List(items) => Token::List(items.len()),
        Value::Tuple(items) => Token::Tuple(items.len()),
        Value::Dict(pairs) => Token::Dict(pairs.len()),
        Value::Record(fields) => Token::Record(fields.iter().map(|it| it.0.to_string()).collect()),
    });
    value.parts().for_each(|part| flatten(part, tokens));
}

fn gather(tokens: &mut std::vec::IntoIter<Token>, room: usize) -> Option<Value> {
    let token = tokens.next()?;
    let mut next = || gather(tokens, room.checked_sub(1)?);
    Some(match token {
        Token::None => Value::None,
        Token::Bool(flag) => flag.into(),
        Token::Int(digits) => Value::from_json(&digits)
            .ok()
            .filter(|it| matches!(it, Value::Int(_) | Value::BigInt(_)))?,
        Token::Float(text) => Value::Float(text.parse().ok()?),
        Token::Str(text) => text.into(),
        Token::Base64(text) => Value::Bytes(BASE64.decode(text.as_bytes()).ok()?),
        Token::Opaque(text) => Value::Opaque(text),
        Token::List(count) => Value::List((0..count).map(|_| next()).collect::<Option<_>>()?),
        Token::Tuple(count) => Value::Tuple((0..count).map(|_| next()).collect::<Option<_>>()?),
        Token::Dict(count) => {
            let pairs = (0..count).map(|_| Some((next()?, next()?)));
            Value::Dict(pairs.collect::<Option<_>>()?)
        }
        Token::Record(names) => {
            let fields = names.into_iter().map(|name| Some((name.into(), next()?)));
            Value::Record(fields.collect::<Option<_>>()?)
        }
    })
}

/// Wraps the stored plan of the files, if there are calls.
pub fn write(files: String, calls: &[DeferredCall]) -> String {
    if calls.is_empty() {
        return files;
    }
    let store = |call: &DeferredCall| {
        let mut args = IndexMap::<String, Vec<Token>>::new();
        if let Value::Record(fields) = &call.args {
            for (name, value) in fields {
                flatten(value, args.entry(name.to_string()).or_default());
            }
        }
        let tool = call.tool.clone();
        Call { tool, args }
    };
    let calls = serde_json::json!(Vec::from_iter(calls.iter().map(store)));
    format!(r#"{{"format":"{FORMAT}","version":{VERSION},"calls":{calls},"files":{files}}}"#)
}

/// The stored plan of the files, and the calls.
pub fn read<'a>(json: &'a [u8], kit: &Kit) -> Result<(&'a [u8], Vec<DeferredCall>), RunError> {
    let invalid = |why: String| {
        let message = format!("this is not a plan that can be applied: {}", one_line(&why));
        RunError::new(Status::Usage, message)
    };
    match serde_json::from_slice::<Header>(json) {
        Ok(header) if header.format == FORMAT && header.version == VERSION => {}
        Ok(header) if header.format == FORMAT => {
            let why = format!("it has version {}; upgrade scantpy", header.version);
            return Err(invalid(why));
        }
        _ => return Ok((json, Vec::new())),
    }
    let wrapper: Wrapper = serde_json::from_slice(json).map_err(|why| invalid(why.to_string()))?;
    if let Some(call) = (wrapper.calls.iter()).find(|call| kit.withholds(&call.tool)) {
        let why = format!("the plan cannot call {}", call.tool);
        return Err(RunError::new(Status::Denied, why));
    }
    let calls = wrapper.calls.into_iter().map(|call| restore(call, kit));
    let calls = calls.collect::<Result<_, _>>().map_err(invalid)?;
    Ok((wrapper.files.get().as_bytes(), calls))
}

fn restore(Call { tool, args }: Call, kit: &Kit) -> Result<DeferredCall, String> {
    let Some(found) = find(kit, &tool) else {
        return Err(format!(
            "it calls {tool}, which is no deferred tool of the kit {}; apply it in the host that made it",
            kit.name()
        ));
    };
    let params = &found.signature.params;
    let is_whole = args.len() == params.len();
    let values = args.into_iter().zip(params).map(|((name, tokens), param)| {
        let tokens = &mut tokens.into_iter();
        let value = gather(tokens, Value::MAX_DEPTH)?;
        (tokens.len() == 0 && name == param.name && param.accepts(&value)).then_some(value)
    });
    match values.collect::<Option<_>>().filter(|_| is_whole) {
        Some(values) => Ok(DeferredCall::new(&found.signature, values)),
        None => Err(format!(
            "its arguments do not fit {}; run the program again",
            found.signature
        )),
    }
}
