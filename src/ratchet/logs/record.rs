//! [`Record`]: one line of any format. Its keys tell which reader gets it.

use serde::Deserialize;

use super::batch::Batch;
use super::input::Skip;
use super::json::{Field, Object};
use super::{claude, codex, flat, gemini};

/// The keys of the hosts' records, so that one pass over a line serves them all.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    #[serde(rename = "type")]
    pub kind: Field<'a>,
    pub timestamp: Field<'a>,
    pub content: Field<'a>,
    session_id: Field<'a>,

    // Claude Code's.
    #[serde(rename = "session_id")]
    stream_session_id: Field<'a>,
    uuid: Field<'a>,
    leaf_uuid: Field<'a>,
    message_id: Field<'a>,
    pub subtype: Field<'a>,
    pub cwd: Field<'a>,
    pub message: Object<claude::Message<'a>>,
    pub data: Object<claude::Progress<'a>>,
    pub attachment: Object<claude::Attachment<'a>>,
    pub permission_decision: Object<claude::Decision<'a>>,
    pub tool_call_ended: Field<'a>,

    // Codex's.
    payload: Object<codex::Payload<'a>>,

    // Gemini CLI's.
    id: Field<'a>,
    project_hash: Field<'a>,

    // A flat log's.
    tool: Field<'a>,
    arguments: Field<'a>,
    success: Field<'a>,
}

/// What the readers remember from one line of a piece to the next.
#[derive(Default)]
pub struct Reader {
    rollout: codex::Rollout,
}

impl<'a> Record<'a> {
    /// The session, which Claude Code spells in one way, the other, or both.
    pub fn session(&self) -> Field<'a> {
        self.session_id.or(self.stream_session_id)
    }

    fn is_flat_call(&self) -> bool {
        self.tool.is_present() && self.success.or(self.arguments).is_present()
    }

    /// Its changes to earlier records have keys such as `$set`.
    fn is_geminis(&self, line: &str) -> bool {
        let keys = [self.id, self.kind, self.content];
        let is_message = keys.iter().all(|key| key.is_present()) && !self.session().is_present();
        let first_key = line.trim_start_matches(['{', ' ']);
        is_message || self.project_hash.is_present() || first_key.starts_with("\"$")
    }
}

impl Reader {
    /// Reads one line into the batch. Hosts add kinds of record all the time, so a record is a
    /// host's by the keys that all its kinds share, and one of a new kind is no fault.
    pub fn read(&mut self, line: &str, batch: &mut Batch) -> Result<(), Skip> {
        let record = match serde_json::from_str::<Object<Record>>(line) {
            Ok(record) => record.0.ok_or(Skip::UnknownRecord)?,
            // A prompt that was cut in the middle of a surrogate pair is still JSON.
            Err(_) if serde_json::from_str::<Field>(line).is_ok() => {
                return Err(Skip::UnknownRecord);
            }
            Err(_) => return Err(Skip::BrokenLine),
        };
        let has_kind = record.kind.is_present();
        let claudes_keys = record.session_id.or(record.leaf_uuid).or(record.message_id);
        if record.is_flat_call() {
            flat::read(line, batch)?;
        } else if let Some(payload) = record.payload.0.as_ref().filter(|_| has_kind) {
            self.rollout.read(line, &record, payload, batch);
        } else if record.is_geminis(line) {
            gemini::read(line, batch)?;
        } else if has_kind && (claudes_keys.is_present() || claude::has_own_kind(&record)) {
            claude::read(&record, batch);
        } else {
            // A flat row may have these two keys as well.
            let is_claudes = has_kind && record.uuid.or(record.stream_session_id).is_present();
            return match flat::read(line, batch) {
                Err(Skip::UnknownRecord) if is_claudes => Ok(()),
                read => read,
            };
        }
        Ok(())
    }

    /// Ends the piece.
    pub fn finish(self, batch: &mut Batch) {
        self.rollout.finish(batch);
    }
}

/// Whether a line is part of a session whose records make sense only in their order, as
/// those of Codex and Gemini CLI do.
pub fn needs_order(line: &str) -> bool {
    serde_json::from_str::<Record>(line).is_ok_and(|record| {
        record.payload.0.is_some() || (!record.is_flat_call() && record.is_geminis(line))
    })
}
