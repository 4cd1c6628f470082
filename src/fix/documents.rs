//! Which calls hand a file's name to `xml.etree.ElementTree` or `configparser`.
//!
//! `tree.write(x)` and `log.write(x)` look alike, so this guesses from what is assigned to each name. No
//! guess can change what a program does: what `rules::documents` writes tests the receiver as it runs,
//! and a call that is missed raises an error that says what to write.

use super::facts::Facts;
use crate::syntax::Constant;
use crate::syntax::ast::{Call, Expr, ExprKind};

const ETREE: &str = "xml.etree.ElementTree";

/// The last names of the functions that give an open file, and of the standard streams.
const FILES: &str =
    "open open_reader open_writer open_xml StringIO BytesIO stdin stdout stderr buffer";
const TREES: &str = "parse ElementTree";
const PARSERS: &str = "ConfigParser RawConfigParser";

impl<'t> Facts<'t> {
    /// The name of the rule for a call that may be given a file's name, and its receiver.
    pub fn document_rule(&self, call: &'t Call) -> Option<(String, Option<&'t Expr>)> {
        let holders = &self.holders;
        if !(holders.uses_xml || holders.uses_configparser) || call.spreads() {
            return None;
        }
        let is_name = |position, keyword| {
            call.argument(position, keyword).is_some_and(|it| {
                let is_size = matches!(self.value(it).kind, ExprKind::Constant(Constant::Int(_)));
                !is_size && !holders.comes_from(it, FILES)
            })
        };
        if let Some(meaning) = self.meaning(&call.callee) {
            let takes_name = match meaning.strip_prefix(ETREE)? {
                ".parse" | ".iterparse" => is_name(0, "source"),
                ".ElementTree" => is_name(1, "file"),
                _ => false,
            };
            return takes_name.then(|| (format!("{meaning}()"), None));
        }
        let ExprKind::Attribute(object, label) = &call.callee.kind else {
            return None;
        };
        // The helpers pass one argument on to a class of the program as it was given, but not more.
        let has_options = call.args.len() != 1 || !call.keywords.is_empty();
        let is_likely = !(holders.comes_from(object, FILES)
            || has_options && self.members.contains(&*label.name));
        let is_tree = holders.uses_xml
            && (holders.comes_from(object, TREES)
                || is_likely
                    && (has_options
                        || ["tree", "doc", "xml"]
                            .iter()
                            .any(|it| object.last_name().ends_with(it))));
        let is_parser =
            holders.uses_configparser && (is_likely || holders.comes_from(object, PARSERS));
        let rule = match &*label.name {
            "write" if is_tree && is_name(0, "file_or_filename") => "ElementTree.write()",
            "parse" if is_tree && !self.members.contains("parse") && is_name(0, "source") => {
                "ElementTree.parse()"
            }
            "read" if is_parser && is_name(0, "filenames") => "ConfigParser.read()",
            _ => return None,
        };
        Some((rule.to_owned(), Some(object)))
    }
}
