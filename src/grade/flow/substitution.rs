//! `re.sub` and `re.split`: what is left of a subject around the matches.

use super::loss::{Cause, Sort};
use super::regex::{MAX_SOURCE, MAX_SUBJECT, Trial};
use super::strings::Subject;
use super::value::{Atom, Value};
use super::{At, Flow};
use crate::grade::text::names::Side;
use crate::grade::text::replace::{Rewrite, replace, swap};
use crate::grade::text::{Makeup, Text, Texts};
use crate::pattern::{Encoding, Template};

impl Flow<'_> {
    pub(super) fn sub(&mut self, trial: &Trial, repl: &Value, count: Option<i64>, at: At) -> Value {
        let functions = repl.filter(|atom| matches!(atom, Atom::Closure(_) | Atom::Builtin(_)));
        let mut results = Vec::new();
        if !functions.is_empty() {
            let new = self.call_back(&functions, vec![trial.found(at)], at);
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
            self.heap.toil += new.text().map_or(0, Text::weight) * 8;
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
        let literal = self
            .pattern
            .as_literal()
            .filter(|_| self.is_exact && !source.contains('\\'));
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
        let pieces = template.outline().map(|piece| match piece {
            Ok(text) => Makeup::of_str(&String::from_utf8_lossy(text)),
            Err(group) => {
                let mut captured = self.captured(group);
                captured.empty |= self.pattern.may_skip(group);
                captured
            }
        });
        plain.or_else(|| self.rewritten(pieces.fold(Makeup::of_str(""), Makeup::then), count))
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
            if !self.is_exact || pattern.may_capture_nothing(0) {
                return Some(0);
            }
            let takes = |c: char| pattern.may_capture(0, c);
            let stays = ending.rsplit(takes).next().unwrap_or_default();
            (!is_whole || stays != ending).then_some(stays.len())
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
