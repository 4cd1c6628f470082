//! [`Host`]: the VM's only way to the world. The engine implements it over `tools` and `workspace`.

use crate::base::{Flush, Folder, OpenFile, Reply, ToolError, Value};

/// What a running program can ask for. The host charges output and tool calls to the budget.
pub trait Host {
    /// Calls the kit's tool at this index. `args` has a slot for each parameter of its signature
    /// (see `Signature::bind`); the host checks their types and applies the defaults. For a parameter
    /// of type `List` or `Strs`, the VM first drains any iterable but a `str` or `bytes` into a list.
    fn call_tool(&mut self, tool: usize, args: Vec<Option<Value>>) -> Result<Reply, ToolError>;

    /// Writes to a standard stream.
    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), ToolError>;

    /// All of standard input. The VM asks once, when the program first reads it.
    fn read_stdin(&mut self) -> Result<Vec<u8>, ToolError>;

    /// Stores what was written to a file object. The VM calls it at `flush` and `close`, before any
    /// tool call, and at a normal end.
    fn flush_file(&mut self, handle: usize, flush: Flush<'_>) -> Result<(), ToolError>;

    /// Starts a savepoint, within any that is open.
    fn begin_savepoint(&mut self) {}

    /// Ends the innermost savepoint, and takes its writes back unless they are to be kept.
    fn end_savepoint(&mut self, _keep: bool) {}

    /// The text of a file that `is_undecoded`, or the reason why it has none.
    fn guess_text(&mut self, file: &OpenFile) -> Result<String, ToolError>;

    /// One folder of a [`Reply::Walk`], or `None` to skip it.
    fn list_folder(&mut self, path: &str) -> Result<Option<Folder>, ToolError>;

    /// The root as an absolute path, which a program sees as its current folder.
    fn root(&self) -> Option<&str> {
        None
    }

    /// The zone of a naive `datetime`.
    fn local_zone(&mut self) -> jiff::tz::TimeZone {
        jiff::tz::TimeZone::UTC
    }
}

/// A standard stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    /// Standard output.
    Out,
    /// Standard error.
    Err,
}
