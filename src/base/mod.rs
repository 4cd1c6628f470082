//! What every stage shares: [`Diagnostic`]s, [`Limits`] and their [`Budget`], the boundary [`Value`],
//! text decoding and globs. It imports no other folder.

mod advice;
mod budget;
mod denial;
mod diagnostic;
pub mod glob;
pub mod hunks;
mod limits;
pub mod modes;
mod name_match;
pub mod paths;
mod reply;
pub mod shares;
mod shown;
mod source;
pub mod suggest;
pub mod text;
mod tool_error;
pub mod unicode;
mod value;
pub mod yaml;

pub use advice::{Audience, Help, Remedy};
pub use budget::{Budget, Cancel, Stop};
pub use denial::{Denial, DenialKind};
pub use diagnostic::{Diagnostic, Severity};
pub use limits::{Limits, SizeError, format_size, parse_size};
pub use name_match::NameMatch;
pub use reply::{Flush, Folder, OpenFile, Reply};
pub use shown::{misleads, one_line, printable};
pub use source::{Source, Span};
pub use tool_error::{ErrorClass, Raise, ToolError};
pub use value::Value;
