//! [`program`] makes a program, from a seed, that builds paths in the ways that the grade follows
//! and in some that it does not.
//!
//! It expands a grammar, whose symbols are like `<P>`. The files beside this one have its parts. Every
//! literal `<n>` is new, so that a path which the grade has lost is not covered by chance.

mod objects;
mod statements;
mod texts;
mod values;

use fastrand::Rng;

use statements::*;
use values::*;

/// The files that programs run on. Many of the names are traps for one operation or another.
pub const FILES: &[&str] = &[
    "t/u/src/a.py",
    "t/u/src/...py",
    "t/u/src/..py",
    "t/u/src/.py",
    "t/u/src/[x].py",
    "t/u/src/b.py.py",
    "t/u/src/ .py",
    "t/u/src/pkg/c.py",
    "t/u/src/pkg/src/d.py",
    "t/u/src/...py.d/e.py",
    "t/u/src/bare",
    "t/u/src/dot.",
    "t/u/src/{..,k}/f.py",
    "t/u/docs/index.md",
    "t/u/docs/*.md",
    "t/u/docs/deep/..md",
    "t/u/docs/deep/é.md",
    "t/u/docs/ßİ.MD",
    "t/u/docs/ ..",
    "t/u/docs/_",
    "t/u/docs/...",
    "t/u/src/..x/x../..src/x.py",
    "t/u/src/pkg/..__..",
    "top.py",
    "...py",
];

/// What each of them holds.
pub const CONTENT: &str = "../from-a-file";

struct Generator {
    rng: Rng,
    names: usize,
    /// Whether to keep to variables and literals, so that nearly all of a program is control flow.
    is_plain: bool,
    /// Whether to use the grammar of `objects` too.
    has_objects: bool,
}

/// A program that takes the parameter `param`.
pub fn program(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let mut text = PRELUDE.to_owned();
    for _ in 0..generator.rng.usize(0..8) {
        text += &(generator.statement(2) + "\n");
    }
    for _ in 0..generator.rng.usize(1..4) {
        text += &(guarded(&generator.expand("<W>", 3)) + "\n");
    }
    text
}

/// The same, with classes, generators, decorators and `match`.
pub fn object_program(seed: u64) -> String {
    let mut generator = Generator {
        has_objects: true,
        ..Generator::new(seed, false)
    };
    let mut text = [PRELUDE, objects::PRELUDE].concat();
    for _ in 0..generator.rng.usize(1..8) {
        text += &(generator.statement(1 + seed as usize % 2) + "\n");
    }
    // Plain accesses show what the statements did, where a deep one would mostly raise.
    for _ in 0..4 {
        let probe = generator.pick(objects::PROBES);
        text += &(guarded(&generator.expand(probe, 2)) + "\n");
    }
    text
}

/// A program that moves literal paths between variables, through branches, loops, jumps and calls.
pub fn control_flow(seed: u64) -> String {
    let mut generator = Generator::new(seed, true);
    let body: Vec<String> = (0..3).map(|_| generator.statement(2)).collect();
    format!(
        "{PRELUDE}{}\n{}\n",
        guarded(&body.join("\n")),
        generator.expand("<W>", 0)
    )
}

/// Most generated statements can raise, and the run should go on.
fn guarded(statement: &str) -> String {
    format!(
        "try:\n{}\nexcept Exception: pass",
        indented(statement.trim_start(), 4)
    )
}

fn indented(text: &str, width: usize) -> String {
    text.lines()
        .map(|line| format!("{:width$}{line}", ""))
        .collect::<Vec<_>>()
        .join("\n")
}

