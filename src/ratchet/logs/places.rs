//! Where the hosts keep their logs, and which [`files`] a list of paths stands for.

use std::env;
use std::path::{Path, PathBuf};

use super::input::{Input, Skip};
use crate::ratchet::export::SQL_FILE;

/// For each host: the variable that moves its folder, the folder in the home, and the logs' in that.
const HOSTS: [(&str, &str, &str); 3] = [
    ("CLAUDE_CONFIG_DIR", ".claude", "projects"),
    ("CODEX_HOME", ".codex", "sessions"),
    ("GEMINI_CLI_HOME", ".gemini", "tmp"),
];

/// The folders of the hosts' transcripts.
pub fn host_folders() -> Vec<PathBuf> {
    let folder = |&(variable, own, logs): &(&str, &str, &str)| {
        let named = env::var_os(variable).filter(|value| !value.is_empty());
        let folder = match named.map(PathBuf::from) {
            // This one stands for the home.
            Some(home) if variable == "GEMINI_CLI_HOME" => home.join(own),
            Some(folder) => folder,
            None => env::home_dir()?.join(own),
        };
        Some(folder.join(logs))
    };
    HOSTS.iter().filter_map(folder).collect()
}

/// Every file, sorted. A pipe is read only if it is named, since it could block for ever.
pub fn files(paths: &[PathBuf], input: &mut Input) -> Vec<PathBuf> {
    let (mut files, host_folders) = (Vec::new(), host_folders());
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let walk = ignore::WalkBuilder::new(path)
            .standard_filters(false)
            .build();
        for entry in walk {
            match entry {
                Ok(entry) if is_side_file(entry.path(), &host_folders) => {}
                Ok(entry) if is_export_without_rows(entry.path()) => {}
                Ok(entry) if entry.path().is_file() => files.push(entry.into_path()),
                Ok(entry)
                    if entry.path().is_dir()
                        && (entry.depth() == 0 || !entry.path_is_symlink()) => {}
                Ok(entry) => input.skip(Skip::NotALog, 1, entry.path()),
                Err(ignore::Error::WithPath { path, .. }) => {
                    input.skip(Skip::UnreadableFile, 1, &path);
                }
                Err(_) => input.skip(Skip::UnreadableFile, 1, path),
            }
        }
    }
    files.sort();
    files.dedup();
    files
}

/// Whether it is an export's SQL, or a table of it that is empty.
fn is_export_without_rows(path: &Path) -> bool {
    let is_empty = || {
        path.metadata()
            .is_ok_and(|it| it.is_file() && it.len() == 0)
    };
    path.ends_with(SQL_FILE) || (is_empty() && path.with_file_name(SQL_FILE).exists())
}

/// Hosts keep notes, indexes and long results beside their transcripts.
fn is_side_file(path: &Path, host_folders: &[PathBuf]) -> bool {
    let is_hosts = |folder: &Path| {
        let mut usual = HOSTS.iter().map(|(_, own, logs)| Path::new(own).join(logs));
        host_folders.iter().any(|it| it == folder) || usual.any(|it| folder.ends_with(it))
    };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_transcript =
        name.contains(".jsonl") || (name.starts_with("session-") && name.contains(".json"));
    !is_transcript && path.is_file() && path.ancestors().any(is_hosts)
}
