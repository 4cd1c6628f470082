//! The paths in what a tool returns, worked out from its declaration.

use super::heap::Kind;
use super::loss::Sort;
use super::tools::{Bound, Place, Reached};
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::base::glob::Glob;
use crate::grade::text::{Makeup, Text, Texts, paths, python_glob};
use crate::kit::{Reach, Returns, Touch};

impl Flow<'_> {
    /// The paths of some places, spelt relative to the root.
    fn normalised(&mut self, reached: &[Reached], at: At) -> Value {
        let spell = |reached: &Reached| match &reached.place {
            Place::Lost(loss) => loss.giving(Sort::Text),
            Place::Matching(glob) => strings(Text::matching(glob), at),
            Place::Everything | Place::Rooted(_) => at.input(),
            Place::Named(path, _) => strings(path.normalised(self.root), at),
        };
        let paths: Vec<Value> = reached.iter().map(spell).collect();
        self.heap.bounded(
            paths.iter().flat_map(Value::atoms).cloned().collect(),
            at.span,
        )
    }

    /// The paths at and below some places, spelt relative to the root.
    fn below(&mut self, reached: &[Reached], at: At) -> Value {
        let (root, cwd) = (self.root, self.cwd);
        let spell = |reached: &Reached| {
            let globs = match &reached.place {
                Place::Lost(loss) => return loss.giving(Sort::Text),
                Place::Named(path, _) => path.subtree(root),
                // What is beside the current folder has an absolute path.
                _ => Some(
                    [Glob::everything()]
                        .into_iter()
                        .chain(cwd.map(|_| Glob::literal("/").with_descendants()))
                        .collect(),
                ),
            };
            let texts = globs
                .and_then(|globs| globs.iter().map(Text::matching).collect::<Option<Vec<_>>>());
            strings(texts.map(|texts| texts.concat()), at)
        };
        self.heap
            .bounded(reached.iter().map(spell).collect(), at.span)
    }

    pub(super) fn tool_result(
        &mut self,
        touch: &Touch,
        reached: &[Reached],
        bound: &Bound,
        at: At,
    ) -> Value {
        let name = Value::from(Atom::Str(Text::name()));
        let word = || strings(Makeup::default().texts(), at);
        let given = bound.get(&touch.param);
        match (bound.signature.returns, touch.reach) {
            (Returns::Paths, Reach::Glob { root, dialect }) => {
                let [own, python] = self.patterns(given, dialect, bound, at);
                let mut paths = if own.is_empty() {
                    Value::Empty
                } else {
                    self.normalised(reached, at)
                };
                if !python.is_empty() {
                    paths.join(&self.combine(
                        [&bound.folder(root), &python],
                        python_glob::found,
                        Atom::Str,
                        at,
                    ));
                    let is_glob =
                        |like: &Atom| like.exact().is_some_and(|like| like.ends_with("glob"));
                    if dialect.is_some_and(|like| bound.get(like).any(|like| !is_glob(like))) {
                        paths.join(&self.map_text(&paths, python_glob::as_pathlib, Atom::Str, at));
                    }
                }
                self.collection(&paths, at)
            }
            (Returns::Text, _) => at.input_text(),
            (Returns::Changes, _) => {
                let paths = self.below(reached, at);
                let change = self.heap.record(
                    self.site(at, 0),
                    &["path", "kind", "patch"],
                    &[paths, word(), at.input_text()],
                    at.span,
                );
                self.collection(&change, at)
            }
            (Returns::Commits, _) => {
                let paths = self.below(reached, at);
                let files = self.heap.collection(self.site(at, 1), &paths, at.span);
                let date = strings(Makeup::default().thinned().texts(), at);
                let text = at.input_text();
                let commit = self.heap.record(
                    self.site(at, 0),
                    &["files", "hash", "date", "author", "subject"],
                    &[files, word(), date, text.clone(), text],
                    at.span,
                );
                self.collection(&commit, at)
            }
            (Returns::Names, _) => self.collection(&name, at),
            (Returns::ByPath, _) => {
                let (dict, paths) = (
                    self.heap.object(self.site(at, 0), Kind::Dict, None),
                    self.normalised(reached, at),
                );
                self.heap.store(dict, &paths, &at.input_text(), at.span);
                Atom::Object(dict).into()
            }
            (Returns::Matches, _) => {
                let paths = self.normalised(reached, at);
                let found = self.heap.record(
                    self.site(at, 0),
                    &["file", "line_number", "line_content"],
                    &[paths.clone(), Value::NUMBER, at.input_text()],
                    at.span,
                );
                let lists = [
                    self.collection(&found, at),
                    self.heap.collection(self.site(at, 1), &paths, at.span),
                ];
                self.heap.record(
                    self.site(at, 0),
                    &["matches", "files_skipped"],
                    &lists,
                    at.span,
                )
            }
            (Returns::Walk, Reach::Subtree) => {
                let folders = self.map_text(given, paths::with_descendants, Atom::Str, at);
                let [dirs, files] =
                    [1, 2].map(|part| self.heap.collection(self.site(at, part), &name, at.span));
                let step = self.tuple(&[folders, dirs, files], at);
                self.collection(&step, at)
            }
            (Returns::Info, _) => {
                let path = self.normalised(reached, at);
                self.heap
                    .record(self.site(at, 0), &["path"], &[path], at.span)
            }
            (Returns::File, Reach::File) => {
                self.map_text(given, |path| Some(vec![path.clone()]), Atom::File, at)
            }
            _ => at.input(),
        }
    }
}

fn strings(texts: Texts, at: At) -> Value {
    Value::of_texts(texts, Atom::Str, at.span)
}
