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
    /// Whether its block starts with [`Point::Border`].
    has_border: bool,
    /// Which of the script's ranges it is, if it is one.
    range: usize,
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
    /// `~N`, which can only end a range.
    Multiple(usize),
    /// `//` at the head of a block for `/a/,/b/`, where it selects the range's first and last line.
    Border,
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
        let mut has_border = false;
        match (&first, &last) {
            (Point::Line(0), Some(Point::Match(..))) if !negated => {}
            (Point::Line(0) | Point::After(_) | Point::Multiple(_), _) => {
                return Err(malformed("an unusual address"));
            }
            (Point::Match(..), Some(Point::Match(..))) if !negated => {
                has_border = self.reader.sees_block_with("//");
                self.latest = None;
            }
            (_, Some(_)) => self.latest = None,
            (_, None) => {}
        }
        self.at_border = has_border;
        self.ranges += usize::from(last.is_some());
        if last.is_some() && matches!(self.reader.peek(), Some('q' | 'Q')) {
            return Err(malformed("a range before `q`"));
        }
        Ok(Some(Selector {
            source,
            first,
            last,
            negated,
            has_border,
            range: self.ranges,
        }))
    }

    fn point(&mut self) -> Result<Option<Point>, Refusal> {
        let start = self.reader.at;
        let point = match self.reader.peek() {
            Some('0'..='9') => match (self.reader.number()?, self.reader.eat('~')) {
                (line, false) => Point::Line(line),
                (first, true) => match self.reader.number()? {
                    0 => Point::Line(first),
                    step => Point::Every(first, step),
                },
            },
            Some('/') if std::mem::take(&mut self.at_border) => {
                self.reader.at += "//".len();
                Point::Border
            }
            Some('/' | '\\') => {
                self.reader.eat('\\');
                let delimiter = self.reader.delimiter()?;
                let source = self.reader.delimited(delimiter, Place::Pattern)?;
                let flags = self.reader.take_while(|c| "IM \t".contains(c));
                let pattern = self.pattern(&source, flags)?;
                Point::Match(self.reader.since(start).trim_end().to_owned(), pattern)
            }
            _ if self.reader.eat('$') => Point::End,
            _ if self.reader.eat('+') => Point::After(self.reader.number()?),
            _ if self.reader.eat('~') => match self.reader.number()? {
                0 => Point::After(0),
                step => Point::Multiple(step),
            },
            _ => return Ok(None),
        };
        self.reader.blanks();
        Ok(Some(point))
    }
}

impl Point {
    fn test(&self, function: &mut Function) -> String {
        match self {
            Self::Line(line) | Self::After(line) | Self::Multiple(line) => {
                format!("number == {line}")
            }
            Self::Border => "not between".to_owned(),
            Self::End => "number == last".to_owned(),
            Self::Match(_, pattern) => matching::search(function, pattern),
            Self::Every(first, step) => {
                format!("number >= {first} and (number - {first}) % {step} == 0")
            }
        }
    }
}

impl Selector {
    /// For a range, the test of whether it may select the line after `number`, whatever that holds.
    pub fn goes_on(&self) -> Option<String> {
        let inside = format!("inside_{}", self.range);
        Some(match (&self.first, self.last.as_ref()?) {
            (Point::Line(first), Point::End) => format!("number >= {first}"),
            (Point::Line(first), Point::Line(last)) => format!("{first} <= number < {last}"),
            (Point::Line(first), _) => format!("{inside} is not False and number >= {first}"),
            _ => inside,
        })
    }

    /// Notes that it has selected a line.
    pub fn matched(&self, function: &mut Function) {
        let is_number = !matches!(self.first, Point::Match(..) | Point::Border);
        function.matched(&format!(
            "{}{}",
            if is_number { "line " } else { "" },
            self.source
        ));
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
        self.matched(function);
        ends
    }

    /// Sets `chosen` for a range that must be followed from line to line. Returns the variable that
    /// says whether the range goes on, which is `None` until it first starts.
    fn follow(&self, function: &mut Function, last: &Point) -> String {
        let is_open = matches!(self.first, Point::Line(0));
        let inside = format!("inside_{}", self.range);
        function.setup.push(format!(
            "{inside} = {}",
            if is_open { "True" } else { "None" }
        ));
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
            Point::After(count) | Point::Multiple(count) => {
                let stop = function.local("stop", "0");
                let mut new = format!("number + {count}");
                if matches!(last, Point::Multiple(_)) {
                    new += &format!(" - number % {count}");
                }
                function.open("if chosen:");
                function.line(format!("{stop} = {stop} if {inside} else {new}"));
                function.line(format!("{inside} = number < {stop}"));
                function.close();
            }
            Point::Match(source, _) => {
                let ends = last.test(function);
                if self.has_border {
                    function.line(format!("between = {inside} and not {ends}"));
                }
                function.open(format!("if {inside} and {ends}:"));
                function.line(format!("{inside} = False"));
                function.matched(source);
                function.close();
                function.open("elif chosen:");
                function.line(format!("{inside} = True"));
                function.close();
            }
            Point::End | Point::Every(..) | Point::Border => {
                let ends = last.test(function);
                function.line_if("chosen", &format!("{inside} = not ({ends})"));
            }
        }
        inside
    }
}
