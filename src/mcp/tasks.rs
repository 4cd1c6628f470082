//! [`Tasks`]: the mode and the coach of each conversation, and their lines in the run log.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::json;

use crate::engine::steering::{Event, ModeSwitch, Observation, Steering};
use crate::engine::{Kit, KitError};
use crate::hosts::{KeptMode, ShellCoach};
use crate::run_log::log_event;

/// Beyond these, the conversation that has been idle longest loses its counts.
const MOST_TASKS: usize = 256;

pub struct Tasks {
    /// As the server was started with it.
    kit: Kit,
    /// The one that was last heard of is last.
    tasks: Mutex<Vec<Task>>,
}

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
    pub fn new(kit: Kit) -> Self {
        let tasks = Mutex::default();
        Self { kit, tasks }
    }

    /// The kit of a call, in the mode that the conversation is in.
    pub fn steer(&self, conversation: &str, kit: Kit) -> Kit {
        match kit.mode() {
            Some(_) => self.with(conversation, &kit, |steering| steering.steer(kit.clone())),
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
        if let Some(Some(coach)) = kit.definition().coach.then(|| ShellCoach::of(conversation)) {
            for heed in coach.observe(call.tools.clone(), None).heeds {
                log_event(kit.root(), conversation, &Event::advice(heed));
            }
        }
        self.with(conversation, kit, |steering| {
            let (switch, advice) = steering.observe(kit, call);
            Guidance::of(steering, switch, advice)
        })
    }

    pub fn request(
        &self,
        conversation: &str,
        kit: &Kit,
        (mode, reason): (&str, &str),
    ) -> Result<Guidance, KitError> {
        self.with(conversation, kit, |steering| {
            let switch = steering.request(kit, mode, reason)?;
            Ok(Guidance::of(steering, switch, None))
        })
    }

    /// Ends each conversation's last stay.
    pub fn end(&self) {
        self.lock().drain(..).for_each(Task::end);
    }

    /// The lock is held while the files are written, so they follow the order of the switches.
    fn with<T>(&self, conversation: &str, kit: &Kit, work: impl FnOnce(&mut Steering) -> T) -> T {
        let mut tasks = self.lock();
        let kept = KeptMode::of(conversation, &self.kit);
        let known = tasks.iter().position(|it| it.conversation == conversation);
        let known = known.map(|at| tasks.remove(at).steering);
        let before = known.as_ref().and_then(Steering::stay);
        let mut steering =
            (known.or_else(|| kept.as_ref()?.resume())).unwrap_or_else(|| Steering::new(&self.kit));
        let done = work(&mut steering);
        let changed = steering.stay().filter(|now| Some(now) != before.as_ref());
        if let Some((kept, stay)) = kept.zip(changed) {
            // This server holds to the mode all the same.
            let _ = kept.keep(stay);
        }
        for event in steering.events.drain(..) {
            log_event(kit.root(), conversation, &event);
        }
        tasks.push(Task {
            conversation: conversation.to_owned(),
            root: kit.root().to_owned(),
            steering,
        });
        if tasks.len() > MOST_TASKS {
            tasks.remove(0).end();
        }
        done
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Task>> {
        self.tasks.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Task {
    fn end(self) {
        if let Some(event) = self.steering.end() {
            log_event(&self.root, &self.conversation, &event);
        }
    }
}

impl Guidance {
    fn of(steering: &Steering, switch: Option<ModeSwitch>, advice: Option<String>) -> Self {
        Self {
            mode: steering.mode().map(Into::into),
            switch,
            advice,
        }
    }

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
