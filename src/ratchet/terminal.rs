//! Plain text for a terminal: counts, shares, tables, and text from logs made harmless.

use std::fmt::{self, Write};

/// How much of a text from a log is shown.
pub const SHOWN_CHARS: usize = 100;
const SHOWN_BLOCKERS: usize = 10;

/// The first of what blocks a share, each after its count.
pub fn list_blockers<'a>(
    f: &mut fmt::Formatter,
    mut blockers: impl Iterator<Item = (u64, &'a str)>,
) -> fmt::Result {
    for (times, message) in blockers.by_ref().take(SHOWN_BLOCKERS) {
        writeln!(f, "{times:>7}  blocked: {}", one_line(message, SHOWN_CHARS))?;
    }
    match blockers.count() {
        0 => Ok(()),
        more => writeln!(f, "         and {more} more; --json lists them all"),
    }
}

/// `3 files`, or `1 file`.
pub fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A share from 0 to 1, as a percentage.
pub fn percent(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

/// [`percent`], or a dash for a share of nothing.
pub fn percent_or_dash(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), percent)
}

/// Whether a character could steer a terminal, or reorder the text around it.
fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

/// At most `limit` characters of a text, with line breaks and other control characters escaped.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut line = String::new();
    for (index, c) in text.trim().chars().enumerate() {
        if index == limit {
            return line + "...";
        }
        if steers(c) {
            line.extend(c.escape_default());
        } else {
            line.push(c);
        }
    }
    line
}

/// A text in which only line breaks and tabs are left of the control characters.
pub fn harmless(text: &str) -> String {
    let escape = |c: char| {
        if steers(c) && c != '\n' && c != '\t' {
            c.escape_default().to_string()
        } else {
            c.to_string()
        }
    };
    text.chars().map(escape).collect()
}

/// Indented rows, whose first `left` columns are aligned left and the others right.
pub fn table(rows: &[Vec<String>], left: usize) -> String {
    let width = |column: usize| {
        let cells = rows.iter().filter_map(|row| row.get(column));
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let mut text = String::new();
    for row in rows {
        for (column, (cell, &width)) in row.iter().zip(&widths).enumerate() {
            // Writing to a `String` cannot fail.
            let _ = if column < left {
                write!(text, "  {cell:width$}")
            } else {
                write!(text, "  {cell:>width$}")
            };
        }
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_logs_cannot_steer_a_terminal() {
        assert_eq!(
            one_line("a\x1b[2J\nb\u{202E}é", 20),
            r"a\u{1b}[2J\nb\u{202e}é"
        );
        assert_eq!(one_line("ééé", 2), "éé...");
    }

    #[test]
    fn columns_line_up() {
        let rows = [["é", "1"], ["long", "20"]].map(|row| row.map(String::from).to_vec());
        assert_eq!(table(&rows, 1), "  é      1\n  long  20\n");
    }
}
