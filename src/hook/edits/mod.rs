//! [`Edits`]: what becomes of the shell edits of one line.
//!
//! Take `mkdir d && cp a d && make && rm "$f"`. `site` finds the three edits. The text of the first two
//! says all that they do, and `run` finds that one command can stand for both, so they become one
//! `scantpy run --shell`. The third has a word that only the shell knows. It is judged by a sample,
//! and gets `scantpy stand-in` before it. Both are judged by `admit`.

mod admit;
mod run;
mod site;
mod stand_in;

use std::ops::Range;
use std::path::Path;

pub use admit::{Admitted, admit, lone_move, weigh};
pub use run::{EditRun, Form};
pub use site::{EditSite, sites};

use super::judge::{Judge, Move, Moved};
use super::preview::Preview;
use super::{Blocker, Latitude};
use crate::base::glob::Glob;
use crate::base::paths;
use crate::engine::{Kit, Program};
use crate::shell::{self, FutureFile, Nearness, Script, Word, quote};

/// The edits that move, and why the others stay.
pub struct Edits<'a> {
    judge: &'a Judge<'a>,
    script: &'a Script,
    pub taken: Vec<(EditRun, Move)>,
    pub blockers: Vec<Blocker>,
}

impl<'a> Edits<'a> {
    pub fn of(judge: &'a Judge, script: &'a Script, sites: Vec<Result<EditSite, Blocker>>) -> Self {
        let mut edits = Edits {
            judge,
            script,
            taken: Vec::new(),
            blockers: Vec::new(),
        };
        let mut chain: Vec<EditSite> = Vec::new();
        for site in sites {
            match site.and_then(|site| Ok((edits.can_be_run(&site)?, site))) {
                Ok((true, site)) => {
                    if !edits.continues(&chain, &site) {
                        edits.take_chain(&std::mem::take(&mut chain));
                    }
                    chain.push(site);
                }
                Ok((false, site)) => edits.record(edits.stand_in(&site)),
                Err(blocker) => edits.blockers.push(blocker),
            }
        }
        edits.take_chain(&chain);
        edits
    }

    fn record(&mut self, verdict: Result<(EditRun, Move), Blocker>) {
        match verdict {
            Ok(taken) => self.taken.push(taken),
            Err(blocker) => self.blockers.push(blocker),
        }
    }

    /// Whether an edit can be part of a run. If not, a stand-in may still take it.
    fn can_be_run(&self, site: &EditSite) -> Result<bool, Blocker> {
        self.judge.ensure_time()?;
        let folder = site.folder.as_deref().filter(|folder| folder.is_dir());
        if let (Some(folder), [name, arguments @ ..]) = (folder, site.words) {
            let arguments: Vec<_> = arguments.iter().map(Word::value).collect();
            weigh(name.file_name().unwrap_or(""), &arguments, folder)?;
        }
        let Some(folder) = folder.filter(|_| site.is_plain) else {
            return Ok(false);
        };
        self.ensure_rules(site, Moved::Edits)?;
        let text = self.text_of(site.first..site.index + 1)?;
        match self.grade(site.name(), &text, folder, Moved::Edits) {
            Err(Blocker::Form(_) | Blocker::Outside) if site.stand_in.is_ok() => Ok(false),
            graded => graded.map(|_| true),
        }
    }

    fn continues(&self, chain: &[EditSite], site: &EditSite) -> bool {
        chain
            .first()
            .zip(chain.last())
            .is_some_and(|(first, last)| {
                let commands = &self.script.commands[first.index..=site.index];
                (last.may_join && site.may_join)
                    && (last.index + 1 == site.index && last.folder == site.folder)
                    && run::are_one_chain(&self.judge.call.command, commands)
            })
    }

    /// Takes a chain as one run or, failing that, each edit of it alone.
    fn take_chain(&mut self, chain: &[EditSite]) {
        let Some((first, folder)) = chain.first().and_then(|it| Some((it, it.folder.as_ref()?)))
        else {
            return;
        };
        let commands = first.first..first.index + chain.len();
        if chain.iter().all(|site| site.command.tries_a_patch()) {
            return;
        }
        let verdict = self.text_of(commands.clone()).and_then(|text| {
            let (mut found, program, kit) = self.grade(None, &text, folder, Moved::Edits)?;
            if chain.iter().any(|site| site.is_patch) {
                found.preview = self.try_patch(first, &text, program, &kit)?;
                return Ok(taken(commands, Form::Chain, found));
            }
            match self.try_out(program)? {
                preview if first.sees_the_present => found.preview = preview,
                // Its files are yet to be made, and may turn out to need the real program.
                Preview::Fails(_) | Preview::Breaks(_) if chain.len() == 1 => {
                    if let Ok(stand_in) = self.stand_in(first) {
                        return Ok(stand_in);
                    }
                }
                _ => {}
            }
            Ok(taken(commands, Form::Chain, found))
        });
        match verdict {
            Err(_) if chain.len() > 1 => chain.chunks(1).for_each(|one| self.take_chain(one)),
            verdict => self.record(verdict),
        }
    }

    /// A patch has no stand-in to fall back on the real program, so it moves only after a preview has succeeded.
    /// `first` starts its chain.
    fn try_patch(
        &self,
        first: &EditSite,
        text: &str,
        program: Program,
        kit: &Kit,
    ) -> Result<Preview, Blocker> {
        let is_outside = |file: &FutureFile| {
            file.path.starts_with('/') && paths::is_outside(&kit.root_name().normalize(file.path))
        };
        let program = match first.future.filter(is_outside) {
            _ if first.sees_the_present => program,
            None => return Err(Blocker::Unforeseen),
            future => admit(kit, None, shell::translate_assuming(text, None, future))?.program,
        };
        match self.try_out(program)? {
            preview @ (Preview::Changes { .. } | Preview::Breaks(_)) => Ok(preview),
            preview if self.judge.is_survey => Ok(preview),
            _ => Err(Blocker::Unforeseen),
        }
    }

