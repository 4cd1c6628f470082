//! Tools whose calls wait for the commit.

use scantpy::CallState::{Done, Failed, Queued, Skipped};
use scantpy::{
    CallState, Cancel, DeferredCall, Effect, ErrorClass, Kit, Limits, Plan, Program, RunOptions,
    Signature, Status, Tool, ToolError, Type, Value,
};
use serde_json::json;
use tempfile::TempDir;

use crate::{Seen, assert_has, dry, project, result, with};

fn post() -> Signature {
    Signature::new("post", "Posts.")
        .param("text", Type::Any)
        .deferred()
}

/// `post` fails for "bad".
pub fn posting() -> (TempDir, Kit, Seen) {
    let ((root, kit), seen) = (project(), Seen::default());
    let posts = seen.clone();
    let kit = with(kit, post(), move |_, mut args| {
        posts.note(args[0].clone());
        match args.remove(0).as_str() {
            Some("bad") => Err(ToolError::new(ErrorClass::ConnectionError, "no route")),
            _ => Ok("posted".into()),
        }
    });
    (root, kit, seen)
}

fn states(calls: &[DeferredCall]) -> Vec<CallState> {
    calls.iter().map(|call| call.state).collect()
}

#[test]
fn calls_are_made_in_order_with_the_arguments_that_they_had() {
    let (_root, kit, seen) = posting();
    let program = Program::new(&kit, "x = [1]\npost(x)\nx.append(2)\npost(text=x)");
    assert_eq!(program.grade().external, ["post"]);
    assert_has(&kit.prompt(), "only after the program has succeeded");
    let outcome = program.run();
    assert_eq!(seen.take(), [json!([1]).into(), json!([1, 2]).into()]);
    assert_eq!(
        json!(outcome)["deferred"][0],
        json!({"tool": "post", "args": {"text": [1]}, "state": "done", "result": "posted", "error": null})
    );
    assert_eq!(result(outcome), Value::None);
}

#[test]
fn a_call_sees_the_committed_files_and_cannot_add_to_them() {
    let (root, kit) = project();
    let send = Signature::new("send", "").param("path", Type::Path);
    let kit = with(kit, send.deferred().effect(Effect::Pure), |cx, args| {
        let path = args[0].as_str().unwrap();
        match &*std::fs::read_to_string(cx.locate(path))? {
            "write" => cx.write_text(path, "late").map(|()| Value::None),
            _ => cx.read_text(path).map(Value::from),
        }
    });
    let outcome = Program::new(&kit, "send('a')\nwrite_file('a', 'new')").run();
    assert_eq!(outcome.grade.external, ["send"]);
    assert_eq!(outcome.deferred[0].result, "new".into());
    let outcome = Program::new(&kit, "write_file('a', 'write')\nsend('a')").run();
    assert_has(&outcome.error.unwrap().message, "runs after the commit");
    assert_eq!(std::fs::read(root.path().join("a")).unwrap(), b"write");
    let outcome = Program::new(&kit, "write_file('b', '')\nsend(chr(46) * 2 + '/a')").run();
    assert_eq!((outcome.status, outcome.committed), (Status::Denied, false));
}

#[test]
fn a_wrong_argument_raises_in_the_program() {
    struct Rate;
    impl Tool for Rate {
        fn signature(&self) -> Signature {
            Signature::new("rate", "")
                .param("stars", Type::Int)
                .deferred()
        }

        fn admit(&self, args: &[Value]) -> Result<(), ToolError> {
            match args {
                [Value::Int(1..=5)] => Ok(()),
                _ => Err(ToolError::new(ErrorClass::ValueError, "1 to 5")),
            }
        }
    }
    let (_root, kit) = project();
    let text = "for stars in ['x', 9, 3]:\n    try:\n        rate(stars)\n    except Exception as e:\n        print(type(e).__name__)";
    let outcome = Program::new(&kit.with_tool(Rate).unwrap(), text).run_with(dry());
    assert_eq!(outcome.stdout, "TypeError\nValueError\n");
    assert_eq!(states(&outcome.deferred), [Queued]);
}

#[test]
fn a_block_that_is_taken_back_drops_its_calls() {
    let (root, kit, seen) = posting();
    let text = "post('a')
try:
    with savepoint():
        post('b')
        with savepoint():
            post('c')
        1 / 0
except ZeroDivisionError:
    pass
with savepoint():
    post('d')
    write_file('f', '')
    answer(1)";
    result(Program::new(&crate::tools::answering(kit), text).run());
    assert_eq!(seen.take(), ["a".into(), "d".into()]);
    assert!(root.path().join("f").exists());
}

#[test]
fn no_call_follows_a_failure() {
    let (_root, kit, seen) = posting();
    let expects_one = RunOptions::default().expect_changes(Some(1));
    for outcome in [
        Program::new(&kit, "post('a')\n1 / 0").run(),
        Program::new(&kit, "post('a')").run_with(expects_one),
    ] {
        assert_eq!(states(&outcome.deferred), [Skipped]);
        assert_eq!(outcome.error.unwrap().external, [""; 0]);
    }
    assert_eq!(seen.take(), []);
}

