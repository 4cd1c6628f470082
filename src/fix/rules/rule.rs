//! [`Rule`]: one of Python's functions, and how a call of it is written with tools.

use crate::fix::call_site::{CallSite, Obstacle};
use crate::fix::params::Params;
use crate::fix::rewriter::Rewriter;
use crate::fix::template::CallTemplate;

pub const TEXT_OPTIONS: &[&str] = &["encoding", "errors", "newline"];

pub type Written = Result<CallTemplate, Obstacle>;

pub struct Rule {
    /// Dotted names, with spaces between. `open().read()` is a call and what follows it.
    pub(super) names: &'static str,
    /// As [`Params`] spells them.
    pub(super) params: &'static str,
    /// What to write when a call cannot be rewritten.
    pub help: &'static str,
    pub write: for<'t> fn(&mut Rewriter<'t>, &CallSite<'t>) -> Written,
}

impl Rule {
    pub fn params(&self) -> Params {
        Params(self.params)
    }
}

impl<'t> Rewriter<'t> {
    /// Notes that a path is opened, so that it is a file in a folder that exists if the program goes on.
    pub(super) fn note_opened(&mut self, site: &CallSite<'t>, name: &str) {
        let path = site
            .get(name)
            .filter(|path| path.as_name().is_some() || path.as_str().is_some());
        self.opened
            .extend(path.map(|path| (self.source(path.span), true)));
    }

    pub(super) fn was_opened(&self, site: &CallSite<'t>, name: &str) -> bool {
        site.get(name)
            .filter(|_| !self.facts.changes_folder)
            .is_some_and(|path| self.opened.get(self.source(path.span)) == Some(&true))
    }

    /// Whether a path is plainly no folder.
    pub(super) fn names_file(&self, site: &CallSite<'t>, name: &str) -> bool {
        self.was_opened(site, name) || site.has_extension(name)
    }

    /// The keyword that stops a tool from making folders, as Python makes none, unless there is no need.
    pub(super) fn no_parents(&self, site: &CallSite<'t>, name: &str) -> &'static str {
        if self.was_opened(site, name) || site.is_at_top(name) {
            ""
        } else {
            ", parents=False"
        }
    }
}
