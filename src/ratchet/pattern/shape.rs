//! [`Shape`]: a program with its literals taken out. Programs of one shape differ only in their
//! [`Hole`]s, which `promote` turns into parameters.

use std::collections::BTreeSet;
use std::ops::Range;

use super::PROGRAM;
use crate::base::Source;
use crate::syntax::ast::{Call, Expr, ExprKind, Stmt, StmtKind};
use crate::syntax::visit::{self, Visitor};
use crate::syntax::{self, Constant};

/// A parsed program.
#[derive(Debug)]
pub struct Shape {
    /// The name of its pattern. Promotions store it, so it must not change between versions.
    pub pattern: String,
    /// The text that the holes refer to.
    pub text: String,
    /// Its literals, in the order of the text.
    pub holes: Vec<Hole>,
    /// The functions that it calls by a bare name.
    functions: BTreeSet<String>,
    /// The built-in tools that its methods of files and paths stand for.
    pub file_tools: BTreeSet<&'static str>,
}

/// A place where programs of one shape may differ.
#[derive(Debug)]
pub struct Hole {
    /// Its bytes.
    pub span: Range<usize>,
    /// What stands there.
    pub value: Value,
    /// What the code around it suggests as its name.
    pub role: String,
    /// The whole statement, if that is `role = value` at the top level.
    pub assignment: Option<Range<usize>>,
}

/// The content of a [`Hole`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A string literal.
    Str(String),
    /// An integer literal.
    Int(i64),
    /// This item of `sys.argv`.
    Argument(i64),
}

impl Shape {
    /// The shape of a text, if it is Python.
    pub fn of(text: &str) -> Option<Shape> {
        let text = Source::new("", text).text().to_owned();
        let module = syntax::parse(&text).ok()?;
        let mut finder = Finder::default();
        syntax::with_stack(module.depth, || {
            module.body.iter().for_each(|stmt| finder.top_level(stmt))
        });
        finder.holes.sort_by_key(|hole| hole.span.start);
        let digest = blake3::hash(finder.outline(&text).as_bytes());
        let pattern = format!("{PROGRAM}{}", &digest.to_hex()[..8]);
        Some(Shape {
            pattern,
            text,
            holes: finder.holes,
            functions: finder.functions,
            file_tools: finder.file_tools,
        })
    }

    /// All that may be a tool if scantpy runs it.
    pub fn tools(mut self) -> BTreeSet<String> {
        (self.functions).extend(self.file_tools.into_iter().map(str::to_owned));
        self.functions
    }
}

#[derive(Default)]
struct Finder {
    holes: Vec<Hole>,
    /// The texts that are no holes, and in which spaces and `#` matter.
    quoted: Vec<Range<usize>>,
    functions: BTreeSet<String>,
    file_tools: BTreeSet<&'static str>,
}

impl Finder {
    fn top_level(&mut self, stmt: &Stmt) {
        self.stmt(stmt);
        if let StmtKind::Assign(targets, value) = &stmt.kind
            && matches!(&targets[..], [target] if target.as_name().is_some())
            && let Some(hole) = self
                .holes
                .last_mut()
                .filter(|hole| hole.span == value.span.range())
        {
            hole.assignment = Some(stmt.span.range());
        }
    }

    /// Visits an expression that, if it is a literal, plays this role.
    fn named(&mut self, expr: &Expr, role: &str) {
        let Some(value) = value(expr) else {
            return self.children(expr);
        };
        let role = match (role, &value) {
            ("", Value::Str(_)) => "text",
            ("", Value::Int(_)) => "number",
            ("", Value::Argument(_)) => "argument",
            _ => role,
        };
        self.holes.push(Hole {
            span: expr.span.range(),
            value,
            role: role.to_owned(),
            assignment: None,
        });
    }

    fn children(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::FString(_) | ExprKind::Constant(_) => self.quoted.push(expr.span.range()),
            ExprKind::Subscript(object, index) => {
                self.expr(object);
                self.named(index, "key");
            }
            ExprKind::Call(call) => {
                (self.functions).extend(call.callee.as_name().map(|it| it.name.to_string()));
                self.file_tools.extend(file_tool(&call.callee));
                self.expr(&call.callee);
                let roles = argument_roles(call).iter().chain(std::iter::repeat(&""));
                call.args
                    .iter()
                    .zip(roles)
                    .for_each(|(argument, role)| self.named(argument, role));
                for (label, argument) in &call.keywords {
                    self.named(argument, label.as_ref().map_or("", |label| &label.name));
                }
            }
            _ => visit::walk_expr(self, expr),
        }
    }

    /// The text without holes, comments, blank lines and the spaces inside lines.
    fn outline(&self, text: &str) -> String {
        let holes = self.holes.iter().map(|hole| match hole.value {
            Value::Str(_) => (&hole.span, "$s".to_owned()),
            Value::Int(_) => (&hole.span, "$i".to_owned()),
            Value::Argument(index) => (&hole.span, format!("${index}")),
        });
        let digest =
            |span: &Range<usize>| format!("${}", blake3::hash(text[span.clone()].as_bytes()));
        let mut marks: Vec<_> = holes
            .chain(self.quoted.iter().map(|span| (span, digest(span))))
            .collect();
        marks.sort_by_key(|(span, _)| span.start);
        let (mut marked, mut done) = (String::new(), 0);
        for (span, mark) in marks {
            marked.extend([text.get(done..span.start).unwrap_or(""), &mark]);
            done = span.end;
        }
        marked.push_str(&text[done..]);
        let mut outline = String::new();
        for line in marked.lines().filter_map(|line| line.split('#').next()) {
            let code = line.trim_start();
            if !code.is_empty() {
                outline.push_str(&line[..line.len() - code.len()]);
                outline.extend(code.split_whitespace().chain(["\n"]));
            }
        }
        outline
    }
}

