//! Kits, grammars and tool [`Signature`]s, as data. [`load`] gives a kit's [`Definition`]; `check`
//! and `grade` read it, and `engine` joins it to the tools' code.

mod bind;
mod command;
mod constraint;
mod definition;
mod error;
mod file;
mod grammar;
mod lackpy;
mod listing;
mod load;
mod modes;
mod own_tool;
mod pin;
mod sandbox;
mod server;
mod signature;
mod store;
mod tool_table;
mod touch;
mod words;

pub use command::Command;
pub use constraint::Constraint;
pub use definition::{Definition, seconds, strategy};
pub use error::{KitError, KitErrorKind};
pub use file::{KitFile, SyntaxCheck};
pub use grammar::*;
pub use lackpy::LACKPY_PREFIX;
pub use listing::{Listing, Remote};
pub use load::{PROJECT_KITS, from_text, is_built_in, load, load_unsynced, names};
pub use modes::{KitMode, Thresholds};
pub use own_tool::{Action, OwnTool};
pub use sandbox::{Ceilings, Sandbox, ensure_inert};
pub use server::Server;
pub use signature::{Effect, Origin, Param, Signature, Type, gives_way};
pub use store::{RENAME, Store};
pub use touch::{Access, Condition, Reach, Returns, Touch};
pub use words::{Words, items};
