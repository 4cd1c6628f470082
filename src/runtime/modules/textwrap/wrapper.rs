//! [`Wrapper`], which is `textwrap.TextWrapper`, and the [`WrapLayout`] that fills lines by its
//! settings.

use std::cell::RefCell;

use super::words;
use crate::base::unicode::is_space;
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;
use crate::runtime::types::str::expandtabs;

/// In the order of the constructor. The last two are keywords only.
const SETTINGS: [&str; 12] = [
    "width",
    "initial_indent",
    "subsequent_indent",
    "expand_tabs",
    "replace_whitespace",
    "fix_sentence_endings",
    "break_long_words",
    "drop_whitespace",
    "break_on_hyphens",
    "tabsize",
    "max_lines",
    "placeholder",
];

pub(super) static WRAPPER: Type = Type {
    module: Some("textwrap"),
    constructor: Some(native!("TextWrapper" => (Wrapper::new)(*args, **kwargs))),
    methods: natives! {
        "wrap" => (Wrapper::wrap)(self, text),
        "fill" => (Wrapper::fill)(self, text),
    },
    attributes: &SETTINGS,
    ..Type::named("TextWrapper")
};

/// The value of each of [`SETTINGS`], which a program may change.
pub(super) struct Wrapper(RefCell<[Value; 12]>);

fn position(name: &str) -> Option<usize> {
    SETTINGS.iter().position(|setting| *setting == name)
}

impl Wrapper {
    pub fn new(args: &[Value], keywords: Keywords) -> Result<Wrapper> {
        let fault = |fault: String| Error::type_error(format!("TextWrapper.__init__() {fault}"));
        if args.len() > SETTINGS.len() - 2 {
            return Err(fault(format!(
                "takes from 1 to 11 positional arguments but {} were given",
                args.len() + 1
            )));
        }
        let (yes, no, empty) = (|| true.into(), false.into(), || "".into());
        let mut settings: [Value; 12] = [
            70.into(),
            empty(),
            empty(),
            yes(),
            yes(),
            no,
            yes(),
            yes(),
            yes(),
            8.into(),
            Value::None,
            " [...]".into(),
        ];
        settings[..args.len()].clone_from_slice(args);
        for (name, value) in keywords {
            match position(&name) {
                Some(at) if at >= args.len() => settings[at] = value,
                Some(_) => return Err(fault(format!("got multiple values for argument '{name}'"))),
                None => return Err(fault(unexpected_keyword(&name, SETTINGS.into_iter()))),
            }
        }
        Ok(Wrapper(RefCell::new(settings)))
    }

    fn get(&self, name: &str) -> Value {
        position(name)
            .map(|at| self.0.borrow()[at].clone())
            .unwrap_or_default()
    }

    fn text(&self, name: &str) -> Result<Str> {
        match self.get(name) {
            Value::Str(text) => Ok(text),
            other => Err(Error::type_error(format!(
                "{name} must be str, not {}",
                other.type_name()
            ))),
        }
    }

    pub fn wrap(&self, text: &Str) -> Result<List> {
        let mut text = text.clone();
        if self.get("expand_tabs").truth() {
            text = expandtabs(&text, self.get("tabsize").to_c_int()?)?;
        }
        if self.get("replace_whitespace").truth() {
            text = text.replace(words::is_gap, " ").into();
        }
        meter::charge(text.len() / 4)?;
        let mut pieces = Vec::new();
        for word in words::split(&text, self.get("break_on_hyphens").is(&true.into())) {
            meter::reserve(2 * size_of_val(&pieces[..]))?;
            let is_wide = word == " " && pieces.last().is_some_and(Chunk::ends_sentence);
            pieces.push(Chunk::new(
                if is_wide && self.get("fix_sentence_endings").truth() {
                    "  "
                } else {
                    word
                },
            ));
        }
        pieces.reverse();
        self.layout()?.fill(pieces)
    }

    pub fn fill(&self, text: &Str) -> Result<Str> {
        let lines = self.wrap(text)?;
        let lines = lines.borrow();
        Str::concat(
            &lines
                .iter()
                .filter_map(Value::as_str)
                .flat_map(|line| ["\n", line])
                .skip(1)
                .collect::<Vec<_>>(),
        )
    }

    fn layout(&self) -> Result<WrapLayout> {
        let width = self.get("width");
        if width.to_float()? <= 0.0 {
            return Err(Error::value_error(format!(
                "invalid width {width:?} (must be > 0)"
            )));
        }
        let max_lines = Some(self.get("max_lines")).filter(|most| !most.is_none());
        let layout = WrapLayout {
            width: width.to_float()? as i64,
            indents: [
                self.text("initial_indent")?,
                self.text("subsequent_indent")?,
            ],
            breaks_words: self.get("break_long_words").truth(),
            drops_space: self.get("drop_whitespace").truth(),
            prefers_hyphens: self.get("break_on_hyphens").truth(),
            max_lines: max_lines.map(|most| most.to_index()).transpose()?,
            placeholder: self.text("placeholder")?,
            lines: List::new(),
        };
        let least = |most: i64| {
            layout.indents[usize::from(most > 1)].char_len()
                + layout.bare_placeholder().chars().count()
        };
        if layout
            .max_lines
            .is_some_and(|most| least(most) as i64 > layout.width)
        {
            return Err(Error::value_error("placeholder too large for max width"));
        }
        Ok(layout)
    }
}

impl Instance for Wrapper {
    const NAME: &'static str = "TextWrapper";
    const HOLDS_VALUES: bool = true;
}

