//! `grade --jsonl`: one answer for each line of standard input, as soon as that line has come.

use std::collections::BTreeMap;
use std::io::{self, BufRead, Read};
use std::process::ExitCode;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::base::Value;
use crate::cli::{Exit, console, usage};
use crate::engine::{Program, ProgramBuilder};
use crate::grade::Grade;

/// The version of the error line.
const SCHEMA: u32 = 1;
/// A longer line is answered with an error, and is not held in memory.
const MOST_BYTES: u64 = 64 << 20;
const SHAPE: &str = r#"write one object on each line, like {"id": 1, "program": "1 + 1", "params": {"name": "text"}}"#;

/// A misspelt key is an error, since a grade without its parameters would be another grade.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object")]
struct Request<'a> {
    #[serde(borrow)]
    id: Option<&'a RawValue>,
    program: String,
    params: Option<BTreeMap<String, Param>>,
    fix: Option<bool>,
}

#[derive(Deserialize)]
#[serde(try_from = "Box<RawValue>")]
struct Param(Value);

impl TryFrom<Box<RawValue>> for Param {
    type Error = serde_json::Error;

    fn try_from(raw: Box<RawValue>) -> Result<Self, Self::Error> {
        Value::from_json(raw.get()).map(Self)
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer<'a> {
    Graded {
        id: Option<&'a RawValue>,
        #[serde(flatten)]
        grade: &'a Grade,
    },
    Failed {
        id: Option<&'a RawValue>,
        schema: u32,
        error: String,
    },
}

pub(super) fn serve(builder: &ProgramBuilder) -> Exit {
    let (mut input, mut line) = (io::stdin().lock(), Vec::new());
    let unreadable = |why| usage(format!("cannot read standard input: {why}"));
    for number in 1_u64.. {
        line.clear();
        let length = input
            .by_ref()
            .take(MOST_BYTES)
            .read_until(b'\n', &mut line)
            .map_err(unreadable)?;
        let text = line
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(&line)
            .trim_ascii();
        let failure = |id, why: &str| Answer::Failed {
            id,
            schema: SCHEMA,
            error: format!("line {number}: {why}"),
        };
        if length == 0 {
            break;
        } else if length as u64 == MOST_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
            console::print_json(&failure(
                None,
                "it is longer than 64 MiB; send a smaller program",
            ))?;
        } else if !text.is_empty() {
            match parse(text) {
                Ok(request) => console::print_json(&Answer::Graded {
                    id: request.id,
                    grade: build(builder, &request).grade(),
                })?,
                Err(why) => console::print_json(&failure(id_of(text), &format!("{why}; {SHAPE}")))?,
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// Why a line is not a request.
#[derive(Debug, thiserror::Error)]
enum BadLine {
    #[error("it is not UTF-8 text")]
    NotText,
    #[error("it is not a JSON object")]
    NotAnObject,
    #[error("{}", .0.to_string().replace("at line 1 column", "at column"))]
    Json(#[from] serde_json::Error),
}

fn parse(line: &[u8]) -> Result<Request<'_>, BadLine> {
    if line.contains(&0) {
        return Err(BadLine::NotText);
    }
    // serde would also take the fields from an array.
    if !line.starts_with(b"{") {
        return Err(BadLine::NotAnObject);
    }
    Ok(serde_json::from_slice(line)?)
}

/// The `id` of a request that is wrong in some other way.
fn id_of(line: &[u8]) -> Option<&RawValue> {
    serde_json::from_slice::<BTreeMap<String, &RawValue>>(line)
        .ok()?
        .remove("id")
}

fn build(builder: &ProgramBuilder, request: &Request) -> Program {
    let builder = request
        .fix
        .into_iter()
        .fold(builder.clone(), ProgramBuilder::fix);
    let params = request.params.iter().flatten();
    params
        .fold(builder, |builder, (name, Param(value))| {
            builder.value(name, value.clone())
        })
        .build(&request.program)
}