    fn stand_in(&self, site: &EditSite) -> Result<(EditRun, Move), Blocker> {
        let stand_in = site.stand_in.as_ref().map_err(Clone::clone)?;
        self.ensure_rules(site, Moved::StandIn)?;
        // The line may be about to make its folder.
        let folder = site.folder.as_deref().unwrap_or(&self.judge.call.cwd);
        let known = folder
            .ancestors()
            .find(|above| above.is_dir())
            .unwrap_or(folder);
        let grade = |sample: &str| {
            let text = match folder.strip_prefix(known).ok().and_then(Path::to_str) {
                Some("") | None => sample.to_owned(),
                Some(rest) => format!("cd ./{} && {sample}", quote(rest)),
            };
            self.grade(site.name(), &text, known, Moved::StandIn)
        };
        let (mut found, program, kit) = match (grade(&stand_in.sample), &stand_in.as_copy) {
            (Err(Blocker::Outside), Some(copy)) => {
                let mut graded = grade(copy)?;
                let removal = ("removes", "the file that it brings in".to_owned());
                graded.0.places.push(removal);
                graded
            }
            (graded, _) => graded?,
        };
        if site.folder.is_none() && self.may_leave(&kit) {
            return Err(Blocker::Outside);
        }
        if site.folder.as_deref() != Some(known) || stand_in.nearness == Nearness::Guess {
            let scopes = [&kit.definition().read, &kit.definition().write];
            [found.grade.reads, found.grade.writes] = scopes.map(|scope| {
                let globs = scope.narrow(&Glob::everything());
                globs.iter().map(Glob::to_string).collect()
            });
        } else {
            let preview = self.try_out(program)?;
            // A stand-in that fails keeps the work that it has done, as the real program does.
            if site.sees_the_present && stand_in.is_whole && !matches!(preview, Preview::Fails(_)) {
                found.preview = preview;
            }
        }
        // Of many calls, most are expected to match nothing.
        if stand_in.is_repeated {
            found.flags.push("--quiet".to_owned());
        }
        if let Some(placeholder) = stand_in.placeholder {
            found
                .flags
                .retain(|flag| !(flag.starts_with("--message=") && flag.contains(placeholder)));
            let words = ["scantpy stand-in --", &site.words[0].text];
            if (found.flags.iter().map(String::as_str).chain(words))
                .any(|word| word.contains(placeholder))
            {
                return Err(Blocker::Expansion);
            }
        }
        Ok(taken(site.index..site.index + 1, stand_in.form, found))
    }

    /// Whether some `cd` of the line seems to lead out of the root.
    fn may_leave(&self, kit: &Kit) -> bool {
        let mut sampler = site::sampler(self.script);
        let moves = self
            .script
            .commands
            .iter()
            .filter(|it| matches!(it.name(), Some("cd" | "pushd")));
        let samples =
            moves.filter_map(|command| shell::literal(&sampler.of(command.words.get(1)?).0));
        let mut far = samples.filter(|path| paths::is_outside(path));
        far.any(|path| paths::is_outside(&kit.root_name().normalize(&path)))
    }

    fn ensure_rules(&self, site: &EditSite, moved: Moved) -> Result<(), Blocker> {
        let is_confined = moved == Moved::Edits;
        let keeps_the_rules = || self.judge.rules.let_move(site.command, is_confined);
        let may_move = match self.judge.call.latitude {
            Latitude::Any => true,
            Latitude::WithinRules => keeps_the_rules(),
            Latitude::RunsOnly => is_confined && keeps_the_rules(),
            Latitude::None => false,
        };
        may_move.then_some(()).ok_or(Blocker::Rule)
    }

    fn text_of(&self, commands: Range<usize>) -> Result<String, Blocker> {
        run::chain_text(&self.judge.call.command, &self.script.commands[commands])
            .ok_or(Blocker::Expansion)
    }

    fn grade(
        &self,
        name: Option<&str>,
        text: &str,
        folder: &Path,
        moved: Moved,
    ) -> Result<(Move, Program, Kit), Blocker> {
        let judge = self.judge;
        judge.ensure_time()?;
        let folder = folder.canonicalize().map_err(|_| Blocker::Outside)?;
        let (root, mut scopes) = (judge.root_for(&folder), Vec::new());
        let kit = judge.kit_in(&root, Some(&folder), &mut scopes).ok();
        let kit = kit
            .filter(|kit| judge.suits(kit, true, 3))
            .ok_or(Blocker::Outside)?;
        let Admitted { program, opened } = admit(&kit, name, shell::translate(text, None))?;
        let mut found = judge
            .start(moved, &kit, program.grade(), Some(&folder))
            .ok_or(Blocker::Denied)?;
        found.flags.extend(scopes);
        judge
            .place(&mut found, &root, Some(&folder))
            .ok_or(Blocker::Outside)?;
        judge.open(&mut found, &opened).ok_or(Blocker::Rule)?;
        Ok((found, program, kit))
    }

    /// A dry run. Even where earlier commands will change the files, it shows most of what a run would refuse.
    fn try_out(&self, program: Program) -> Result<Preview, Blocker> {
        match Preview::within(self.judge.deadline, move |options| {
            program.run_shell(options)
        }) {
            Preview::Refused => Err(Blocker::Denied),
            preview => Ok(preview),
        }
    }
}

fn taken(commands: Range<usize>, form: Form, found: Move) -> (EditRun, Move) {
    let flags = found.flags.clone();
    (
        EditRun {
            commands,
            form,
            flags,
        },
        found,
    )
}
