//! The tool `now`, and [`Now`], which pins it.

use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{Context, Native, Result};
use crate::base::Reply;
use crate::kit::{Effect, Returns, Signature};

pub const NOW: &str = "now";

/// A time with its offset from UTC, for [`crate::RunOptions::now`]. It is parsed from ISO 8601.
///
/// ```
/// use scantpy::{Kit, Program, RunOptions};
///
/// let root = tempfile::tempdir()?;
/// let program = Program::new(&Kit::load("read", root.path())?, "print(now().date())");
/// let outcome = program.run_with(RunOptions::default().now("2031-06-15T12:00:00Z".parse()?));
/// assert_eq!(outcome.stdout, "2031-06-15\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Now {
    pub(crate) time: Timestamp,
    pub(crate) offset: Offset,
}

/// Why text is no [`Now`].
#[derive(Debug, thiserror::Error)]
#[error("write a date, a time and an offset, like 2031-06-15T12:00:00Z or 2031-06-15T14:00+02:00")]
pub struct NowError;

impl std::str::FromStr for Now {
    type Err = NowError;

    fn from_str(text: &str) -> std::result::Result<Self, NowError> {
        let read = || {
            let pieces = Pieces::parse(text).ok()?;
            let offset = pieces.to_numeric_offset()?;
            let time = offset.to_timestamp(pieces.date().to_datetime(pieces.time()?));
            let fits = pieces.date().year() > 1 && offset.seconds().abs() < 24 * 60 * 60;
            Some(Self {
                time: time.ok().filter(|_| fits)?,
                offset,
            })
        };
        read().ok_or(NowError)
    }
}

pub(super) fn tools() -> Vec<Native> {
    let doc = "The time, as an aware datetime.\nIt is the same for the whole run. \
               It is in the local zone. `--now` sets both.";
    let now = |cx: &mut Context| -> Result<Reply> { Ok(Reply::Time(cx.state.now)) };
    vec![Native::new(
        now,
        Signature::native(NOW, doc)
            .effect(Effect::Read)
            .returns(Returns::Time),
    )]
}
