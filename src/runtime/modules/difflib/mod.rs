//! The `difflib` module. Its diffs are not the shortest, as those of `base::hunks` are: `matching` says
//! how they are found.

mod differ;
mod edits;
mod matcher;
mod matching;
mod patches;

use self::differ::Differ;
use self::edits::Edit;
use self::matching::Index;
use crate::base::unicode::is_space;
use crate::runtime::prelude::*;
use crate::runtime::types::iterator::GENERATOR;
use crate::runtime::types::{int, sort, text};

const IS_CHARACTER_JUNK: Native =
    native!("IS_CHARACTER_JUNK" => (|it: &str| " \t".contains(it))(ch));
static DEFAULT_CHARACTER_JUNK: Native = IS_CHARACTER_JUNK;

macro_rules! diff {
    ($name:literal, $style:ident) => {
        native!($name => (|a, b, from, to, from_date, to_date, context, end| {
            patches::diff(&patches::$style, [a, b], [from, to, from_date, to_date, end], context)
        })(
            a, b, fromfile = "".into(), tofile = "".into(), fromfiledate = "".into(),
            tofiledate = "".into(), n = 3, lineterm = '\n'.into()
        ))
    };
}

pub static MODULE: Module = Module {
    functions: &[
        diff!("context_diff", CONTEXT),
        diff!("unified_diff", UNIFIED),
        native!(get_close_matches(
            vm,
            word,
            possibilities,
            n = 3,
            cutoff = 0.6.into()
        )),
        native!(ndiff(
            a,
            b,
            linejunk = Value::None,
            charjunk = Value::Builtin(&DEFAULT_CHARACTER_JUNK)
        )),
        native!(restore(delta, which)),
        native!("IS_LINE_JUNK" => is_line_junk(line)),
        IS_CHARACTER_JUNK,
    ],
    values: natives! { "Match" => (|vm: &mut Vm| vm.state::<matcher::MatchClass>().0.clone())(vm) },
    types: &[&differ::DIFFER, &matcher::MATCHER],
    ..Module::named("difflib")
};

/// A generator whose items are all made, by adding them to a list, when the first is asked for.
fn lazily(make: impl FnOnce(&mut Vm, &List) -> Result<()> + 'static) -> Iter {
    let (mut make, items, mut positions) = (Some(make), List::new(), 0..usize::MAX);
    Iter::from_fn(&GENERATOR, move |vm| {
        if let Some(make) = make.take() {
            make(vm, &items).inspect_err(|_| positions = 0..0)?;
        }
        Ok(positions.next().and_then(|position| items.get(position)))
    })
}

/// The lines of two files.
struct Sides {
    a: Tuple,
    b: Tuple,
}

impl Sides {
    /// Reads both files, and finds the edits that turn the first into the second.
    fn compare(vm: &mut Vm, [a, b]: &[Value; 2], is_junk: &Value) -> Result<(Sides, Vec<Edit>)> {
        // `is_junk` may change the program's lists.
        let mut read = |file| matching::sequence(vm, file)?.collect(vm).map(Tuple::from);
        let (b, a) = (read(b)?, read(a)?);
        let index = Index::new(vm, &b.clone().into(), is_junk, true)?;
        let blocks = index.against(vm, &a.clone().into())?.blocks()?;
        Ok((Sides { a, b }, edits::between(&blocks)))
    }
}

/// Adds lines to a diff.
struct LineWriter<'a>(&'a List);

impl LineWriter<'_> {
    fn line(&self, pieces: &[&str]) -> Result<()> {
        meter::charge(1)?;
        self.0.push(Str::concat(pieces)?.into())
    }

    fn marked(&self, mark: &str, lines: &[Value]) -> Result<()> {
        lines.iter().try_for_each(|line| match line.as_str() {
            Some(line) => self.line(&[mark, line]),
            None => Err(Error::type_error(format!(
                "can only concatenate str (not \"{}\") to str",
                line.type_name()
            ))),
        })
    }
}

fn ndiff(a: Value, b: Value, line_junk: Value, character_junk: Value) -> Iter {
    Differ::new(line_junk, character_junk).compare_lines(a, b)
}

fn restore(delta: Value, which: Value) -> Iter {
    lazily(move |vm, lines| {
        let side = vm.call(&Value::Type(&int::INT), std::slice::from_ref(&which))?;
        let own = match side.as_int() {
            Some(1) => "- ",
            Some(2) => "+ ",
            _ => {
                let shown = which.repr()?;
                return Err(Error::value_error(format!(
                    "unknown delta choice (must be 1 or 2): {shown}"
                )));
            }
        };
        let delta = delta.iter()?;
        while let Some(line) = delta.next(vm)? {
            let line = line
                .as_str()
                .ok_or_else(|| Error::type_error("the lines of a delta must be str"))?;
            if let Some(rest) = line.strip_prefix("  ").or(line.strip_prefix(own)) {
                lines.push(rest.into())?;
            }
        }
        Ok(())
    })
}

fn is_line_junk(line: &str) -> Result<bool> {
    text::charge_characters(line.len())?;
    Ok(matches!(line.trim_matches(is_space), "" | "#"))
}

fn get_close_matches(
    vm: &mut Vm,
    word: &Value,
    candidates: &Value,
    count: i64,
    cutoff: Value,
) -> Result<Value> {
    if count <= 0 {
        return Err(Error::value_error(format!("n must be > 0: {count}")));
    }
    let least = cutoff.to_float()?;
    if !(0.0..=1.0).contains(&least) {
        let shown = cutoff.repr()?;
        return Err(Error::value_error(format!(
            "cutoff must be in [0.0, 1.0]: {shown}"
        )));
    }
    let index = Index::new(vm, word, &Value::None, true)?;
    let (candidates, mut scored) = (candidates.iter()?, Vec::new());
    while let Some(candidate) = candidates.next(vm)? {
        if let Some(ratio) = index.likeness(vm, &candidate, |ratio| ratio >= least)? {
            scored.push(Value::from((ratio, candidate)));
        }
    }
    sort::sort(vm, &mut scored, None, true)?;
    let best = scored.iter().take(count as usize);
    Ok(Value::list(best.filter_map(|pair| pair.as_tuple()?.get(1))))
}
