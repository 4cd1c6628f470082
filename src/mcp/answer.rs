//! [`Answer`]: how a call ended. Hosts drop either the text or the structured content, so each has everything.

use rmcp::model::{CallToolResult, ContentBlock};
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::catalog::Action;
use super::place::Place;
use super::shears::{LONG_BYTES, MOST_ITEMS, SHORT_BYTES, Shears};
use crate::base::{Diagnostic, Span};
use crate::engine::steering::{Activity, Fate, Observation, digest};
use crate::engine::{Applied, Change, Grade, Outcome, Program, RunError, Status, summary};
use crate::run_log::Request;

#[derive(Serialize)]
pub struct Answer {
    status: Status,
    result: Json,
    stdout: String,
    stderr: String,
    grade: Option<Grade>,
    files_changed: usize,
    changes: Vec<Change>,
    committed: bool,
    /// The commit that was made or undone.
    commit: Option<u64>,
    /// The id of a dry run's changes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plan: Option<String>,
    /// The root, if it has followed the host.
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<String>,
    diff: String,
    pub warnings: Vec<String>,
    error: Option<RunError>,
    truncated: bool,
    #[serde(skip)]
    telling: Telling,
}

/// What the text needs to know, besides the fields.
#[derive(Default)]
struct Telling {
    /// What a failure has left of the files.
    aftermath: String,
    is_program: bool,
    could_write: bool,
    is_dry: bool,
    is_undo: bool,
}

impl Answer {
    pub fn of_data(result: Json, diff: String, warnings: Vec<String>) -> Self {
        Self {
            status: Status::Ok,
            result,
            stdout: String::new(),
            stderr: String::new(),
            grade: None,
            files_changed: 0,
            changes: Vec::new(),
            committed: false,
            commit: None,
            plan: None,
            root: None,
            diff,
            warnings,
            error: None,
            truncated: false,
            telling: Telling::default(),
        }
    }

    pub fn of_error(error: RunError) -> Self {
        let mut outcome = Outcome::without_program();
        outcome.fail(error);
        Self::of(outcome, false)
    }

    pub fn of_applied(applied: Applied, is_dry: bool) -> Self {
        let mut outcome = Outcome::without_program();
        outcome.land(applied);
        outcome.committed &= !is_dry;
        let mut answer = Self::of(outcome, false);
        (answer.telling.could_write, answer.telling.is_dry) = (true, is_dry);
        answer
    }

    pub fn undoing(mut self) -> Self {
        self.telling.is_undo = true;
        self
    }

    pub fn of_outcome(mut outcome: Outcome, request: Request) -> Self {
        let is_program = request == Request::Program;
        if let Some(error) = outcome.error.as_mut().filter(|_| !is_program) {
            // The caller has never seen the source that the report points at.
            error.report = format!("{}: {}", error.kind, error.message);
            for advice in &error.advice {
                error.report += &format!("\nhelp: {advice}");
            }
        }
        Self::of(outcome, is_program)
    }

    fn of(outcome: Outcome, is_program: bool) -> Self {
        Self {
            telling: Telling {
                aftermath: outcome.aftermath(),
                is_program,
                could_write: outcome.grade.level == Some(3),
                is_dry: outcome.plan().is_some(),
                is_undo: false,
            },
            status: outcome.status,
            stdout: outcome.stdout,
            stderr: outcome.stderr,
            grade: is_program.then_some(outcome.grade),
            changes: outcome.changes,
            committed: outcome.committed,
            commit: outcome.commit,
            error: outcome.error,
            ..Self::of_data(json!(outcome.result), outcome.diff, outcome.warnings)
        }
    }

    /// A call that ran no program, as the controller and the coach see it.
    pub fn observed(&self) -> Observation {
        Observation {
            activity: match self.committed && !self.telling.is_undo {
                true => Activity::Edit,
                false => Activity::Other,
            },
            fate: match self.status {
                Status::Ok => Fate::Succeeded,
                Status::Denied => Fate::Denied,
                _ => Fate::Failed,
            },
            result: digest(self),
            has_undone: self.committed && self.telling.is_undo,
            is_single: self.changes.len() <= 1,
            files: self.changes.iter().map(|it| it.path.clone()).collect(),
            ..Observation::default()
        }
    }

    /// Adds a note to the error, if there is one.
    pub fn advise(&mut self, note: &str) {
        if let Some(error) = &mut self.error {
            error.report += &format!("\nnote: {note}");
        }
    }

