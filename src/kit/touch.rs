//! [`Touch`] and [`Returns`]: the part of a [`super::Signature`] that the footprint analysis reads.
//! Parameters are named as in the signature, so the analysis knows none by name.

use std::borrow::Cow;

/// One way in which a tool reaches files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    /// Whether it reads or writes them.
    pub access: Access,
    /// The parameter that names them.
    pub param: Cow<'static, str>,
    /// What that parameter stands for.
    pub reach: Reach,
    /// In which calls.
    pub when: Condition,
}

/// The two halves of a footprint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// `reads`.
    Read,
    /// `writes`.
    Write,
}

impl Access {
    /// Its place on the scale of a signature's `w` and `d`.
    pub fn rank(self) -> u8 {
        match self {
            Self::Read => 1,
            Self::Write => 3,
        }
    }
}

/// The paths that an argument stands for. Where the parameter takes a list, each item counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    /// This path.
    File,
    /// This path, which may be a folder on the way to the scope, or the root itself.
    Entry,
    /// The path that this dict holds.
    Entries {
        /// The path's key.
        key: &'static str,
    },
    /// The entries of this folder: `path/*`.
    Children,
    /// This path and all below it: `path/**`. `None` stands for the root.
    Subtree,
    /// What this glob matches, as for `find_files`.
    Glob {
        /// The parameter of the folder that it starts from. Without one, that is the current folder.
        root: Option<&'static str>,
        /// The parameter that, unless it is `None`, has the glob read as Python reads it.
        dialect: Option<&'static str>,
    },
    /// The files at or below this path that a glob admits, as for `search`.
    Grep {
        /// The parameter of the glob, a list of globs, or `None`.
        include: &'static str,
    },
    /// The files that this patch names.
    Patched,
    /// `**`, whatever the arguments.
    Everything,
    /// The globs of a command's `keep`, from the root, whatever the arguments.
    Kept,
}

/// When a [`Touch`] applies. Where the argument is not known, it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Condition {
    /// In every call.
    Always,
    /// If this argument is true.
    True(&'static str),
    /// If this argument is a mode of `open` that shows the old content: `r+` or `a+`.
    ModeReads(&'static str),
}

/// Where the paths in a tool's result come from. Each shape refers to the tool's first [`Touch`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Returns {
    /// Anything; text in it is unknown.
    Data,
    /// A string, which is unknown.
    Text,
    /// A list of the paths reached. In Python's dialect, they are spelt as in Python.
    Paths,
    /// A list of the names in the folder.
    Names,
    /// A dict from each path, spelt relative to the root, to unknown text.
    ByPath,
    /// A record with `matches[].file` and `files_skipped[]` among the paths reached.
    Matches,
    /// A list of `(folder, [folder name], [file name])`, as from `os.walk`.
    Walk,
    /// A record whose `path` is the path reached.
    Info,
    /// A list of records whose `path` is at or below the path reached.
    Changes,
    /// A list of records whose `files` are.
    Commits,
    /// A file object whose `name` is the argument.
    File,
    /// A `datetime`. The tool needs no [`Touch`].
    Time,
}
