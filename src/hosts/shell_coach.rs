//! [`ShellCoach`]: the coach of a conversation's shell lines, in a file.
//!
//! Only the hook sees a shell line, and it is a new process for each. Only the server sees the call that
//! follows the advice. So both feed the one coach.

use std::path::PathBuf;
use std::{fs, io};

use crate::engine::steering::{Coach, Observation, Remarks};
use crate::sys;

/// It has a file from its first advice on.
pub struct ShellCoach(PathBuf);

impl ShellCoach {
    pub fn of(conversation: &str) -> Option<Self> {
        super::conversation_file("coach", conversation).map(Self)
    }

    /// Counts a call of these tools of the kit, or a shell line that one of them replaces.
    pub fn observe(&self, tools: Vec<String>, replaced_by: Option<String>) -> Remarks {
        let call = Observation {
            tools,
            replaced_by,
            ..Observation::default()
        };
        // Without its memory it would nag, so it says nothing.
        self.update(&call).unwrap_or_default()
    }

    fn update(&self, call: &Observation) -> io::Result<Remarks> {
        if !self.0.exists() {
            if call.replaced_by.is_none() {
                return Ok(Remarks::default());
            }
            super::make_room_for(&self.0)?;
        }
        let file = sys::open_log(&self.0)?;
        file.lock()?;
        let mut coach: Coach = serde_json::from_slice(&fs::read(&self.0)?).unwrap_or_default();
        let remarks = coach.observe(call, None);
        fs::write(&self.0, serde_json::to_vec(&coach)?)?;
        Ok(remarks)
    }
}
