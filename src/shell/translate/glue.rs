//! What joins commands: lists, `&&` and `||`, groups, `for`, `cd` and assignments.
//!
//! The current folder and the variables are followed here, and not in the run. So a command that changes
//! them must be sure to have run wherever that matters. `is_final` says that it does not: if the
//! command fails or is skipped, nothing more runs in its shell.

use std::rc::Rc;

use brush_parser::ast::{self, CommandPrefixOrSuffixItem as Item, CompoundCommand as Compound};

use super::streams::{Input, Sink};
use super::text::{Arg, Text, list};
use super::{Refusal, Result, Shell, Translator, python};

impl Translator<'_> {
    pub(super) fn line(&mut self, program: &ast::Program) -> Result<()> {
        let items = Vec::from_iter(program.complete_commands.iter().flat_map(|list| &list.0));
        if items.is_empty() {
            self.code.line("status = 0");
        }
        self.list(&items, true)
    }

    fn body(&mut self, list: &ast::CompoundList, is_final: bool) -> Result<()> {
        self.list(&Vec::from_iter(&list.0), is_final)
    }

    fn list(&mut self, items: &[&ast::CompoundListItem], is_final: bool) -> Result<()> {
        for (index, ast::CompoundListItem(chain, separator)) in items.iter().enumerate() {
            if matches!(separator, ast::SeparatorOperator::Async) {
                return Err(Refusal::of("a command in the background"));
            }
            self.chain(chain, is_final && index + 1 == items.len())?;
        }
        Ok(())
    }

    fn chain(&mut self, chain: &ast::AndOrList, is_final: bool) -> Result<()> {
        let last_or = chain
            .additional
            .iter()
            .rposition(|link| matches!(link, ast::AndOr::Or(_)));
        self.pipeline(&chain.first, is_final && last_or.is_none())?;
        let sure = self.shell.clone();
        for (index, link) in chain.additional.iter().enumerate() {
            let (ast::AndOr::And(pipeline) | ast::AndOr::Or(pipeline)) = link;
            let is_and = matches!(link, ast::AndOr::And(_));
            let is_final = is_final && last_or.is_none_or(|last| last <= index);
            if !is_and {
                self.forget_since(&sure);
            }
            let (mark, here) = (self.code.mark(), self.shell.here.clone());
            self.pipeline(pipeline, is_final)?;
            self.code.only_after(mark, is_and);
            if !is_and {
                self.forget_since(&sure);
            }
            match (self.shell.here != here, is_and) {
                (true, false) => return Err(Refusal::of("`cd` after `||`")),
                (true, true) if !is_final => self.leave_after_failure(),
                _ => {}
            }
        }
        if !is_final {
            self.forget_since(&sure);
        }
        Ok(())
    }

    /// Forgets the variables that commands have set which may not have run.
    fn forget_since(&mut self, sure: &Shell) {
        let is_same = |name: &String, value: &mut Rc<Text>| {
            sure.variables
                .get(name)
                .is_some_and(|old| Rc::ptr_eq(old, value))
        };
        self.shell.variables.retain(is_same);
    }

    fn leave_after_failure(&mut self) {
        let mark = self.code.mark();
        self.code.run(
            "sh_leave",
            "\"the line would go on after a cd that failed or was skipped\"",
        );
        self.code.nest(mark, "if status:");
    }

    fn pipeline(&mut self, pipeline: &ast::Pipeline, is_final: bool) -> Result<()> {
        self.charge(self.shell.variables.len())?;
        if pipeline.bang || pipeline.timed.is_some() {
            return Err(Refusal::of("`!` or `time`"));
        }
        let mut stages = Vec::new();
        for (index, command) in pipeline.seq.iter().enumerate() {
            let is_alone = pipeline.seq.len() == 1;
            let simple = match command {
                ast::Command::Simple(simple) if is_alone && self.assignments(simple)? => {
                    return Ok(());
                }
                ast::Command::Simple(simple) => simple,
                ast::Command::Compound(compound, redirects) if is_alone => {
                    return self.redirected(compound, redirects.as_ref(), is_final);
                }
                ast::Command::Compound(..) => {
                    return Err(Refusal::of("a loop or a group in a pipe"));
                }
                ast::Command::Function(_) => return Err(Refusal::of("a shell function")),
                ast::Command::ExtendedTest(..) => return Err(Refusal::of("`[[`")),
            };
            let sink = match index + 1 == pipeline.seq.len() {
                true => self.streams.output.clone(),
                false => Sink::Pipe,
            };
            stages.push(self.stage(simple, (index > 0).then_some(Input::Pipe), sink)?);
        }
        self.stages(stages, is_final)
    }

    /// Takes in a command that only sets variables. Returns whether it is one.
    fn assignments(&mut self, command: &ast::SimpleCommand) -> Result<bool> {
        let items = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let assignment = |item: &Item| matches!(item, Item::AssignmentWord(..));
        if command.word_or_name.is_some()
            || command.suffix.is_some()
            || !items.clone().all(assignment)
        {
            return Ok(false);
        }
        for item in items {
            if let Item::AssignmentWord(_, word) = item {
                let (name, value) = word.value.split_once('=').unwrap_or_default();
                let value = self.value(value)?;
                self.set(name, value)?;
            }
        }
        self.code.line("status = 0");
        Ok(true)
    }

    fn redirected(
        &mut self,
        compound: &Compound,
        redirects: Option<&ast::RedirectList>,
        is_final: bool,
    ) -> Result<()> {
        let (mut input, mut streams) = (None, self.streams.clone());
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut input, &mut streams)?;
        }
        if input.is_some() {
            return Err(Refusal::of("an input for a loop or a group"));
        }
        let (output, before) = (streams.output.clone(), self.shell.clone());
        if let Sink::File(file) = &mut streams.output {
            file.opening = None;
        }
        let outer = std::mem::replace(&mut self.streams, streams);
        self.after_opening(&output, |this| this.compound(compound, is_final))?;
        if self.writes_a_file() {
            self.forget_since(&before);
        }
        self.streams = outer;
        Ok(())
    }

    fn compound(&mut self, compound: &Compound, is_final: bool) -> Result<()> {
        let keyword = match compound {
            Compound::BraceGroup(group) => return self.body(&group.list, is_final),
            Compound::Subshell(subshell) => return self.subshell(&subshell.list),
            Compound::ForClause(clause) => return self.for_loop(clause, is_final),
            Compound::Arithmetic(_) | Compound::ArithmeticForClause(_) => "((",
            Compound::CaseClause(_) => "case",
            Compound::IfClause(_) => "if",
            Compound::WhileClause(_) => "while",
            Compound::UntilClause(_) => "until",
            Compound::Coprocess(_) => "coproc",
        };
        Err(Refusal::of(format!("`{keyword}`")))
    }

    fn subshell(&mut self, list: &ast::CompoundList) -> Result<()> {
        let outer = self.shell.clone();
        self.subshells += 1;
        self.body(list, true)?;
        self.subshells -= 1;
        if self.shell.here != outer.here {
            self.code
                .line(format!("sh_here = {}", python::string(&outer.here)));
        }
        self.shell = outer;
        Ok(())
    }

    fn for_loop(&mut self, clause: &ast::ForClauseCommand, is_final: bool) -> Result<()> {
        let words = clause
            .values
            .as_ref()
            .ok_or_else(|| Refusal::of("`for` without words"))?;
        let mut values = Vec::new();
        for word in words {
            values.extend(self.arguments(&word.value)?);
        }
        let (name, body) = (&clause.variable_name, &clause.body.list);
        if values.iter().any(|value| matches!(value, Arg::Many(_))) {
            return self.loop_over_matches(name, &values, body);
        }
        if values.is_empty() {
            self.code.line("status = 0");
        }
        for (index, value) in values.iter().enumerate() {
            let value = self.single(value);
            self.set(name, value)?;
            self.body(body, is_final && index + 1 == values.len())?;
        }
        Ok(())
    }

    /// The body is translated once, so each turn must start as the first does.
    fn loop_over_matches(
        &mut self,
        name: &str,
        values: &[Arg],
        body: &ast::CompoundList,
    ) -> Result<()> {
        let each = self.code.fresh("each");
        self.set(name, Text::late(each.clone()))?;
        let (mark, before) = (self.code.mark(), self.shell.clone());
        self.loops += 1;
        self.body(body, false)?;
        self.loops -= 1;
        self.forget_since(&before);
        if self.shell.here != before.here || self.shell.variables.len() != before.variables.len() {
            return Err(Refusal::of(
                "a loop over a glob that changes the folder or an earlier variable",
            ));
        }
        self.shell.variables.remove(name);
        let values = list(&Vec::from_iter(values.iter().map(Arg::items)));
        self.code.nest(mark, format!("for {each} in {values}:"));
        Ok(())
    }

    pub(super) fn cd(&mut self, args: &[Arg], is_final: bool) -> Result<()> {
        let name = match args {
            [] => self.home,
            [only] => only.known().filter(|name| !name.starts_with('-')),
            _ => None,
        };
        let name =
            name.ok_or_else(|| Refusal::of("`cd` with an option, a glob or a loop's variable"))?;
        let is_first = self.code.mark() == 0 && self.subshells == 0 && self.folder.is_none();
        // `cd` takes `link/..` by its spelling, and the program's own folder is found through the links.
        let here = tidied(&self.rooted(name));
        if self.folder.is_some() && here.starts_with("../") {
            return Err(Refusal::of(
                "`cd ..` in a line that runs Python after a `cd`",
            ));
        }
        let path = self.path(&name.into())?;
        if self.starts_elsewhere && is_first && self.code.mark() == 0 {
            self.folder = Some(name.to_owned());
            self.code.line("status = 0");
            return Ok(());
        }
        self.code
            .command("sh_cd", format!("{path}, {}", python::string(&here)));
        self.shell.here = here;
        if !is_final {
            self.leave_after_failure();
        }
        Ok(())
    }
}

/// A folder's path without `.` and `name/..`, and with a slash after each name.
fn tidied(path: &str) -> String {
    let mut names = Vec::new();
    for name in crate::base::paths::parts(path) {
        match names.last() {
            Some(&last) if name == ".." && last != ".." => drop(names.pop()),
            _ => names.push(name),
        }
    }
    let top = if path.starts_with('/') { "/" } else { "" };
    std::iter::once(top)
        .chain(names.into_iter().flat_map(|name| [name, "/"]))
        .collect()
}
