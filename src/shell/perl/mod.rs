//! `perl -p` or `-n` with substitutions that hold no code, and `print`. This file reads the options and writes the function.
//!
//! Without `use utf8`, Perl works on bytes, and its patterns take the first match as Python's do.
//! So `script` and `pattern` read the source with one character for each byte.

mod pattern;
mod script;

use self::script::Statement;
use super::Refusal;
use super::regex::{Edge, Node, Subject, Substitution, Unit};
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
    let (stream, record, prints, source) = arguments(args)?;
    let statements = script::parse(&source)?;
    let mut function = Function::new(name);
    let records = match record {
        Record::Line if prints && statements.iter().all(stays_in_line) => None,
        Record::Line => Some("io.BytesIO(data)"),
        Record::Zero => Some(r#"re.findall(rb"[^\0]*\0|[^\0]+", data)"#),
        Record::File => Some("[data]"),
    };
    if let Some(records) = records {
        function.line(r#"out = b"""#);
        function.open(format!("for text in {records}:"));
        write(&mut function, &statements, "text");
        if prints {
            function.line("out += text");
        }
        function.close();
        function.line("return out");
    } else {
        write(&mut function, &statements, "data");
        function.line("return data");
    }
    Ok(function.finish("perl", stream))
}

/// Whether it does the same to a whole file as to each line.
fn stays_in_line(statement: &Statement) -> bool {
    let Some(substitution @ Substitution { pattern, .. }) = &statement.substitution else {
        return false;
    };
    let sees_further = |node: &Node| match node {
        Node::Set(set) => set.contains('\n'),
        Node::Edge(edge) => *edge != Edge::Word,
        _ => false,
    };
    let is_everywhere = statement.condition.is_none() && substitution.global;
    // A line that has lost its newline cannot occur, since no pattern takes one.
    is_everywhere && !pattern.may_be_empty() && !pattern.has(sees_further)
}

fn write(function: &mut Function, statements: &[Statement], target: &str) {
    for statement in statements {
        if let Some((wanted, pattern)) = &statement.condition {
            let pattern = function.pattern(&Subject::Bytes.pattern(pattern, Unit::Record));
            let not = if *wanted { "" } else { "not " };
            function.open(format!("if {not}{pattern}.search({target}):"));
        }
        match &statement.substitution {
            Some(substitution) => substitute(function, substitution, target),
            None => function.line(format!("out += {target}")),
        }
        if statement.condition.is_some() {
            function.close();
        }
    }
}

fn substitute(function: &mut Function, substitution: &Substitution, target: &str) {
    if !function.replace_text(substitution, target, |text| Subject::Bytes.literal(text)) {
        let pattern = Subject::Bytes.pattern(&substitution.pattern, Unit::Record);
        let pattern = function.pattern(&pattern);
        let new = substitution.replacement.argument(Subject::Bytes);
        let count = if substitution.global { "" } else { ", count=1" };
        function.line(format!(
            "{target}, count = {pattern}.subn({new}, {target}{count})"
        ));
        function.open("if count:");
    }
    function.matched(&substitution.source);
    function.close();
}

/// With the stream: its records, whether each is printed, and the script.
fn arguments(args: &[Option<&str>]) -> Result<(Stream, Record, bool, String), Refusal> {
    let (mut stream, mut record, mut prints) = (Stream::default(), Record::Line, None);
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
                'p' => prints = Some(true),
                'n' => prints = prints.or(Some(false)),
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
    let Some(prints) = prints.filter(|_| !sources.is_empty()) else {
        return Err(Refusal::of("perl without -p and -e"));
    };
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
    Ok((stream, record, prints, sources.join("\n")))
}
