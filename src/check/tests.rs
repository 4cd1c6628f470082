//! What the checked tree holds, and the bounds on a program's size. `tests/check` has the messages.

use super::*;
use crate::kit::Type;

fn checked(text: &str) -> Result<Checked, Vec<Diagnostic>> {
    let tools = [Signature::new("look", "")
        .param("path", Type::Path)
        .fields(["size_of"])];
    let context = Context {
        grammar: Grammar::standard(),
        rules: &Rules::default(),
        kit_name: "test",
        tools: &tools,
        other_tools: &[],
        attributes: &[],
        params: &["given"],
    };
    check(&parse(text, usize::MAX)?, &context, None)
}

fn codes(text: &str) -> Vec<String> {
    let problems = checked(text).err().unwrap_or_default();
    problems.into_iter().map(|problem| problem.code).collect()
}

#[test]
fn a_name_that_the_program_binds_hides_a_tool_in_that_scope() {
    assert_eq!(checked("look(given).size_of").unwrap().tools(), [0]);
    assert!(
        checked("def look(): pass\nlook()")
            .unwrap()
            .tools()
            .is_empty()
    );
    assert_eq!(
        checked("def f(look): return look\nlook('a')")
            .unwrap()
            .tools(),
        [0]
    );
}

#[test]
fn a_global_falls_back_on_the_module_of_its_name() {
    let program = checked("html = html.escape('<')").unwrap();
    let [given, html] = program.globals().try_into().unwrap();
    assert_eq!(program.fallback(given), None);
    assert_eq!(
        program.fallback(html),
        Some(&Predefined::Module("html".into()))
    );
}

#[test]
fn a_captured_parameter_is_a_cell_and_free_in_each_frame_between() {
    let program = checked("def f(x):\n    return lambda: (x for _ in 'a')").unwrap();
    let [_, function, lambda, generator] = program.scopes() else {
        panic!("four frames")
    };
    assert_eq!(function.locals, function.cells);
    assert_eq!(lambda.free[0].slot, Slot::Cell(0));
    assert_eq!(generator.free[0].slot, Slot::Free(0));
}

#[test]
fn a_class_body_hides_its_names_from_the_blocks_within() {
    let program = checked("class A:\n    def look(self): return look('a')").unwrap();
    assert_eq!(program.tools(), [0]);
    for inner in [
        "def f(self): x",
        "y = [x for _ in 'a']",
        "y = lambda: x",
        "class B: x",
    ] {
        let text = format!("class A:\n    x = 1\n    {inner}");
        assert_eq!(codes(&text), ["unknown-name"], "{inner}");
    }
    assert_eq!(
        codes("class A:\n    x = 'a'\n    y = [c for c in x]"),
        [""; 0]
    );
}

#[test]
fn an_attribute_exists_if_the_program_defines_it() {
    let defined = [
        "given.hue = 1",
        "for given.hue, _ in given: pass",
        "class A: hue: int",
        "class A:\n    def hue(self): pass",
    ];
    for text in defined {
        assert_eq!(codes(&format!("{text}\ngiven.hue")), [""; 0], "{text}");
    }
    for text in [
        "given.hue += 1",
        "del given.hue",
        "hue = given.hue",
        "class A: x = [hue.hue for hue in 'a']",
    ] {
        assert_eq!(codes(text), ["unknown-attribute"], "{text}");
    }
    assert_eq!(codes("class A: __hue = 1\nA._A__hue"), [""; 0]);
    assert_eq!(codes("class A: __hue = 1\nA.__hue"), ["unknown-attribute"]);
}

#[test]
fn defining_an_attribute_brings_back_no_method_that_the_grammar_lacks() {
    let grammar = Grammar::from_toml("version = 1\nname = 'g'\nmethods.str = 'upper'").unwrap();
    let context = Context {
        grammar: &grammar,
        rules: &Rules::default(),
        kit_name: "test",
        tools: &[],
        other_tools: &[],
        attributes: &[],
        params: &[],
    };
    let is_accepted = |text| check(&parse(text, usize::MAX).unwrap(), &context, None).is_ok();
    assert!(is_accepted("class A: hue = 1\nA.hue"));
    assert!(!is_accepted("class A: lower = 1\n'A'.lower()"));
}

