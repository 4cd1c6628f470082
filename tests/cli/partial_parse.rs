//! `check_syntax` parses only what an edit touched, and must find what parsing all of it finds.

use fastrand::Rng;
use scantpy::{Kit, Program, RunOptions};

use crate::support::Project;

const PYTHON: &str = r#"import a
@one
@two
def f(p, q):
    return g(p=1, q=1.e5), rb"\d", "\x41", f"{p!r} {q['k']}"
try:
    a
except E:
    b
else:
    c
finally:
    d
s = """
x = 1
y = 2
"""
t = [
u
,
v
]
w = 1 + \
z
match a:
    case [b, _]: pass
\
@three
class C: pass  # it's (
"#;

/// What looks like items, inside a string that a simple scan would take for two.
const FIELD: &str = "a = 1\nb = f'''{'''\nc = 2\nd = 3\n'''}'''\ne = 4\n";

const NAMED: &str = "a = 1\nb = '\\N{EM DASH}'\n";

const SCRIPT: &str = r#"#!/bin/node
import {a}
from "a";
const r = /[/`'{]/, s = a / 2;
if (a) {
}
else {
}
do {
}
while (a);
try {
}
catch {
}
const t = `${`;
x = 1;
y = 2;
`}`;
/*;
x = 3;
y = 4;
*/
@d
class C {}
function f() { return "}" } // it's {
g(1);
"#;

const JSX: &str = "a;\nconst v = <div>\n{a}\nb {b}\nc&nbsp;\nd</div>;\ne;\n";

const RUST: &str = r##"use a;
const A: &str = "
fn a() {}
fn b() {}
";
const B: &str = r#"\";
fn c() {}
fn d() {}
"#;
/* /* */;
fn e() {}
fn f() {}
*/
#[inline]
fn g<'a>(x: &'a u8) -> [char; 3] { ['"', '\'', '{'] }
impl C {
fn h() {}
}
struct D;
"##;

const GO: &str = "package a\nimport (\n\t\"b\"\n)\nvar s = `\\\nfunc a() {}\nfunc b() {}\n`\n\
    func c() { d('\"') }\nfunc e() {}\ntype F struct{}\n";

const PIECES: &str =
    "\"|'|`|\"\"\"|'''|\"x\"|`x`|/* */|/*|*/|//|#|\\|(|)|{|}|${|;|:|@| |\n|\u{feff}";
const WORDS: [&str; 9] = ["fresh", "zz", "p", "if", "else", "_", "match", "9z", "é"];

/// Adds a piece, moves or drops some lines, or replaces a word in one place or in all.
fn edited(text: &str, rng: &mut Rng) -> String {
    let mut lines = Vec::from_iter(text.split_inclusive('\n').map(str::to_owned));
    let line = rng.usize(..lines.len());
    match rng.u8(..3) {
        0 => {
            let at = rng.usize(..lines[line].len());
            let piece = rng.choice(Vec::from_iter(PIECES.split('|'))).unwrap();
            lines[line].insert_str(at, piece);
        }
        1 => {
            let taken =
                String::from_iter(lines.drain(line..lines.len().min(line + rng.usize(1..4))));
            if rng.bool() {
                lines.insert(rng.usize(..=lines.len()), taken);
            }
        }
        _ => {
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            let from = rng.choice(Vec::from_iter(words.filter(|it| !it.is_empty())));
            let (from, to) = (from.unwrap(), rng.choice(WORDS).unwrap());
            let places = Vec::from_iter(text.match_indices(from));
            let (before, after) = text.split_at(rng.choice(places).unwrap().0);
            let count = if rng.bool() { 1 } else { usize::MAX };
            return before.to_owned() + &after.replacen(from, to, count);
        }
    }
    lines.concat()
}

#[test]
fn an_edit_breaks_a_file_just_when_its_whole_text_would_break_an_empty_one() {
    let mut rng = Rng::with_seed(1);
    for (ending, sound, edits) in [
        ("py", PYTHON, 1200),
        ("py", FIELD, 150),
        ("py", NAMED, 50),
        ("ts", SCRIPT, 400),
        ("jsx", JSX, 100),
        ("rs", RUST, 400),
        ("go", GO, 200),
    ] {
        let (full, empty) = (format!("full.{ending}"), format!("empty.{ending}"));
        let project = Project::new(&[(&full, sound), (&empty, "")]);
        let kit = Kit::load("edit", project.root()).unwrap();
        let breaks = |path: &str, text: &str| {
            let program = Program::builder(&kit)
                .param("path", path)
                .param("text", text);
            let program = program.build("write_file(path, text)");
            let outcome = program.run_with(RunOptions::default().dry_run(true));
            assert!(outcome.error.is_none(), "{text}");
            outcome.warnings.concat().contains("breaks the syntax")
        };
        assert!(!breaks(&empty, sound), "{sound}");
        let mut broken = 0;
        for text in (0..edits).map(|_| edited(sound, &mut rng)) {
            let is_broken = breaks(&empty, &text);
            assert_eq!(breaks(&full, &text), is_broken, "{text}");
            broken += usize::from(is_broken);
        }
        assert!((edits / 10..edits * 9 / 10).contains(&broken), "{broken}");
    }
}
