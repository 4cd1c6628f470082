//! What the `yaml` module and the key tools both know of YAML 1.1: what unquoted text means (`no` is
//! false, `010` is 8 and `1:30` is 90), which text needs quotes, and what the parser must not be given.

/// What `!!` stands for.
pub const TAG_PREFIX: &str = "tag:yaml.org,2002:";

/// libyaml-safer panics if the input ends inside a block scalar's line, so the last line is given this
/// end. It is not turned into `\n`, so it can be told from the text and taken off again.
pub const LAST_BREAK: &str = "\u{2028}";

/// The text with a letter for each `!` that might start a tag which a comma ends. libyaml-safer panics on one.
pub fn without_such_tags(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for word in text.split_inclusive(|c| c == ' ' || c == '\t' || is_break(c)) {
        // The commas inside `!<tag:yaml.org,2002:str>` are part of it.
        let comma = word.rfind(',').filter(|&comma| {
            let is_inside = word[..comma].contains("!<") && !word[..comma].contains('>');
            !is_inside || word[..comma].matches('!').count() > 1
        });
        let (head, tail) = word.split_at(comma.unwrap_or(0));
        masked.extend(head.chars().map(|c| if c == '!' { 'x' } else { c }));
        masked.push_str(tail);
    }
    masked
}

pub fn is_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether no YAML text may hold the character.
pub fn is_control(c: char) -> bool {
    c.is_control() && !matches!(c, '\t' | '\n' | '\r' | '\u{85}')
        || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// The type of text that has no quotes and no tag.
#[derive(Clone, Copy, PartialEq)]
pub enum Unquoted {
    Null,
    Bool,
    Int,
    Float,
    Timestamp,
    /// The key `<<`.
    Merge,
    /// A lone `=`.
    Value,
    Str,
}

impl Unquoted {
    pub fn of(text: &str) -> Self {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => Self::Null,
            "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Self::Bool,
            "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Self::Bool,
            ".nan" | ".NaN" | ".NAN" => Self::Float,
            "<<" => Self::Merge,
            "=" => Self::Value,
            _ if !text.starts_with(|c| matches!(c, '0'..='9' | '+' | '-' | '.')) => Self::Str,
            _ if is_float(text) => Self::Float,
            _ if is_int(unsigned(text)) => Self::Int,
            // A date alone must have all its zeros.
            _ if Stamp::of(text).is_some_and(|it| it.time.is_some() || text.len() == 10) => {
                Self::Timestamp
            }
            _ => Self::Str,
        }
    }
}

pub fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// The value of a float such as `-1.5`, `.inf` or `1:30.5`. `parse` reads each part between colons.
pub fn real<E>(text: &str, mut parse: impl FnMut(&str) -> Result<f64, E>) -> Result<f64, E> {
    let size = match unsigned(text) {
        ".inf" => f64::INFINITY,
        ".nan" => f64::NAN,
        digits => {
            // The smallest part is added first, which decides the last bit.
            let (mut sum, mut weight) = (0.0, 1.0);
            for part in digits.rsplit(':') {
                sum += parse(part)? * weight;
                weight *= 60.0;
            }
            sum
        }
    };
    Ok(if text.starts_with('-') { -size } else { size })
}

/// Digits and underscores, or nothing.
fn is_digits(text: &str, radix: u32) -> bool {
    text.chars().all(|c| c == '_' || c.is_digit(radix))
}

/// A decimal number, perhaps with more digits in base 60 after it: `190:20:30`.
fn is_whole(text: &str) -> bool {
    let mut parts = text.split(':');
    text.starts_with(|c: char| c.is_ascii_digit())
        && parts.next().is_some_and(|first| is_digits(first, 10))
        && parts.all(|part| matches!(part.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'5', b'0'..=b'9']))
}

fn is_int(text: &str) -> bool {
    match text.as_bytes() {
        [b'0', b'b', _, ..] => is_digits(&text[2..], 2),
        [b'0', b'x', _, ..] => is_digits(&text[2..], 16),
        [b'0', ..] => is_digits(text, 8),
        _ => is_whole(text),
    }
}

/// A float needs its point, and an exponent its sign: `1e3` is a string.
fn is_float(text: &str) -> bool {
    let Some((whole, rest)) = unsigned(text).split_once('.') else {
        return false;
    };
    let fraction = match rest.split_once(['e', 'E']) {
        Some((fraction, exponent)) => {
            let digits = unsigned(exponent);
            let is_signed = digits.len() < exponent.len();
            let is_number = !digits.is_empty() && digits.bytes().all(|it| it.is_ascii_digit());
            if !is_signed || !is_number || whole.contains(':') {
                return false;
            }
            fraction
        }
        None => rest,
    };
    match whole {
        "" if matches!(rest, "inf" | "Inf" | "INF") => true,
        "" => {
            text.starts_with('.')
                && fraction.starts_with(|c: char| c.is_ascii_digit())
                && is_digits(fraction, 10)
        }
        _ => is_whole(whole) && is_digits(fraction, 10),
    }
}