#[test]
fn what_a_missing_module_would_have_given_is_not_reported_too() {
    assert_eq!(codes("import app\napp.load().hue"), ["import"]);
    assert_eq!(codes("x = app.load()\nx.hue"), ["unknown-name"]);
    assert_eq!(
        codes("x = html.parser.Parser()\nx.hue"),
        ["unknown-attribute"]
    );
    assert_eq!(
        codes("import re\ngiven.hue"),
        ["import", "unknown-attribute"]
    );
}

#[test]
fn what_the_parser_crate_accepts_and_cpython_refuses_is_refused() {
    let programs = [
        "1 = given",
        "len() = 1",
        "del 1",
        "def f(**): pass",
        "def f[T = ](): pass",
        "def f(*, **a): pass",
        "*a = given",
        "a, *b, *c = given",
        "a = *given",
        "return",
        "break",
        "continue",
        "nonlocal a",
        "for a in given:\n    def f(): break",
        "for a in given: pass\nelse: continue",
        "def f(a):\n    global a",
        "[*a for a in given]",
        "[a for a in (b := given)]",
        "[a := 1 for a in given]",
        "print(a=1, a=2)",
        "def f(a, a): pass",
        "try: pass\nexcept: pass\nexcept OSError: pass",
        "given, given += 1",
        "print(a for a in given, 1)",
    ];
    for program in programs {
        assert!(codes(program).contains(&"syntax".to_owned()), "{program}");
    }
}

#[test]
fn what_the_parser_crate_refuses_and_cpython_accepts_is_accepted() {
    let programs = [
        r#"f"{given["k"]}""#,
        "f'{given\n}'",
        "if given:\n    a = f'{given}'\n'b'",
        "def f[T = int, *Ts = *tuple[()]](): pass",
        "f'{given:{given:{given}}}'",
        "if given:\n    pass\n  \t\n",
        "if given:\n \tpass",
        "ﬁ = 1\nfi",
        "match = type = case = 1\nmatch, case",
    ];
    for program in programs {
        assert_eq!(codes(program), [""; 0], "{program}");
    }
}

#[test]
fn escapes_are_decoded_as_in_cpython() {
    assert_eq!(codes(r"'\ud800'"), ["surrogate"]);
    let program = checked(r"f'{given:\x3e9}'").unwrap();
    assert!(format!("{:?}", program.body()).contains(r#"spec: [Text(">9")]"#));
}

#[test]
fn deep_source_is_refused_on_a_small_stack() {
    let repeat = |head: &str, middle: &str, tail: &str, times| {
        head.repeat(times) + middle + &tail.repeat(times)
    };
    let programs = [
        repeat("(", "1", ")", 10_000),
        repeat("f'{", "1", "}'", 10_000),
        repeat("1+", "1", "", 100_000),
        repeat("1+", "1 1", "", 100_000),
        repeat("", "given", ".real", 100_000),
        repeat("", "given", "()", 100_000),
        repeat("-", "1", "", 100_000),
        repeat("not ", "1", "", 100_000),
        repeat("lambda a, b: ", "1", "", 100_000),
        repeat("1 if 1 else ", "1", "", 100_000),
        format!("[1 {}]", repeat("for a in given ", "", "", 100_000)),
        repeat("", "if 1: pass\n", "elif 1: pass\n", 100_000),
    ];
    let run = move || {
        programs
            .iter()
            .for_each(|text| assert_eq!(codes(text), ["too-complex"], "{:.40}", text))
    };
    std::thread::Builder::new()
        .stack_size(512 << 10)
        .spawn(run)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn source_just_inside_the_bounds_is_accepted() {
    let elifs = format!("if 1: pass\n{}", "elif 1: pass\n".repeat(5000));
    for text in [
        format!("{}1", "1+".repeat(990)),
        format!("{}{}", "[".repeat(199), "]".repeat(199)),
        elifs.clone(),
    ] {
        assert_eq!(codes(&text), [""; 0], "{text:.40}");
    }
    assert_eq!(codes(&(elifs + "1 1")), ["syntax"]);
}

#[test]
fn a_flood_of_problems_is_cut_short() {
    let codes = codes(&"missing\n".repeat(3000));
    assert_eq!((codes.len(), &*codes[1000]), (1001, "too-many-problems"));
}
