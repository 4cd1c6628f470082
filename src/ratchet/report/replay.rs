//! [`Rehearsal`]: what a kit's controller would have done in the logged tasks.
//!
//! Each task's calls go through the server's own [`Controller`]. The agent saw no switch, so what
//! follows the first one is what it did unsteered.

use std::collections::BTreeMap;

use serde::Serialize;

use super::sheet::{Sheet, or_dash};
use crate::engine::Kit;
use crate::engine::steering::{Activity, Controller, Fate, Observation, TestRun};
use crate::ratchet::Error;
use crate::ratchet::deed::Deed;
use crate::ratchet::tables::{Call, Ending, Tables, share};
use crate::ratchet::terminal::{count, one_line, percent_or_dash};
use crate::ratchet::time::Time;
use crate::run_log::Run;

/// The terminal and the page list this many switches.
const SHOWN_SWITCHES: usize = 20;

/// The replay of one kit.
#[derive(Default, Serialize)]
pub struct Rehearsal {
    kit: String,
    tasks: u64,
    /// Those with a switch.
    switched_tasks: u64,
    /// Those that the controller counts: not the cancelled or unanswered ones, nor waits.
    calls: u64,
    /// Those of them whose results the logs do not hold, so that none counts as a repeat.
    unknown_results: u64,
    modes: BTreeMap<String, Stay>,
    /// In the order of time.
    switches: Vec<Switch>,
}

/// What fell into one mode.
#[derive(Default, Serialize)]
struct Stay {
    calls: u64,
    /// Edits that succeeded, though the mode allows no write.
    refused_edits: u64,
}

#[derive(Serialize)]
struct Switch {
    transitioned_at: Option<Time>,
    task_id: String,
    /// The call that caused it, from 1 among all of its task's.
    call: usize,
    from_mode: String,
    to_mode: String,
    triggered_by: &'static str,
    reason: String,
}

impl Rehearsal {
    /// Replays every task from the kit's first mode.
    pub fn of(tables: &Tables, kit: &Kit) -> Result<Rehearsal, Error> {
        let fresh =
            Controller::of(kit).ok_or_else(|| Error::NoController(kit.name().to_owned()))?;
        let mut read_only = Vec::new();
        for mode in kit.modes() {
            let narrowed = kit.clone().with_mode(mode)?;
            if narrowed.reach() < 3 || !narrowed.definition().write.may_allow_under(".") {
                read_only.push(mode);
            }
        }
        let mut all = Rehearsal {
            kit: kit.name().to_owned(),
            ..Rehearsal::default()
        };
        for calls in tables.tasks() {
            let (mut controller, earlier) = (fresh.clone(), all.switches.len());
            for (number, call) in (1..).zip(calls) {
                let Some(seen) = observation(call, number, tables, kit) else {
                    continue;
                };
                let mode = controller.mode();
                let has_edited = seen.activity == Activity::Edit && seen.fate == Fate::Succeeded;
                let stay = all.modes.entry(mode.to_owned()).or_default();
                stay.calls += 1;
                stay.refused_edits += u64::from(has_edited && read_only.contains(&mode));
                all.calls += 1;
                all.unknown_results += u64::from(call.result == 0);
                all.switches
                    .extend(controller.observe(&seen).map(|switch| Switch {
                        transitioned_at: call.at,
                        task_id: tables.names.get(call.task).to_owned(),
                        call: number,
                        from_mode: switch.from_mode,
                        to_mode: switch.to_mode,
                        triggered_by: switch.triggered_by.name(),
                        reason: switch.reason,
                    }));
            }
            all.tasks += 1;
            all.switched_tasks += u64::from(all.switches.len() > earlier);
        }
        all.switches.sort_by(|a, b| {
            (a.transitioned_at, &a.task_id, a.call).cmp(&(b.transitioned_at, &b.task_id, b.call))
        });
        Ok(all)
    }

