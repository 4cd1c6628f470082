//! The server's tools: its own, and those of the kit that [`direct`] offers.
//!
//! A host puts the whole list before the model, so it is kept under 20 KB for the `edit` kit. That
//! leaves no room to repeat the answer's schema for each tool; the manual has it.

use std::sync::Arc;

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};

use super::arguments::{ApplyArgs, LogArgs, ModeArgs, ProgramArgs, RunArgs, UndoArgs};
use super::{ServeError, direct};
use crate::engine::{Kit, Signature, prompt};
use crate::hosts::Host;

/// Claude Code cuts a description or the instructions at 2 KB.
const MOST_BYTES: usize = 2000;

/// One tool, and what calling it does.
pub struct Entry {
    pub tool: Tool,
    pub action: Action,
    pub nature: Nature,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Run,
    Query,
    Grade,
    Apply,
    Undo,
    Log,
    ChangeMode,
    /// Calls the tool at this index in the [`offered`] kit.
    Direct(usize),
}

/// What a call can do to what was there, and whether a second one does more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    Reads,
    /// It only adds, once.
    Makes,
    /// It only adds, each time.
    Adds,
    /// It may replace or delete, once.
    Sets,
    /// It may replace or delete, each time.
    Changes,
}

impl Entry {
    fn new(
        name: &str,
        title: &str,
        about: &str,
        input: JsonObject,
        kind: (Action, Nature),
    ) -> Self {
        let any_object = JsonObject::from_iter([("type".to_owned(), "object".into())]);
        let tool = Tool::new(name.to_owned(), fit(about.to_owned()), input)
            .with_title(title)
            .with_raw_output_schema(Arc::new(any_object));
        let (action, nature) = kind;
        Self {
            tool,
            action,
            nature,
        }
    }

    /// The tool as it is listed for a host.
    pub fn listed(&self, kit: &Kit, host: Option<Host>) -> Tool {
        let writes = self.nature != Nature::Reads;
        let is_external = match self.action {
            Action::Run => writes && prompt::taught(kit).any(|tool| tool.is_external),
            Action::Direct(tool) => kit.signatures()[tool].is_external,
            _ => false,
        };
        let mut hints = ToolAnnotations::new()
            .read_only(!writes)
            .destructive(matches!(self.nature, Nature::Sets | Nature::Changes))
            .idempotent(!matches!(self.nature, Nature::Adds | Nature::Changes))
            .open_world(is_external);
        // Codex runs a tool that only adds without asking, and the server is outside its sandbox.
        if writes && host == Some(Host::Codex) {
            hints.destructive_hint.take_if(|is_so| !*is_so);
        }
        self.tool.clone().with_annotations(hints)
    }
}

/// The kit that the list describes. Hosts keep the list, and approve a tool for good by its hints. So where
/// the mode can change, the list is that of the whole kit, and the gate holds each call to the mode.
pub fn offered(kit: &Kit) -> Kit {
    match kit.definition().controller {
        Some(_) => kit.clone().without_mode(),
        None => kit.clone(),
    }
}

pub fn entries(kit: &Kit) -> Result<Vec<Entry>, ServeError> {
    let writes = kit.reach() == 3;
    let mut entries = vec![
        Entry::new(
            "run_program",
            "Run a program",
            &teach(kit),
            schema::<RunArgs>(),
            (
                Action::Run,
                if writes {
                    Nature::Changes
                } else {
                    Nature::Reads
                },
            ),
        ),
        Entry::new(
            "query_program",
            "Run a program that reads",
            "As run_program, but a program that could write is refused before it runs.",
            schema::<ProgramArgs>(),
            (Action::Query, Nature::Reads),
        ),
        Entry::new(
            "grade_program",
            "Grade a program",
            "Says what a program could read, write and run, and what is wrong with it, without running it.",
            schema::<ProgramArgs>(),
            (Action::Grade, Nature::Reads),
        ),
    ];
    entries.extend(writes.then(|| {
        Entry::new(
            "undo",
            "Undo a commit",
            "Takes back this conversation's latest commit, or the one named, and keeps later edits. Repeat it to go further back.",
            schema::<UndoArgs>(),
            (Action::Undo, Nature::Changes),
        )
    }));
    entries.extend(kit.definition().controller.map(|_| change_mode(kit)));
    for (index, tool) in kit.signatures().iter().enumerate() {
        let is_taught = prompt::taught(kit).any(|taught| taught.name == tool.name);
        let Some((title, nature)) = direct::offer(kit, tool).filter(|_| is_taught) else {
            continue;
        };
        // Hosts have a web search of their own, and models confuse the two.
        let name = match tool.name() {
            "search" => "codebase_search",
            name => name,
        };
        if entries.iter().any(|entry| entry.tool.name == name) {
            return Err(ServeError::NameTaken(name.to_owned()));
        }
        let (input, kind) = (direct::schema(kit, tool), (Action::Direct(index), nature));
        entries.push(Entry::new(name, title, tool.summary(), input, kind));
    }
    let history = writes.then(|| {
        [
            Entry::new(
                "apply_plan",
                "Apply a dry run",
                "Commits exactly what a dry run showed, or nothing if the files have changed since.",
                schema::<ApplyArgs>(),
                (Action::Apply, Nature::Sets),
            ),
            Entry::new(
                "log",
                "List commits",
                "The commits that undo can take back, newest first. They are scantpy's, not git's.",
                schema::<LogArgs>(),
                (Action::Log, Nature::Reads),
            ),
        ]
    });
    for mut entry in history.into_iter().flatten() {
        // Kits had these names before the server did.
        while entries.iter().any(|old| old.tool.name == entry.tool.name) {
            entry.tool.name = format!("scantpy_{}", entry.tool.name).into();
        }
        entries.push(entry);
    }
    Ok(entries)
}

