//! [`Steering`]: the mode and the coach of one task, which is a session or a conversation over MCP.
//!
//! Each call becomes an [`Observation`]. The [`Controller`] may answer with a switch of mode, and the
//! [`Coach`] with a line of advice.

mod coach;
mod controller;
mod event;
mod observation;

pub use coach::{Coach, Habit, Heed, Remarks};
pub use controller::{Controller, DETOURS, ModeSwitch, Stay, Trigger};
pub use event::Event;
pub use observation::{Activity, Fate, Observation, Symptoms, TestRun, digest};

use super::{Kit, KitError};
use crate::kit::KitErrorKind::Invalid;

/// The state of one task. It holds no kit, since a task's root and tools may change.
#[derive(Debug)]
pub struct Steering {
    controller: Option<Controller>,
    coach: Coach,
    /// What has happened, until someone takes it for a log.
    pub events: Vec<Event>,
}

impl Steering {
    /// Starts in the mode that the kit is in.
    pub fn new(kit: &Kit) -> Self {
        Self::start(Controller::for_any(kit))
    }

    /// Goes on with a stay, if the kit still has its modes. The counts start anew.
    pub fn resume(kit: &Kit, stay: Stay) -> Option<Self> {
        let controller = Controller::for_any(kit)?.resuming(stay);
        (controller.suits(kit)).then(|| Self::start(Some(controller)))
    }

    fn start(controller: Option<Controller>) -> Self {
        let start = Event::transition(None, controller.as_ref().map(Controller::mode));
        Self {
            controller,
            coach: Coach::default(),
            events: Vec::from_iter(start),
        }
    }

    pub fn stay(&self) -> Option<Stay> {
        self.controller.as_ref().map(Controller::stay)
    }

    /// What would close the present stay.
    pub fn end(&self) -> Option<Event> {
        Event::transition(self.mode(), None)
    }

    /// Whether the kit has a use for observations.
    pub fn is_wanted_by(kit: &Kit) -> bool {
        kit.definition().coach || kit.definition().controller.is_some()
    }

    pub fn mode(&self) -> Option<&str> {
        self.controller.as_ref().map(Controller::mode)
    }

    /// The kit, in the task's mode.
    pub fn steer(&self, kit: Kit) -> Kit {
        kit.in_mode(self.mode())
    }

    /// Goes from one kit to another. The mode and its counts stay, unless the new kit was put in another
    /// mode than the old one was, or has other rules.
    pub(super) fn change_kit(&mut self, old: &Kit, new: &Kit) {
        let goes_on = |it: &Controller| old.mode() == new.mode() && it.suits(new);
        let before = self.mode().map(str::to_owned);
        self.controller = (self.controller.take().filter(goes_on)).or(Controller::for_any(new));
        let change = Event::transition(before.as_deref(), self.mode());
        self.events.extend(change);
    }

    /// Counts a call that was made with this kit. It may give a switch, and a line of advice.
    pub fn observe(
        &mut self,
        kit: &Kit,
        call: &Observation,
    ) -> (Option<ModeSwitch>, Option<String>) {
        // A call that began before a switch says nothing about the new mode.
        let controller = (self.controller.as_mut()).filter(|it| Some(it.mode()) == kit.mode());
        let switch = controller.and_then(|controller| controller.observe(call));
        let next = self.steer(kit.clone());
        let remarks = match kit.definition().coach {
            true => self.coach.observe(call, next.test_tool()),
            false => Remarks::default(),
        };
        (self.events).extend(remarks.heeds.into_iter().map(Event::advice));
        (switch.map(|it| self.announce(it, &next)), remarks.advice)
    }

    /// Goes to one of the kit's modes. It gives `None` if the task is in it already.
    pub fn request(
        &mut self,
        kit: &Kit,
        mode: &str,
        reason: &str,
    ) -> Result<Option<ModeSwitch>, KitError> {
        let next = kit.clone().with_mode(mode)?;
        let controller = self.controller.as_mut().ok_or_else(|| {
            Invalid.because("there is no mode to leave; start with a kit that is in one")
        })?;
        let switch = controller.request(mode, reason);
        Ok(switch.map(|it| self.announce(it, &next)))
    }

    /// Notes a switch, and adds the terms of the kit in its new mode.
    fn announce(&mut self, mut switch: ModeSwitch, kit: &Kit) -> ModeSwitch {
        self.events.push(Event::switch(&switch));
        switch.message = format!("{} {}", switch.message, kit.terms())
            .trim_end()
            .to_owned();
        switch
    }
}
