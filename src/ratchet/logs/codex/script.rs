//! What an `exec` script calls, as far as its JavaScript shows. Older rollouts tell no more.

use crate::ratchet::logs::ShellTools;

/// The tool that a script stands for: `None` for the shell if it calls that, or else the first
/// tool that it calls, or else `exec` itself.
pub fn main_tool<'a>(script: &'a str, shell_tools: &ShellTools) -> Option<&'a str> {
    let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let called = script.split("tools.").skip(1);
    let mut names = called.filter_map(|rest| rest.split(|c| !is_name(c)).next());
    let uses_shell = names.clone().any(|name| shell_tools.has(name));
    (!uses_shell).then(|| names.find(|name| !name.is_empty()).unwrap_or("exec"))
}

/// The literal `cmd` values of an `exec` script, one a line.
pub fn commands_in_script(script: &str) -> Option<String> {
    let values = script.match_indices("cmd").filter_map(|(at, key)| {
        let rest = script[at + key.len()..].trim_start_matches(['"', '\'', ' ']);
        javascript_string(rest.strip_prefix(':')?.trim_start())
    });
    let commands: Vec<_> = values.take(100).collect();
    (!commands.is_empty()).then(|| commands.join("\n"))
}

/// The value of the string literal that starts `text`.
fn javascript_string(text: &str) -> Option<String> {
    if let Some(Ok(value)) = serde_json::Deserializer::from_str(text).into_iter().next() {
        return Some(value);
    }
    let mut chars = text.chars();
    let quote = chars.next().filter(|c| matches!(c, '"' | '\'' | '`'))?;
    let mut value = String::new();
    loop {
        value.push(match chars.next()? {
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                c => c,
            },
            c if c == quote => return Some(value),
            c => c,
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_taken_out_of_javascript() {
        let script =
            r#"await tools.exec_command({"cmd":"ls \u0061"}); f({ cmd: 'echo \'b\'' }, cmd)"#;
        assert_eq!(commands_in_script(script).unwrap(), "ls a\necho 'b'");
        assert_eq!(commands_in_script("tools.exec_command({cmd: line})"), None);
    }
}
