//! [`KeptMode`]: the mode of a conversation, in a file.
//!
//! The server writes it. The hook holds shell lines to it, and a server that is started again goes on in it.

use std::path::PathBuf;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use crate::engine::Kit;
use crate::engine::steering::{Stay, Steering};

const VERSION: u32 = 1;

pub struct KeptMode<'a> {
    file: PathBuf,
    /// In the mode that conversations start in.
    kit: &'a Kit,
}

#[derive(Deserialize, Serialize)]
struct Record {
    version: u32,
    /// The server's.
    root: String,
    #[serde(flatten)]
    stay: Stay,
}

impl<'a> KeptMode<'a> {
    /// `None` without a controller, since the mode then never changes. A user who names another
    /// first mode means it, so that is a part of the file's name.
    pub fn of(conversation: &str, kit: &'a Kit) -> Option<Self> {
        kit.definition().controller?;
        let key = serde_json::json!([conversation, kit.name(), kit.mode()]);
        let file = super::conversation_file("modes", &key.to_string())?;
        Some(Self { file, kit })
    }

    /// The kit in the conversation's mode. The hook's root need not be the server's.
    pub fn steer(&self) -> Option<Kit> {
        let mode = self.read()?.stay.mode;
        self.kit.clone().with_mode(&mode).ok()
    }

    /// Goes on where an earlier server of this root stopped.
    pub fn resume(&self) -> Option<Steering> {
        let record = self.read().filter(|it| it.root == self.root())?;
        Steering::resume(self.kit, record.stay)
    }

    pub fn keep(&self, stay: Stay) -> io::Result<()> {
        super::make_room_for(&self.file)?;
        let record = Record {
            version: VERSION,
            root: self.root(),
            stay,
        };
        // The hook may read at any moment.
        let draft = self.file.with_extension(std::process::id().to_string());
        fs::write(&draft, serde_json::to_vec(&record)?)?;
        fs::rename(draft, &self.file)
    }

    fn read(&self) -> Option<Record> {
        let record: Record = serde_json::from_slice(&fs::read(&self.file).ok()?).ok()?;
        (record.version == VERSION).then_some(record)
    }

    fn root(&self) -> String {
        self.kit.root().to_string_lossy().into_owned()
    }
}
