//! [`Call`]: carries out one call of a tool, in its place.

use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{CallToolResult, JsonObject};
use serde_json::{Value as Json, json};
use tokio::sync::OwnedMutexGuard;

use super::answer::Answer;
use super::arguments::{ApplyArgs, LogArgs, ModeArgs, ProgramArgs, RunArgs, UndoArgs, parse};
use super::catalog::Action;
use super::place::Place;
use super::plans::Plans;
use super::tasks::Tasks;
use super::{answer, catalog, direct};
use crate::base::Cancel;
use crate::engine::steering::{Activity, Observation, Steering, digest};
use crate::engine::{Commit, Kit, Program, RunError, RunOptions, Status, UndoOptions};
use crate::run_log::{Request, log_apply, log_run};

pub struct Call<'a> {
    pub place: Place,
    pub conversation: String,
    pub turn: Option<String>,
    pub cancel: Cancel,
    pub plans: &'a Mutex<Plans>,
    pub tasks: &'a Tasks,
    /// The program that it ran, as the controller and the coach see it.
    pub seen: Option<Observation>,
    /// The right to write, for a tool that may need it.
    pub baton: Option<OwnedMutexGuard<()>>,
}

impl Call<'_> {
    /// A writer learns its mode once it has the baton, and is counted before it hands that on. So the
    /// next one in the queue meets any switch that this one causes.
    pub fn carry_out(
        mut self,
        tool: &str,
        action: Action,
        arguments: JsonObject,
    ) -> CallToolResult {
        self.place.kit = self.tasks.steer(&self.conversation, self.place.kit);
        let request = Steering::is_wanted_by(&self.place.kit).then(|| digest(&(tool, &arguments)));
        let reply = self.reply(action, arguments);
        if action == Action::ChangeMode {
            return reply;
        }
        let seen = (request.filter(|_| !self.cancel.is_cancelled())).map(|request| Observation {
            request,
            ..self.seen.take().unwrap_or_default()
        });
        let guidance = (self.tasks).observe(&self.conversation, &self.place.kit, seen.as_ref());
        guidance.add_to(reply)
    }

    fn change_mode(&self, args: ModeArgs) -> Result<CallToolResult, RunError> {
        let guidance = (self.tasks)
            .request(
                &self.conversation,
                &self.place.kit,
                (&args.mode, &args.reason),
            )
            .map_err(|why| RunError::new(Status::Usage, why.to_string()))?;
        let said = match guidance.has_switch() {
            true => "the mode has changed".to_owned(),
            false => format!("the mode is `{}` already", args.mode),
        };
        Ok(guidance.add_to(Answer::of_data(said.into(), String::new(), Vec::new()).reply()))
    }

    fn reply(&mut self, action: Action, arguments: JsonObject) -> CallToolResult {
        let kit = self.place.kit.clone();
        let answer = match action {
            Action::ChangeMode => match parse(arguments).and_then(|args| self.change_mode(args)) {
                Ok(reply) => return reply,
                Err(error) => Err(error),
            },
            Action::Grade => {
                return match parse(arguments) {
                    Ok(ProgramArgs { program, params }) => {
                        answer::of_grade(&build(&kit, &program, params))
                    }
                    Err(error) => answer::refusal(action, error),
                };
            }
            Action::Run => parse(arguments).and_then(|args| self.run_program(args)),
            Action::Query => parse(arguments).and_then(|args| self.query(args)),
            Action::Direct(tool) => {
                let offered = catalog::offered(&kit);
                let tool = &offered.signatures()[tool];
                direct::program(tool, &arguments).and_then(|text| {
                    let program = Program::builder(&kit).name(tool.name()).build(&text);
                    self.run(&program, self.options(), Request::Tool)
                })
            }
            Action::Apply => parse(arguments).and_then(|args| self.apply(args)),
            Action::Undo => parse(arguments).and_then(|args| self.undo(args)),
            Action::Log => parse(arguments).and_then(|args| self.log(args)),
        };
        let answer = answer.unwrap_or_else(Answer::of_error);
        if Steering::is_wanted_by(&kit) {
            self.seen.get_or_insert_with(|| answer.observed());
        }
        answer.in_place(&self.place).reply()
    }

    fn options(&self) -> RunOptions {
        let options = RunOptions::default()
            .cancel(self.cancel.clone())
            .conversation(&self.conversation);
        self.turn.iter().fold(options, RunOptions::turn)
    }

    fn run_program(&mut self, args: RunArgs) -> Result<Answer, RunError> {
        let options = (self.options().dry_run(args.dry_run)).expect_changes(args.expect_changes);
        let options = args.message.into_iter().fold(options, RunOptions::message);
        let program = build(&self.place.kit, &args.program, args.params);
        self.run(&program, options, Request::Program)
    }

    fn query(&mut self, args: ProgramArgs) -> Result<Answer, RunError> {
        let kit = self.place.kit.clone().with_max_level(2);
        let program = build(&kit, &args.program, args.params);
        let mut answer = self.run(&program, self.options(), Request::Program)?;
        if program.grade().level == Some(3) && self.place.kit.reach() == 3 {
            answer.advise("to write, send the program to run_program");
        }
        Ok(answer)
    }

    fn run(
        &mut self,
        program: &Program,
        options: RunOptions,
        request: Request,
    ) -> Result<Answer, RunError> {
        if program.grade().level == Some(3) && program.grade().is_allowed() {
            self.place.admit_writes()?;
        } else {
            self.baton = None;
        }
        let mut outcome = program.run_with(options);
        let plan = outcome.plan().filter(|_| !outcome.changes.is_empty());
        if Steering::is_wanted_by(&self.place.kit) {
            self.seen = Observation::of_run(program, &outcome);
            if let Some(seen) = self.seen.as_mut().filter(|_| plan.is_some()) {
                // The edit is counted when its plan is applied.
                seen.activity = Activity::Other;
            }
        }
        let kept = plan.map(|plan| self.plans().keep(plan, &self.place.kit));
        outcome.plan_id = kept.iter().flatten().next().cloned();
        log_run(program, &outcome, request);
        let mut answer = Answer::of_outcome(outcome, request);
        match kept {
            Some(Ok(id)) => answer.plan = Some(id),
            Some(Err(why)) => answer.warnings.push(why.to_string()),
            None => {}
        }
        Ok(answer)
    }

    fn apply(&self, args: ApplyArgs) -> Result<Answer, RunError> {
        self.place.admit_writes()?;
        let plan = self.plans().open(&args.plan, &self.place.kit)?;
        let applied = plan.apply_with(self.options())?;
        self.plans().forget(&args.plan);
        log_apply(
            &self.place.kit,
            Some(&self.conversation),
            args.plan,
            &plan,
            &applied,
        );
        Ok(Answer::of_applied(applied, false))
    }

    fn undo(&self, args: UndoArgs) -> Result<Answer, RunError> {
        self.place.admit_writes()?;
        let options = UndoOptions::default()
            .cancel(self.cancel.clone())
            .conversation(&self.conversation)
            .dry_run(args.dry_run);
        let options = args.commit.into_iter().fold(options, UndoOptions::commit);
        let undone = self.place.kit.undo_with(options)?;
        Ok(Answer::of_applied(undone, args.dry_run).undoing())
    }

    fn log(&self, args: LogArgs) -> Result<Answer, RunError> {
        let Some(id) = args.commit else {
            let mut history = self.place.kit.log()?;
            let more = history.commits.len().saturating_sub(args.max_count);
            let left_out = (more > 0).then(|| format!("{more} older commits; raise max_count"));
            history.warnings.extend(left_out);
            let commits = history.commits.iter().take(args.max_count);
            let records = commits.map(|commit| self.record(commit)).collect();
            return Ok(Answer::of_data(records, String::new(), history.warnings));
        };
        let shown = self.place.kit.show(id)?;
        let mut record = self.record(&shown.commit);
        record["undone"] = shown.commit.undone.into();
        record["text"] = shown.commit.text.into();
        Ok(Answer::of_data(record, shown.diff, shown.warnings))
    }

    fn record(&self, commit: &Commit) -> Json {
        let time = i64::try_from(commit.time).ok();
        let time = time.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok());
        json!({
            "id": commit.id,
            "time": time.map(|time| time.to_string()),
            "message": commit.message,
            "program": commit.program,
            "turn": commit.turn,
            "this_conversation": commit.conversation.as_ref() == Some(&self.conversation),
            "files_changed": commit.changes.len(),
            "changes": commit.changes.iter().take(LOGGED_CHANGES).collect::<Vec<_>>(),
        })
    }

    fn plans(&self) -> MutexGuard<'_, Plans> {
        self.plans.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One large commit must not crowd the others out of an answer.
const LOGGED_CHANGES: usize = 10;

fn build(kit: &Kit, text: &str, params: JsonObject) -> Program {
    let builder = Program::builder(kit).name("<program>");
    (params.into_iter())
        .fold(builder, |builder, (name, value)| builder.value(name, value))
        .build(text)
}
