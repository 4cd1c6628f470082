//! One run from the gate to the commit, under its [`RunOptions`].

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use super::breakage::Examination;
use super::deferred::Queue;
use super::host::Run;
use super::outcome::{ChangeCheck, Paths};
use super::program::State;
use super::session::Step;
use super::streams::Streams;
use super::toolbox::Unit;
use super::trace::Trace;
use super::{Outcome, Plan, Program, RunError, RunOptions, Status, Usage, plan, summary};
use crate::base::{Budget, Diagnostic, Severity, ToolError};
use crate::grade::{Grade, Graded};
use crate::workspace::{About, Policy, Workspace};

/// How many paths an error about the count of changes lists.
const LISTED_CHANGES: usize = 20;

pub(super) fn run(program: &Program, options: RunOptions) -> Outcome {
    let started = Instant::now();
    let mut outcome = Outcome::new(program.grade().clone());
    outcome.conversation.clone_from(&options.about.conversation);
    let mut external = BTreeSet::new();
    let ended = match (&program.state, Status::of_grade(program.grade())) {
        (State::Graded(unit, graded), Status::Ok) => {
            // A server outlives a fault of ours. The overlay is dropped, and a journal is rolled back.
            catch_unwind(AssertUnwindSafe(|| {
                execute(program, unit, graded, options, &mut outcome, &mut external)
            }))
            .unwrap_or_else(|_| {
                Err(RunError::new(
                    Status::Error,
                    "scantpy failed; please report it, with the program",
                ))
            })
            .map_err(|error| program.kit.naming_mode(error))
        }
        (_, status) => Err(RunError::refused(
            status,
            &program.grade().diagnostics,
            program.render(Diagnostic::is_error, false),
        )),
    };
    if let Err(error) = ended {
        outcome.fail(error.after(external));
    }
    outcome.duration = started.elapsed();
    outcome
}

