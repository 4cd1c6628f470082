//! [`Tasks`]: the mode and the coach of each conversation, and their lines in the run log.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use crate::engine::steering::{ModeSwitch, Observation, Steering};
use crate::engine::{Kit, KitError};
use crate::hosts::ShellCoach;
use crate::run_log::Happening;

/// Beyond these, the conversation that has been idle longest is forgotten.
const MOST_TASKS: usize = 256;

/// The one that was last heard of is last.
#[derive(Default)]
pub struct Tasks(Mutex<Vec<Task>>);

struct Task {
    conversation: String,
    root: PathBuf,
    steering: Steering,
}

/// What an answer says besides its call's result.
#[derive(Default)]
pub struct Guidance {
    /// That of the next call.
    mode: Option<String>,
    switch: Option<ModeSwitch>,
    advice: Option<String>,
}

impl Tasks {
    /// The server's kit, in the mode that the conversation is in.
    pub fn steer(&self, conversation: &str, kit: Kit) -> Kit {
        match kit.mode() {
            Some(_) => self.with(conversation, &kit, |task| task.steering.steer(kit.clone())),
            None => kit,
        }
    }

    /// Counts a call, if there is one to count.
    pub fn observe(&self, conversation: &str, kit: &Kit, call: Option<&Observation>) -> Guidance {
        let Some(call) = call else {
            return Guidance {
                mode: kit.mode().map(Into::into),
                ..Guidance::default()
            };
        };
        let of_the_shell = (kit.definition().coach.then(|| ShellCoach::of(conversation)))
            .flatten()
            .map(|coach| coach.observe(call.tools.clone(), None));
        self.with(conversation, kit, |task| {
            let (switch, mut remarks) = task.steering.observe(kit, call);
            (remarks.heeds).extend(of_the_shell.into_iter().flat_map(|it| it.heeds));
            (remarks.heeds.into_iter()).for_each(|heed| task.log(Happening::advice(heed)));
            task.guide(switch, remarks.advice)
        })
    }

    pub fn request(
        &self,
        conversation: &str,
        kit: &Kit,
        (mode, reason): (&str, &str),
    ) -> Result<Guidance, KitError> {
        self.with(conversation, kit, |task| {
            let switch = task.steering.request(kit, mode, reason)?;
            Ok(task.guide(switch, None))
        })
    }

    /// Ends each conversation's last stay.
    pub fn end(&self) {
        self.lock().drain(..).for_each(Task::end);
    }

    /// The lock is held while the log is written, so its lines are in the order of the switches.
    fn with<T>(&self, conversation: &str, kit: &Kit, work: impl FnOnce(&mut Task) -> T) -> T {
        let mut tasks = self.lock();
        let known = tasks.iter().position(|it| it.conversation == conversation);
        let mut task = known.map_or_else(|| Task::start(conversation, kit), |at| tasks.remove(at));
        kit.root().clone_into(&mut task.root);
        let done = work(&mut task);
        tasks.push(task);
        if tasks.len() > MOST_TASKS {
            tasks.remove(0).end();
        }
        done
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Task>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Task {
    fn start(conversation: &str, kit: &Kit) -> Self {
        let task = Self {
            conversation: conversation.to_owned(),
            root: kit.root().to_owned(),
            steering: Steering::new(kit),
        };
        (kit.mode().into_iter()).for_each(|mode| task.log(Happening::start(mode)));
        task
    }

    fn end(self) {
        (self.steering.mode().into_iter()).for_each(|mode| self.log(Happening::end(mode)));
    }

    fn guide(&self, switch: Option<ModeSwitch>, advice: Option<String>) -> Guidance {
        switch.iter().for_each(|it| self.log(Happening::switch(it)));
        Guidance {
            mode: self.steering.mode().map(Into::into),
            switch,
            advice,
        }
    }

    fn log(&self, what: Happening) {
        what.log(&self.root, &self.conversation);
    }
}

impl Guidance {
    pub fn has_switch(&self) -> bool {
        self.switch.is_some()
    }

    /// Hosts drop either the text or the structured content, so it goes into both.
    pub fn add_to(self, mut reply: CallToolResult) -> CallToolResult {
        let lines = [
            (self.switch.as_ref()).map(|switch| format!("mode: {}", switch.message)),
            (self.advice.as_ref()).map(|advice| format!("advice: {advice}")),
        ];
        if let Some(ContentBlock::Text(block)) = reply.content.last_mut() {
            for line in lines.into_iter().flatten() {
                block.text += &format!("\n{line}");
            }
        }
        let keys = [
            ("mode", json!(self.mode)),
            ("mode_switch", json!(self.switch)),
            ("advice", json!(self.advice)),
        ];
        if let Some(answer) = &mut reply.structured_content {
            for (key, value) in keys.into_iter().filter(|(_, value)| !value.is_null()) {
                answer[key] = value;
            }
        }
        reply
    }
}
