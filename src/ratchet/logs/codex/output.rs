//! [`Progress`]: what the text of an output says of its call.

use crate::ratchet::tables::Ending;

/// How far a call has come.
#[derive(Debug, PartialEq, Eq)]
pub enum Progress {
    /// It goes on, under this handle. Its end is in the output of a later call, which polls it.
    Running(String),
    /// It is over.
    Ended(Ending),
}

/// The handle of a process or of a script, in one namespace.
pub fn handle(kind: &str, id: &str) -> String {
    format!("{kind} {id}")
}

/// An output without the header, whose times differ from call to call.
pub fn body(output: &str) -> &str {
    output.split_once("Output:").map_or(output, |(_, it)| it)
}

/// Whether a poll's output is about what it polled, and not about the poll itself.
pub fn tells_of_an_end(output: &str) -> bool {
    let header = output.split("Output:").next().unwrap_or_default();
    header.starts_with("Script ") || header.contains("Process exited with code")
}

/// Judges an output by Codex's own header, since what a command printed can say anything.
pub fn judge(output: &str) -> Progress {
    let is_json = output.starts_with('{');
    let header = match output.split_once("Output:") {
        Some((header, _)) if !is_json => header,
        _ => output,
    };
    for (kind, label) in [
        ("session", "Process running with session ID "),
        ("cell", "Script running with cell ID "),
    ] {
        if let Some(id) = header.lines().find_map(|line| line.strip_prefix(label)) {
            return Progress::Running(handle(kind, id.trim()));
        }
    }
    // A script's output is made of the results of the commands that it ran.
    let results = if header.starts_with("Script ") {
        output
    } else {
        header
    };
    let labels = ["Process exited with code", "Exit code:", "\"exit_code\":"];
    let mut codes = labels.iter().flat_map(|label| results.split(label).skip(1));
    let is_nonzero = |code: &str| {
        code.trim_start()
            .starts_with(|c| matches!(c, '1'..='9' | '-'))
    };
    let own_words = if is_json { "" } else { header };
    let mut opening = own_words.split_whitespace().take(3);
    let is_refused =
        opening.any(|word| matches!(word.trim_end_matches(':'), "failed" | "rejected"));
    let is_stop = |line: &str| line.starts_with("aborted") || line == "Script terminated";
    Progress::Ended(match codes.find(|code| is_nonzero(code)) {
        Some(code)
            if code.trim_start().starts_with("124") && output.contains("timed out after") =>
        {
            Ending::TimedOut
        }
        Some(_) => Ending::Failed,
        None if own_words.lines().take(2).any(is_stop) => Ending::Cancelled,
        None if is_refused || own_words.starts_with("unsupported ") => refusal(own_words),
        None => Ending::Succeeded,
    })
}

/// The ending of a call that Codex did not run, by its reason.
pub fn refusal(reason: &str) -> Ending {
    let has = |words| reason.contains(words);
    if (has("rejected by user") && !has("approval settings")) || has("user rejected") {
        Ending::Rejected
    } else if has("Rejected(") || has("rejected:") || has("approval settings") {
        Ending::Denied
    } else if has("call cancelled") || has("user cancelled") {
        Ending::Cancelled
    } else {
        Ending::Failed
    }
}
