//! `perl -p` with substitutions that hold no code. This file reads the options and writes the function.
//!
//! Without `use utf8`, Perl works on bytes, and its patterns take the first match as Python's do.
//! So `script` and `pattern` read the source with one character for each byte.

mod pattern;
mod script;

use self::script::Statement;
use super::Refusal;
use super::regex::{Edge, Node, Subject, Unit};
use super::stream::{Function, Stream};

/// What the script is given at a time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Record {
    Line,
    /// `-0`: all up to a zero byte.
    Zero,
    /// `-0777`
    File,
}

/// Translates the arguments of `perl` to a function called `name`. One that is `None` is a file whose
/// name is not known yet.
pub fn translate(args: &[Option<&str>], name: &str) -> Result<Stream, Refusal> {
    let (stream, record, source) = arguments(args)?;
    let statements = script::parse(&source)?;
    let mut function = Function::new(name, Subject::Bytes);
    let end = match record {
        Record::Line if !statements.iter().all(stays_in_line) => Some(r"\n"),
        Record::Zero => Some(r"\0"),
        Record::Line | Record::File => None,
    };
    if let Some(end) = end {
        function.line("out = []");
        function.open(format!(
            r#"for text in re.findall(rb"[^{end}]*{end}|[^{end}]+", data):"#
        ));
        write(&mut function, &statements, "text");
        function.line("out.append(text)");
        function.close();
        function.line(r#"return b"".join(out)"#);
    } else {
        write(&mut function, &statements, "data");
        function.line("return data");
    }
    Ok(function.finish("perl", stream))
}

/// Whether it does the same to a whole file as to each line.
fn stays_in_line(statement: &Statement) -> bool {
    let pattern = &statement.substitution.pattern;
    let sees_further = |node: &Node| match node {
        Node::Set(set) => set.contains('\n'),
        Node::Edge(edge) => *edge != Edge::Word,
        _ => false,
    };
    let is_everywhere = statement.condition.is_none() && statement.substitution.global;
    // A line that has lost its newline cannot occur, since no pattern takes one.
    is_everywhere && !pattern.may_be_empty() && !pattern.has(sees_further)
}

fn write(function: &mut Function, statements: &[Statement], target: &str) {
    for Statement {
        substitution,
        condition,
    } in statements
    {
        if let Some((wanted, pattern)) = condition {
            let pattern = function.pattern(pattern, Unit::Record);
            let not = if *wanted { "" } else { "not " };
            function.open(format!("if {not}{pattern}.search({target}):"));
        }
        if !function.replace_text(substitution, target) {
            let pattern = function.pattern(&substitution.pattern, Unit::Record);
            let new = substitution.replacement.argument(Subject::Bytes);
            let count = if substitution.global { "" } else { ", count=1" };
            function.line(format!(
                "{target}, count = {pattern}.subn({new}, {target}{count})"
            ));
            function.open("if count:");
        }
        function.matched(&substitution.source);
        function.close();
        if condition.is_some() {
            function.close();
        }
    }
}

fn arguments(args: &[Option<&str>]) -> Result<(Stream, Record, String), Refusal> {
    let (mut stream, mut record, mut prints) = (Stream::default(), Record::Line, false);
    let mut sources = Vec::new();
    let mut words = args.iter().copied().enumerate().peekable();
    let is_option = |word: &str| word.len() > 1 && word.starts_with('-');
    while let Some((_, Some(option))) = words.next_if(|(_, word)| word.is_some_and(is_option)) {
        if option == "--" {
            break;
        }
        let unknown = || Refusal::new("an option of perl", format!("`perl {option}` is not taken"));
        let mut letters = option[1..].chars();
        while let Some(letter) = letters.next() {
            let rest = letters.as_str();
            match letter {
                'p' => prints = true,
                '0' if rest.starts_with("777") => {
                    (record, letters) = (Record::File, rest[3..].chars());
                }
                '0' if !rest.starts_with('0') => record = Record::Zero,
                'i' if !rest.contains(|c: char| c.is_whitespace() || "*/".contains(c)) => {
                    stream.in_place = Some(rest.to_owned());
                    break;
                }
                'e' => {
                    let source = Some(rest).filter(|rest| !rest.is_empty());
                    let source = source.or_else(|| words.next()?.1);
                    sources.push(source.ok_or_else(unknown)?);
                    break;
                }
                _ => return Err(unknown()),
            }
        }
    }
    if !prints || sources.is_empty() {
        return Err(Refusal::of("perl without -p and -e"));
    }
    stream.files = words.map(|(index, _)| index).collect();
    stream.single = stream.in_place.is_none();
    // Without -i, Perl reads a name like `<a` or `a|` as an instruction.
    let is_plain = |name: &str| name.trim() == name && !name.contains(['<', '>', '|']);
    let is_file = |&index: &usize| match args[index] {
        Some("-") => false,
        name => stream.in_place.is_some() || name.is_some_and(is_plain),
    };
    if !stream.files.iter().all(is_file) || (stream.in_place.is_some() && stream.files.is_empty()) {
        return Err(Refusal::of("an input of perl that may not be a file"));
    }
    Ok((stream, record, sources.join("\n")))
}
