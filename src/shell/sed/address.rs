//! [`Selector`]: the lines that a command is for, from the script to an `if`.

use super::escapes::Place;
use super::matching;
use super::reader::malformed;
use super::script::Parser;
use crate::shell::Refusal;
use crate::shell::regex::Node;
use crate::shell::stream::Function;

pub struct Selector {
    /// As it was written.
    source: String,
    pub first: Point,
    pub last: Option<Point>,
    pub negated: bool,
}

pub enum Point {
    Line(usize),
    /// `$`
    End,
    /// A pattern, as it was written and parsed.
    Match(String, Node),
    /// `first~step`
    Every(usize, usize),
    /// `+N`, which can only end a range.
    After(usize),
}

impl Parser<'_> {
    pub fn selector(&mut self) -> Result<Option<Selector>, Refusal> {
        let start = self.reader.at;
        let Some(first) = self.point()? else {
            return Ok(None);
        };
        let mut last = None;
        if self.reader.eat(',') {
            self.reader.blanks();
            // The end of a range is tried on other lines than its start.
            self.latest = None;
            last = Some(
                self.point()?
                    .ok_or_else(|| malformed("a range without an end"))?,
            );
        }
        let source = self.reader.since(start).trim_end().to_owned();
        let negated = self.reader.eat('!');
        self.reader.blanks();
        match (&first, &last) {
            (Point::Line(0), Some(Point::Match(..))) if !negated => {}
            (Point::Line(0) | Point::After(_), _) | (_, Some(Point::Every(..))) => {
                return Err(malformed("an unusual address"));
            }
            (_, Some(_)) => self.latest = None,
            (_, None) => {}
        }
        if last.is_some() && matches!(self.reader.peek(), Some('q' | 'Q')) {
            return Err(malformed("a range before `q`"));
        }
        Ok(Some(Selector {
            source,
            first,
            last,
            negated,
        }))
    }

    fn point(&mut self) -> Result<Option<Point>, Refusal> {
        let start = self.reader.at;
        let point = match self.reader.peek() {
            Some('0'..='9') => match (self.reader.number()?, self.reader.eat('~')) {
                (line, false) => Point::Line(line),
                (first, true) => match self.reader.number()? {
                    0 => return Err(malformed("a step of 0")),
                    step => Point::Every(first, step),
                },
            },
            Some('/' | '\\') => {
                self.reader.eat('\\');
                let delimiter = self.reader.delimiter()?;
                let source = self.reader.delimited(delimiter, Place::Pattern)?;
                let flags = self.reader.take_while(|c| matches!(c, 'I' | 'M'));
                let pattern = self.pattern(&source, flags)?;
                Point::Match(self.reader.since(start).to_owned(), pattern)
            }
            _ if self.reader.eat('$') => Point::End,
            _ if self.reader.eat('+') => Point::After(self.reader.number()?),
            _ => return Ok(None),
        };
        self.reader.blanks();
        Ok(Some(point))
    }
}

impl Point {
    fn test(&self, function: &mut Function) -> String {
        match self {
            Self::Line(line) | Self::After(line) => format!("number == {line}"),
            Self::End => "number == last".to_owned(),
            Self::Match(_, pattern) => matching::search(function, pattern),
            Self::Every(first, step) => {
                format!("number >= {first} and (number - {first}) % {step} == 0")
            }
        }
    }
}

impl Selector {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        std::iter::once(&self.first).chain(&self.last)
    }

    /// Opens the block for the selected lines. In a range, returns the test of whether it ends here.
    pub fn open(&self, function: &mut Function) -> Option<String> {
        let (test, ends) = match (&self.first, &self.last) {
            (first, None) => (first.test(function), None),
            (Point::Line(first), Some(Point::End)) => (
                format!("number >= {first}"),
                Some("number == last".to_owned()),
            ),
            (Point::Line(first), Some(Point::Line(last))) => {
                let last = last.max(first);
                (
                    format!("{first} <= number <= {last}"),
                    Some(format!("number == {last}")),
                )
            }
            (_, Some(last)) => {
                let inside = self.follow(function, last);
                ("chosen".to_owned(), Some(format!("not {inside}")))
            }
        };
        if self.negated {
            function.open(format!("if not ({test}):"));
            return None;
        }
        function.open(format!("if {test}:"));
        let is_number = !matches!(self.first, Point::Match(..));
        function.matched(&format!(
            "{}{}",
            if is_number { "line " } else { "" },
            self.source
        ));
        ends
    }

    /// Sets `chosen` for a range that must be followed from line to line. Returns the variable that
    /// says whether the range goes on, which is `None` until it first starts.
    fn follow(&self, function: &mut Function, last: &Point) -> String {
        let is_open = matches!(self.first, Point::Line(0));
        let inside = function.local("inside", if is_open { "True" } else { "None" });
        let starts = match &self.first {
            // If that line was skipped, a later one starts it.
            Point::Line(line) => format!("{inside} is None and number >= {line}"),
            first => first.test(function),
        };
        function.line(match last {
            _ if is_open => format!("chosen = {inside}"),
            Point::Line(line) => format!("chosen = number <= {line} if {inside} else {starts}"),
            _ => format!("chosen = {inside} or {starts}"),
        });
        match last {
            Point::Line(line) => function.line(format!("{inside} = chosen and number < {line}")),
            Point::After(count) => {
                let stop = function.local("stop", "0");
                function.open("if chosen:");
                function.line(format!("{stop} = {stop} if {inside} else number + {count}"));
                function.line(format!("{inside} = number < {stop}"));
                function.close();
            }
            Point::Match(source, _) => {
                let ends = last.test(function);
                function.open(format!("if {inside} and {ends}:"));
                function.line(format!("{inside} = False"));
                function.matched(source);
                function.close();
                function.open("elif chosen:");
                function.line(format!("{inside} = True"));
                function.close();
            }
            Point::End | Point::Every(..) => {
                function.line(format!("{inside} = chosen and number < last"));
            }
        }
        inside
    }
}
