//! [`EditRun`]: one scantpy command in the place of some edits, and the changes to the line that put it there.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::hook::line::Replacement;
use crate::shell::{Command, Layout, Link, Script, quote};

/// It holds no shell text, so that it can be kept in a ticket.
#[derive(Clone, Deserialize, Serialize)]
pub struct EditRun {
    /// The indexes of the commands that it takes.
    pub commands: Range<usize>,
    pub form: Form,
    pub flags: Vec<String>,
}

/// How scantpy gets the edits.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Form {
    /// As text: `a && b` becomes `scantpy run --shell -c 'a && b'`.
    Chain,
    /// As words: `xargs rm` becomes `xargs scantpy stand-in -- rm`.
    Words {
        /// The index of the program's name.
        start: usize,
        /// Whether it takes over the command's `>`.
        writes: bool,
    },
    /// As what the shell prints: `echo $x > f` becomes `echo $x | scantpy stand-in --replace f -- cat`.
    Printed,
}

impl EditRun {
    /// `scantpy` is the word that starts it.
    pub fn replacements(
        &self,
        line: &str,
        script: &Script,
        scantpy: &str,
    ) -> Option<Vec<Replacement>> {
        let commands = script.commands.get(self.commands.clone())?;
        let (first, last) = (commands.first()?, commands.last()?);
        let layout = first.layout.as_ref()?;
        let start_of = |subcommand: &str| {
            let flags = self.flags.iter().map(String::as_str);
            let words = [scantpy, subcommand].into_iter().chain(flags);
            words.map(quote).collect::<Vec<_>>().join(" ")
        };
        let mut stand_in = start_of("stand-in");
        let mut replacements = Vec::new();
        if let Form::Printed | Form::Words { writes: true, .. } = self.form {
            let target = layout.output.as_ref()?;
            let flag = if target.appends { "append" } else { "replace" };
            stand_in += &format!(" --{flag} {}", target.file.text);
            replacements.push((target.span.clone(), String::new()));
        }
        match self.form {
            Form::Chain => {
                let span = layout.head.start..last.layout.as_ref()?.head.end;
                let later = bodies(commands).filter(|body| body.start >= span.end);
                replacements.extend(later.map(|body| (body.clone(), String::new())));
                let text = chain_text(line, commands)?;
                replacements.push((span, format!("{} -c {}", start_of("run"), quote(&text))));
            }
            Form::Words { start, .. } => {
                let at = first.words.get(start)?.span.start;
                replacements.push((at..at, format!("{stand_in} -- ")));
            }
            Form::Printed => {
                let at = layout.head.end;
                replacements.push((at..at, format!(" | {stand_in} -- cat")));
            }
        }
        Some(replacements)
    }
}

fn bodies(commands: &[Command]) -> impl Iterator<Item = &Range<usize>> {
    let layouts = commands.iter().flat_map(|command| &command.layout);
    layouts.flat_map(|layout| &layout.bodies)
}

/// The commands as a line of their own, each followed by its here-documents.
pub fn chain_text(line: &str, commands: &[Command]) -> Option<String> {
    let mut text = String::new();
    for (index, command) in commands.iter().enumerate() {
        let Layout { head, bodies, .. } = command.layout.as_ref()?;
        text += &line[head.clone()];
        let next = commands.get(index + 1);
        let operator = match next {
            Some(next) if next.piped => " |",
            Some(next) if next.link == Link::And => " &&",
            _ => "",
        };
        text += operator;
        for body in bodies {
            let rows = &line[body.clone()];
            text.extend(["\n", rows.strip_suffix('\n').unwrap_or(rows)]);
        }
        text += match next {
            None => "",
            Some(_) if !operator.is_empty() && bodies.is_empty() => " ",
            Some(_) => "\n",
        };
    }
    Some(text)
}

/// Whether one command can stand for all of these, given that it can for all but the last.
///
/// In `make && a; b` it cannot, since `b` runs even if `make` fails.
pub fn are_one_chain(line: &str, commands: &[Command]) -> bool {
    let [earlier @ .., last] = commands else {
        return false;
    };
    let heads =
        (earlier.last().and_then(|before| before.layout.as_ref())).zip(last.layout.as_ref());
    let Some((before, after)) = heads.filter(|(before, after)| before.head.end <= after.head.start)
    else {
        return false;
    };
    let (mut gap, mut at) = (String::new(), before.head.end);
    for body in
        bodies(earlier).filter(|body| (before.head.end..after.head.start).contains(&body.start))
    {
        gap += &line[at..body.start];
        at = body.end;
    }
    gap += &line[at..after.head.start];
    let is_a_separator = |row: &str| {
        let code = row.split('#').next().unwrap_or("");
        code.chars().all(|c| " \t;&\\".contains(c))
    };
    let links = (commands[0].link, last.link);
    matches!(
        links,
        (Link::Then, Link::Then | Link::And) | (Link::And, Link::And)
    ) && gap.split('\n').all(is_a_separator)
}
