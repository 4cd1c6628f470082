//! `[modes.NAME]` and `[controller]`: how a mode narrows a kit, and the counts at which the mode changes.
//! The doc comments of the tables become the JSON Schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::KitErrorKind::{Invalid, Name};
use super::definition::{scope, set, strategy};
use super::{Definition, KitError, pin};
use crate::base::glob::Scope;

/// What a kit is narrowed to in one mode. It never gains anything.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModeTable {
    /// Those of the kit's tools that are left. A leading `!` excludes.
    pub tools: Option<Vec<String>>,
    /// Globs of what may still be read. A leading `!` excludes.
    pub read: Option<Vec<String>>,
    /// Globs of what may still be written. A leading `!` excludes.
    pub write: Option<Vec<String>>,
    /// The highest level that may run, from 0 to 3.
    pub max_level: Option<u8>,
    /// `none`, `principle`, or a sentence of your own, in place of the kit's.
    pub strategy: Option<String>,
}

/// One of a kit's modes.
#[derive(Clone, Debug, Default)]
pub struct KitMode {
    /// As they are written. Without a list, all of the kit's are left.
    pub tools: Option<Vec<String>>,
    pub read: Scope,
    pub write: Scope,
    pub max_level: Option<u8>,
    strategy: Option<String>,
    /// Its table, as the kit and its parents spell it.
    pub written: toml::Table,
}

impl KitMode {
    pub(super) fn extend(&mut self, name: &str, table: ModeTable) -> Result<(), KitError> {
        let is_plain = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
        if name.is_empty() || !name.chars().all(is_plain) {
            return Err(Name.because("name a mode with letters, digits, `_` and `-`"));
        }
        ensure_level(table.max_level)?;
        self.written.extend(pin::table(&table));
        set(&mut self.tools, table.tools.map(Some));
        set(&mut self.read, scope("read", table.read)?);
        set(&mut self.write, scope("write", table.write)?);
        set(&mut self.max_level, table.max_level.map(Some));
        set(&mut self.strategy, table.strategy.map(Some));
        Ok(())
    }

    /// Narrows all but the tools, whose names only the engine can resolve.
    pub fn narrow(&self, kit: &mut Definition) {
        kit.read.restrict(self.read.clone());
        kit.write.restrict(self.write.clone());
        kit.max_level = kit.max_level.min(self.max_level.unwrap_or(u8::MAX));
        set(&mut kit.strategy, self.strategy.as_deref().map(strategy));
    }
}

pub(super) fn ensure_level(level: Option<u8>) -> Result<(), KitError> {
    match level {
        Some(level @ 4..) => {
            Err(Invalid.because(format!("`max_level` is {level}, but levels go from 0 to 3")))
        }
        _ => Ok(()),
    }
}

/// Has the MCP server and a session switch modes. A count of 0 turns its rule off.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ControllerTable {
    /// This many failed edits or failed test runs in a row lead to `debug`.
    pub failures: Option<usize>,
    /// The same call with the same result, this many times, leads to `plan`.
    pub repeats: Option<usize>,
    /// How many of the latest calls `repeats` are counted in.
    pub repeat_window: Option<usize>,
    /// More than this share of denials, from 0 to 1, leads to `plan`.
    pub denial_share: Option<f64>,
    /// How many of the latest calls that is a share of.
    pub denial_window: Option<usize>,
    /// This many timeouts lead to `plan`.
    pub timeouts: Option<usize>,
    /// How many of the latest calls `timeouts` are counted in.
    pub timeout_window: Option<usize>,
    /// This many calls in `debug` or `plan` lead back to the mode that was left.
    pub max_stay: Option<usize>,
    /// How many calls after a switch cannot cause another.
    pub cooldown: Option<usize>,
}

/// A [`ControllerTable`] with every key filled in. The default has every rule off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Thresholds {
    pub failures: usize,
    pub repeats: usize,
    pub repeat_window: usize,
    pub denial_share: f64,
    pub denial_window: usize,
    pub timeouts: usize,
    pub timeout_window: usize,
    pub max_stay: usize,
    pub cooldown: usize,
}

/// Each call is compared with all in the window.
const WIDEST_WINDOW: usize = 1000;

impl Thresholds {
    pub(super) const USUAL: Self = Self {
        failures: 3,
        repeats: 3,
        repeat_window: 20,
        denial_share: 0.3,
        denial_window: 20,
        timeouts: 3,
        timeout_window: 10,
        max_stay: 20,
        cooldown: 5,
    };

    pub(super) fn extend(&mut self, table: &ControllerTable) -> Result<(), KitError> {
        set(&mut self.failures, table.failures);
        set(&mut self.repeats, table.repeats);
        set(&mut self.repeat_window, table.repeat_window);
        set(&mut self.denial_share, table.denial_share);
        set(&mut self.denial_window, table.denial_window);
        set(&mut self.timeouts, table.timeouts);
        set(&mut self.timeout_window, table.timeout_window);
        set(&mut self.max_stay, table.max_stay);
        set(&mut self.cooldown, table.cooldown);
        self.fault().map_or(Ok(()), |why| Err(Invalid.because(why)))
    }

    fn fault(&self) -> Option<String> {
        if !(0.0..=1.0).contains(&self.denial_share) {
            let share = self.denial_share;
            return Some(format!(
                "`denial_share` is {share}, but a share goes from 0 to 1; write 0.3 for 30%"
            ));
        }
        if self.repeats == 1 {
            return Some("`repeats` is 1, which every call reaches; write 2 or more, or 0 to turn the rule off".into());
        }
        let windows = [
            ("repeat_window", self.repeat_window, self.repeats),
            ("denial_window", self.denial_window, 0),
            ("timeout_window", self.timeout_window, self.timeouts),
        ];
        windows.into_iter().find_map(|(key, calls, least)| {
            (calls != 0 && !(least..=WIDEST_WINDOW).contains(&calls)).then(|| {
                format!("`{key}` is {calls}; it must be from {least}, which is counted in it, to {WIDEST_WINDOW}")
            })
        })
    }

    /// How many of the latest calls the rules look at.
    pub fn window(&self) -> usize {
        (self.repeat_window.max(self.denial_window)).max(self.timeout_window)
    }
}
