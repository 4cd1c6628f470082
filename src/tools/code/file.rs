//! [`CodeFile`]: a file's text beside its tree, and the way back to the workspace for edits of it.

use std::ops::Range;

use tree_sitter::Tree;

use super::Language;
use super::parse::{Unparsed, first_error, parse};
use crate::base::text::endings;
use crate::base::{Budget, ToolError, one_line};
use crate::tools::{Context, Result};
use crate::workspace::{ReadPath, TextOptions, WritePath};

/// Copying or scanning text costs a step for this many bytes.
pub const BYTES_PER_STEP: usize = 64;

/// The text of a file that has not been parsed yet.
pub struct CodeText {
    /// Its path, for messages.
    pub name: String,
    pub language: Language,
    /// As `read_file` gives it, but that a file whose lines all end in a lone CR has LFs.
    pub text: String,
    has_lone_crs: bool,
}

pub struct CodeFile {
    pub code: CodeText,
    pub tree: Tree,
}

/// New text for a range. Its bare LFs become the ending of the line that it lands in.
pub type Splice = (Range<usize>, String);

impl CodeText {
    /// Code that is in no file.
    pub fn of(text: String, language: Language) -> Self {
        Self {
            name: String::new(),
            language,
            text,
            has_lone_crs: false,
        }
    }

    pub fn read(cx: &mut Context, path: &ReadPath, language: Option<Language>) -> Result<Self> {
        let text = cx.workspace.read_text(path, TextOptions::default())?;
        let language = Language::of_file(path.as_str(), language)
            .ok_or_else(|| Language::not_told_by(path.as_str()))?;
        cx.budget.fits(2 * text.len() as u64)?;
        cx.budget
            .charge_steps((text.len() / BYTES_PER_STEP) as u64)?;
        Ok(Self {
            name: one_line(path.as_str()).into_owned(),
            language,
            has_lone_crs: endings::line_break(&text) == b'\r',
            text: endings::with_lf_breaks(&text).into_owned(),
        })
    }

    /// Parses it, and warns if a part is not understood.
    pub fn parsed(self, cx: &mut Context) -> Result<CodeFile> {
        let tree = tree_of(&self.name, &self.text, self.language, cx.budget)?;
        if let Some(error) = first_error(&tree) {
            cx.warn(format!(
                "{} was not understood as {} at line {}, so code there may be missed",
                self.name,
                self.language.name(),
                error.start_position().row + 1
            ));
        }
        Ok(CodeFile { code: self, tree })
    }

    /// Makes all the splices or none. They are in order, and do not overlap.
    pub fn write(&self, cx: &mut Context, path: &WritePath, splices: &[Splice]) -> Result<()> {
        let (Some((first, _)), Some((last, _))) = (splices.first(), splices.last()) else {
            return Ok(());
        };
        let added: usize = splices.iter().map(|(_, new)| new.len()).sum();
        cx.budget.fits(2 * (self.text.len() + added) as u64)?;
        let has_crlf = self.text.contains("\r\n");
        let (mut whole, mut done) = (String::new(), first.start);
        for (range, new) in splices {
            whole.push_str(&self.text[done..range.start]);
            if has_crlf && new.contains('\n') && self.line_ends_in_crlf(range.start, cx.budget)? {
                whole.push_str(&new.replace("\r\n", "\n").replace('\n', "\r\n"));
            } else {
                whole.push_str(new);
            }
            done = range.end;
        }
        if self.has_lone_crs {
            whole = whole.replace('\n', "\r");
        }
        let range = first.start..last.end;
        let spliced = (cx.workspace).splice(path, &[range], &whole, TextOptions::default());
        spliced.map_err(|error| match &error {
            ToolError::Raise(raise) if raise.class == "UnicodeEncodeError" => {
                error.with_note("edit_file takes encoding=, and the code tools do not")
            }
            _ => error,
        })
    }

    /// A last line with no ending goes by the one before it.
    fn line_ends_in_crlf(&self, at: usize, budget: &Budget) -> Result<bool> {
        let end = (self.text[at..].find('\n').map(|end| at + end))
            .or_else(|| self.text.rfind('\n'))
            .unwrap_or_default();
        budget.charge_steps((end.abs_diff(at) / BYTES_PER_STEP) as u64)?;
        Ok(self.text[..end].ends_with('\r'))
    }
}

/// [`parse`], with an error that names what was parsed.
pub fn tree_of(name: &str, text: &str, language: Language, budget: &Budget) -> Result<Tree> {
    parse(text, language, budget).map_err(|why| match why {
        Unparsed::Stopped(stop) => stop.into(),
        why => ToolError::value(format!(
            "{name} cannot be parsed, since {why}\nuse search and edit_file"
        ))
        .with_code("not-parsed"),
    })
}

/// `line 3`, or `lines 3, 8`, for a message.
pub fn lines(numbers: &[usize]) -> String {
    let plural = if numbers.len() == 1 { "" } else { "s" };
    let listed = crate::workspace::listed(numbers.iter().map(usize::to_string));
    format!("line{plural} {listed}")
}
