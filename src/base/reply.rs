//! [`Reply`]: what a tool hands the VM, and what the VM hands back for a file that is open.

use super::Value;

/// A tool's answer.
#[derive(Debug)]
pub enum Reply {
    /// Plain data.
    Value(Value),
    /// A file, which the VM wraps in a file object.
    File(OpenFile),
    /// A file, of which the program gets all the text at once.
    TextOf(OpenFile),
    /// A walk from this folder, which the VM makes lazily one [`Folder`] at a time.
    Walk(String),
    /// An instant, of which the VM makes a `datetime` in the local zone.
    Time(jiff::Timestamp),
}

/// The names in a folder.
#[derive(Debug)]
pub struct Folder {
    /// The subfolders, each with whether a walk may enter it.
    pub dirs: Vec<(String, bool)>,
    /// All else.
    pub files: Vec<String>,
}

/// A file that a tool has opened. The mode is valid, and the file is already created or emptied
/// as the mode asks.
#[derive(Debug)]
pub struct OpenFile {
    /// Names the file in each [`Flush`].
    pub handle: usize,
    /// The path as the program spelt it.
    pub name: String,
    /// The same from the root, which is how the host finds the file again.
    pub path: String,
    /// The mode as the program spelt it. With a `b` in it the file is binary.
    pub mode: String,
    /// The `encoding` argument.
    pub encoding: Option<String>,
    /// The `errors` argument.
    pub errors: Option<String>,
    /// The `newline` argument. The tool translates line endings in both directions, so the VM needs
    /// it only to know where a line ends.
    pub newline: Option<String>,
    /// What can be read: UTF-8 for a text file. It is empty unless the mode has `r` or `+`.
    pub content: Vec<u8>,
    /// Whether `content` is still the bytes of a text file, which did not decode. As in Python the
    /// first read fails, unless nothing would catch that and the host can guess the encoding.
    pub is_undecoded: bool,
    /// Whether each [`Flush`] must hold the whole file.
    pub is_flushed_whole: bool,
    /// The file's length in bytes, where a file opened to append starts.
    pub size: usize,
}

/// A change to an open file. The bytes are UTF-8 for a text file.
#[derive(Clone, Copy, Debug)]
pub enum Flush<'a> {
    /// These bytes follow what the file holds.
    Append(&'a [u8]),
    /// These bytes are now the whole file.
    Replace(&'a [u8]),
}
