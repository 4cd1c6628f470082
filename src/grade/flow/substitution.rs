//! `re.sub` and `re.split`: what is left of a subject around the matches.

use super::loss::{Cause, Sort};
use super::regex::{MAX_SOURCE, MAX_SUBJECT, Trial};
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow, matches};
use crate::grade::text::names::Side;
use crate::grade::text::replace::{Rewrite, replace, swap};
use crate::grade::text::{self, Makeup, Text, Texts, pieces};
use crate::pattern::{Encoding, Template};

/// The most pieces of a template that are put together one by one, and the most texts that they may give.
const MAX_EXPANDED: (usize, usize) = (8, 32);

impl Flow<'_> {
    pub(super) fn sub(&mut self, trial: &Trial, repl: &Value, count: Option<i64>, at: At) -> Value {
        let functions = repl
            .filter(|atom| matches!(atom, Atom::Closure(_) | Atom::Builtin(_) | Atom::Object(_)));
        let mut results = Vec::new();
        if !functions.is_empty() {
            let found = trial.found(at);
            self.heap.toil += matches::weight(&found);
            let new = self.call_back(&functions, vec![found], at);
            let mut makeup = super::pieces::makeup(&new);
            makeup.empty |= new.any(|atom| *atom == Atom::None);
            results.push(match new.loss() {
                Some(loss) => loss.joined().giving(Sort::Text),
                None => trial
                    .subject
                    .gives(trial.rewritten(makeup, count), Cause::Cut, at),
            });
        }
        for new in Subject::all(repl) {
            let cutting = trial.subject.text().map_or(0, Text::cutting_weight);
            if !self.toil(
                32 * new.text().map_or(0, Text::weight) + 8 * cutting,
                at.span,
            ) {
                return Value::Empty;
            }
            // In a text that is not known, `\057` would stand for a slash.
            let template = new.exact().filter(|new| new.len() <= MAX_SOURCE);
            results.push(template.map_or(at.unmodelled_text(), |template| {
                trial
                    .subject
                    .gives(trial.substituted(&template, count), Cause::Cut, at)
            }));
        }
        results.into_iter().collect()
    }
}

