//! How a host's tool ends a run, raises, is cancelled, and runs programs of its own.

use std::time::Duration;

use scantpy::{
    Cancel, Effect, ErrorClass, Kit, Limits, Program, RunOptions, Signature, Status, ToolError,
    Type, Value,
};

use crate::{assert_has, project, result, with};

fn pure(name: &'static str) -> Signature {
    Signature::new(name, "")
        .param("it", Type::Any)
        .effect(Effect::Pure)
}

pub fn answering(kit: Kit) -> Kit {
    with(kit, pure("answer"), |_, mut args| {
        Err(ToolError::finish(args.remove(0)))
    })
}

#[test]
fn a_tool_ends_the_run_well_and_nothing_catches_that() {
    let (root, kit) = project();
    let text = "f = open('a', 'w')\nf.write('kept')\ntry:\n    sorted([7], key=lambda n: answer([n]))\n\
        except BaseException:\n    print('caught')\nfinally:\n    print('finally')\nprint('after')";
    let builder = Program::builder(&answering(kit)).fix(true);
    let outcome = builder.build(text).run();
    assert_eq!(outcome.finished_by.as_deref(), Some("answer"));
    assert_eq!(outcome.stdout, "");
    assert!(outcome.trace.iter().all(|call| call.success));
    assert_eq!(result(outcome), vec![7_i64].into());
    assert_eq!(std::fs::read(root.path().join("a")).unwrap(), b"kept");
    assert_eq!(builder.build("1").run().finished_by, None);
}

#[test]
fn a_tool_takes_the_place_of_a_later_built_in_one() {
    let (_root, kit) = project();
    let kit = with(kit, pure("outline"), |_, mut args| Ok(args.remove(0)));
    assert_eq!(result(Program::new(&kit, "outline(7)").run()), 7_i64.into());
}

#[test]
fn a_standard_exception_arrives_as_itself() {
    let (_root, kit) = project();
    let kit = with(kit, pure("fail"), |_, args| {
        let class = ErrorClass::named(args[0].as_str().unwrap()).unwrap();
        Err(ToolError::new(class, "why"))
    });
    for class in [
        "ZeroDivisionError",
        "AssertionError",
        "UnicodeDecodeError",
        "Exception",
        "EOFError",
    ] {
        let text = format!(
            "try:\n    fail('{class}')\nexcept {class} as e:\n    seen = [type(e).__name__, str(e)]\nseen"
        );
        assert_eq!(
            result(Program::new(&kit, &text).run()),
            vec![class, "why"].into()
        );
    }
    assert_eq!(ErrorClass::named("SystemExit"), None);
}

#[test]
fn every_kind_of_failure_names_the_external_tools_that_ran() {
    let (root, kit) = project();
    let taken = root.path().join("taken");
    let kit = with(kit, Signature::new("send", ""), move |_, _| {
        Ok(std::fs::write(&taken, "theirs").map(|()| Value::None)?)
    });
    let mut limits = Limits::default();
    limits.max_steps = 10_000;
    let kit = kit.with_limits(limits);
    for (text, status) in [
        ("write_file('taken', 'ours')\nsend()", Status::Conflict),
        ("send()\n1 / 0", Status::Error),
        ("send()\nsys.exit(3)", Status::Error),
        ("send()\nread_file(chr(47) + 'outside')", Status::Denied),
        ("send()\nfor _ in range(10**6):\n    pass", Status::Limit),
    ] {
        let error = Program::new(&kit, text).run().error.unwrap();
        assert_eq!(
            (error.status, &*error.external),
            (status, &["send".to_owned()][..])
        );
        assert_has(
            &error.report,
            "what send did before the failure is not rolled back",
        );
    }
    let error = Program::new(&kit, "1 / 0\nsend()").run().error.unwrap();
    assert_eq!(error.external, [""; 0]);
}

#[test]
fn a_savepoint_warns_of_the_external_call_that_it_cannot_take_back() {
    let (_root, kit) = project();
    let kit = with(kit, Signature::new("send", ""), |_, _| Ok(Value::None));
    for (last, warns) in [("send(); 1 / 0", true), ("1 / 0", false), ("send()", false)] {
        let text = format!("send()\ntry:\n with savepoint():\n  {last}\nexcept Exception:\n pass");
        let warnings = Program::new(&kit, &text).run().warnings.concat();
        assert_eq!(warnings.contains("what send did"), warns, "{last}");
    }
}

#[test]
fn a_tool_runs_and_commits_programs_of_its_own() {
    let (root, kit) = project();
    for signature in [pure("inner"), pure("inner").deferred()] {
        let own = kit.clone();
        let outer = with(kit.clone(), signature, move |_, args| {
            Ok(result(Program::new(&own, args[0].as_str().unwrap()).run()))
        });
        let text = "x = [[1]]\nx.append(x)\nappend_file('outer', 'o')\n\
            inner('y = []; y.append(y); append_file(\"inner\", \"i\")')\nx[1][0]";
        assert_eq!(result(Program::new(&outer, text).run()), vec![1_i64].into());
    }
    assert_eq!(std::fs::read(root.path().join("outer")).unwrap(), b"oo");
    assert_eq!(std::fs::read(root.path().join("inner")).unwrap(), b"ii");
}

/// Each program would run for hours, so a cancel that is missed ends at the time limit.
#[test]
fn a_cancel_stops_work_of_every_kind() {
    let (root, kit) = project();
    std::fs::write(root.path().join("a"), "a".repeat(60)).unwrap();
    let mut limits = Limits::default();
    (limits.max_steps, limits.max_tool_calls) = (u64::MAX, u64::MAX);
    for text in [
        "for _ in range(10**15):\n    try:\n        1 / 0\n    except BaseException:\n        pass",
        "sum(n for n in range(10**15))",
        "max(range(10**15))",
        "re.match(r'(a|aa)+\\1b', 'a' * 200)",
        "for _ in range(10**15):\n    pow(7, 10**3000, 10**3000 + 1)",
        "for _ in range(10**15):\n    search('b')",
    ] {
        let cancel = Cancel::default();
        let handle = cancel.clone();
        let kit = with(
            kit.clone().with_limits(limits),
            pure("begin"),
            move |_, _| {
                let handle = handle.clone();
                std::thread::spawn(move || {
                    std::thread::sleep(Duration::from_millis(10));
                    handle.cancel();
                });
                Ok(Value::None)
            },
        );
        let program = Program::new(&kit, &format!("write_file('b', '')\nbegin(0)\n{text}"));
        let outcome = program.run_with(RunOptions::default().cancel(cancel));
        let kind = outcome.error.map(|error| error.kind);
        assert_eq!(kind.as_deref(), Some("Cancelled"), "{text}");
        assert!(!root.path().join("b").exists());
    }
}

#[test]
fn a_hosts_now_takes_the_place_of_the_clock_but_not_of_another_hosts() {
    let (_root, kit) = project();
    let signature = || Signature::new("now", "The host's time.").effect(Effect::Read);
    let kit = with(kit, signature(), |_, _| Ok("noon".into()));
    assert_eq!(result(Program::new(&kit, "now()").run()), "noon".into());
    let second = crate::Own(signature(), |_: &mut scantpy::Context, _| Ok(Value::None));
    assert_has(&kit.with_tool(second).unwrap_err().to_string(), "already");
}
