//! Any script, as a loop over the lines. `sed '/x/d'` becomes:
//!
//! ```text
//! for start in sed_holding(data, b"x.*"):
//!     ...
//!     line, ended = data[start:at - 1], at <= size
//!     if b"x" in line:
//!         continue
//!     out += line + b"\n"
//!     out_ended = ended
//! ```
//!
//! A line that had no newline gets one if anything follows. So each gets one, and the last is taken back.
//!
//! The language has no `while`, so a jump back, or a `D`, is taken only where each turn uses up a line.

use super::address::Point;
use super::script::{Action, Command, Script};
use super::{Options, helpers, matching, rows};
use crate::shell::regex::{Node, Substitution, Unit};
use crate::shell::stream::Function;
use crate::shell::{Refusal, python};

pub fn write(function: &mut Function, script: &Script, options: Options) -> Result<(), Refusal> {
    check(script, options)?;
    let appends = script.has("ar");
    if appends {
        function.line("after = []");
    }
    if script.has("gGhHx") {
        function.line(r#"held, held_ended = b"", True"#);
    }
    rows::open(function, script, options);
    let mut cycle = Cycle {
        function,
        options,
        appends,
        label: None,
        labels: Vec::new(),
    };
    cycle.block(&script.commands, false)?;
    cycle.print_and_flush();
    cycle.function.close();
    if !options.quiet {
        rows::copy(cycle.function, "size");
    }
    cycle.leave();
    Ok(())
}

fn check(script: &Script, options: Options) -> Result<(), Refusal> {
    if options.zero && !script.all().all(|command| command.is_one_of("{sydp")) {
        return Err(Refusal::of("sed -z with other commands than s, y, d and p"));
    }
    let may_add_lines = |command: &Command| match &command.action {
        Action::Substitute(substitution, _) => adds_lines(substitution),
        _ => command.is_one_of("gGxyar") || has_range(command),
    };
    if script.has("D") && script.all().any(may_add_lines) {
        return Err(Refusal::of(
            "sed's D beside a range or a command that adds lines",
        ));
    }
    Ok(())
}

/// Whether a replacement may hold more newlines than its match.
fn adds_lines(substitution: &Substitution) -> bool {
    let Substitution {
        pattern,
        replacement,
        ..
    } = substitution;
    let parts = match pattern {
        Node::Sequence(nodes) => &nodes[..],
        _ => std::slice::from_ref(pattern),
    };
    let taken = parts
        .iter()
        .filter(|&part| *part == Node::char('\n'))
        .count();
    let groups = Vec::from_iter(replacement.groups());
    let are_apart = !pattern.has(|node| matches!(node, Node::Group(_, body) if body.groups() > 0))
        && groups
            .iter()
            .enumerate()
            .all(|(index, group)| *group > 0 && !groups[..index].contains(group));
    let added = replacement.text().matches('\n').count();
    match are_apart {
        true => added > taken,
        false => added > 0 || groups.len() > 1,
    }
}

fn has_range(command: &Command) -> bool {
    (command.selector.as_ref()).is_some_and(|selector| selector.last.is_some())
}

struct Cycle<'a, 'b> {
    function: &'a mut Function<'b>,
    options: Options,
    appends: bool,
    /// The label of the loop that is being written.
    label: Option<&'a str>,
    labels: Vec<&'a str>,
}

impl<'a> Cycle<'a, '_> {
    /// `has_read` says whether a line is sure to have been read since the label.
    fn block(&mut self, commands: &'a [Command], mut has_read: bool) -> Result<(), Refusal> {
        let mut rest = commands;
        while let Some((command, later)) = rest.split_first() {
            rest = later;
            if let Action::Label(label) = &command.action {
                rest = self.repeat(label, later)?;
                continue;
            }
            let selector = command.selector.as_ref();
            let is_at_end = selector.is_some_and(|s| matches!(s.first, Point::End) && !s.negated);
            let leaves = self.label.is_some() && is_at_end && command.is_one_of("d");
            if self.label.is_some() && (command.is_one_of("bcdD") && !leaves || has_range(command))
            {
                return Err(Refusal::of("a range or a deletion in a loop of sed"));
            }
            let ends = selector.map(|selector| selector.open(self.function));
            if leaves {
                self.flush();
                self.leave();
            } else {
                self.action(&command.action, ends.clone().flatten(), has_read)?;
            }
            match ends {
                Some(_) => self.function.close(),
                None => has_read |= command.is_one_of("nN"),
            }
        }
        Ok(())
    }

    /// Writes the loop from a label to the jump back to it, and returns the commands after that.
    fn repeat(&mut self, label: &'a str, rest: &'a [Command]) -> Result<&'a [Command], Refusal> {
        if self.label.is_some() || self.labels.contains(&label) {
            return Err(Refusal::of("a label of sed inside a loop, or twice"));
        }
        let jumps = |command: &&Command| matches!(command.action, Action::Jump(_));
        let end = rest
            .iter()
            .position(|command| command.all().iter().any(jumps));
        let (body, rest) = rest.split_at(end.map_or(0, |end| end + 1));
        self.labels.push(label);
        self.label = Some(label);
        self.function.open("for _ in range(last):");
        self.block(body, false)?;
        self.function.line("break");
        self.function.close();
        self.label = None;
        Ok(rest)
    }

    /// `ends` is the test of whether the command's range ends on this line.
    fn action(
        &mut self,
        action: &'a Action,
        ends: Option<String>,
        has_read: bool,
    ) -> Result<(), Refusal> {
        match action {
            Action::Block(commands) => self.block(commands, has_read)?,
            Action::Substitute(substitution, prints) => {
                check_empty_matches(substitution)?;
                matching::substitute(self.function, substitution, Unit::Record);
                if *prints {
                    self.letter('p');
                }
                self.function.close();
            }
            Action::Map(from, to) if to.is_ascii() => {
                let (from, to) = (python::encoded(from), python::encoded(to));
                let table =
                    (self.function).local("table", &format!("bytes.maketrans({from}, {to})"));
                self.line(format!("line = line.translate({table})"));
            }
            Action::Map(from, to) => {
                let (from, to) = (python::string(from), python::string(to));
                let table = (self.function).local("table", &format!("str.maketrans({from}, {to})"));
                let [decode, encode] =
                    [helpers::DECODE, helpers::ENCODE].map(|it| self.function.helper(it));
                self.line(format!(
                    "line = {encode}({decode}(line).translate({table}))"
                ));
            }
            Action::Text(letter, text) => {
                let ends = ends.filter(|_| *letter == 'c');
                if let Some(ends) = &ends {
                    self.function.open(format!("if {ends}:"));
                    self.function.matched("the end of the range of c");
                }
                match letter {
                    'a' => self.line(format!("after.append({})", python::encoded(text))),
                    _ => self.print(&python::encoded(text), "True"),
                }
                if ends.is_some() {
                    self.function.close();
                }
                if *letter == 'c' {
                    self.letter('d');
                }
            }
            Action::Read(number, is_input) => {
                if *is_input {
                    // What a second read finds depends on how the shell made the input.
                    let unread = self.function.local("unread", "True");
                    let refusal = r#"raise ValueError("standard input would be read twice")"#;
                    self.function.line_if(&format!("not {unread}"), refusal);
                    self.line(format!("{unread} = False"));
                }
                self.line(format!("after.append(file_{number})"));
            }
            Action::Jump(label) if has_read && self.label == Some(label) => self.line("continue"),
            Action::Jump(_) | Action::Label(_) => {
                return Err(Refusal::of("a jump of sed, other than back over n or N"));
            }
            Action::Letter(letter) => self.letter(*letter),
        }
        Ok(())
    }

    fn letter(&mut self, letter: char) {
        match letter {
            'p' => self.print(&format!("line + {}", self.options.newline()), "ended"),
            'P' => self.print(
                r#"line.split(b"\n")[0] + b"\n""#,
                r#"ended or b"\n" in line"#,
            ),
            '=' => self.print(r#"b"%d\n" % number"#, "True"),
            'z' => self.line(r#"line = b"""#),
            // Whether a line had its newline travels with it.
            'h' => self.line("held, held_ended = line, ended"),
            'H' => self.extend(["held", "held_ended"], ["line", "ended"]),
            'g' => self.line("line, ended = held, held_ended"),
            'G' => self.extend(["line", "ended"], ["held", "held_ended"]),
            'x' => self.line("line, ended, held, held_ended = held, held_ended, line, ended"),
            'n' | 'N' => self.next_line(letter == 'N'),
            'q' => {
                self.print_and_flush();
                self.line("return out");
            }
            'Q' => self.leave(),
            _ => {
                match letter {
                    'b' => self.print_and_flush(),
                    'D' => self.line(r#"_, again, line = line.partition(b"\n")"#),
                    _ => self.flush(),
                }
                self.line("continue");
            }
        }
    }

    /// With `+=`, which does not copy what is there.
    fn extend(&mut self, [text, end]: [&str; 2], [more, its_end]: [&str; 2]) {
        self.line(format!(r#"{text} += b"\n" + {more}"#));
        self.line(format!("{end} = {its_end}"));
    }

    fn next_line(&mut self, joins: bool) {
        self.function.open("if number == last:");
        self.print_and_flush();
        self.leave();
        self.function.close();
        if joins {
            self.flush();
            rows::next(self.function, self.options, "more");
            self.line(r#"line += b"\n" + more"#);
        } else {
            self.print_and_flush();
            rows::next(self.function, self.options, "line");
        }
    }

    fn print(&mut self, text: &str, ended: &str) {
        self.line(format!("out += {text}"));
        self.line(format!("out_ended = {ended}"));
    }

    fn print_and_flush(&mut self) {
        if !self.options.quiet {
            self.letter('p');
        }
        self.flush();
    }

    fn flush(&mut self) {
        if self.appends {
            self.function.open("if after:");
            self.print(r#"b"".join(after)"#, "True");
            self.line("after.clear()");
            self.function.close();
        }
    }

    fn leave(&mut self) {
        self.line("return out if out_ended else out[:-1]");
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.function.line(line);
    }
}

/// After an empty match GNU moves on by a byte, and for some patterns then matches inside a character.
/// That never happens with a pattern like `.*` or `[^,]*`, which takes each such character.
fn check_empty_matches(substitution: &Substitution) -> Result<(), Refusal> {
    let mut pattern = &substitution.pattern;
    while let Node::Group(_, body) = pattern {
        pattern = body;
    }
    let takes_all = matches!(pattern, Node::Repeat(_, body)
        if matches!(&**body, Node::Set(set) if set.negated && set.is_narrow()));
    match matching::has_empty_matches(substitution) && !takes_all {
        true => Err(Refusal::of("a repeated substitution of what may be empty")),
        false => Ok(()),
    }
}
