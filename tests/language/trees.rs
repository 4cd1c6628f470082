//! Syntax trees of any depth or shape end in a result, an exception or a limit.

use crate::support::{Project, Ran};

fn run(program: &str) -> Ran {
    let limits = ["--max-steps", "1000000", "--max-memory", "64MiB"];
    let project = Project::new(&[("program.py", program)]);
    project.scantpy(&[&["run", "program.py"], &limits[..]].concat())
}

const USES: [&str; 6] = [
    "ast.dump(tree)",
    "ast.unparse(tree)",
    "ast.fix_missing_locations(tree)",
    "ast.literal_eval(tree)",
    "ast.NodeVisitor().visit(tree)",
    "ast.NodeTransformer().visit(tree)",
];

#[test]
fn a_deep_tree_is_a_recursion_error() {
    let deep = "tree = ast.List()\nfor _ in range(30000): tree = ast.List([tree])\n";
    for usage in USES {
        run(&format!("{deep}{usage}"))
            .exits(1)
            .says("RecursionError");
    }
}

#[test]
fn a_tree_that_shares_its_parts_meets_a_limit() {
    let wide = "tree = ast.List()\nfor _ in range(80): tree = ast.List([tree, tree])\n";
    for usage in USES.into_iter().chain(["for _ in ast.walk(tree): pass"]) {
        run(&format!("{wide}{usage}")).exits(5);
    }
}

#[test]
fn a_long_chain_of_elifs_is_parsed_walked_and_written() {
    let ran = run("text = 'if a:\\n    b' + '\\nelif a:\\n    b' * 3000
tree = ast.parse(text)
print(len(list(ast.walk(tree))), ast.unparse(tree) == text)");
    assert_eq!(ran.exits(0).stdout, "18007 True\n");
}

#[test]
fn a_text_without_an_end_meets_a_limit() {
    run(r#"for _ in tokenize.generate_tokens(lambda: "'''\n"): pass"#).exits(5);
    run(r#"list(tokenize.generate_tokens(lambda: "\\\n"))"#).exits(5);
    run("tokenize.untokenize([(1, 'a', (10**9, 0), (10**9, 1), '')])").exits(5);
}

#[test]
fn an_option_that_is_left_out_does_not_pass_for_a_bad_file() {
    for call in [
        "ast.parse('a', type_comments=bool(1))",
        "ast.parse('a', feature_version=(3, 6))",
        "ast.parse('a', mode='single')",
        "compile('a', 'a.py', 'exec', 0x2000)",
    ] {
        let program = format!("try: {call}\nexcept (SyntaxError, ValueError): pass");
        run(&program).exits(1).says("NotImplementedError");
    }
}

#[test]
fn an_unknown_class_gets_the_nearest_few() {
    let ran = run("ast.TemplateString").exits(3).says("the nearest of");
    assert!(ran.stderr.len() < 400, "{}", ran.stderr);
}

#[test]
fn an_option_that_is_plainly_asked_for_is_refused_before_the_run() {
    run("ast.parse('a', type_comments=True)").exits(3);
    run("ast.parse('a', optimize=1)").exits(3);
    run("ast.parse('a', type_comments=False, optimize=0)").exits(0);
}
