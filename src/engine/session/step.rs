//! [`Step`]: one program's part in a session, from what it reads to the [`Update`] that it leaves.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::names::{Bundle, Entry, Names, Written};
use super::prelude::{ClassText, Home, Prelude};
use super::reach::Reach;
use super::script::{Agenda, Script};
use super::{Session, Update, classes};
use crate::base::{Diagnostic, Source, Span, Value, suggest};
use crate::check::{self, Checked};
use crate::engine::{Kit, RunError};
use crate::runtime::{Carry, Cause, ClassSite, Failure, Kept, Provenance};

const KEPT_KINDS: &str = "a session keeps data, and the functions and plain classes that are bound to a name; make it again in this program";

pub struct Step {
    session: Session,
    /// The mode that it was graded in.
    mode: Option<String>,
    script: Arc<Script>,
    reach: Reach,
    prelude: Prelude,
    agenda: Agenda,
    /// What each name that the program depends on stood for when it was graded.
    seen: Arc<BTreeMap<String, Option<Entry>>>,
}

impl Step {
    /// `params` are the program's own.
    pub fn new(
        session: &Session,
        source: &Source,
        params: &[&str],
        is_fixed: bool,
        kit: &Kit,
    ) -> Result<Self, Vec<Diagnostic>> {
        let limits = kit.limits();
        let module = check::parse(source.text(), super::super::checking::most_tokens(limits))?;
        let (mut script, agenda) = Script::of(source.clone(), &module, is_fixed);
        let names = session.snapshot();
        let reach = Reach::of(&names, &script, &agenda, params);
        script.is_fixed |= reach.is_fixed;
        let mut lost = lost_reads(&names, &reach);
        lost.extend(stranded_classes(&names, &reach, &agenda, params));
        if !lost.is_empty() {
            return Err(lost);
        }
        let (script, mut prelude) = (
            Arc::new(script),
            Prelude::of(&names, &reach, &agenda, params),
        );
        for written in classes::repeatable(&script, &agenda, &names, &reach, params) {
            prelude.classes.push(ClassText {
                start: prelude.text.len() as u32 + written.start,
                inputs: written.inputs().map(|it| it.name.to_string()).collect(),
                written,
            });
        }
        let passengers = prelude.passengers.iter().map(|(name, ..)| name);
        let seen = reach.read.keys().chain(&prelude.bound).chain(passengers);
        let seen = seen.map(|name| (name.clone(), names.get(&**name).cloned()));
        Ok(Self {
            session: session.clone(),
            mode: kit.mode().map(Into::into),
            script,
            agenda,
            seen: Arc::new(seen.collect()),
            reach,
            prelude,
        })
    }

    /// What is checked in place of the program's text. The checked tree's spans refer to it.
    pub fn text(&self) -> String {
        let (mut text, mut from) = (self.prelude.text.clone(), 0);
        let own = self.script.source.text();
        // These do nothing, but may not come after the prelude's use of their names.
        for span in self.agenda.declarations.iter().map(|span| span.range()) {
            text.extend([&own[from..span.start], "pass", &" ".repeat(span.len() - 4)]);
            from = span.end;
        }
        text + &own[from..]
    }

    pub fn is_fixed(&self) -> bool {
        self.script.is_fixed
    }

    /// The parameters that follow the program's own, for the checker and the grader.
    pub fn params(&self) -> &[(String, Value)] {
        &self.prelude.outlines
    }

    /// The attributes of the kept values that the program can reach, for the checker.
    pub fn attributes(&self) -> &[String] {
        &self.prelude.attributes
    }

    /// The text that a span lies in, and the span there.
    pub fn home(&self, span: Span) -> (&Source, Span) {
        match self.prelude.home(span) {
            Home::Program(span) => (&self.script.source, span),
            Home::Prelude(_, Some((script, span))) => (&script.source, span),
            Home::Prelude(piece, None) => (&self.script.source, piece.cause),
        }
    }

    pub fn source(&self) -> &Source {
        &self.script.source
    }

    /// Moves a diagnostic into the program. One about an earlier function marks what leads to that.
    pub fn relocate(&self, found: &mut Diagnostic) {
        if found.code == "unknown-name" {
            let (source, span) = self.home(found.span);
            let names = self.session.names();
            let name = source.text().get(span.range()).unwrap_or_default();
            if let Some(nearest) = suggest::closest(name, names.iter().map(|name| &**name)) {
                *found = found
                    .clone()
                    .with_help(format!("did you mean `{nearest}`?"));
            }
        }
        found.span = match self.prelude.home(found.span) {
            Home::Program(span) => span,
            Home::Prelude(piece, copy) => {
                if copy.is_some() {
                    found.message += &format!(" (in `{}`, from an earlier program)", piece.name);
                }
                piece.cause
            }
        };
    }

    /// Fails if the session has moved on from what the grade was made for.
    pub fn ensure_current(&self) -> Result<(), RunError> {
        super::ensure_mode(&self.session.kit(), self.mode.as_deref())?;
        super::ensure_unchanged(&self.session.snapshot(), &self.seen)
    }

    pub fn carry<'a>(&'a self, checked: &'a Checked) -> Carry<'a> {
        let globals = checked.globals().iter().enumerate();
        let named = globals.map(|(position, &global)| (&*checked.variable(global).name, position));
        // The others are the prelude's parameters, and what `fix` has added.
        let is_authors = |name: &str| self.reach.bound.contains(name) || self.is_loaded(name);
        let positions: foldhash::HashMap<&str, usize> = named.clone().collect();
        let site = |class: &ClassText| {
            let inputs = class.inputs.iter().zip(class.written.inputs());
            let inputs = inputs.map(|(name, read)| Some((*positions.get(&**name)?, read.usage)));
            Some(ClassSite {
                start: class.start,
                inputs: inputs.collect::<Option<_>>()?,
            })
        };
        Carry {
            classes: self.prelude.classes.iter().filter_map(site).collect(),
            groups: self.reach.bundles.iter().map(|it| &it.group).collect(),
            params: &self.prelude.params,
            passengers: &self.prelude.passengers,
            wanted: named.filter(|(name, _)| is_authors(name)).collect(),
            kept: Kept::default(),
        }
    }