impl Generator {
    fn new(seed: u64, is_plain: bool) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            names: 0,
            is_plain,
            has_objects: false,
        }
    }

    fn pick(&mut self, choices: &[&'static str]) -> &'static str {
        choices[self.rng.usize(..choices.len())]
    }

    fn statement(&mut self, depth: usize) -> String {
        let is_on_objects = self.has_objects && self.rng.u8(..4) > 0;
        let template = match self.rng.u8(..100) {
            0..25 if is_on_objects && depth > 0 => self.pick(objects::COMPOUND_STATEMENTS),
            90.. if is_on_objects => self.pick(objects::SLY_STATEMENTS),
            _ if is_on_objects => self.pick(objects::SIMPLE_STATEMENTS),
            0..30 if depth > 0 => self.pick(COMPOUND_STATEMENTS),
            30..60 if depth > 0 && self.is_plain => self.pick(COMPOUND_STATEMENTS),
            _ if self.is_plain => self.pick(PLAIN_STATEMENTS),
            95.. => self.pick(SLY_STATEMENTS),
            _ => self.pick(SIMPLE_STATEMENTS),
        };
        let mut lines = Vec::new();
        for line in template.lines() {
            let blocks = line.matches("<B>").count();
            let head = line.replace("<B>", "");
            let width =
                head.len() - head.trim_start().len() + if head.ends_with(':') { 4 } else { 0 };
            lines.push(self.expand(&head, 2));
            for _ in 0..blocks * self.rng.usize(1..3) {
                lines.push(indented(&self.statement(depth - 1), width));
            }
        }
        let text = lines.join("\n");
        // A guard also blurs what the grade knows of a variable, so the simplest go without.
        if is_on_objects || (text.contains(['(', '[']) && !self.is_plain) {
            guarded(&text)
        } else {
            text
        }
    }

    fn expand(&mut self, template: &str, depth: usize) -> String {
        let (mut text, mut rest) = (String::new(), template);
        while let Some(at) = rest
            .as_bytes()
            .windows(3)
            .position(|mark| matches!(mark, [b'<', _, b'>']))
        {
            text += &rest[..at];
            text += &self.symbol(rest.as_bytes()[at + 1], depth);
            rest = &rest[at + 3..];
        }
        text + rest
    }

    fn symbol(&mut self, symbol: u8, depth: usize) -> String {
        let is_leaf = depth == 0 || (self.is_plain && symbol != b'C') || self.rng.u8(..4) == 0;
        let is_on_objects = self.has_objects && self.rng.bool();
        let choices = match (symbol, is_leaf) {
            (b'P', false) if is_on_objects => objects::PATHS,
            (b'L', false) if is_on_objects => objects::LISTS,
            (b'F', false) if is_on_objects => objects::FUNCTIONS,
            (b'W', _) if is_on_objects => objects::ACCESSES,
            (b'I', _) if depth == 0 => &["<o>"],
            (b'G', _) if depth == 0 => &["g0", "late()"],
            _ if let Some(choices) = objects::choices(symbol) => choices,
            (b'n', _) => {
                self.names += 1;
                return format!("n{}", self.names);
            }
            (b'p', _) => return format!("p{}", self.rng.u8(..3)),
            (b'l' | b'd' | b'f', _) => return format!("{}{}", symbol as char, self.rng.u8(..2)),
            (b'i', _) => &["0", "1", "turn[0]", "len(l0)", r#"json.loads("0")"#]
                [..4 + usize::from(self.rng.u8(..8) == 0)],
            (b'L', _) if self.is_plain => &["[<p>, <p>]", "[]"],
            (b'W', _) if self.is_plain => &[r#"write_file(<p>, "")"#],
            (b'P', true) => PATH_LEAVES,
            (b'P', false) if self.rng.u8(..60) == 0 => LOST_PATHS,
            (b'P', false) if self.rng.u8(..8) == 0 => texts::FORMS,
            (b'P', false) => PATHS,
            (b'O', true) => &["Path(<p>)"],
            (b'O', false) => OBJECTS,
            (b'L', true) => LIST_LEAVES,
            (b'L', false) if self.rng.bool() => LIST_LEAVES,
            (b'L', false) => LISTS,
            (b'D', true) => DICT_LEAVES,
            (b'D', false) => DICTS,
            (b'F', true) => FUNCTION_LEAVES,
            (b'F', false) => FUNCTIONS,
            (b'C', true) => &CONDITIONS[..8],
            (b'C', false) => CONDITIONS,
            // The last one assigns, which Python forbids in much of a comprehension.
            (b'T', _) => &TESTS[..TESTS.len() - usize::from(!self.is_plain)],
            _ => texts::choices(symbol).unwrap_or(ACCESSES),
        };
        let template = self.pick(choices);
        self.expand(
            template,
            if matches!(symbol, b'W' | b'Z' | b'J') {
                depth
            } else {
                depth.saturating_sub(1)
            },
        )
    }
}

/// A program that takes the files of one listing through a chain of operations on their names.
pub fn path_chain(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let is_on_one_path = |form: &&str| {
        !["<L>", "<l>", "<D>", "<d>", "<F>", "lazy", "nest", "groups"]
            .iter()
            .any(|other| form.contains(other))
    };
    let forms: Vec<&str> = PATHS
        .iter()
        .chain(OBJECTS)
        .copied()
        .filter(is_on_one_path)
        .collect();
    let mut path = "a".to_owned();
    for _ in 0..generator.rng.usize(1..4) {
        let form = generator
            .pick(&forms)
            .replace("<O>", "Path(<P>)")
            .replacen("<P>", &path, 1);
        path = format!("str({})", generator.expand(&form, 0));
    }
    let listing = generator.pick(&LIST_LEAVES[4..]);
    let listing = generator.expand(listing, 0);
    format!("{PRELUDE}for a in {listing}:\n    attempt(lambda: write_file({path}, ''))\n")
}

/// A program that takes hostile strings, listed names or one known string through a chain of operations on text.
pub fn text_chain(seed: u64) -> String {
    let mut generator = Generator::new(seed, false);
    let unknown = format!("json.loads(json.dumps({}))", texts::HOSTILE);
    let (listing, mut text) = match generator.rng.u8(..8) {
        0 => (unknown, "a"),
        1 | 2 => (unknown, "str(a)"),
        3 => (
            format!("[{}[{}]]", texts::HOSTILE, generator.rng.u8(..28)),
            "a",
        ),
        4 => (
            r#"list_dir("t/u/docs") + list_dir("t/u/src") + list_dir("t/u/src/pkg")"#.to_owned(),
            "a",
        ),
        _ => {
            let listing = generator.pick(&LIST_LEAVES[4..]);
            (generator.expand(listing, 0), "a")
        }
    };
    let mut steps = String::new();
    for _ in 0..generator.rng.usize(1..4) {
        let form = generator.pick(texts::FORMS).replace("<P>", text);
        steps += &format!("    b = {}\n", generator.expand(&form, 0));
        text = "b";
    }
    // The first shows what climbs, and the second each character at the ends.
    let path = generator.pick(&[r#""o/o/o/o/" + b + "/e""#, r#""o/o/o/o/<" + b + ">""#]);
    format!(
        "{PRELUDE}def one(a):\n{steps}    write_file({path}, '')\nfor a in {listing}:\n    attempt(lambda: one(a))\n"
    )
}
