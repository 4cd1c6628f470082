//! What CPython cannot show of the preloaded modules: their limits, and where they differ from it.

use crate::support::Project;

pub fn each_meets(limit: &str, flag: [&str; 2], programs: &[&str]) {
    let project = Project::new(&[]);
    for program in programs {
        println!("{program}");
        project.run(program, &flag).exits(5).says(limit);
    }
}

#[test]
fn work_inside_a_module_is_charged() {
    let programs = [
        "re.search('(a|aa)+(?<!a)$', 'a' * 100)",
        "re.match('(?:(?:){60000}){60000}', '')",
        "json.dumps(functools.reduce(lambda a, _: [a, a], range(100), []))",
        "fnmatch.fnmatch('a' * 10**5, '*' + 'a' * 10**4 + 'b')",
        "json.loads(' ' * 10**7 + '1')",
        "list(Path('a/' * 10**4).parents)",
        "os.path.commonpath(['a/' * 10**4] * 10**4)",
        "textwrap.wrap('a ' + '\\xa0' * 10**4 + 'a', 1)",
    ];
    each_meets("max_steps", ["--max-steps", "300000"], &programs);
}

#[test]
fn a_module_asks_for_memory_before_it_takes_it() {
    let programs = [
        "re.sub('', 'x' * 10**6, 'a' * 10**6)",
        "re.findall('(?=(.*))', 'a' * 10**6)",
        "json.dumps([1] * 10**6, indent=10**6)",
        "json.dumps(dict.fromkeys(range(10**4)), separators=(',', ':' * 10**6))",
        "textwrap.indent('a\\n' * 10**6, 'x' * 10**6)",
        "string.Template('$a' * 10**6).substitute(a='x' * 10**6)",
        "Path(*['x' * 10**6] * 10**5)",
    ];
    each_meets("max_memory", ["--max-memory", "32MiB"], &programs);
}

#[test]
fn deep_documents_raise() {
    let program = "
for parse in json.loads, lambda text: tomllib.loads('a = ' + text), ast.parse:
    try:
        parse('[' * 100_000)
    except RecursionError:
        print('deep')
";
    Project::new(&[])
        .run(program, &[])
        .exits(0)
        .prints("deep\ndeep\ndeep\n");
}

#[test]
fn a_lone_surrogate_is_not_taken_for_bad_json() {
    let program = r#"
try:
    json.loads('"\\ud800"')
except json.JSONDecodeError:
    print("skipped")
"#;
    Project::new(&[])
        .run(program, &[])
        .exits(1)
        .says("lone surrogate");
}

#[test]
fn the_current_folder_is_the_root() {
    let project = Project::new(&[("docs/a.md", "text")]);
    let program = "
path = os.path.abspath('docs/a.md')
print(path.startswith(os.getcwd()), os.path.relpath(path), read_file(path))
";
    project
        .run(program, &[])
        .exits(0)
        .prints("True docs/a.md text\n");
}
