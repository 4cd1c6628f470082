//! Any script, as a loop over the lines. `sed '/x/d'` becomes:
//!
//! ```text
//! for number, line, end in rows:
//!     if b"x" in line:
//!         continue
//!     out += line, end
//! ```
//!
//! The language has no `while`, so a jump back, or a `D`, is taken only where each turn uses up a line.

use super::script::{Action, Command, Script};
use super::{Options, helpers, matching, rows};
use crate::shell::Refusal;
use crate::shell::regex::{Node, Subject, Substitution, Unit};
use crate::shell::stream::Function;

pub fn write(function: &mut Function, script: &Script, options: Options) -> Result<(), Refusal> {
    check(script, options)?;
    let newline = function
        .subject
        .literal(if options.zero { "\0" } else { "\n" });
    let empty = function.subject.literal("");
    let appends = script.has("ar");
    if appends {
        function.line("after = []");
    }
    if script.has("gGhHx") {
        function.line(format!("held, held_end = {empty}, {newline}"));
    }
    rows::open(function, script, options, &newline);
    let mut cycle = Cycle {
        function,
        newline,
        empty,
        quiet: options.quiet,
        appends,
        label: None,
        labels: Vec::new(),
    };
    cycle.block(&script.commands, false)?;
    cycle.print_and_flush();
    cycle.function.close();
    cycle.leave();
    Ok(())
}

fn check(script: &Script, options: Options) -> Result<(), Refusal> {
    if options.zero && !script.all().all(|command| command.is_one_of("{sydp")) {
        return Err(Refusal::of("sed -z with other commands than s, y, d and p"));
    }
    let may_add_lines = |command: &Command| match &command.action {
        Action::Substitute(Substitution { replacement, .. }, _) => {
            replacement.text().contains('\n') || replacement.groups().count() > 1
        }
        _ => command.is_one_of("gGxyar") || has_range(command),
    };
    if script.has("D") && script.all().any(may_add_lines) {
        return Err(Refusal::of(
            "sed's D beside a range or a command that adds lines",
        ));
    }
    Ok(())
}

fn has_range(command: &Command) -> bool {
    (command.selector.as_ref()).is_some_and(|selector| selector.last.is_some())
}

struct Cycle<'a, 'b> {
    function: &'a mut Function<'b>,
    newline: String,
    empty: String,
    quiet: bool,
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
            if self.label.is_some() && (command.is_one_of("bcdD") || has_range(command)) {
                return Err(Refusal::of("a range or a deletion in a loop of sed"));
            }
            let ends = (command.selector.as_ref()).map(|selector| selector.open(self.function));
            self.action(&command.action, ends.clone().flatten(), has_read)?;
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
        let subject = self.function.subject;
        match action {
            Action::Block(commands) => self.block(commands, has_read)?,
            Action::Substitute(substitution, prints) => {
                check_empty_matches(substitution)?;
                matching::substitute(self.function, substitution, Unit::Record, "line");
                if *prints {
                    self.letter('p');
                }
                self.function.close();
            }
            Action::Map(from, to) => {
                let kind = if subject == Subject::Text {
                    "str"
                } else {
                    "bytes"
                };
                let (from, to) = (subject.literal(from), subject.literal(to));
                let table = format!("{kind}.maketrans({from}, {to})");
                let table = self.function.local("table", &table);
                self.line(format!("line = line.translate({table})"));
            }
            Action::Text(letter, text) => {
                let list = if *letter == 'a' { "after" } else { "out" };
                let ends = ends.filter(|_| *letter == 'c');
                if let Some(ends) = &ends {
                    self.function.open(format!("if {ends}:"));
                    self.function.matched("the end of the range of c");
                }
                self.line(format!("{list}.append({})", subject.literal(text)));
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
                    self.function.open(format!("if not {unread}:"));
                    self.line(r#"raise ValueError("standard input would be read twice")"#);
                    self.function.close();
                    self.line(format!("{unread} = False"));
                }
                let text = matching::decoded(self.function, &format!("file_{number}"));
                self.line(format!("after.append({text})"));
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
        let (newline, empty) = (self.newline.clone(), self.empty.clone());
        match letter {
            'p' => self.line("out += line, end"),
            'P' => self.line(format!(
                "out += line.split({newline})[0], {newline} if {newline} in line else end"
            )),
            '=' if self.function.subject == Subject::Text => {
                self.line(r#"out.append("%d\n" % number)"#);
            }
            '=' => self.line(r#"out.append(b"%d\n" % number)"#),
            'z' => self.line(format!("line = {empty}")),
            // Whether a line had its newline travels with it.
            'h' => self.line("held, held_end = line, end"),
            'H' => self.line(format!("held, held_end = held + {newline} + line, end")),
            'g' => self.line("line, end = held, held_end"),
            'G' => self.line(format!("line, end = line + {newline} + held, held_end")),
            'x' => self.line("line, end, held, held_end = held, held_end, line, end"),
            'n' | 'N' => self.next_line(letter == 'N'),
            'q' => {
                self.print_and_flush();
                self.line(format!("out.append({empty})"));
                self.leave();
            }
            'Q' => self.leave(),
            _ => {
                match letter {
                    'b' => self.print_and_flush(),
                    'D' => self.line(format!("_, again, line = line.partition({newline})")),
                    _ => self.flush(),
                }
                self.line("continue");
            }
        }
    }

    fn next_line(&mut self, joins: bool) {
        self.function.open("if number == last:");
        self.print_and_flush();
        self.leave();
        self.function.close();
        if joins {
            self.flush();
            self.line("number, more, end = next(rows)");
            self.line(format!("line += {} + more", self.newline));
        } else {
            self.print_and_flush();
            self.line("number, line, end = next(rows)");
        }
    }

    fn print_and_flush(&mut self) {
        if !self.quiet {
            self.letter('p');
        }
        self.flush();
    }

    fn flush(&mut self) {
        if self.appends {
            self.line("out += after");
            self.line("after.clear()");
        }
    }

    fn leave(&mut self) {
        let join = self.function.helper(helpers::JOIN);
        let result = matching::encoded(
            self.function,
            &format!("{join}(out, tail, {})", self.newline),
        );
        self.line(format!("return {result}"));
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
