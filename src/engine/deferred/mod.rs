//! [`DeferredCall`]: a call that waits for the commit, and the [`Queue`] that then makes it.

pub(super) mod stored;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use schemars::JsonSchema;
use serde::Serialize;

use super::toolbox::Body;
use super::{Applied, Kit, RunError, Status};
use crate::base::{Budget, Cancel, Reply, Stop, ToolError, Value};
use crate::kit::Signature;
use crate::tools::{self, Arg, Context, Native, State};
use crate::workspace::{Policy, Workspace};

/// A call of a deferred tool. It is made after the commit, and never in a dry run or after a failure.
///
/// The calls are made in order, and together have the kit's `timeout` anew. The first that fails ends
/// them, with the error `DeferredCallFailed`; the commit and the calls before it stand.
///
/// ```
/// use scantpy::{CallState, Context, Kit, Program, RunOptions, Signature, Tool, ToolError, Type, Value};
///
/// struct Announce;
///
/// impl Tool for Announce {
///     fn signature(&self) -> Signature {
///         Signature::new("announce", "Tells the team.").param("text", Type::Str).deferred()
///     }
///
///     fn call_with(&self, _: &mut Context, args: Vec<Value>) -> Result<Value, ToolError> {
///         println!("{}", args[0].as_str().unwrap_or_default());
///         Ok(Value::None)
///     }
/// }
///
/// let root = tempfile::tempdir()?;
/// let kit = Kit::load("edit", root.path())?.with_tool(Announce)?;
/// let program = Program::new(&kit, "announce('2.0 is out')\nwrite_file('VERSION', '2.0')");
/// let outcome = program.run_with(RunOptions::default().dry_run(true));
/// let plan = outcome.plan().ok_or("the program failed")?;
/// assert_eq!(plan.deferred()[0].state, CallState::Queued);
/// assert_eq!(plan.apply()?.deferred[0].state, CallState::Done);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[schemars(description = "A call of a deferred tool, which is made after the commit.")]
#[non_exhaustive]
pub struct DeferredCall {
    /// The tool's name.
    pub tool: String,
    /// Every argument, by name and in full, as it was when the program made the call.
    #[schemars(with = "serde_json::Map<String, serde_json::Value>")]
    pub args: Value,
    /// What became of it.
    pub state: CallState,
    /// What the tool returned, once it is done.
    #[schemars(with = "serde_json::Value")]
    pub result: Value,
    /// Why it failed.
    pub error: Option<String>,
}

/// What became of a deferred call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CallState {
    /// It waits in a dry run's plan.
    Queued,
    /// It was made, and returned.
    Done,
    /// It was made, and failed. It may have had some of its effect.
    Failed,
    /// It was not made, since something before it failed.
    Skipped,
}

impl DeferredCall {
    pub(super) fn new(signature: &Signature, args: Vec<Value>) -> Self {
        let names = signature.params.iter().map(|param| param.name.clone());
        Self {
            tool: signature.name().to_owned(),
            args: Value::Record(names.zip(args).collect()),
            state: CallState::Queued,
            result: Value::None,
            error: None,
        }
    }

    /// What it counts against `max_memory`: the outcome and the plan each have a copy.
    pub(super) fn weight(&self) -> u64 {
        2 * (size_of::<Self>() + self.args.weight()) as u64
    }

    pub(super) fn skip(&mut self) {
        self.state = CallState::Skipped;
    }
}

/// The kit's deferred tool of this name.
fn find<'a>(kit: &'a Kit, name: &str) -> Option<&'a Native> {
    kit.toolbox().bodies.iter().find_map(|body| match body {
        Body::Host(host) if host.signature.is_deferred && host.signature.name() == name => {
            Some(&**host)
        }
        _ => None,
    })
}

/// The calls of one plan and its clones.
pub(super) struct Queue {
    kit: Kit,
    policy: Policy,
    pub calls: Vec<DeferredCall>,
    /// A plan that changes no file has nothing else to keep it from being applied twice.
    is_spent: AtomicBool,
}

impl Queue {
    pub fn of(kit: &Kit, policy: &Policy, calls: &[DeferredCall]) -> Option<Arc<Self>> {
        (!calls.is_empty()).then(|| {
            Arc::new(Self {
                kit: kit.clone(),
                policy: policy.clone(),
                calls: calls.to_vec(),
                is_spent: AtomicBool::new(false),
            })
        })
    }

