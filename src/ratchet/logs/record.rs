//! [`Record`]: one line of any format. Its keys tell which reader gets it.

use serde::Deserialize;

use super::batch::Batch;
use super::input::Skip;
use super::json::{Field, Object};
use super::{claude, codex, flat};

/// The keys of Claude Code's and Codex's records, so that one pass over a line serves both.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub subtype: Field<'a>,
    pub timestamp: Field<'a>,
    pub cwd: Field<'a>,
    #[serde(alias = "session_id")]
    pub session_id: Field<'a>,
    pub message: Object<claude::Message<'a>>,
    pub data: Object<claude::Progress<'a>>,
    pub payload: Object<codex::Payload<'a>>,
}

/// Reads one line into the batch.
pub fn read(line: &str, batch: &mut Batch) -> Result<(), Skip> {
    let record = match serde_json::from_str::<Object<Record>>(line) {
        Ok(record) => record.0.ok_or(Skip::UnknownRecord)?,
        // A prompt that was cut in the middle of a surrogate pair is still JSON.
        Err(_) if serde_json::from_str::<Field>(line).is_ok() => return Err(Skip::UnknownRecord),
        Err(_) => return Err(Skip::BrokenLine),
    };
    let known = match &record.payload.0 {
        Some(payload) => codex::read(&record, payload, batch),
        None => claude::read(&record, batch),
    };
    if known {
        Ok(())
    } else {
        flat::read(line, batch)
    }
}

/// The session that a line opens. Codex names it only on the first line of a file.
pub fn session(line: &str) -> Option<String> {
    let record: Record = serde_json::from_str(line).ok()?;
    let id = record.payload.0?.id;
    (record.kind.text() == "session_meta" && id.is_present()).then(|| id.text().into_owned())
}
