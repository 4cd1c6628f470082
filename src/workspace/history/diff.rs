//! The diffs of the history. Both sides of a file were once in the tree, and may have been written by a
//! wider kit than the reader's. So unlike a plan's diff, these show nothing of a file outside the read scope.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::sync::Arc;

use super::past::{self, Past};
use crate::base::Stop;
use crate::workspace::commit::{CommitError, Home, Result, Watch};
use crate::workspace::node::{Node, Origin, State};
use crate::workspace::plan::{self, Edit};
use crate::workspace::{Plan, Policy};

/// Whether the kit may read a path of the home's.
pub fn is_readable(path: &str, home: &Home, policy: &Policy) -> bool {
    (home.inside(path))
        .is_some_and(|path| policy.check_plain(path, false).is_ok() && policy.may_read(path))
}

pub fn of_commit(past: &Past<'_>, policy: &Policy, watch: &Watch) -> Result<String> {
    let home = past.store.home;
    let mut files = past::files_for(past.store, std::slice::from_ref(past), watch);
    let (mut sides, mut moves) = (BTreeMap::new(), BTreeMap::new());
    let mut unknown = Vec::new();
    for step in &past.journal.steps {
        watch.check()?;
        let (mut old, mut new) = (None, None);
        if is_readable(&step.path, home, policy) {
            (old, new) = (past.old(step, &mut files)?, past.left(step, &mut files)?);
            unknown.extend((old.is_none() || new.is_none()).then_some(&*step.path));
        }
        // Where there is no text to show, only the kind of entry matters.
        let or_shape = |node: Option<Node>, state: &State| {
            node.unwrap_or_else(|| match state.is_dir() {
                true => Node::Dir(None),
                false => Node::Link(String::new()),
            })
        };
        let pair = sides
            .entry(&step.path)
            .or_insert((Node::Absent, Node::Absent));
        if step.before != State::Absent {
            pair.0 = or_shape(old, &step.before);
        }
        if step.after != State::Absent {
            pair.1 = or_shape(new, &step.after);
        }
        moves.extend(step.from.clone().map(|from| (step.path.clone(), from)));
    }
    let edits = sides.into_iter().map(|(path, (before, after))| Edit {
        path: path.clone(),
        before,
        after,
    });
    unknown.sort_unstable();
    of_edits(
        &Vec::from_iter(edits),
        &moves,
        &unknown,
        home,
        policy,
        watch,
    )
}

/// `edits` and `unknown` are sorted by path, which starts from the home.
pub fn of_edits(
    edits: &[Edit],
    moves: &BTreeMap<String, String>,
    unknown: &[&str],
    home: &Home,
    policy: &Policy,
    watch: &Watch,
) -> Result<String> {
    let find =
        |path: &str| Some(&edits[edits.binary_search_by(|edit| (*edit.path).cmp(path)).ok()?]);
    let shapes =
        (edits.iter()).map(|edit| (&*edit.path, (&edit.before).into(), (&edit.after).into()));
    // The deletion of such a source would show all that the hidden file holds.
    let moved_out_of_sight: BTreeSet<&String> = (moves.iter())
        .filter(|(target, _)| !is_readable(target, home, policy))
        .map(|(_, source)| source)
        .collect();
    let (mut shown, mut notes) = (Vec::new(), String::new());
    for change in plan::changes(shapes) {
        let (source, path) = (moves.get(&change.path), home.spell(&change.path));
        let is_hidden = !source
            .into_iter()
            .chain([&change.path])
            .all(|path| is_readable(path, home, policy));
        let why = match find(&change.path) {
            _ if is_hidden => "it is outside the read scope",
            _ if moved_out_of_sight.contains(&change.path) => "it was moved out of the read scope",
            Some(edit) if unknown.binary_search(&&*edit.path).is_err() => {
                let mut edit = Edit {
                    path,
                    ..edit.clone()
                };
                // A file's origin is how a plan knows of a rename.
                if let Node::File(file) = &mut edit.after {
                    file.origin = source.and_then(|source| {
                        let old = find(source)?.before.file()?.origin.as_deref()?;
                        Some(Origin::new(home.spell(source), old.stat, old.body.clone()))
                    });
                }
                shown.push(edit);
                continue;
            }
            _ => "the history does not hold its text",
        };
        let _ = writeln!(
            notes,
            "# {path:?}: {}, and not shown since {why}",
            change.kind
        );
    }
    let plan = Plan::of_edits(Arc::new(policy.clone()), home.disk.afresh(), shown);
    match plan.diff_within(&past::budget_for(&[], watch)) {
        Ok(diff) => Ok(diff + &notes),
        Err(Stop::Cancelled) => Err(CommitError::Cancelled),
        Err(_) => Ok("# not shown, since the diff would take over 1 GiB of memory\n".to_owned()),
    }
}