    fn is_loaded(&self, name: &str) -> bool {
        matches!(self.seen.get(name), Some(Some(Entry::Value(..))))
    }

    /// Adds the reason to a `NameError` for a name that was not kept.
    pub fn explain(&self, failure: &mut Failure) {
        if let Cause::Raised(raised) = &mut failure.cause
            && raised.class == "NameError"
            && let Some(name) = raised.message.split('\'').nth(1)
            && let Some(Some(Entry::Lost(why))) = self.seen.get(name)
        {
            raised.message += &format!(": the session did not keep it, since it {why}");
            raised.notes.push(KEPT_KINDS.to_owned());
        }
    }

    /// What a successful run changes in the session. If it has no other effects, that can land in any mode.
    pub fn update(&self, kept: Kept, has_effects: bool) -> Result<Arc<Update>, RunError> {
        if kept.is_overfull {
            return Err(super::overfull(&self.session.kit()));
        }
        // The later of these replace the earlier.
        let mut changes = BTreeMap::new();
        let imports = self.agenda.imports.iter();
        changes
            .extend(imports.map(|(name, it)| (name.clone(), Some(Entry::Import(Arc::clone(it))))));
        changes.extend(self.reach.unbound.iter().map(|name| (name.clone(), None)));
        let lost = kept.lost.into_iter();
        changes.extend(lost.map(|(name, why)| (name, Some(Entry::Lost(why.into())))));
        let carried: Vec<_> = (self.reach.bundles.iter().flat_map(|it| &it.functions)).collect();
        for group in kept.groups {
            let functions = group.functions.iter().map(|function| match *function {
                Provenance::Text(start) => self.written(start),
                Provenance::Carried(number) => carried[number].clone(),
            });
            let functions = functions.collect();
            let bundle = self.as_before(Bundle {
                group: Arc::new(group),
                functions,
            });
            changes.extend(
                bundle
                    .entries()
                    .map(|(name, it)| (name.to_owned(), Some(it))),
            );
        }
        changes.retain(|name, entry| self.seen.get(name) != Some(entry));
        let update = Update {
            session: self.session.clone(),
            mode: self.mode.clone().filter(|_| has_effects),
            seen: Arc::clone(&self.seen),
            changes,
        };
        if !update.is_empty() {
            update.applied_to(&self.session.snapshot(), &self.session.kit())?;
        }
        Ok(Arc::new(update))
    }

    fn written(&self, start: u32) -> Option<Written> {
        if let Ok(index) = (self.prelude.classes).binary_search_by_key(&start, |class| class.start)
        {
            return Some(self.prelude.classes[index].written.clone());
        }
        let (script, Span { start, .. }) = match self.prelude.home(Span { start, end: start }) {
            Home::Program(span) => (&self.script, span),
            Home::Prelude(_, copy) => copy?,
        };
        let script = Arc::clone(script);
        (script.definitions.contains_key(&start)).then_some(Written {
            script,
            start,
            ambient: Arc::default(),
        })
    }

    /// A bundle that was only read stays the same one, so that what else has read it is not outdated.
    fn as_before(&self, new: Bundle) -> Arc<Bundle> {
        match self.seen.get(&new.group.members[0].0) {
            Some(Some(Entry::Value(old, _)))
                if old.group.is_like(&new.group) && old.functions == new.functions =>
            {
                Arc::clone(old)
            }
            _ => Arc::new(new),
        }
    }
}

/// A problem for each name that is read, was not kept, and cannot be bound anew.
fn lost_reads(names: &Names, reach: &Reach) -> Vec<Diagnostic> {
    let unbound = reach
        .read
        .iter()
        .filter(|(name, _)| !reach.bound.contains(*name));
    let problems = unbound.filter_map(|(name, &cause)| match names.get(&**name)? {
        Entry::Lost(why) => {
            let message = format!("the session did not keep `{name}`, since it {why}");
            Some(Diagnostic::error("not-kept", cause, message).with_help(KEPT_KINDS))
        }
        _ => None,
    });
    problems.collect()
}

/// A problem for each class that is needed, if a name in its statement would now mean something else.
fn stranded_classes(
    names: &Names,
    reach: &Reach,
    agenda: &Agenda,
    params: &[&str],
) -> Vec<Diagnostic> {
    let has_moved = |(name, import): &(&String, &Option<Arc<str>>)| match names.get(name.as_str()) {
        _ if params.contains(&name.as_str()) => true,
        Some(Entry::Import(statement)) => classes::import_of(name, statement) != **import,
        other => other.is_some() || import.is_some(),
    };
    let mut problems = Vec::new();
    for (bundle, &cause) in reach.bundles.iter().zip(&reach.causes) {
        for (class, _, written) in bundle.classes(names) {
            let is_taken = params.contains(&class) || agenda.imports.contains_key(class);
            let moved = written
                .ambient
                .iter()
                .find(has_moved)
                .map(|(name, _)| &**name);
            if let Some(name) = moved.or(is_taken.then_some(class)) {
                let message = format!(
                    "the session cannot make the class `{class}` again, since `{name}` now stands for something else"
                );
                problems.push(Diagnostic::error("not-kept", cause, message).with_help(KEPT_KINDS));
            }
        }
    }
    problems
}