/// The numbers of `2001-12-14 21:59:43.10 -5`.
pub struct Stamp {
    pub date: [i64; 3],
    /// The last is microseconds.
    pub time: Option<[i64; 4]>,
    /// In seconds.
    pub offset: Option<i64>,
}

impl Stamp {
    pub fn of(text: &str) -> Option<Stamp> {
        const BLANKS: [char; 2] = [' ', '\t'];
        let rest = &mut &*text;
        let date = [
            field(rest, "", 4, 4)?,
            field(rest, "-", 1, 2)?,
            field(rest, "-", 1, 2)?,
        ];
        if rest.is_empty() {
            return Some(Stamp {
                date,
                time: None,
                offset: None,
            });
        }
        *rest = match rest.strip_prefix(['T', 't']) {
            Some(time) => time,
            None => rest.strip_prefix(BLANKS)?.trim_start_matches(BLANKS),
        };
        let mut time = [
            field(rest, "", 1, 2)?,
            field(rest, ":", 2, 2)?,
            field(rest, ":", 2, 2)?,
            0,
        ];
        if let Some(fraction) = rest.strip_prefix('.') {
            *rest = fraction.trim_start_matches(|c: char| c.is_ascii_digit());
            let digits = &fraction[..fraction.len() - rest.len()];
            time[3] = format!("{digits:0<6.6}").parse().ok()?;
        }
        let zone = &mut rest.trim_start_matches(BLANKS);
        let offset = match *zone {
            _ if rest.is_empty() => None,
            "Z" => Some(0),
            _ => {
                let (sign, unit) = if zone.starts_with('-') {
                    ("-", -60)
                } else {
                    ("+", 60)
                };
                let hours = field(zone, sign, 1, 2)?;
                let minutes = if zone.is_empty() {
                    0
                } else {
                    field(zone, ":", 2, 2)?
                };
                Some(zone.is_empty().then_some((hours * 60 + minutes) * unit)?)
            }
        };
        Some(Stamp {
            date,
            time: Some(time),
            offset,
        })
    }
}

/// Takes `lead` and a number of so many digits from the front of `rest`.
fn field(rest: &mut &str, lead: &str, fewest: usize, most: usize) -> Option<i64> {
    let text = rest.strip_prefix(lead)?;
    let count = text
        .bytes()
        .take(most)
        .take_while(u8::is_ascii_digit)
        .count();
    *rest = &text[count..];
    text[..count].parse().ok().filter(|_| count >= fewest)
}

/// A carriage return is never written as it is, so it is not one of these.
pub fn is_written_break(c: char) -> bool {
    c != '\r' && is_break(c)
}

pub fn is_printable(c: char, allows_unicode: bool) -> bool {
    match c {
        ' '..='~' | '\n' => true,
        '\u{feff}' | '\u{fffe}' | '\u{ffff}' | char::MAX => false,
        _ => allows_unicode && (c == '\u{85}' || c >= '\u{a0}'),
    }
}

/// The styles that would give a text back unchanged. Double quotes always do.
pub struct Traits {
    can_be_plain: bool,
    has_flow_signs: bool,
    pub can_be_single: bool,
    pub can_be_block: bool,
}

impl Traits {
    pub fn of(text: &str, allows_unicode: bool) -> Traits {
        let has_pair = |test: fn(char, char) -> bool| {
            text.chars()
                .zip(text.chars().skip(1))
                .any(|(a, b)| test(a, b))
        };
        let has_breaks = text.contains(is_written_break);
        let needs_escapes = !text.chars().all(|c| is_printable(c, allows_unicode))
            || has_breaks && has_pair(|a, b| a == ' ' && is_written_break(b));
        let looks_like_syntax = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
            || ["---", "...", "- ", "? "]
                .iter()
                .any(|it| text.starts_with(it))
            || matches!(text, "" | "-" | "?")
            || text.ends_with([':', ' '])
            || text.contains(": ")
            || text.contains(" #");
        Traits {
            can_be_plain: !(needs_escapes || has_breaks || looks_like_syntax),
            has_flow_signs: text.contains([',', '?', ':', '[', ']', '{', '}']),
            can_be_single: !(needs_escapes
                || has_breaks && has_pair(|a, b| is_written_break(a) && b == ' ')),
            can_be_block: !(needs_escapes || text.is_empty() || text.ends_with(' ')),
        }
    }

    pub fn can_be_plain(&self, in_flow: bool) -> bool {
        self.can_be_plain && !(in_flow && self.has_flow_signs)
    }
}
