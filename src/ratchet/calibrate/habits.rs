//! [`Habits`]: how one model works, counted over its tasks.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde::Serialize;

use crate::engine::Kit;
use crate::engine::steering::Activity;
use crate::ratchet::Error;
use crate::ratchet::deed::Deed;
use crate::ratchet::tables::{Call, Tables};

/// A task reads widely if it makes this many different reads and searches before its first edit.
pub const WIDE_READING: usize = 4;
/// A task edits in batches if it makes this many edits between two test runs, on average.
pub const BATCH_OF_EDITS: u64 = 3;
/// The tools that take many files at once.
pub const BATCH_TOOLS: [&str; 2] = ["file_read_batch", "file_edit_batch"];

/// The counts behind a kit.
#[derive(Default, Serialize)]
pub struct Habits {
    /// The tasks in which the model made a call.
    pub tasks: u64,
    /// Its calls.
    pub calls: u64,
    /// Those that read files, and changed none.
    pub reads: u64,
    /// Those that only searched.
    pub searches: u64,
    /// Those that changed files, or tried to.
    pub edits: u64,
    /// Those that ran tests.
    pub test_runs: u64,
    /// Those that failed for the way in which they were written.
    pub wrong_calls: u64,
    /// Those that used a batch tool.
    pub batch_calls: u64,
    /// The tasks with an edit. The next four counts are among these.
    pub editing_tasks: u64,
    /// The first edit came before any test run, or after at most one read.
    pub hasty_tasks: u64,
    /// See [`WIDE_READING`].
    pub wide_reading_tasks: u64,
    /// See [`BATCH_OF_EDITS`].
    pub batching_tasks: u64,
    /// Either of those two.
    pub thorough_tasks: u64,
    /// The calls that each built-in tool made, or could have.
    pub tool_uses: BTreeMap<&'static str, u64>,
}

/// The course of one task so far.
#[derive(Default)]
struct Course {
    /// The fingerprints of the reads and searches before the first edit.
    looks: HashSet<u64>,
    first_reads: u64,
    has_edited: bool,
    is_hasty: bool,
    /// The edits since the last test run, once there was one.
    untested: Option<u64>,
    /// The stretches between two test runs that have edits, and those edits.
    stretches: u64,
    tested_edits: u64,
}

impl Habits {
    /// Counts the model's calls in one task, in their order.
    pub fn add_task(&mut self, calls: &[&Call], tables: &Tables, kit: &Kit) -> Result<(), Error> {
        let mut course = Course::default();
        for call in calls {
            let deed = Deed::of(call, tables, kit);
            self.add_call(&deed);
            self.wrong_calls += u64::from(deed.is_wrong(call, tables)?);
            course.follow(call, &deed);
        }
        self.tasks += 1;
        if course.has_edited {
            let reads_widely = course.looks.len() >= WIDE_READING;
            let batches =
                course.stretches > 0 && course.tested_edits >= BATCH_OF_EDITS * course.stretches;
            self.editing_tasks += 1;
            self.hasty_tasks += u64::from(course.is_hasty);
            self.wide_reading_tasks += u64::from(reads_widely);
            self.batching_tasks += u64::from(batches);
            self.thorough_tasks += u64::from(reads_widely || batches);
        }
        Ok(())
    }

    fn add_call(&mut self, deed: &Deed) {
        self.calls += 1;
        match deed.activity {
            Activity::Read => self.reads += 1,
            Activity::Search => self.searches += 1,
            Activity::Edit => self.edits += 1,
            Activity::Other => {}
        }
        self.test_runs += u64::from(deed.runs_tests);
        self.batch_calls += u64::from(deed.tools.iter().any(|tool| BATCH_TOOLS.contains(tool)));
        for tool in &deed.tools {
            *self.tool_uses.entry(tool).or_default() += 1;
        }
    }
}

impl Course {
    /// A call that edits and tests is taken to do so in that order.
    fn follow(&mut self, call: &Call, deed: &Deed) {
        match deed.activity {
            Activity::Read | Activity::Search if !self.has_edited => {
                let is_new = self.looks.insert(call.fingerprint);
                self.first_reads += u64::from(is_new && deed.activity == Activity::Read);
            }
            Activity::Edit => {
                if !self.has_edited {
                    self.is_hasty = self.untested.is_none() || self.first_reads <= 1;
                }
                self.has_edited = true;
                // Three tries at one edit are no batch.
                if let Some(edits) = &mut self.untested {
                    *edits += u64::from(call.success() == Some(true) || deed.runs_tests);
                }
            }
            _ => {}
        }
        if deed.runs_tests
            && let Some(edits @ 1..) = self.untested.replace(0)
        {
            self.stretches += 1;
            self.tested_edits += edits;
        }
    }
}