    /// The calls in each mode, and the latest switches.
    pub fn sheets(&self) -> Vec<Sheet> {
        let times = count(self.switches.len() as u64, "time");
        let tasks = count(self.tasks, "task");
        let stay = |(mode, stay): (&String, &Stay)| {
            vec![
                one_line(mode, 40),
                stay.calls.to_string(),
                percent_or_dash(share(stay.calls, self.calls)),
                stay.refused_edits.to_string(),
            ]
        };
        let switch = |switch: &Switch| {
            vec![
                or_dash(
                    switch
                        .transitioned_at
                        .map(|at| at.to_string()[..16].replace('T', " ")),
                ),
                format!("{}, call {}", one_line(&switch.task_id, 13), switch.call),
                one_line(&switch.from_mode, 40),
                one_line(&switch.to_mode, 40),
                one_line(&switch.reason, 80),
            ]
        };
        let unknown = match self.unknown_results {
            0 => String::new(),
            calls => format!(
                " It cannot see repeats in {}, for want of whole results.",
                count(calls, "call")
            ),
        };
        let hidden = self.switches.len().saturating_sub(SHOWN_SWITCHES);
        let mut sheets = vec![
            Sheet::new(
                format!("Replay of the kit \"{}\"", one_line(&self.kit, 40)),
                (&["mode"], &["calls", "share", "edits it would refuse"]),
                self.modes.iter().map(stay),
            )
            .noting(format!(
                "Its controller would have switched {times}, in {} of {tasks}.{unknown}",
                self.switched_tasks
            )),
            Sheet::new(
                "Switches in the replay",
                (&["time", "task", "from", "to", "because"], &[]),
                self.switches[hidden..].iter().map(switch),
            )
            .noting(match hidden {
                0 => String::new(),
                _ => format!("The last {SHOWN_SWITCHES}. `--json` lists all."),
            }),
        ];
        sheets.truncate(if self.switches.is_empty() { 1 } else { 2 });
        sheets
    }
}

/// A call as the server would have seen it, unless it says nothing about the agent.
fn observation(call: &Call, number: usize, tables: &Tables, kit: &Kit) -> Option<Observation> {
    let fate = match call.ending {
        Ending::Succeeded => Fate::Succeeded,
        Ending::Failed => Fate::Failed,
        Ending::Denied => Fate::Denied,
        Ending::TimedOut => Fate::TimedOut,
        Ending::Unanswered | Ending::Rejected | Ending::Cancelled => return None,
    };
    let deed = Some(Deed::of(call, tables, kit)).filter(|deed| !deed.waits)?;
    let tests = match (logged_tests(call, tables), fate) {
        _ if !deed.runs_tests => None,
        (Some(true), _) => Some(TestRun::Passed),
        (Some(false), _) | (None, Fate::Failed) => Some(TestRun::Failed),
        // A kit's test tool succeeds by telling that the tests failed.
        (None, Fate::Succeeded) if deed.runs_commands || !call.may_run_scantpy => {
            Some(TestRun::Passed)
        }
        (None, _) => None,
    };
    Some(Observation {
        activity: match fate {
            Fate::Failed if deed.runs_commands => Activity::Other,
            _ => deed.activity,
        },
        fate,
        tests,
        request: call.fingerprint,
        // A result that is not known is like no other.
        result: match call.result {
            0 => number as u64,
            known => known,
        },
        has_undone: deed.restores && fate == Fate::Succeeded,
        ..Observation::default()
    })
}

/// Whether the tests passed, by the line that a call left in the run log.
fn logged_tests(call: &Call, tables: &Tables) -> Option<bool> {
    let start = call.at.filter(|_| call.may_run_scantpy)?;
    let (runs, end) = (
        &tables.rows.runs,
        start.millis() + i64::from(call.duration_ms),
    );
    let later = &runs[runs.partition_point(|run| run.at() < Some(start))..];
    let session = |run: &Run| tables.names.find(run.task_id.as_deref()?);
    (later.iter())
        .take_while(|run| run.at().is_some_and(|at| at.millis() <= end))
        .filter(|run| session(run).is_none_or(|task| task == call.task))
        .find_map(|run| run.tests_passed)
}
