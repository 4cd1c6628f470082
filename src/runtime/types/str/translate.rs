//! `str.translate` and `str.maketrans`.

use crate::runtime::prelude::*;

pub fn maketrans(x: &Value, y: Option<&str>, z: Option<&str>) -> Result<Dict> {
    let Some(to) = y else { return from_dict(x) };
    let Some(from) = x.as_str() else {
        return Err(Error::type_error(
            "first maketrans argument must be a string if there is a second argument",
        ));
    };
    let deleted = z.unwrap_or_default();
    meter::charge(from.len() + to.len() + deleted.len())?;
    if from.chars().count() != to.chars().count() {
        return Err(Error::value_error(
            "the first two maketrans arguments must have equal length",
        ));
    }
    let table = Dict::new();
    from.chars()
        .zip(to.chars())
        .try_for_each(|(from, to)| table.insert(u32::from(from), u32::from(to)))?;
    deleted
        .chars()
        .try_for_each(|character| table.insert(u32::from(character), ()))?;
    Ok(table)
}

fn from_dict(given: &Value) -> Result<Dict> {
    let given = match given {
        Value::Dict(dict) if matches!(dict.kind(), DictKind::Plain | DictKind::Record) => dict,
        _ => {
            return Err(Error::type_error(
                "if you give only one argument to maketrans it must be a dict",
            ));
        }
    };
    meter::charge(given.len())?;
    let table = Dict::new();
    for (key, value) in given.borrow().iter() {
        let key = match key.plain() {
            Value::Bool(_) | Value::Int(_) | Value::Big(_) => key.clone(),
            Value::Str(text) => match text.parse::<char>() {
                Ok(character) => u32::from(character).into(),
                Err(_) => {
                    return Err(Error::value_error(
                        "string keys in translate table must be of length 1",
                    ));
                }
            },
            _ => {
                return Err(Error::type_error(
                    "keys in translate table must be strings or integers",
                ));
            }
        };
        table.insert(key, value)?;
    }
    Ok(table)
}

#[derive(Clone)]
enum Replacement {
    One(char),
    Many(Str),
    Nothing,
}

pub fn translate(vm: &mut Vm, text: &Str, table: &Value) -> Result<Str> {
    meter::reserve(text.len())?;
    let mut out = String::with_capacity(text.len());
    // In long text, each ASCII character is looked up once.
    let mut known = vec![None; if text.len() > 64 { 128 } else { 0 }];
    // A run of characters that are known to stay is copied in one piece.
    let mut stays = [false; 256];
    let mut rest = text.as_str();
    loop {
        let run = rest
            .bytes()
            .take_while(|&byte| stays[usize::from(byte)])
            .count();
        meter::charge(1 + run / 16)?;
        out.push_str(&rest[..run]);
        let Some(character) = rest[run..].chars().next() else {
            break;
        };
        rest = &rest[run + character.len_utf8()..];
        let replacement = match known.get_mut(character as usize) {
            Some(Some(replacement)) => &*replacement,
            Some(slot) => &*slot.insert(look_up(vm, table, character)?),
            None => &look_up(vm, table, character)?,
        };
        match replacement {
            Replacement::One(same) if *same == character && character.is_ascii() => {
                stays[character as usize] = true;
                out.push(character);
            }
            Replacement::One(other) => out.push(*other),
            Replacement::Many(text) => {
                meter::reserve(out.len() + text.len())?;
                out.push_str(text);
            }
            Replacement::Nothing => {}
        }
    }
    Ok(out.into())
}

fn look_up(vm: &mut Vm, table: &Value, character: char) -> Result<Replacement> {
    let key = u32::from(character).into();
    let found = match table {
        Value::Dict(dict) if dict.kind() == DictKind::Plain => dict.get(&key)?,
        _ => match vm.get_item(table, &key) {
            Err(error) if error.is(&exc::LOOKUP_ERROR) => None,
            found => Some(found?),
        },
    };
    match found.map(|found| found.plain().clone()) {
        None => Ok(Replacement::One(character)),
        Some(Value::None) => Ok(Replacement::Nothing),
        Some(Value::Str(text)) => Ok(Replacement::Many(text)),
        Some(code @ (Value::Bool(_) | Value::Int(_) | Value::Big(_))) => {
            super::character(code.as_int().unwrap_or(-1))?
                .map(Replacement::One)
                .ok_or_else(|| Error::value_error("character mapping must be in range(0x110000)"))
        }
        Some(_) => Err(Error::type_error(
            "character mapping must return integer, None or str",
        )),
    }
}
