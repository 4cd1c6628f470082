//! [`Regex`], Python's `re.Pattern`, and [`Scan`], its walk through one `Subject`.

use std::cell::RefCell;
use std::rc::Rc;

use super::flag::{self, DEBUG};
use super::found::Match;
use super::replace::{self, Replacement};
use super::subject::Subject;
use crate::pattern::{
    self, Captures, Encoding, ErrorKind, Flags, Matcher, Mode, Pattern, PatternError, Search,
};
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;

pub(super) static PATTERN: Type = Type {
    methods: natives! {
        "search" => (first(Mode::Anywhere))(self, string, pos = 0, endpos = i64::MAX),
        "match" => (first(Mode::AtStart))(self, string, pos = 0, endpos = i64::MAX),
        "fullmatch" => (first(Mode::Whole))(self, string, pos = 0, endpos = i64::MAX),
        "findall" => (Regex::findall)(self, string, pos = 0, endpos = i64::MAX),
        "finditer" => (Regex::finditer)(self, string, pos = 0, endpos = i64::MAX),
        "scanner" => (Regex::scanner)(self, string, pos = 0, endpos = i64::MAX),
        "split" => (Regex::split)(self, string, maxsplit = 0),
        "sub" => (replace::sub)(vm, self, repl, string, count = 0),
        "subn" => (replace::subn)(vm, self, repl, string, count = 0),
    },
    getters: natives! {
        "pattern" => (Regex::source)(self),
        "flags" => (|regex: &Regex| regex.pattern().flags().0.cast_signed())(self),
        "groups" => (|regex: &Regex| regex.pattern().groups())(self),
        groupindex(self),
    },
    ..Type::named("re.Pattern")
};

static SCANNER: Type = Type {
    methods: natives! {
        "search" => (|scanner: &Scanner| scanner.next(Mode::Anywhere))(self),
        "match" => (|scanner: &Scanner| scanner.next(Mode::AtStart))(self),
    },
    getters: natives! { "pattern" => (|scanner: &Scanner| scanner.0.borrow().regex.clone())(self) },
    ..Type::named("_sre.SRE_Scanner")
};

static ITERATOR: Type = Type::named("callable_iterator");

/// A compiled pattern. Clones share it.
#[derive(Clone)]
pub(super) struct Regex(Rc<CompiledRegex>);

struct CompiledRegex {
    source: Subject,
    pattern: Pattern,
    /// Borrowed only inside one search, which runs none of the program's code.
    matcher: RefCell<Matcher>,
    /// The last template, since a loop over lines uses the same one each time.
    replacement: RefCell<Option<Rc<Replacement>>>,
    _held: Held,
}

impl Regex {
    pub fn new(source: &Value, flags: Flags) -> Result<Regex> {
        let source = Subject::of(source).ok_or_else(|| {
            Error::type_error("first argument must be string or compiled pattern")
        })?;
        if flags.has(DEBUG) {
            return Err(Error::value_error(
                "the flag re.DEBUG (128) is not supported; leave it out",
            ));
        }
        let mut held = Held::default();
        held.grow((source.bytes().len() + 4) * Pattern::BYTES_PER_BYTE)?;
        meter::charge(Pattern::STEPS_PER_BYTE * source.bytes().len())?;
        let pattern = Pattern::with_encoding(source.bytes(), source.encoding(), flags)
            .map_err(|error| raise(error, &source))?;
        let (matcher, replacement) = Default::default();
        Ok(Regex(Rc::new(CompiledRegex {
            source,
            pattern,
            matcher,
            replacement,
            _held: held,
        })))
    }

    #[inline]
    pub fn pattern(&self) -> &Pattern {
        &self.0.pattern
    }

    pub fn source(&self) -> Value {
        self.0.source.value()
    }

    /// A template for this pattern, parsed.
    pub fn replacement(&self, template: &Value) -> Result<Rc<Replacement>> {
        let mut last = self.0.replacement.borrow_mut();
        match last.as_ref().filter(|last| last.source.is(template)) {
            Some(last) => Ok(last.clone()),
            None => Ok(last
                .insert(Rc::new(Replacement::new(template, self.pattern())?))
                .clone()),
        }
    }

