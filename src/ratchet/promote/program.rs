//! A saved program's [`Draft`]: the latest program of a [`Shape`], with the literals that varied as
//! parameters, put through `fix`.

use std::collections::BTreeSet;
use std::ops::Range;

use super::draft::{Action, Draft, Param, free_name};
use super::values::Domain;
use super::{Obstacle, Sample};
use crate::fix;
use crate::ratchet::pattern::{Hole, Shape, Value, steps};

/// Drafts the tool, or says why not.
pub(super) fn draft(samples: &[Sample], pattern: &str) -> Result<Draft, Obstacle> {
    let shapes: Vec<Shape> = samples
        .iter()
        .flat_map(programs)
        .filter_map(|text| Shape::of(&text))
        .filter(|shape| shape.pattern == pattern)
        .collect();
    let latest = shapes.first().ok_or(Obstacle::Unreadable)?;
    let taken = identifiers(latest, 0..latest.text.len());
    let (mut params, mut edits) = (Vec::<Param>::new(), Vec::new());
    for holes in varying(&shapes) {
        let own_variable = match holes[..] {
            [hole] => removable_assignment(latest, hole),
            _ => None,
        };
        let first = holes[0];
        let name = match own_variable {
            Some(lines) => {
                edits.push((lines, String::new()));
                first.role.clone()
            }
            None => {
                let name = free_name(&first.role, |name| {
                    taken.contains(name) || params.iter().any(|param| param.name == name)
                });
                edits.extend(holes.iter().map(|hole| (hole.span.clone(), name.clone())));
                name
            }
        };
        let (domain, example) = match &first.value {
            Value::Int(number) => (Domain::Int, number.to_string()),
            Value::Str(text) => (Domain::Text, text.clone()),
            Value::Argument(_) => (Domain::Text, "...".to_owned()),
        };
        params.push(Param {
            name,
            domain,
            optional: false,
            example,
        });
    }
    let text = splice(&latest.text, edits);
    if text.contains("argv") {
        return Err(Obstacle::WholeArgv);
    }
    let fixed = fix::fix(
        &text,
        &params.iter().map(|param| &*param.name).collect::<Vec<_>>(),
    );
    if let Some(problem) = fixed.diagnostics.iter().find(|found| found.is_error()) {
        return Err(Obstacle::Rejected(problem.message.clone()));
    }
    let text = format!("{}\n", fixed.text.trim_start_matches('\n').trim_end());
    Ok(Draft {
        action: Action::Program(text),
        params,
        notes: Vec::new(),
    })
}

fn programs(sample: &Sample) -> Vec<String> {
    if sample.is_program {
        return vec![sample.text.clone()];
    }
    steps(&sample.text)
        .into_iter()
        .flatten()
        .filter_map(|step| step.program)
        .collect()
}

/// The holes of the first shape that differ in another. Those that always agree are one parameter.
fn varying(shapes: &[Shape]) -> Vec<Vec<&Hole>> {
    let mut groups: Vec<(Vec<&Value>, Vec<&Hole>)> = Vec::new();
    for (index, hole) in shapes[0].holes.iter().enumerate() {
        let values: Vec<&Value> = shapes
            .iter()
            .filter_map(|shape| Some(&shape.holes.get(index)?.value))
            .collect();
        if values.iter().all(|value| **value == hole.value)
            && !matches!(hole.value, Value::Argument(_))
        {
            continue;
        }
        match groups.iter_mut().find(|(known, _)| *known == values) {
            Some((_, holes)) => holes.push(hole),
            None => groups.push((values, vec![hole])),
        }
    }
    groups.into_iter().map(|(_, holes)| holes).collect()
}

/// The words in a part of the text that could be variables.
fn identifiers(shape: &Shape, part: Range<usize>) -> BTreeSet<String> {
    let inside = shape.holes.iter().filter(|hole| hole.span.end <= part.end);
    let code = splice(
        &shape.text[part.clone()],
        inside
            .map(|hole| (hole.span.clone(), " ".to_owned()))
            .collect(),
    );
    let lines = code.lines().map(|line| match line.split_once('#') {
        // Before a quote or a brace, the `#` may be text in an f-string.
        Some((code, comment)) if !comment.contains(['{', '\'', '"']) => code,
        _ => line,
    });
    let dotted =
        lines.flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.'));
    dotted
        .filter_map(|name| name.split('.').next())
        .map(str::to_owned)
        .collect()
}

/// The lines of `name = literal`, if that is all they hold and the first mention of the name.
fn removable_assignment(shape: &Shape, hole: &Hole) -> Option<Range<usize>> {
    let statement = hole.assignment.clone()?;
    let (before, after) = (&shape.text[..statement.start], &shape.text[statement.end..]);
    let rest_of_line = after.split_inclusive('\n').next().unwrap_or("");
    let stands_alone =
        (before.is_empty() || before.ends_with('\n')) && rest_of_line.trim().is_empty();
    let is_first = !identifiers(shape, 0..statement.start).contains(&hole.role);
    (stands_alone && is_first).then(|| statement.start..statement.end + rest_of_line.len())
}

/// Applies edits that do not overlap. A name is kept apart from a keyword that its quotes touched.
fn splice(text: &str, mut edits: Vec<(Range<usize>, String)>) -> String {
    edits.sort_by_key(|(span, _)| span.start);
    let (mut spliced, mut done) = (String::new(), 0);
    for (span, new) in edits {
        let gap = |touches: bool| if touches && !new.is_empty() { " " } else { "" };
        let before = gap(text[..span.start].ends_with(char::is_alphabetic));
        let after = gap(text[span.end..].starts_with(char::is_alphabetic));
        spliced.extend([&text[done..span.start], before, &new, after]);
        done = span.end;
    }
    spliced + &text[done..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn saved(programs: &[&str]) -> (String, String) {
        let samples: Vec<_> = programs
            .iter()
            .map(|&text| Sample {
                text: text.to_owned(),
                is_program: true,
                times: 1,
            })
            .collect();
        let draft = draft(&samples, &Shape::of(programs[0]).unwrap().pattern).unwrap();
        let call = draft.example_call("f");
        let Action::Program(text) = draft.action else {
            panic!("not a program")
        };
        (text, call)
    }

    #[test]
    fn literals_that_vary_together_are_one_parameter() {
        let programs = [
            "v = '1'\nwrite_file('a', read_file('a').replace('x', v, 2))",
            "v = '2'\nwrite_file('b', read_file('b').replace('x', v, 3))",
        ];
        let (text, call) = saved(&programs);
        assert_eq!(
            text,
            "write_file(path, read_file(path).replace('x', v, number))\n"
        );
        assert_eq!(call, r#"f("1", "a", 2)"#);
    }

    #[test]
    fn a_parameter_takes_no_name_that_the_program_uses() {
        let (text, _) = saved(&[
            "text = 1; x = text if'a'else 0",
            "text = 1; x = text if'b'else 0",
        ]);
        assert_eq!(text, "text = 1; x = text if text_2 else 0\n");
        let (text, _) = saved(&[
            "def f(): return n\nn = 1\nf()",
            "def f(): return n\nn = 2\nf()",
        ]);
        assert_eq!(text, "def f(): return n\nn = n_2\nf()\n");
    }
}
