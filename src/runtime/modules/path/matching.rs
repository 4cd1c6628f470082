//! `Path.match` and `Path.full_match`.

use super::Path;
use crate::base::glob::Dialect;
use crate::runtime::modules::fnmatch::{is_match, wildcard};
use crate::runtime::prelude::*;

/// Whether the last parts of the path match those of the pattern, one by one.
pub(super) fn match_end(
    path: &Path,
    pattern: &Value,
    case_sensitive: Option<bool>,
) -> Result<bool> {
    let pattern = Path::joined([pattern])?;
    let (ours, wanted) = (path.parts().count(), pattern.parts().count());
    if wanted == 0 {
        return Err(Error::value_error("empty pattern"));
    }
    if ours < wanted || ours > wanted && !pattern.root().is_empty() {
        return Ok(false);
    }
    let dialect = Dialect::FNMATCH.ignoring_case(case_sensitive == Some(false));
    for (part, wanted) in path.parts().rev().zip(pattern.parts().rev()) {
        let is_root = part.starts_with('/');
        if is_root && part != wanted || !is_match(&wildcard(wanted, dialect)?, part)? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn match_whole(
    path: &Path,
    pattern: &Value,
    case_sensitive: Option<bool>,
) -> Result<bool> {
    fn spelt(path: &Path) -> &str {
        if path.text.as_str() == "." {
            ""
        } else {
            &path.text
        }
    }
    let dialect = Dialect::FULL_MATCH.ignoring_case(case_sensitive == Some(false));
    is_match(
        &wildcard(spelt(&Path::joined([pattern])?), dialect)?,
        spelt(path),
    )
}
