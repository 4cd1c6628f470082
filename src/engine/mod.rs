//! The library's front door. A [`Kit`] makes a [`Program`], which is checked and graded at once;
//! running it goes through the gate, the VM and the commit, and gives an [`Outcome`].

mod breakage;
mod checking;
mod deferred;
mod encoding;
mod error;
mod history;
mod host;
mod ignored;
mod kit;
mod modes;
mod options;
mod outcome;
mod plan;
mod program;
pub mod prompt;
mod run;
mod session;
#[cfg(feature = "shell")]
mod shell;
pub mod steering;
mod streams;
mod sync;
mod toolbox;
mod trace;

pub(crate) use crate::fix::is_module_available;
pub use crate::grade::Grade;
pub use crate::kit::{KitError, Param, Reach, Returns, Signature, Type};
pub(crate) use crate::tools::command::CommandUse;
pub use crate::workspace::{Change, GitFolders, Phase, project_of};
pub use deferred::{CallState, DeferredCall};
pub use error::RunError;
pub use history::{Commit, History, ShownCommit, UndoOptions};
pub use kit::Kit;
pub use options::RunOptions;
pub use outcome::{Outcome, Status, ToolCall, Usage, summary};
pub(crate) use plan::StoredPlan;
pub use plan::{Applied, Plan};
pub use program::{Program, ProgramBuilder};
pub use session::Session;