#[test]
fn a_plan_makes_its_calls_once_and_only_if_it_lands() {
    let (root, kit, seen) = posting();
    let outcome = Program::new(&kit, "post('a')\nwrite_file('f', '')").run_with(dry());
    let plan = outcome.plan().unwrap();
    assert_eq!(states(&outcome.deferred), [Queued]);
    assert_eq!(plan.deferred(), outcome.deferred);
    assert_eq!(plan.apply_with(dry()).unwrap().deferred, outcome.deferred);
    std::fs::write(root.path().join("f"), "theirs").unwrap();
    assert_eq!(plan.apply().unwrap_err().status, Status::Conflict);
    assert_eq!(seen.take(), []);
    std::fs::remove_file(root.path().join("f")).unwrap();
    assert_eq!(states(&plan.apply().unwrap().deferred), [Done]);

    let outcome = Program::new(&kit, "post('b')").run_with(dry());
    let plan = outcome.plan().unwrap();
    plan.clone().apply().unwrap();
    assert_has(&plan.apply().unwrap_err().message, "applied already");
    assert_eq!(seen.take(), ["a".into(), "b".into()]);
}

#[test]
fn a_failed_call_says_what_stands() {
    let text = "write_file('f', 'x')\nfor text in ['a', 'bad', 'c']:\n    post(text)";
    let message = "deferred call 2 of 3, to post, failed: ConnectionError: no route; the later calls \
        were not made; the files have changed, as commit 1; what post did before the failure is not rolled back";
    let (_root, kit, seen) = posting();
    let outcome = Program::new(&kit, text).run();
    assert_eq!(seen.take(), ["a".into(), "bad".into()]);
    assert_eq!((outcome.status, outcome.committed), (Status::Error, true));
    assert_eq!((outcome.commit, outcome.changes.len()), (Some(1), 1));
    assert_has(&outcome.diff, "+x");
    assert_eq!(states(&outcome.deferred), [Done, Failed, Skipped]);
    let error = outcome.error.unwrap();
    assert_eq!([error.kind, error.message], ["DeferredCallFailed", message]);

    let (_root, kit, _) = posting();
    let planned = Program::new(&kit, text).run_with(dry());
    let error = planned.plan().unwrap().apply().unwrap_err();
    assert_eq!(error.message, message);
    assert_eq!(error.applied().unwrap().deferred, outcome.deferred);
}

#[test]
fn a_call_that_returns_after_a_cancel_is_done_and_the_next_is_not_made() {
    let ((_root, kit), cancel) = (project(), Cancel::default());
    let handle = cancel.clone();
    let kit = with(kit, post(), move |_, _| {
        handle.cancel();
        Ok(Value::None)
    });
    let options = RunOptions::default().cancel(cancel);
    let outcome = Program::new(&kit, "post(1)\npost(2)").run_with(options);
    assert_eq!(states(&outcome.deferred), [Done, Skipped]);
    assert_has(
        &outcome.error.unwrap().message,
        "not made: the run was cancelled",
    );
}

#[test]
fn queued_arguments_count_against_the_memory() {
    let (_root, kit, seen) = posting();
    let mut limits = Limits::default();
    limits.max_memory = 1 << 20;
    let text = "text = 'x' * 100_000\nfor _ in range(50):\n    post(text)";
    let outcome = Program::new(&kit.with_limits(limits), text).run();
    assert_eq!((outcome.status, seen.take()), (Status::Limit, vec![]));
}

#[test]
fn a_stored_plan_keeps_its_calls_exactly() {
    let (_root, kit, seen) = posting();
    let text = "x = {1: (b'\\xff', 10**30, 0.1, float('inf'), None)}\nfor _ in range(98):\n    x = [x]\npost(x)";
    let outcome = Program::new(&kit, text).run_with(dry());
    let json = outcome.plan().unwrap().to_json();
    let plan = Plan::from_json(format!("\u{feff}{json}").as_bytes(), &kit).unwrap();
    assert_eq!(plan.deferred(), outcome.deferred);
    plan.apply().unwrap();
    assert_eq!(seen.take().len(), 1);

    let refusal = |json: &str, kit| Plan::from_json(json.as_bytes(), kit).unwrap_err().message;
    let (_other, bare) = project();
    assert_has(&refusal(&json, &bare), "no deferred tool of the kit");
    assert_has(
        &refusal(&json.replace("\"text\"", "\"body\""), &kit),
        "do not fit",
    );
    assert_has(
        &refusal(&json.replace("\"tuple\":5", "\"tuple\":6"), &kit),
        "do not fit",
    );
    assert_has(
        &refusal(&json.replacen("\"version\":1", "\"version\":2", 1), &kit),
        "upgrade",
    );
}

#[test]
fn a_stored_call_outside_the_scope_is_refused_before_the_files_land() {
    let (_root, kit) = project();
    let send = Signature::new("send", "").param("path", Type::Path);
    let kit = with(kit, send.deferred().reads("path"), |_, _| Ok(Value::None));
    let outcome = Program::new(&kit, "write_file('a', '')\nsend('secret')").run_with(dry());
    // This also holds an outcome and its plan to being safe to unwind.
    let json = std::panic::catch_unwind(|| outcome.plan().unwrap().to_json()).unwrap();
    assert!(Plan::from_json(json.as_bytes(), &kit).is_ok());
    let narrow = kit.with_read_scope(&["a"]).unwrap();
    let error = Plan::from_json(json.as_bytes(), &narrow).unwrap_err();
    assert_eq!(error.status, Status::Denied);
    assert_has(&error.message, "the plan cannot call send");
}

#[test]
fn the_first_version_of_a_stored_plan_opens() {
    let (_root, kit, seen) = posting();
    let json = r#"{"format":"scantpy-plan-with-calls","version":1,
        "calls":[{"tool":"post","args":{"text":[{"list":2},{"str":"a"},"none"]}}],
        "files":{"format":"scantpy-plan","version":1,"changes":[],"reads":{}}}"#;
    let plan = Plan::from_json(json.as_bytes(), &kit).unwrap();
    plan.apply().unwrap();
    assert_eq!(seen.take(), [json!(["a", null]).into()]);
}
