//! [`Run`]: the state of one run, and [`Caller`], the VM's `Host` for one program within it.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::steering::Symptoms;
use super::streams::Streams;
use super::toolbox::{Body, Unit};
use super::trace::Trace;
use super::{DeferredCall, Kit};
use crate::base::paths::Cwd;
use crate::base::{Budget, Flush, Folder, OpenFile, Raise, Reply, Source, ToolError, Value};
use crate::kit::{OwnTool, Signature};
use crate::runtime::{self, Cause, Failure, Host, Inputs, Kept, Stream};
use crate::tools::servers::Servers;
use crate::tools::{self, Arg, Context, State};
use crate::workspace::Workspace;

/// What a program shares with the saved programs that it calls.
pub struct Run<'a> {
    pub kit: &'a Kit,
    pub budget: Arc<Budget>,
    pub streams: Streams,
    pub can_write: bool,
    pub is_dry: bool,
    pub now: Timestamp,
    /// The local zone, once it is known.
    pub zone: Option<TimeZone>,
    pub tool_calls: u64,
    /// The tools that were called and cannot be rolled back. It outlives a panic.
    pub external: &'a mut BTreeSet<String>,
    /// The last of those calls: its number, and its tool.
    pub last_external: Option<(u64, String)>,
    pub deferred: Vec<DeferredCall>,
    pub finished_by: Option<String>,
    /// What a session's program has left bound.
    pub kept: Option<Kept>,
    pub symptoms: Symptoms,
    pub trace: Trace,
    pub servers: Servers,
    pub cuts: tools::command::Cuts,
    pub commands: Vec<tools::command::CommandUse>,
}

struct Caller<'a, 'k> {
    run: &'a mut Run<'k>,
    workspace: &'a mut Workspace,
    unit: &'a Unit,
    /// A saved program has none: it works from the root.
    cwd: Option<&'a Cwd>,
    state: State,
    /// For each open savepoint, the number of tool calls before it, and of those that were deferred.
    savepoints: Vec<(u64, usize)>,
}

impl Run<'_> {
    /// Interprets a program on the overlay.
    pub fn interpret(
        &mut self,
        workspace: &mut Workspace,
        unit: &Unit,
        cwd: Option<&Cwd>,
        params: Vec<Value>,
        argv: &[String],
        wants_result: bool,
    ) -> Result<Value, Failure> {
        let mut carry = (unit.step.as_ref()).map(|step| step.carry(&unit.checked));
        let inputs = Inputs {
            tools: &unit.signatures,
            params,
            argv,
            budget: Arc::clone(&self.budget),
            wants_result,
            carry: carry.as_mut(),
        };
        let now = self.now;
        let result = runtime::run(
            unit.compiled(),
            inputs,
            &mut Caller {
                run: self,
                workspace,
                unit,
                cwd,
                state: State::new(cwd, now),
                savepoints: Vec::new(),
            },
        );
        self.kept = carry.map(|carry| carry.kept);
        result.map_err(|mut failure| {
            unit.step.iter().for_each(|step| step.explain(&mut failure));
            failure
        })
    }
}

impl Host for Caller<'_, '_> {
    fn call_tool(&mut self, tool: usize, args: Vec<Option<Value>>) -> Result<Reply, ToolError> {
        self.run.budget.charge_tool_call()?;
        let (signature, step) = (&self.unit.signatures[tool], self.run.tool_calls);
        self.run.tool_calls += 1;
        // The entry is made first, so that a saved program comes before the calls that it makes.
        let traced = self.run.trace.begin(step, signature, &args);
        let reply = tools::bind(signature, args).and_then(|mut args| {
            let Some(cwd) = self.cwd else {
                return self.dispatch(tool, args);
            };
            tools::respell_args(cwd, signature, &mut args);
            tools::respell_reply(cwd, signature, self.dispatch(tool, args))
        });
        self.run.symptoms.note(self.run.kit, signature, &reply);
        let has_returned = matches!(reply, Ok(_) | Err(ToolError::Finish(_)));
        self.run.trace.end(traced, has_returned);
        if let Err(ToolError::Finish(_)) = reply {
            // The program will not come to the ends of its blocks.
            while !self.savepoints.is_empty() {
                self.end_savepoint(true);
            }
        }
        reply
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), ToolError> {
        self.run.streams.write(stream, bytes, &self.run.budget)
    }

    fn read_stdin(&mut self) -> Result<Vec<u8>, ToolError> {
        self.run.streams.read(&self.run.budget)
    }

    fn flush_file(&mut self, handle: usize, flush: Flush<'_>) -> Result<(), ToolError> {
        self.state.files.flush(self.workspace, handle, flush)
    }

    fn begin_savepoint(&mut self) {
        (self.savepoints).push((self.run.tool_calls, self.run.deferred.len()));
        self.workspace.begin_batch();
    }

    fn end_savepoint(&mut self, keep: bool) {
        let (calls_before, deferred) = self.savepoints.pop().unwrap_or_default();
        self.workspace.end_batch(keep);
        if keep {
            return;
        }
        for call in self.run.deferred.drain(deferred..) {
            self.run.budget.release(call.weight());
        }
        if let Some((call, tool)) = &self.run.last_external
            && *call > calls_before
        {
            self.workspace.warn(format!(
                "a savepoint was taken back, but what {tool} did outside scantpy within it stays"
            ));
        }
    }

