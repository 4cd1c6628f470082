//! What `tools/list` says.

use serde_json::{Value, json};

use super::Server;
use crate::support::Project;

/// The tools of the first release, with their arguments.
const RELEASED: &str = "\
run_program program params dry_run expect_changes
query_program program params
grade_program program params
undo
read_file path start_line end_line encoding
file_read_batch paths
find_files pattern root containing exclude ignored kind like
codebase_search pattern root include max_results case_sensitive
count_lines path
list_dir path
walk root topdown
exists path kind
file_info path
git_log path max_count rev
git_diff rev path staged
write_file path content encoding newline parents
append_file path content encoding
edit_file path old_string new_string replace_all encoding
file_edit_batch edits
move_file source target overwrite recursive parents
copy_file source target overwrite recursive parents
delete_file path missing_ok
make_dir path exist_ok parents
delete_dir path recursive missing_ok";

fn named<'a>(tools: &'a [Value], name: &str) -> &'a Value {
    let found = tools.iter().find(|tool| tool["name"] == name);
    found.unwrap_or_else(|| panic!("no tool {name}"))
}

#[test]
fn the_list_is_short_and_has_all_that_was_released() {
    let project = Project::new(&[]);
    let tools = Server::start(&project, &[]).tools();
    let size = json!(tools).to_string().len();
    assert!(size < 19_000, "{size}");
    for line in RELEASED.lines() {
        let mut words = line.split(' ');
        let properties = &named(&tools, words.next().unwrap())["inputSchema"]["properties"];
        assert!(words.all(|name| properties[name].is_object()), "{line}");
    }
    let newer: Vec<&Value> = tools[RELEASED.lines().count()..]
        .iter()
        .map(|tool| &tool["name"])
        .collect();
    assert_eq!(newer, ["apply_plan", "log"]);
    let taught = tools[0]["description"].as_str().unwrap();
    assert!(taught.contains("edit_file(path, old_string, new_string"));
    assert!(taught.contains("rename_symbol(path, old, new): Renames"));
}

#[test]
fn every_tool_and_parameter_is_described() {
    fn check(tool: &str, schema: &Value) {
        for (name, param) in schema["properties"].as_object().into_iter().flatten() {
            let about = param["description"].as_str().unwrap();
            assert_ne!(
                about,
                format!("The {name} for {tool}."),
                "this is only the fallback"
            );
            check(tool, &param["items"]);
        }
    }
    let project = Project::new(&[]);
    for kit in ["pure", "read", "edit", "lackpy"] {
        for tool in Server::start(&project, &["--kit", kit]).tools() {
            assert!((1..=2048).contains(&tool["description"].as_str().unwrap().len()));
            assert!(tool["title"].is_string(), "{tool}");
            assert_eq!(
                [&tool["inputSchema"]["type"], &tool["outputSchema"]["type"]],
                ["object"; 2]
            );
            check(tool["name"].as_str().unwrap(), &tool["inputSchema"]);
        }
    }
}

#[test]
fn annotations_are_true() {
    let project = Project::new(&[]);
    let tools = Server::start(&project, &[]).tools();
    for (name, hints) in [
        ("query_program", [true, false, true]),
        ("codebase_search", [true, false, true]),
        ("log", [true, false, true]),
        ("make_dir", [false, false, true]),
        ("append_file", [false, false, false]),
        ("write_file", [false, true, true]),
        ("run_program", [false, true, false]),
        ("undo", [false, true, false]),
    ] {
        let keys = ["readOnlyHint", "destructiveHint", "idempotentHint"];
        assert_eq!(
            keys.map(|key| &named(&tools, name)["annotations"][key]),
            hints.map(Value::from).each_ref(),
            "{name}"
        );
    }
    let readers = Server::start(&project, &["--max-level", "2"]).tools();
    assert!(
        readers
            .iter()
            .all(|tool| tool["annotations"]["readOnlyHint"] == true)
    );
}

#[test]
fn a_kits_own_tool_keeps_its_name_and_its_words() {
    let kit = "name = 'own'\nextends = 'edit'\n[tool.log]\nprogram = 'log.py'\n\
               params = { level = { type = 'str', description = 'How loud.' }, text = { type = 'str' } }\n";
    let project = Project::new(&[("kit.toml", kit), ("log.py", "level + text")]);
    let mut server = Server::start(&project, &["--kit", "kit.toml"]);
    let tools = server.tools();
    let properties = &named(&tools, "log")["inputSchema"]["properties"];
    assert_eq!(
        [
            &properties["level"]["description"],
            &properties["text"]["description"]
        ],
        ["How loud", "The text for log."]
    );
    assert_eq!(
        server.call("log", json!({"level": "a", "text": "b"})).0,
        "ab"
    );
    assert_eq!(server.call("scantpy_log", json!({})).1["result"], json!([]));
}

#[test]
fn a_tool_that_is_not_listed_is_pointed_to() {
    let project = Project::new(&[]);
    let answer = Server::start(&project, &[]).ask("tools/call", json!({"name": "open_reader"}));
    assert!(
        answer["error"]["message"]
            .as_str()
            .unwrap()
            .contains("through run_program")
    );
}