impl Trial<'_> {
    fn substituted(&self, source: &str, count: Option<i64>) -> Texts {
        let template = Template::new(source.as_bytes(), Encoding::Utf8, self.pattern).ok()?;
        if let (Some((text, all)), Some(count @ 0..)) = (&self.known, count) {
            let (text, mut result, mut rest) = (text.as_bytes(), Vec::new(), 0);
            for found in all.iter().take(if count == 0 {
                usize::MAX
            } else {
                count as usize
            }) {
                result.extend(&text[rest..found.span().start]);
                template
                    .expand(text, found)
                    .for_each(|piece| result.extend(piece));
                rest = found.span().end;
                if result.len() > 4 * MAX_SUBJECT {
                    return None;
                }
            }
            result.extend(&text[rest..]);
            return Text::computed(str::from_utf8(&result).ok()?);
        }
        let literal = self.pattern.as_literal().filter(|_| !source.contains('\\'));
        let plain = match (literal, self.subject.text(), count) {
            (Some((false, old, false)), text, Some(0)) => replace(text, &old, source, Some(-1)),
            (Some((true, old, false)), Some(text), Some(0..)) => {
                swap(text, Side::Start, &old, source)
            }
            (Some((false, old, true)), Some(text), Some(0..)) => {
                swap(text, Side::End, &old, source)
            }
            _ => None,
        };
        let groups = Vec::from_iter((0..=self.pattern.groups()).map(|group| {
            let mut captured = self.captured(group);
            captured.empty |= self.pattern.may_skip(group);
            captured
        }));
        let pieces = template.outline().map(|piece| match piece {
            Ok(text) => Makeup::of_str(&String::from_utf8_lossy(text)),
            Err(group) => groups[group],
        });
        plain
            .or_else(|| self.rewritten(pieces.fold(Makeup::of_str(""), Makeup::then), count))
            .or_else(|| self.expanded(&template))
    }

    /// The result of a pattern that takes a path's end or its first folders, and so matches once at most.
    /// `^src/(.*)\.ts$` with `test/\1.js` makes `test/**/*.js` of `src/**/*.ts`, or else leaves it.
    fn expanded(&self, template: &Template) -> Texts {
        let (subject, whole) = (self.subject.text()?, self.pattern.stretch(0)?);
        let (is_at_start, nothing) = (self.pattern.is_at_the_start(), Text::derived(""));
        let mut outline = template.outline().peekable();
        let after = match self.reaches_the_end() {
            true if is_at_start || !whole.may_be_empty() => vec![nothing.clone()],
            false if is_at_start && whole.ending().0.ends_with('/') => pieces::tails(subject)?,
            _ => return None,
        };
        let leading = outline
            .peek()
            .and_then(|first| self.pattern.around(first.err()?));
        let before = match leading {
            _ if is_at_start => vec![nothing.clone()],
            // A first group is put back where it stood, after whatever was before the match.
            Some([before, after]) if before.ending() == (String::new(), true) => {
                outline.next();
                self.up_to(subject, after)?
            }
            _ => self.up_to(subject, whole)?,
        };
        let middle = outline.map(|piece| match piece {
            Ok(text) => Text::computed(str::from_utf8(text).ok()?),
            Err(group) => {
                let skipped = self.pattern.may_skip(group).then(|| nothing.clone());
                Some(
                    self.group_texts(group)?
                        .into_iter()
                        .chain(skipped)
                        .collect(),
                )
            }
        });
        let mut texts = before;
        for (at, next) in middle.chain([Some(after)]).enumerate() {
            let next = next.filter(|next| {
                at <= MAX_EXPANDED.0 && next.len() * texts.len() <= MAX_EXPANDED.1
            })?;
            texts = text::each(&texts, |text| text::each(&next, |next| text.concat(next)))?;
        }
        texts.push(subject.clone());
        Some(texts)
    }

    /// The subject, with its first `count` matches replaced by some text. With 0 it is all of them.
    fn rewritten(&self, new: Makeup, count: Option<i64>) -> Texts {
        let (pattern, is_all) = (self.pattern, count == Some(0));
        let rewrite = Rewrite {
            new,
            takes_dots: is_all && pattern.takes_every('.'),
            takes_slashes: is_all && pattern.takes_every('/'),
        };
        // The end of a name stays, back to the last character that a match could take.
        let kept = |ending: &str, is_whole: bool| {
            let whole = pattern.stretch(0).filter(|whole| !whole.may_be_empty());
            let Some(whole) = whole.filter(|_| ending.len() <= MAX_SUBJECT) else {
                return Some(0);
            };
            let takes = |c: char| whole.may_hold(c);
            let stays = ending.rsplit(takes).next().unwrap_or_default();
            (!is_whole || whole.may_be_in(ending)).then_some(stays.len())
        };
        let stays_in_names = !self.captured(0).slash;
        let text = self.subject.text().filter(|_| stays_in_names);
        let by_name = text.and_then(|text| rewrite.of_names(text, pattern.is_at_the_end(), kept));
        by_name.or_else(|| rewrite.of(self.subject.makeup()).texts())
    }

    /// Each item of `split`.
    pub(super) fn pieces(&self, limit: Option<i64>, at: At) -> Value {
        let taken = ['/', '.']
            .into_iter()
            .filter(|&c| limit == Some(0) && self.pattern.takes_every(c));
        let between = taken.fold(self.subject.makeup().thinned(), Makeup::without);
        let groups = (1..=self.pattern.groups()).map(|group| self.group(group, at));
        groups
            .chain([self.subject.gives(between.texts(), Cause::Cut, at)])
            .collect()
    }
}