    /// Refuses a stored call with a path that the kit denies, before any file lands.
    pub fn ensure_allowed(&self) -> Result<(), RunError> {
        let budget = Arc::new(Budget::new(self.kit.limits(), Cancel::default()));
        for call in &self.calls {
            // Any other error may pass with the commit.
            if let Err(ToolError::Denied(why)) = self.prepare(call, &budget) {
                let message = format!("the plan cannot call {}: {why}", call.tool);
                return Err(RunError::new(Status::Denied, message));
            }
        }
        Ok(())
    }

    /// Commits, and then makes the calls.
    pub fn after(
        &self,
        commit: impl FnOnce() -> Result<Applied, RunError>,
        cancel: &Cancel,
    ) -> Result<Applied, RunError> {
        if cancel.is_cancelled() {
            return Err(RunError::stopped(Stop::Cancelled, self.kit.audience()));
        }
        if self.is_spent.swap(true, SeqCst) {
            let why =
                "this plan has been applied already; to repeat its calls, run the program again";
            return Err(RunError::new(Status::Conflict, why));
        }
        let mut applied = commit().inspect_err(|_| self.is_spent.store(false, SeqCst))?;
        applied.deferred.clone_from(&self.calls);
        applied.deferred.iter_mut().for_each(DeferredCall::skip);
        let budget = Arc::new(Budget::new(self.kit.limits(), cancel.clone()));
        for (index, call) in applied.deferred.iter_mut().enumerate() {
            if let Err(why) = self.make(call, &budget, &mut applied.warnings) {
                let why = self.describe(why);
                call.error = (call.state == CallState::Failed).then(|| why.clone());
                return Err(failure(applied, index, &why));
            }
        }
        Ok(applied)
    }

    /// A call's tool and its checked arguments, with the files as they are now. The commit and each
    /// call may change where the links among them lead.
    fn prepare(
        &self,
        call: &DeferredCall,
        budget: &Arc<Budget>,
    ) -> Result<(&Native, Vec<Arg>, Workspace), ToolError> {
        budget.check()?;
        let tool = find(&self.kit, &call.tool)
            .ok_or_else(|| ToolError::denied("the kit has no such deferred tool"))?;
        let slots = call.args.parts().cloned().map(Some).collect();
        let args = tools::bind(&tool.signature, slots)?;
        let mut workspace = Workspace::open(&self.policy, Arc::clone(budget))?;
        tools::admit_paths(&mut workspace, &tool.signature, &args)?;
        Ok((tool, args, workspace))
    }

    fn make(
        &self,
        call: &mut DeferredCall,
        budget: &Arc<Budget>,
        warnings: &mut Vec<String>,
    ) -> Result<(), ToolError> {
        let (tool, args, mut workspace) = self.prepare(call, budget)?;
        let cx = &mut Context {
            workspace: &mut workspace,
            state: &mut State::committed(),
            budget,
            can_write: true,
        };
        call.state = CallState::Failed;
        let reply = tool.call(cx, args);
        warnings.extend(workspace.take_warnings());
        call.result = match reply {
            Ok(Reply::Value(result)) => result,
            Ok(_) => Value::None,
            Err(ToolError::Finish(result)) => *result,
            Err(error) => return Err(error),
        };
        call.state = CallState::Done;
        Ok(())
    }

    fn describe(&self, error: ToolError) -> String {
        match &error {
            ToolError::Raise(raise) => format!("{}: {error}", raise.class),
            ToolError::Stop(stop) => stop.worded(self.kit.audience()),
            _ => error.to_string(),
        }
    }
}

/// The error for the call at `index`, which says what stands all the same.
fn failure(applied: Applied, index: usize, why: &str) -> RunError {
    let calls = &applied.deferred;
    let (tool, count) = (&calls[index].tool, calls.len());
    let ending = match calls[index].state {
        CallState::Failed => "failed",
        _ => "was not made",
    };
    let mut parts = vec![format!(
        "deferred call {} of {count}, to {tool}, {ending}: {why}",
        index + 1
    )];
    parts.extend((index + 1 < count).then(|| "the later calls were not made".to_owned()));
    parts.extend((applied.commit).map(|id| format!("the files have changed, as commit {id}")));
    let made = calls.iter().filter(|call| call.state != CallState::Skipped);
    let mut error = RunError::new(Status::Error, parts.join("; ")).named("DeferredCallFailed");
    error.external = made.map(|call| call.tool.clone()).collect();
    error.applied = Some(Box::new(applied));
    error
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.calls.fmt(f)
    }
}