    /// Starts a walk through `string`, between Python's indices.
    #[inline]
    pub fn scan(&self, string: &Value, pos: i64, endpos: i64) -> Result<Scan> {
        let subject = Subject::searchable(string, self.pattern().encoding())?;
        let search = Search::new(subject.offset(pos)..subject.offset(endpos), Mode::Anywhere);
        Ok(Scan {
            regex: self.clone(),
            subject,
            origin: search.start,
            search,
        })
    }

    pub fn first(&self, mode: Mode, string: &Value, pos: i64, endpos: i64) -> Result<Value> {
        let mut scan = self.scan(string, pos, endpos)?;
        scan.search.mode = mode;
        Ok(scan
            .next()?
            .map(|captures| Match::new(scan, captures))
            .into())
    }

    pub fn finditer(&self, string: &Value, pos: i64, endpos: i64) -> Result<Iter> {
        let mut scan = self.scan(string, pos, endpos)?;
        Ok(Iter::from_fn(&ITERATOR, move |_| {
            Ok(scan
                .next()?
                .map(|found| Match::new(scan.clone(), found).into()))
        }))
    }

    fn scanner(&self, string: &Value, pos: i64, endpos: i64) -> Result<Scanner> {
        Ok(Scanner(RefCell::new(self.scan(string, pos, endpos)?)))
    }

    pub fn findall(&self, string: &Value, pos: i64, endpos: i64) -> Result<List> {
        let mut scan = self.scan(string, pos, endpos)?;
        let found = List::new();
        while let Some(captures) = scan.next()? {
            let text = |group| scan.subject.slice(captures.get(group).unwrap_or(0..0));
            found.push(match self.pattern().groups() {
                only @ (0 | 1) => text(only)?,
                groups => (1..=groups).map(text).collect::<Result<Tuple>>()?.into(),
            })?;
        }
        Ok(found)
    }

    pub fn split(&self, string: &Value, maxsplit: i64) -> Result<List> {
        let mut scan = self.scan(string, 0, i64::MAX)?;
        let pieces = List::new();
        let (mut splits, mut rest) = (0, 0);
        while (maxsplit == 0 || splits < maxsplit)
            && let Some(captures) = scan.next()?
        {
            pieces.push(scan.subject.slice(rest..captures.span().start)?)?;
            for group in 1..=self.pattern().groups() {
                pieces.push(
                    captures
                        .get(group)
                        .map(|span| scan.subject.slice(span))
                        .transpose()?
                        .into(),
                )?;
            }
            (splits, rest) = (splits + 1, captures.span().end);
        }
        pieces.push(scan.subject.slice(rest..scan.search.end)?)?;
        Ok(pieces)
    }
}

fn first(mode: Mode) -> impl Fn(&Regex, &Value, i64, i64) -> Result<Value> {
    move |regex, string, pos, endpos| regex.first(mode, string, pos, endpos)
}

fn groupindex(regex: &Regex) -> Result<Dict> {
    let index = Dict::new();
    regex
        .pattern()
        .group_names()
        .try_for_each(|(name, group)| index.insert(name, group))?;
    Ok(index)
}

impl Instance for Regex {
    const NAME: &'static str = "re.Pattern";
}