impl<'t> Visitor<'t> for Finder {
    fn stmt(&mut self, stmt: &'t Stmt) {
        let StmtKind::Assign(targets, value) = &stmt.kind else {
            return visit::walk_stmt(self, stmt);
        };
        targets.iter().for_each(|target| self.target(target));
        let role = match targets.first().map(|target| &target.kind) {
            Some(ExprKind::Name(ident)) => &ident.name,
            Some(ExprKind::Subscript(_, key)) => key.as_str().unwrap_or("value"),
            _ => "",
        };
        self.named(value, role);
    }

    fn expr(&mut self, expr: &'t Expr) {
        self.named(expr, "");
    }
}

fn value(expr: &Expr) -> Option<Value> {
    match &expr.kind {
        ExprKind::Constant(Constant::Str(text)) => Some(Value::Str(text.to_string())),
        ExprKind::Constant(Constant::Int(number)) => Some(Value::Int(*number)),
        ExprKind::Subscript(object, index) => match (&object.kind, &index.kind) {
            (
                ExprKind::Attribute(module, label),
                ExprKind::Constant(Constant::Int(index @ 1..)),
            ) if &*label.name == "argv"
                && module.as_name().is_some_and(|it| &*it.name == "sys") =>
            {
                Some(Value::Argument(*index))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The built-in tool that does the work of a method, as in `open(path, "w").write`.
fn file_tool(callee: &Expr) -> Option<&'static str> {
    let ExprKind::Attribute(object, method) = &callee.kind else {
        return None;
    };
    if matches!(&object.kind, ExprKind::Attribute(_, stream) if stream.name.starts_with("std")) {
        return None;
    }
    match &*method.name {
        "write" | "writelines" | "write_text" | "write_bytes" => Some("write_file"),
        "read" | "readlines" | "read_text" | "read_bytes" => Some("read_file"),
        "glob" | "rglob" => Some("find_files"),
        _ => None,
    }
}

fn argument_roles(call: &Call) -> &'static [&'static str] {
    let name = match &call.callee.kind {
        ExprKind::Name(ident) => &*ident.name,
        ExprKind::Attribute(_, label) => &*label.name,
        _ => "",
    };
    match name {
        "open" | "Path" | "exists" | "listdir" | "walk" | "read_file" | "count_lines"
        | "list_dir" => &["path"],
        "write_file" | "append_file" => &["path", "content"],
        "edit_file" => &["path", "old", "new"],
        "replace" => &["old", "new"],
        "sub" | "subn" => &["pattern", "replacement"],
        "search" | "match" | "findall" | "finditer" | "compile" | "glob" | "rglob"
        | "find_files" => &["pattern"],
        "get" | "pop" | "setdefault" => &["key"],
        _ => &[],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> String {
        Shape::of(text).unwrap().pattern
    }

    #[test]
    fn literals_comments_and_spacing_do_not_count() {
        let same = [
            "p='a#'\nif p:\n  f(p,1)",
            "# why\np = \"\"\"b\nc\"\"\"  # x\r\n\nif p:\n  f(p, 20)\n",
        ];
        assert_eq!(pattern(same[0]), pattern(same[1]));
        let others = [
            "p='a'\nif p:\n  f(p,'1')",
            "p='a'\nif p:\n  g(p,1)",
            "f'# a'",
            "f'# b'",
            "f'#b'",
        ];
        let distinct: std::collections::BTreeSet<_> = others
            .iter()
            .chain(&same)
            .map(|text| pattern(text))
            .collect();
        assert_eq!(distinct.len(), others.len() + 1);
    }

    #[test]
    fn holes_are_named_by_their_place() {
        let shape = Shape::of("v = 'x'\nd['name'] = open(sys.argv[1]).read().replace('a', 'b', 1)")
            .unwrap();
        let roles: Vec<_> = shape.holes.iter().map(|hole| &*hole.role).collect();
        assert_eq!(roles, ["v", "text", "path", "old", "new", "number"]);
        assert_eq!(shape.holes[0].assignment, Some(0..7));
        assert_eq!(shape.holes[2].value, Value::Argument(1));
    }
}