fn execute(
    program: &Program,
    unit: &Unit,
    graded: &Graded,
    options: RunOptions,
    outcome: &mut Outcome,
    external: &mut BTreeSet<String>,
) -> Result<(), RunError> {
    let RunOptions {
        is_dry,
        args,
        input,
        watch,
        about,
        expected_changes,
        is_on_console,
        lacks_diff,
        is_shell,
        now,
    } = options;
    let kit = &program.kit;
    unit.step.iter().try_for_each(Step::ensure_current)?;
    let warnings = graded
        .grade
        .diagnostics
        .iter()
        .filter(|found| found.severity == Severity::Warning);
    outcome
        .warnings
        .extend(warnings.map(|found| format!("line {}: {}", found.line, found.message)));
    let policy = Policy {
        reads: graded.reads.clone(),
        writes: graded.writes.clone(),
        ..plan::policy(kit)?
    };
    outcome.note_recovery(crate::workspace::recover(&policy, &watch)?);

    let budget = Budget::new(kit.limits(), watch.cancel.clone());
    let budget = Arc::new(budget.fitted_to(crate::runtime::heap_room()));
    let mut workspace =
        Workspace::open(&policy, Arc::clone(&budget)).map_err(|why| plan::lost_root(kit, &why))?;
    let mut run = Run {
        kit,
        budget: Arc::clone(&budget),
        streams: Streams::new(input, is_on_console),
        can_write: graded.grade.level == Some(3),
        is_dry,
        now: now.map_or_else(jiff::Timestamp::now, |now| now.time),
        zone: now.map(|now| now.offset.to_time_zone()),
        tool_calls: 0,
        servers: Default::default(),
        cuts: Default::default(),
        commands: Vec::new(),
        last_external: None,
        external,
        deferred: Vec::new(),
        finished_by: None,
        kept: None,
        symptoms: Default::default(),
        trace: Trace::new(if is_on_console {
            0
        } else {
            kit.limits().max_memory / 8
        }),
    };
    let name = unit.source.name();
    let own_name = [("<string>", "-c"), ("<stdin>", "-")]
        .into_iter()
        .find(|(shown, _)| *shown == name)
        .map_or(name, |(_, own)| own);
    let argv: Vec<String> = std::iter::once(own_name.to_owned()).chain(args).collect();
    let result = run.interpret(
        &mut workspace,
        unit,
        kit.cwd(),
        program.params.clone(),
        &argv,
        !is_on_console,
    );
    let finished = run
        .streams
        .flush(&budget)
        .and_then(|()| workspace.ensure_protected())
        .and_then(|()| run.cuts.ensure_unwritten(&mut workspace));
    let kept = run.kept.take();
    record(run, outcome);

    let changes = (result.is_ok() && finished.is_ok()).then(|| workspace.plan());
    outcome.took_back = changes.is_none() && workspace.pending().next().is_some();
    outcome.warnings.extend(workspace.take_warnings());
    let with_named = |mut globs: Vec<String>, named: &[String]| {
        globs.extend(named.iter().map(|path| crate::base::glob::escape(path)));
        globs
    };
    outcome.paths = Paths {
        read: with_named(workspace.globs_read(), &graded.named_reads),
        written: with_named(workspace.globs_written(), &graded.named_writes),
    };
    outcome.result = result.map_err(|failure| RunError::of_run(&failure, unit, kit.audience()))?;
    finished.map_err(|why| match why {
        ToolError::Stop(stop) => RunError::stopped(stop, kit.audience()),
        ToolError::Denied(why) => RunError::new(Status::Denied, why),
        _ => RunError::new(
            Status::Error,
            format!("the output could not be written: {why}"),
        )
        .named("OSError"),
    })?;
    if is_shell && let Some(why) = workspace.unlike_the_shell() {
        return Err(RunError::left_to_the_shell(&why));
    }
    let Some(changes) = changes else {
        return Ok(());
    };

    outcome.changes = changes.changes();
    outcome.check = expected_changes.map(|expected| ChangeCheck {
        expected,
        actual: outcome.changes.len(),
    });
    ensure_expected(outcome)?;
    if !lacks_diff {
        outcome.diff = changes
            .diff_within(&budget)
            .map_err(|stop| RunError::of_diff(stop, kit.audience()))?;
    }
    let queue = Queue::of(kit, &policy, &outcome.deferred);
    let update = match unit.step.as_ref().zip(kept) {
        Some((step, kept)) => Some(step.update(kept, !changes.is_empty() || queue.is_some())?),
        None => None,
    };
    if !is_dry && changes.is_empty() && queue.is_none() && update.iter().all(|it| it.is_empty()) {
        return Ok(());
    }
    let about = About {
        program: Some(name.to_owned()),
        text: Some(unit.source.text().to_owned()),
        grade: serde_json::to_value(Grade {
            diagnostics: Vec::new(),
            ..graded.grade.clone()
        })
        .ok(),
        ..about
    };
    let plan = Plan {
        changes,
        about,
        queue,
        update,
    };
    let examination = Examination::of(&plan.changes, kit, &budget, &watch.cancel);
    if is_dry {
        outcome.note_breakages(examination.run()?);
        outcome.plan = Some(plan);
        return Ok(());
    }
    let (breakages, landed) = examination.with(|| plan.land(&plan.about, &watch))?;
    // A commit that failed broke nothing.
    if landed.as_ref().err().is_none_or(|it| it.applied.is_some()) {
        outcome.note_breakages(breakages);
    }
    outcome.land(landed?);
    Ok(())
}

fn record(run: Run, outcome: &mut Outcome) {
    outcome.usage = Usage {
        steps: run.budget.steps(),
        peak_memory: run.budget.peak_memory(),
        output: run.streams.written,
        tool_calls: run.tool_calls,
    };
    (outcome.deferred, outcome.finished_by) = (run.deferred, run.finished_by);
    outcome.symptoms = run.symptoms;
    outcome.is_mid_line = run.streams.is_mid_line;
    outcome.trace = run.trace.calls;
    outcome.commands = run.commands;
    [outcome.stdout, outcome.stderr] = run.streams.into_texts();
}

fn ensure_expected(outcome: &Outcome) -> Result<(), RunError> {
    let Some(ChangeCheck { expected, .. }) =
        outcome.check.filter(|check| check.expected != check.actual)
    else {
        return Ok(());
    };
    let changes = summary(&outcome.changes, "would change", LISTED_CHANGES);
    let message = format!("expected {expected} changes, but {changes}");
    Err(RunError::new(Status::Error, message).named("UnexpectedChanges"))
}
