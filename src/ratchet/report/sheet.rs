//! [`Sheet`]: a titled table below the metrics, which the terminal and the page both draw.

use crate::ratchet::terminal::table;

/// A table of text that is safe for a terminal.
pub struct Sheet {
    /// Its heading.
    pub title: String,
    /// A sentence of our own, in which backquotes mark code, or nothing.
    pub note: String,
    /// The row of labels, and the others.
    pub rows: Vec<Vec<String>>,
    /// How many of the first columns hold names. The others hold numbers.
    pub names: usize,
}

impl Sheet {
    /// A sheet with the labels of its names and of its numbers.
    pub fn new(
        title: impl Into<String>,
        (names, numbers): (&[&str], &[&str]),
        rows: impl IntoIterator<Item = Vec<String>>,
    ) -> Sheet {
        let labels = names.iter().chain(numbers).map(|&label| label.to_owned());
        Sheet {
            title: title.into(),
            note: String::new(),
            rows: [labels.collect()].into_iter().chain(rows).collect(),
            names: names.len(),
        }
    }

    /// The same with a note.
    pub fn noting(self, note: impl Into<String>) -> Sheet {
        Sheet {
            note: note.into(),
            ..self
        }
    }

    /// The length of its longest line in a terminal.
    pub fn width(&self) -> usize {
        let text = table(&self.rows, self.names);
        text.lines()
            .map(|line| line.chars().count())
            .max()
            .unwrap_or(0)
    }

    /// Whether it has only its labels.
    pub fn is_empty(&self) -> bool {
        self.rows.len() < 2
    }
}

/// A cell that may have no value.
pub fn or_dash(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}
