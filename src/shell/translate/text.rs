//! [`Text`] and [`Arg`]: what words expand to, and how a program spells them as paths.

use super::{Refusal, Result, Translator, python};
use crate::base::paths::MAX_PATH;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Known(String),
    /// A Python expression for text that only the run knows.
    Late(String),
}

/// A string. Two known parts never stand side by side, and none is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(Vec<Part>);

/// What one word has become.
#[derive(Clone, Debug)]
pub enum Arg {
    One(Text),
    Many(Matches),
}

/// What a glob gives, which is never nothing.
#[derive(Clone, Debug)]
pub struct Matches {
    /// The Python variable that holds the names.
    pub list: String,
    /// The word, without its quotes.
    pub pattern: String,
}

impl From<&str> for Text {
    fn from(known: &str) -> Self {
        let mut text = Self::default();
        text.push_str(known);
        text
    }
}

impl Text {
    pub fn late(expression: String) -> Self {
        Self(vec![Part::Late(expression)])
    }

    pub fn parts(&self) -> &[Part] {
        &self.0
    }

    pub fn push_str(&mut self, more: &str) {
        match self.0.last_mut() {
            Some(Part::Known(known)) => known.push_str(more),
            _ if more.is_empty() => {}
            _ => self.0.push(Part::Known(more.to_owned())),
        }
    }

    pub fn push_late(&mut self, expression: String) {
        self.0.push(Part::Late(expression));
    }

    pub fn known(&self) -> Option<&str> {
        matches!(self.0[..], [] | [Part::Known(_)]).then(|| self.start())
    }

    /// As much of its start as is known.
    pub fn start(&self) -> &str {
        match self.0.first() {
            Some(Part::Known(known)) => known,
            _ => "",
        }
    }

    pub fn ends_in_slash(&self) -> bool {
        matches!(self.0.last(), Some(Part::Known(known)) if known.ends_with('/'))
    }

    /// An expression for it.
    pub fn python(&self) -> String {
        let spell = |part: &Part| match part {
            Part::Known(known) if known.trim_end().contains('\n') => python::lines(known),
            Part::Known(known) => python::string(known),
            Part::Late(expression) => expression.clone(),
        };
        match self.known() {
            Some("") => python::string(""),
            _ => Vec::from_iter(self.0.iter().map(spell)).join(" + "),
        }
    }

    /// An expression that a method can be called on.
    pub fn receiver(&self) -> String {
        match self.0.len() {
            0 | 1 => self.python(),
            _ => format!("({})", self.python()),
        }
    }
}

impl Arg {
    pub fn known(&self) -> Option<&str> {
        match self {
            Self::One(text) => text.known(),
            Self::Many(_) => None,
        }
    }

    /// An expression for its one word, or for its words within a list.
    pub fn items(&self) -> String {
        match self {
            Self::One(text) => text.python(),
            Self::Many(matches) => format!("*{}", matches.list),
        }
    }
}

/// The last name of a path.
pub fn last_name(path: &str) -> &str {
    let path = path.trim_end_matches('/');
    path.rsplit('/').next().unwrap_or(path)
}

/// A list of these items.
pub fn list(items: &[String]) -> String {
    match items {
        [only] if only.starts_with('*') => only[1..].to_owned(),
        _ => format!("[{}]", items.join(", ")),
    }
}

impl Translator<'_> {
    /// A path from where the line started.
    pub(super) fn rooted(&self, path: &str) -> String {
        let here = if path.starts_with('/') {
            ""
        } else {
            &self.shell.here
        };
        format!("{here}{path}")
    }

    /// An expression for the path that this text names.
    pub(super) fn path(&mut self, text: &Text) -> Result<String> {
        let Some(known) = text.known() else {
            self.charge(self.shell.here.len())?;
            self.code.run("sh_plain", text.python());
            return Ok(match &*self.shell.here {
                "" => text.python(),
                here => format!("os.path.join({}, {})", python::string(here), text.python()),
            });
        };
        if known.is_empty() {
            return Err(Refusal::of("an empty path"));
        }
        if ["/dev/", "/proc/", "/sys/"]
            .iter()
            .any(|top| known.starts_with(top))
        {
            return Err(Refusal::of("a path in /dev, /proc or /sys"));
        }
        let path = self.rooted(known);
        self.guard_path(&path)?;
        Ok(python::string(&path))
    }

    /// Refuses a path that is too long for the tools. They take `a/..` and `a/.` by their spelling, which
    /// is right if `a` is a folder and no link, so the run makes sure of that.
    pub(super) fn guard_path(&mut self, path: &str) -> Result<()> {
        if path.len() > MAX_PATH {
            return Err(Refusal::of("a path of 4 KiB or more"));
        }
        self.charge(self.shell.here.len())?;
        let path = path.trim_end_matches('/');
        for (slash, _) in path.match_indices('/') {
            let (mut folder, rest) = (&path[..slash], &path[slash + 1..]);
            if rest == "." || rest.split('/').next() == Some("..") {
                while let Some(shorter) = folder.strip_suffix("/.").or(folder.strip_suffix('/')) {
                    folder = shorter;
                }
                if !matches!(last_name(folder), "" | "." | "..") {
                    self.code.run("sh_folder", python::string(folder));
                }
            }
        }
        Ok(())
    }

    /// The one word that an argument must be.
    pub(super) fn single(&mut self, arg: &Arg) -> Text {
        match arg {
            Arg::One(text) => text.clone(),
            Arg::Many(matches) => Text::late(self.code.call("sh_one", &matches.list)),
        }
    }

    /// The paths that these arguments name, as the items of a list.
    pub(super) fn path_items(&mut self, args: &[Arg]) -> Result<Vec<String>> {
        let item = |arg: &Arg| match arg {
            Arg::One(text) => self.path(text),
            Arg::Many(matches) if self.rooted(&matches.pattern) == matches.pattern => {
                Ok(arg.items())
            }
            Arg::Many(matches) => {
                let here = python::string(&self.shell.here);
                Ok(format!("*[{here} + name for name in {}]", matches.list))
            }
        };
        args.iter().map(item).collect()
    }

    /// An expression for the list of the paths that these arguments name.
    pub(super) fn paths(&mut self, args: &[Arg]) -> Result<String> {
        Ok(list(&self.path_items(args)?))
    }

    /// Makes sure that the run does not fill this argument with something that is an option.
    pub(super) fn guard_dash(&mut self, arg: &Arg) {
        let names = match arg {
            Arg::One(text) if text.known().is_some() => return,
            Arg::One(text) if text.start().starts_with(|first| first != '-') => return,
            Arg::Many(matches) if !matches.pattern.starts_with(['*', '?', '[', '-']) => return,
            _ => list(&[arg.items()]),
        };
        self.code.run("sh_no_option", names);
    }
}