impl Object for Wrapper {
    fn class(&self) -> &'static Type {
        &WRAPPER
    }

    fn attribute(&self, _: &mut Vm, _: &Value, name: &str) -> Result<Option<Value>> {
        Ok(position(name).map(|_| self.get(name)))
    }

    fn set_attr(&self, name: &str, value: Value) -> Result<bool> {
        Ok(position(name)
            .map(|at| self.0.borrow_mut()[at] = value)
            .is_some())
    }

    fn drop_values(&self) {
        self.0.take();
    }

    fn duplicate(&self, _: &mut Vm, _: &Value, _: &mut Copier) -> Result<Value> {
        Ok(Wrapper(self.0.clone()).into())
    }
}

/// A word or a gap, with its length in characters.
#[derive(Clone, Copy)]
struct Chunk<'a> {
    text: &'a str,
    width: i64,
}

impl<'a> Chunk<'a> {
    fn new(text: &'a str) -> Chunk<'a> {
        Chunk {
            text,
            width: text.chars().count() as i64,
        }
    }

    fn is_blank(&self) -> bool {
        let rest = self.text.trim_start_matches(is_space);
        meter::charge_later(8 * (self.text.len() - rest.len()));
        rest.is_empty()
    }

    fn ends_sentence(&self) -> bool {
        let unquoted = self.text.strip_suffix(['"', '\'']).unwrap_or(self.text);
        matches!(unquoted.as_bytes(), [.., b'a'..=b'z', b'.' | b'!' | b'?'])
    }

    /// Takes up to `room` characters from the front, and stops after a hyphen if it may.
    fn take(&mut self, room: i64, at_hyphen: bool) -> Chunk<'a> {
        let mut end = self
            .text
            .char_indices()
            .nth(room as usize)
            .map_or(self.text.len(), |(at, _)| at);
        if at_hyphen
            && end < self.text.len()
            && let Some(hyphen) = self.text[..end].rfind('-')
            && self.text[..hyphen].contains(|c| c != '-')
        {
            end = hyphen + 1;
        }
        let front = Chunk::new(&self.text[..end]);
        *self = Chunk {
            text: &self.text[end..],
            width: self.width - front.width,
        };
        front
    }
}

fn width_of(line: &[Chunk]) -> i64 {
    line.iter().map(|piece| piece.width).sum()
}

/// The settings of one call, and its lines so far.
struct WrapLayout {
    width: i64,
    /// For the first line, and for the others.
    indents: [Str; 2],
    breaks_words: bool,
    drops_space: bool,
    prefers_hyphens: bool,
    max_lines: Option<i64>,
    placeholder: Str,
    lines: List,
}

impl WrapLayout {
    fn indent(&self) -> &Str {
        &self.indents[usize::from(!self.lines.is_empty())]
    }

    /// What the next line can hold after its indentation.
    fn room(&self) -> i64 {
        self.width - self.indent().char_len() as i64
    }

    fn bare_placeholder(&self) -> &str {
        self.placeholder.trim_start_matches(is_space)
    }

    /// `rest` holds the pieces last first.
    fn fill(self, mut rest: Vec<Chunk>) -> Result<List> {
        while !rest.is_empty() {
            meter::charge(1)?;
            let line = self.next_line(&mut rest);
            if line.is_empty() {
                continue;
            }
            let is_last = rest.is_empty()
                || self.drops_space && matches!(&rest[..], [only] if only.is_blank());
            let has_more_lines = self
                .max_lines
                .is_none_or(|most| self.lines.len() as i64 + 1 < most);
            if !has_more_lines && (!is_last || width_of(&line) > self.room()) {
                self.cut_short(line)?;
                break;
            }
            self.push(&line, "")?;
        }
        Ok(self.lines)
    }

    fn next_line<'a>(&self, rest: &mut Vec<Chunk<'a>>) -> Vec<Chunk<'a>> {
        rest.pop_if(|piece| self.drops_space && !self.lines.is_empty() && piece.is_blank());
        let (room, mut used, mut line) = (self.room(), 0, Vec::new());
        while let Some(piece) = rest.pop_if(|piece| used + piece.width <= room) {
            used += piece.width;
            line.push(piece);
        }
        if let Some(long) = rest.last_mut().filter(|piece| piece.width > room) {
            let left = if room < 1 { 1 } else { room - used };
            if self.breaks_words && left > 0 && long.width > 0 {
                line.push(long.take(left, self.prefers_hyphens));
            } else if line.is_empty() {
                line.extend(rest.pop());
            }
        }
        line.pop_if(|piece| self.drops_space && piece.is_blank());
        line
    }

    fn push(&self, line: &[Chunk], ending: &str) -> Result<()> {
        let texts = [self.indent().as_str()]
            .into_iter()
            .chain(line.iter().map(|piece| piece.text))
            .chain([ending]);
        self.lines
            .push(Str::concat(&texts.collect::<Vec<_>>())?.into())
    }

    /// Ends the text with the placeholder: on this line, on the one before, or by itself.
    fn cut_short(&self, mut line: Vec<Chunk>) -> Result<()> {
        let needed = self.placeholder.char_len() as i64;
        let mut used = width_of(&line);
        while let Some(last) = line.pop_if(|last| last.is_blank() || used + needed > self.room()) {
            used -= last.width;
        }
        if !line.is_empty() {
            return self.push(&line, &self.placeholder);
        }
        if let Some(previous) = self.lines.borrow_mut().last_mut()
            && let Some(text) = previous
                .as_str()
                .map(|text| Chunk::new(text.trim_end_matches(is_space)))
            && text.width + needed <= self.width
        {
            *previous = Str::concat(&[text.text, &self.placeholder])?.into();
            return Ok(());
        }
        self.push(&[], self.bare_placeholder())
    }
}