    /// Says where the call worked, and within what, if the agent could not assume it.
    pub fn in_place(mut self, place: &Place) -> Self {
        let root = place.kit.root().display();
        self.root = place.has_moved.then(|| root.to_string());
        if self.status == Status::Denied {
            place.curbs.iter().for_each(|curb| self.advise(curb));
        }
        if let Some(doubt) = place.doubt.as_ref().filter(|_| self.error.is_none()) {
            (self.warnings).insert(0, format!("this call worked in {root}; {doubt}"));
        }
        self
    }

    pub fn reply(mut self) -> CallToolResult {
        let verb = match self.telling.is_dry {
            true => "would change",
            false => "changed",
        };
        let changed = (self.telling.could_write).then(|| summary(&self.changes, verb, MOST_ITEMS));
        self.files_changed = self.changes.len();
        self.cut();
        reply(self.text(changed), json!(self), self.status == Status::Ok)
    }

    fn cut(&mut self) {
        let mut shears = Shears::default();
        self.grade.iter_mut().for_each(|grade| shears.grade(grade));
        shears.json(&mut self.result, LONG_BYTES);
        shears.text(&mut self.stdout, LONG_BYTES);
        shears.text(&mut self.stderr, SHORT_BYTES);
        // After a commit the diff is only a receipt.
        let most = if self.committed {
            SHORT_BYTES
        } else {
            LONG_BYTES
        };
        shears.text(&mut self.diff, most);
        shears.list(&mut self.changes, MOST_ITEMS);
        shears.list(&mut self.warnings, MOST_ITEMS / 4);
        for warning in &mut self.warnings {
            shears.text(warning, SHORT_BYTES / 10);
        }
        if let Some(error) = &mut self.error {
            shears.text(&mut error.message, SHORT_BYTES);
            shears.text(&mut error.report, SHORT_BYTES);
        }
        self.truncated = shears.has_cut;
    }

    fn text(&self, changed: Option<String>) -> String {
        let result = match &self.result {
            Json::Null => String::new(),
            value if self.telling.is_program => format!("result: {value}"),
            Json::String(text) => text.clone(),
            value => value.to_string(),
        };
        let mut parts = vec![self.stdout.clone(), self.stderr.clone(), result];
        let warnings = self.warnings.iter();
        parts.extend(warnings.map(|warning| format!("warning: {warning}")));
        // A file's text stays as it is.
        let root = (self.root.as_ref()).filter(|_| changed.is_some() || self.error.is_some());
        parts.extend(root.map(|root| format!("root: {root}")));
        if let Some(error) = &self.error {
            let status = json!(self.status);
            let status = status.as_str().unwrap_or_default();
            parts.push(error.report.clone());
            parts.push(format!("status: {status}; {}", self.telling.aftermath));
        } else {
            let label = if self.telling.is_undo {
                "undo of commit"
            } else {
                "commit"
            };
            parts.extend(changed);
            parts.extend(self.commit.map(|id| format!("{label}: {id}")));
            parts.extend(self.plan.iter().map(|id| format!("plan: {id}")));
            parts.push(self.diff.clone());
        }
        parts.retain(|part| !part.is_empty());
        if parts.is_empty() {
            "ok, with no output".to_owned()
        } else {
            parts.join("\n")
        }
    }
}

/// A rejected program is a sound answer to the question.
pub fn of_grade(program: &Program) -> CallToolResult {
    grade_reply(program.grade().clone(), &program.explain(), true)
}

/// The answer to a call that was not begun, in the shape of the tool's other answers.
pub fn refusal(action: Action, error: RunError) -> CallToolResult {
    if action != Action::Grade {
        return Answer::of_error(error).reply();
    }
    let problem = Diagnostic::error("usage", Span::default(), error.message);
    grade_reply(Grade::invalid(vec![problem]), &error.report, false)
}

fn grade_reply(mut grade: Grade, explanation: &str, is_ok: bool) -> CallToolResult {
    let mut shears = Shears::default();
    shears.grade(&mut grade);
    let mut text = format!("{grade}\n{explanation}").trim_end().to_owned();
    shears.text(&mut text, LONG_BYTES);
    reply(text, json!(grade), is_ok)
}

fn reply(text: String, structured: Json, is_ok: bool) -> CallToolResult {
    let content = vec![ContentBlock::text(text)];
    let mut result = if is_ok {
        CallToolResult::success(content)
    } else {
        CallToolResult::error(content)
    };
    result.structured_content = Some(structured);
    result
}
