//! The library as a harness uses it: parameters, deferred tools, sessions, and runs within runs.

mod deferred;
mod modes;
mod params;
mod sessions;
mod tools;

use std::sync::{Arc, Mutex};

use scantpy::{Context, Kit, Outcome, RunOptions, Signature, Status, Tool, ToolError, Value};
use tempfile::TempDir;

type Answer = Result<Value, ToolError>;

struct Own<F>(Signature, F);

impl<F: Fn(&mut Context, Vec<Value>) -> Answer + Send + Sync> Tool for Own<F> {
    fn signature(&self) -> Signature {
        self.0.clone()
    }

    fn call_with(&self, cx: &mut Context, args: Vec<Value>) -> Answer {
        self.1(cx, args)
    }
}

fn with(
    kit: Kit,
    signature: Signature,
    body: impl Fn(&mut Context, Vec<Value>) -> Answer + Send + Sync + 'static,
) -> Kit {
    kit.with_tool(Own(signature, body)).unwrap()
}

/// The arguments of the calls that a tool has had.
#[derive(Clone, Default)]
struct Seen(Arc<Mutex<Vec<Value>>>);

impl Seen {
    fn note(&self, value: Value) {
        self.0.lock().unwrap().push(value);
    }

    fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.0.lock().unwrap())
    }
}

fn project() -> (TempDir, Kit) {
    let root = tempfile::tempdir().unwrap();
    let kit = Kit::load("edit", root.path()).unwrap();
    (root, kit)
}

fn dry() -> RunOptions {
    RunOptions::default().dry_run(true)
}

#[track_caller]
fn result(outcome: Outcome) -> Value {
    assert_eq!(outcome.status, Status::Ok, "{:?}", outcome.error);
    outcome.result
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no `{part}` in:\n{text}");
}