fn change_mode(kit: &Kit) -> Entry {
    let mut about = "Asks for another mode, which the user may have to approve. A mode bounds every other tool.".to_owned();
    for mode in kit
        .modes()
        .filter_map(|name| kit.clone().with_mode(name).ok())
    {
        let (name, terms) = (mode.mode().unwrap_or_default(), mode.terms());
        about += format!("\n{name}: {terms}").trim_end_matches([':', ' ']);
    }
    let mut input = schema::<ModeArgs>();
    input["properties"]["mode"]["enum"] = kit.modes().collect();
    // It can widen what later calls may destroy, so a host must not take it for harmless.
    let kind = (Action::ChangeMode, Nature::Sets);
    Entry::new("change_mode", "Change the mode", &about, input, kind)
}

pub fn instructions(kit: &Kit) -> String {
    let advice = "For work of several steps on the project's files, send one Python program to run_program, or to \
                  query_program if it only reads, in place of `python -c` or `sed -i` in a shell.";
    let strategy = kit.definition().strategy.as_deref().unwrap_or_default();
    let mode = kit.mode().map(|mode| match kit.definition().controller {
        Some(_) => format!("An answer tells you when the mode changes, and change_mode asks for another. The first is `{mode}`. {}", kit.terms()),
        None => format!("The mode is `{mode}`. {}", kit.terms()),
    });
    let rest = mode.unwrap_or_else(|| format!("{} {strategy}", prompt::bounds(kit)));
    fit(format!("{advice} {}", rest.trim()).trim_end().to_owned())
}

/// The fullest form of the kit's prompt that fits. A tool that is offered directly is described under
/// its own name too, so it is cut first.
fn teach(kit: &Kit) -> String {
    type Form = fn(&Signature) -> String;
    let name: Form = |tool| tool.name().to_owned();
    let short: Form = |tool| {
        let params = tool.params.iter().filter(|param| !param.keyword_only);
        let params: Vec<&str> = params.map(|param| &*param.name).collect();
        format!("{}({})", tool.name, params.join(", "))
    };
    let full: Form = prompt::call;
    let told: Form = |tool| format!("{}: {}", prompt::call(tool), tool.summary());
    let head = format!(
        "{} The last expression is the result. {}",
        prompt::language(kit),
        prompt::bounds(kit)
    );
    let text = |(offered, other): (Form, Form)| {
        let form = |tool| direct::offer(kit, tool).map_or(other, |_| offered)(tool);
        let tools: Vec<String> = prompt::taught(kit).map(form).collect();
        let heading = "Tools, with paths relative to the root:";
        match tools.is_empty() {
            true => head.trim_end().to_owned(),
            false => format!("{}\n{heading}\n{}", head.trim_end(), tools.join("\n")),
        }
    };
    let mut texts = [
        (full, told),
        (short, told),
        (short, full),
        (name, full),
        (name, short),
    ]
    .into_iter()
    .map(text);
    (texts.find(|text| text.len() <= MOST_BYTES)).unwrap_or_else(|| text((name, name)))
}

fn fit(mut text: String) -> String {
    if text.len() > MOST_BYTES {
        text.truncate(text.floor_char_boundary(MOST_BYTES - "...".len()));
        text.push_str("...");
    }
    text
}

/// Not every host follows a `$ref`, or knows Rust's number formats.
fn schema<T: JsonSchema>() -> JsonObject {
    let plain = RecursiveTransform(|schema: &mut Schema| drop(schema.remove("format")));
    let schema = SchemaSettings::draft2020_12()
        .with(|settings| (settings.inline_subschemas, settings.meta_schema) = (true, None))
        .with_transform(plain)
        .into_generator()
        .into_root_schema_for::<T>();
    let mut schema = schema.as_object().cloned().unwrap_or_default();
    schema.retain(|key, _| key != "title" && key != "description");
    schema
}
