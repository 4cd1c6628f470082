//! [`Stream`]: what `sed` and `perl` make of their arguments, and the [`Function`] that both write.

/// A command that turns the bytes of a file into other bytes.
#[derive(Debug, Default)]
pub struct Stream {
    /// Which arguments are files. With none, it reads standard input.
    pub files: Vec<usize>,
    /// If each file is replaced by its own output: the suffix of its backup, or nothing.
    pub in_place: Option<String>,
    /// Whether the result is right only if there is just one file.
    pub single: bool,
    /// Other files that it reads, as they were written. One that is missing counts as empty.
    pub reads: Vec<String>,
    /// Statements for the top level. They define a function of a file's bytes, and then of those
    /// of each of `reads`, that returns bytes.
    pub definition: String,
    /// Statements to run after the last file. They print the warnings.
    pub finish: String,
    /// Definitions that the others use. Each is written once, however many commands list it.
    pub helpers: Vec<&'static str>,
}