    fn guess_text(&mut self, file: &OpenFile) -> Result<String, ToolError> {
        tools::guess_text(self.workspace, file)
    }

    fn root(&self) -> Option<&str> {
        Some(
            self.cwd
                .map_or(self.run.kit.root_name(), Cwd::as_root)
                .as_str(),
        )
    }

    /// The machine's zone is part of its clock, so only a kit with that tool learns it.
    fn local_zone(&mut self) -> TimeZone {
        let find = || {
            if self.run.kit.has_clock() {
                return TimeZone::try_system().unwrap_or(TimeZone::UTC);
            }
            (self.workspace)
                .warn("local time was taken to be UTC, since the kit lacks scantpy's `now`");
            TimeZone::UTC
        };
        self.run.zone.get_or_insert_with(find).clone()
    }

    fn list_folder(&mut self, path: &str) -> Result<Option<Folder>, ToolError> {
        self.run.budget.check()?;
        let respelt = self.cwd.map(|cwd| cwd.to_root(path));
        tools::list_folder(self.workspace, respelt.as_deref().unwrap_or(path))
    }
}

impl Caller<'_, '_> {
    fn dispatch(&mut self, tool: usize, args: Vec<Arg>) -> Result<Reply, ToolError> {
        let Self {
            run,
            workspace,
            unit,
            state,
            ..
        } = self;
        let mut cx = Context {
            workspace,
            state,
            budget: &run.budget,
            can_write: run.can_write,
        };
        let values = |args: Vec<Arg>| args.into_iter().map(|arg| arg.value).collect::<Vec<_>>();
        let admitted = |own: &OwnTool, args| {
            let args = values(args);
            own.admit(&args, &run.budget).map(|()| args)
        };
        let mut note_call = |signature: &Signature| {
            if signature.is_external {
                run.external.insert(signature.name().to_owned());
                run.last_external = Some((run.tool_calls, signature.name().to_owned()));
            }
        };
        let value = match &unit.bodies[&tool] {
            Body::Native(native) => return native.call(&mut cx, args),
            Body::Command(own) => tools::command::run(
                &mut cx,
                &run.kit.definition().sandbox,
                own,
                &admitted(own, args)?,
                &mut run.cuts,
                &mut run.commands,
            ),
            Body::Server(remote) => {
                let signature = &unit.signatures[tool];
                ensure_callable(signature, run.is_dry)?;
                (run.servers).call(&mut cx, (signature, remote), values(args), || {
                    note_call(signature)
                })
            }
            Body::Saved(own, saved) => {
                let (params, argv) = (admitted(own, args)?, [saved.source.name().to_owned()]);
                // As with any other tool, a failure that is caught leaves no part of the call behind.
                let result = workspace
                    .batch(|workspace| run.interpret(workspace, saved, None, params, &argv, true));
                result.map_err(|failure| pass_on(failure, &saved.source))
            }
            Body::Host(host) => {
                let written = tools::admit_paths(cx.workspace, &host.signature, &args)?;
                let name = host.signature.name();
                if host.signature.is_deferred {
                    let args = values(args);
                    let admitted = host.admit.as_ref().map_or(Ok(()), |admit| admit(&args));
                    cx.check().and(admitted)?;
                    let call = DeferredCall::new(&host.signature, args);
                    run.budget.hold(call.weight())?;
                    run.deferred.push(call);
                    return Ok(Reply::Value(Value::None));
                }
                ensure_callable(&host.signature, run.is_dry)?;
                note_call(&host.signature);
                let reply = host.call(&mut cx, args);
                if host.signature.is_external {
                    cx.workspace.forget(&written);
                }
                // A tool that gave up at the deadline may say so in its own words, which a program could catch.
                cx.check()?;
                if let Err(ToolError::Finish(_)) = reply {
                    run.finished_by = Some(name.to_owned());
                }
                return reply;
            }
        };
        value.map(Reply::Value)
    }
}

fn ensure_callable(signature: &Signature, is_dry: bool) -> Result<(), ToolError> {
    match signature.is_external && is_dry {
        true => Err(ToolError::Denied(format!(
            "{} writes outside scantpy, so a dry run cannot call it",
            signature.name
        ))),
        false => Ok(()),
    }
}

/// A saved program's failure, as its caller sees it.
fn pass_on(failure: Failure, source: &Source) -> ToolError {
    let place = failure.trace.last().map(|call| {
        format!(
            "in {}, line {}",
            source.name(),
            source.line_number(call.span.start)
        )
    });
    let error = match failure.cause {
        Cause::Denied(reason) => return ToolError::Denied(reason),
        Cause::Stop(stop) => return stop.into(),
        Cause::Exit { code, message } => ToolError::raise(
            "RuntimeError",
            message.unwrap_or_else(|| format!("{} exited with {code}", source.name())),
        ),
        Cause::Raised(raised) => {
            let runtime::Raised {
                native_class: class,
                message,
                code,
                notes,
                ..
            } = *raised;
            ToolError::Raise(Box::new(Raise {
                class,
                message,
                argument: None,
                errno: None,
                filename: None,
                code,
                notes,
            }))
        }
    };
    place.into_iter().fold(error, ToolError::with_note)
}
