//! What a mode leaves of a [`Kit`], and how its denials and its terms are worded.
//!
//! A program is checked against all of the kit's tools in every mode, and the gate refuses those that
//! the mode takes away. So a name means the same in each mode, and the refusal is a denial.

use std::fmt::Write;
use std::sync::Arc;

use super::toolbox::{Body, Toolbox};
use super::{Grade, Kit, RunError, Status, prompt};
use crate::base::{Audience, Remedy, suggest};
use crate::kit::KitErrorKind::{Invalid, NotFound};
use crate::kit::{Action, Definition, KitError, KitMode, Signature};
use crate::tools;

/// Marks a tool that a harness adds, which a kit cannot know of when it is loaded.
const HOST_PREFIX: &str = "host:";

/// A kit as it is in one mode.
#[derive(Clone)]
pub(super) struct Narrowed {
    pub definition: Definition,
    pub toolbox: Toolbox,
}

impl Narrowed {
    pub fn of(mode: &KitMode, whole: &Definition, all: &Toolbox) -> Self {
        let mut definition = whole.clone();
        mode.narrow(&mut definition);
        let is_left = |(tool, body): &(&Signature, &Body)| {
            let Some(entries) = &mode.tools else {
                return true;
            };
            let is_meant = |entry: &str| means(entry, tool, body);
            let mut excluded = entries.iter().filter_map(|entry| entry.strip_prefix('!'));
            // As in a scope, exclusions alone start from everything.
            let is_open = !entries.is_empty() && excluded.clone().count() == entries.len();
            (is_open || entries.iter().any(|entry| is_meant(entry))) && !excluded.any(is_meant)
        };
        let left = all.signatures.iter().zip(&all.bodies).filter(is_left);
        let (signatures, bodies) = left.map(|(tool, it)| (tool.clone(), it.clone())).unzip();
        let toolbox = Toolbox {
            signatures: Arc::new(signatures),
            bodies,
        };
        Self {
            definition,
            toolbox,
        }
    }
}

/// Whether an entry of a list of tools stands for this one.
fn means(entry: &str, tool: &Signature, body: &Body) -> bool {
    match body {
        Body::Native(_) => (tools::named(entry).iter()).any(|it| it.signature.name == tool.name),
        Body::Host(_) => entry.strip_prefix(HOST_PREFIX).unwrap_or(entry) == tool.name,
        _ => entry == tool.name,
    }
}

/// Checks the keys that name modes and tools, once every parent and server has added its own.
pub(super) fn validate(kit: &Definition, toolbox: &Toolbox) -> Result<(), KitError> {
    match &kit.mode {
        Some(first) => ensure_known(kit, first).map_err(|why| why.at("in `mode`"))?,
        None if kit.controller.is_some() => {
            return Err(Invalid.because(
                "[controller] needs a mode to start in; add [modes.NAME] tables, and `mode = \"NAME\"` above the first table",
            ));
        }
        None => {}
    }
    let ensure_present = |entry: &str| {
        let mut all = toolbox.signatures.iter().zip(&toolbox.bodies);
        if entry.starts_with(HOST_PREFIX) || all.any(|(tool, body)| means(entry, tool, body)) {
            return Ok(());
        }
        let names = toolbox.signatures.iter();
        let names = names.filter(|tool| !tools::is_companion(tool));
        let hint = suggest::hint(entry, names.map(Signature::name));
        Err(NotFound.because(format!("the kit has no tool `{entry}`; {hint}")))
    };
    for (name, mode) in &kit.modes {
        for entry in mode.tools.iter().flatten() {
            match entry.strip_prefix('!') {
                Some(absent) if tools::names().contains(&absent) => Ok(()),
                excluded => ensure_present(excluded.unwrap_or(entry)),
            }
            .map_err(|why| why.at(format!("[modes.{name}] can only narrow `tools`")))?;
        }
    }
    (kit.test_tools.iter().flatten())
        .try_for_each(|entry| ensure_present(entry))
        .map_err(|why| why.at("in `test_tools`"))
}

pub(super) fn ensure_known(kit: &Definition, mode: &str) -> Result<(), KitError> {
    if kit.modes.contains_key(mode) {
        return Ok(());
    }
    let names = Vec::from_iter(kit.modes.keys().map(String::as_str));
    let rest = match suggest::closest(mode, names.iter().copied()) {
        _ if names.is_empty() => "the kit has no [modes.NAME] table".to_owned(),
        Some(nearest) => format!(
            "did you mean `{nearest}`? The modes are {}",
            names.join(", ")
        ),
        None => format!("the modes are {}", names.join(", ")),
    };
    Err(NotFound.because(format!("there is no mode `{mode}`; {rest}")))
}