impl Object for Regex {
    fn class(&self) -> &'static Type {
        &PATTERN
    }

    fn repr(&self, out: &mut Repr) -> Result<()> {
        let source: String = self.0.source.value().repr()?.chars().take(200).collect();
        let flags = match (self.pattern().encoding(), self.pattern().flags()) {
            (Encoding::Utf8, flags) => flags.without(Flags::UNICODE),
            (Encoding::Latin1, flags) => flags,
        };
        let comma = if flags == Flags::NONE { "" } else { ", " };
        write!(
            out,
            "re.compile({source}{comma}{})",
            flag::spell(flags, "re.", true)
        );
        Ok(())
    }

    fn identity(&self) -> Option<usize> {
        Some(Rc::as_ptr(&self.0).addr())
    }

    fn hash_code(&self) -> Result<Option<i64>> {
        self.0.source.value().hash().map(Some)
    }

    fn compare(&self, op: Comparison, other: &Value) -> Result<Option<bool>> {
        let Some(other) = other.downcast::<Regex>().filter(|_| op == Comparison::Eq) else {
            return Ok(None);
        };
        Ok(Some(
            self.pattern().flags() == other.pattern().flags()
                && self.0.source.value().equals(&other.0.source.value())?,
        ))
    }
}

/// The matches of a pattern in a subject, one after another.
#[derive(Clone)]
pub(super) struct Scan {
    pub regex: Regex,
    pub subject: Subject,
    /// Where the first search began.
    pub origin: usize,
    /// The next search.
    pub search: Search,
}

impl Scan {
    #[inline]
    pub fn next(&mut self) -> Result<Option<Captures>> {
        let CompiledRegex {
            pattern, matcher, ..
        } = &*self.regex.0;
        let mut matcher = matcher.borrow_mut();
        let found = meter::with_budget(|budget| {
            matcher.find(pattern, self.subject.bytes(), self.search, budget)
        })?;
        matcher.trim();
        meter::charge(matcher.take_steps() as usize)?;
        if let Some(captures) = &found {
            self.search.advance(captures);
        }
        Ok(found)
    }
}

/// What `Pattern.scanner` returns.
struct Scanner(RefCell<Scan>);

impl Scanner {
    fn next(&self, mode: Mode) -> Result<Option<Match>> {
        let mut scan = self.0.borrow_mut();
        scan.search.mode = mode;
        let found = scan.next()?;
        if found.is_none() {
            // One failure ends the scan, and a search that starts past its end finds nothing.
            scan.search.start = usize::MAX;
        }
        Ok(found.map(|captures| Match::new(scan.clone(), captures)))
    }
}

impl Instance for Scanner {
    const NAME: &'static str = "_sre.SRE_Scanner";
}

impl Object for Scanner {
    fn class(&self) -> &'static Type {
        &SCANNER
    }
}

/// The exception for a fault in `source`, which is a pattern or a template.
#[cold]
pub(super) fn raise(error: PatternError, source: &Subject) -> Error {
    let class = match error.kind {
        ErrorKind::Syntax => {
            return exception(&error, error.place.map(|_| source.value()).into()).into();
        }
        ErrorKind::Flags => &exc::VALUE_ERROR,
        ErrorKind::Overflow => &exc::OVERFLOW_ERROR,
        ErrorKind::Depth => &exc::RECURSION_ERROR,
        ErrorKind::UnknownGroup => &exc::INDEX_ERROR,
    };
    Error::new(class, error.message)
}

fn exception(error: &PatternError, pattern: Value) -> Exception {
    Exception::new(&exc::PATTERN_ERROR, [error.to_string().into()])
        .with("msg", error.message.as_str())
        .with("pattern", pattern)
        .with("pos", error.place.map(|place| place.position))
        .with("lineno", error.place.map(|place| place.line))
        .with("colno", error.place.map(|place| place.column))
}

/// `re.error(msg, pattern, pos)`.
pub fn new_error(msg: &Value, pattern: Option<&Value>, pos: Option<i64>) -> Result<Exception> {
    let characters: Option<Vec<char>> = pattern.and_then(Subject::of).map(|source| match source {
        Subject::Str(text) => text.chars().collect(),
        Subject::Bytes(bytes) => bytes.iter().copied().map(char::from).collect(),
    });
    let place = characters
        .zip(pos)
        .map(|(source, pos)| pattern::Place::find(&source, pos.max(0) as usize));
    let error = PatternError {
        kind: ErrorKind::Syntax,
        message: msg.to_str()?.to_string(),
        place,
    };
    Ok(exception(&error, pattern.into()).with("pos", pos))
}
