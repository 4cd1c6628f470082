//! [`Fault`]: what can go wrong with another MCP server. Each message follows "the server NAME".

use std::io;
use std::time::Duration;

use crate::base::{ErrorClass, Stop, format_size};

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error(
        "could not start: {0} is not on PATH, outside the root; install it, or give its path in `command`"
    )]
    Missing(String),
    #[error("could not start {0}: {1}; check its `command` and `cwd` in the kit")]
    Unstarted(String, io::Error),
    /// With its last words on standard error, as the end of a sentence.
    #[error("did not answer within {} s, and was stopped; its `timeout` in the kit allows more{}", .0.as_secs_f64(), .1)]
    Silent(Duration, String),
    #[error("ended before it answered ({0}){1}")]
    Ended(String, String),
    #[error("wrote something that is not MCP to its standard output, and was stopped: {0:?}")]
    Junk(String),
    #[error("sent a message of more than {}, and was stopped", format_size(*.0))]
    TooLong(u64),
    #[error("sends requests and does not read the answers, and was stopped")]
    Deaf,
    /// A JSON-RPC error.
    #[error("refused: {0}")]
    Refused(String),
    #[error("no longer has this tool as it was stored; {0}")]
    Stale(String),
    #[error("was still at work when the run was stopped")]
    Stopped(Stop),
}

impl Fault {
    /// Whether the server is of no more use.
    pub fn is_fatal(&self) -> bool {
        !matches!(self, Self::Refused(_) | Self::Stale(_))
    }

    pub fn class(&self) -> ErrorClass {
        match self {
            Self::Missing(_) => ErrorClass::FileNotFoundError,
            Self::Unstarted(_, why) if why.kind() == io::ErrorKind::NotFound => {
                ErrorClass::FileNotFoundError
            }
            Self::Unstarted(..) => ErrorClass::OSError,
            Self::Silent(..) => ErrorClass::TimeoutError,
            Self::Ended(..) | Self::Junk(_) | Self::TooLong(_) | Self::Deaf => {
                ErrorClass::ConnectionError
            }
            Self::Refused(_) | Self::Stale(_) | Self::Stopped(_) => ErrorClass::RuntimeError,
        }
    }
}

impl From<Stop> for Fault {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}