impl Kit {
    /// Whether a call of the tool of this name is a test run.
    pub(crate) fn is_test_tool(&self, name: &str) -> bool {
        match &self.definition().test_tools {
            None => name == tools::RUN_TESTS,
            Some(entries) => (entries.iter())
                .any(|entry| entry.strip_prefix(HOST_PREFIX).unwrap_or(entry) == name),
        }
    }

    /// A tool that runs tests, and that a program can call in the kit's mode.
    pub(super) fn test_tool(&self) -> Option<&str> {
        (prompt::taught(self).map(Signature::name)).find(|name| self.is_test_tool(name))
    }

    /// The name and the words of each command tool that a program can call in the kit's mode.
    pub(crate) fn commands(&self) -> impl Iterator<Item = (&str, &[String])> {
        let own = self.definition().own_tools.iter();
        own.filter_map(|tool| match &tool.action {
            Action::Command(command) => Some((tool.signature.name(), command.words.written())),
            _ => None,
        })
        .filter(|(name, _)| prompt::taught(self).any(|tool| tool.name == *name))
    }

    /// Whether the mode takes away this one of the kit's tools.
    pub(super) fn withholds(&self, name: &str) -> bool {
        let is_in = |tools: &Toolbox| tools.signatures.iter().any(|tool| tool.name == name);
        self.mode().is_some() && !is_in(self.toolbox()) && is_in(self.all_tools())
    }

    /// What the mode allows and its strategy, for an agent that was taught the whole kit.
    pub(crate) fn terms(&self) -> String {
        let whole = self.clone().without_mode();
        let writes = self.reach() == 3;
        let told = prompt::taught(&whole).filter(|tool| writes || tool.d < 3);
        let (left, gone): (Vec<&str>, Vec<&str>) = (told.map(Signature::name))
            .partition(|name| prompt::taught(self).any(|tool| tool.name == *name));
        let tools = match (left.len(), gone.len()) {
            (_, 0) => String::new(),
            (0, _) => "You may call no tool.".to_owned(),
            (few, more) if few < more => format!("You may call only: {}.", left.join(", ")),
            _ => format!("You may not call: {}.", gone.join(", ")),
        };
        let parts = [
            if writes { "" } else { "You may not write." },
            &tools,
            &prompt::bounds(self),
            self.definition().strategy.as_deref().unwrap_or_default(),
        ];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(" ")
    }

    fn narrowing(&self) -> Option<(&str, &KitMode)> {
        let name = self.mode()?;
        Some((name, self.definition().modes.get(name)?))
    }

    /// How this kit's user gets into another mode, if they can.
    fn way_to_another_mode(&self) -> Option<String> {
        let has_one = match self.audience() {
            Audience::CommandLine => true,
            Audience::Mcp => self.definition().controller.is_some(),
            Audience::Moved => false,
        };
        let others = Vec::from_iter(self.modes().filter(|name| Some(*name) != self.mode()));
        (has_one && !others.is_empty()).then(|| {
            let way = self.audience().word(&Remedy::OtherMode);
            format!("{way} ({})", others.join(", "))
        })
    }

    /// Has the gate's refusals name the mode, and the way out of it where it may be the cause.
    pub(super) fn name_mode_in(&self, grade: &mut Grade) {
        let Some((name, mode)) = self.narrowing().filter(|_| grade.valid) else {
            return;
        };
        for refusal in grade.diagnostics.iter_mut().filter(|it| it.is_error()) {
            let _ = write!(refusal.message, ", in the mode `{name}`");
            let may_be_the_cause = match &*refusal.code {
                "tool-not-in-mode" => true,
                "level-too-high" => mode.max_level.is_some() && mode.max_level < grade.level,
                "outside-scope" => has_scope(mode),
                _ => false,
            };
            let Some(help) = refusal.help.as_mut().filter(|_| may_be_the_cause) else {
                continue;
            };
            // No flag raises a mode's level, and an agent must not be sent round it with its host's tools.
            let past_the_level = format!(", or {}", self.audience().word(&Remedy::HigherLevel));
            *help = help.replace(&past_the_level, "");
            if let Some(way) = self.way_to_another_mode() {
                let _ = write!(help, "; or {way}");
            }
        }
    }

    /// The same for a denial that comes after the gate.
    pub(super) fn naming_mode(&self, mut error: RunError) -> RunError {
        let Some((name, _)) = self.narrowing().filter(|_| error.status == Status::Denied) else {
            return error;
        };
        let _ = write!(error.message, "; the mode is `{name}`");
        let _ = write!(error.report, "\nnote: the mode is `{name}`");
        if let Some(way) = self.way_to_another_mode() {
            let help = format!("if the mode is the cause, {way}");
            let _ = write!(error.report, "\nhelp: {help}");
            error.advice.push(help);
        }
        error
    }
}

fn has_scope(mode: &KitMode) -> bool {
    !mode.read.is_everything() || !mode.write.is_everything()
}
