//! A [`Plan`] as a file. It holds the new content, but for that of a large move, and a digest of all that it relies on.
//! Of a file outside the read scope it holds neither the old text nor a digest, which would confirm a guess.
//!
//! The file is not trusted. It is loaded into a fresh [`Workspace`], path by path, under the policy of
//! whoever applies it.

use std::collections::BTreeMap;
use std::sync::Arc;

use data_encoding::BASE64;
use serde::{Deserialize, Serialize};

use super::{Edit, Plan};
use crate::base::{Budget, NameMatch, ToolError, one_line, paths, text};
use crate::workspace::access::{Last, Place};
use crate::workspace::commit::{Header, changed_meanwhile};
use crate::workspace::node::{DirAttributes, File, Node, Seen, State};
use crate::workspace::{CommitError, Policy, Workspace, WritePath};

const FORMAT: &str = "scantpy-plan";
/// Version 2 adds [`Before::Unread`] and [`StoredNode::Appended`]. Version 3 adds `touched`,
/// and lets a file whose content is the old one do without it. A plan says the lowest version that holds it.
const VERSION: u32 = 3;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: String,
    version: u32,
    changes: Vec<StoredEdit>,
    reads: BTreeMap<String, State>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredEdit {
    path: String,
    before: Before,
    after: StoredNode,
}

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected the state of a path before the plan"
)]
enum Before {
    Known(State),
    /// A file outside the read scope, by its inode and the time of its last write.
    Unread {
        inode: u64,
        modified: (i64, i64),
    },
}

impl Before {
    fn unread(node: &Node) -> Option<Self> {
        let stat = node.file()?.origin.as_ref()?.stat;
        Some(Self::Unread {
            inode: stat.inode.1,
            modified: stat.modified,
        })
    }

    fn is_absent(&self) -> bool {
        *self == Self::Known(State::Absent)
    }

    fn describes(&self, node: &Node) -> bool {
        match self {
            Self::Known(state) => node.state().same_content(state),
            Self::Unread { .. } => Self::unread(node).as_ref() == Some(self),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
enum StoredNode {
    Absent,
    Dir {
        #[serde(skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
    },
    File {
        /// Another changed path, whose file was moved here.
        #[serde(skip_serializing_if = "Option::is_none")]
        from: Option<String>,
        /// Only if it is not the mode of the old file.
        #[serde(skip_serializing_if = "Option::is_none")]
        mode: Option<u32>,
        /// Without it, the content is that of the old file.
        #[serde(skip_serializing_if = "Option::is_none")]
        content: Option<Content>,
        /// It gets a new time, even with the old content.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        touched: bool,
    },
    /// The old file, and this after it.
    Appended {
        content: Content,
    },
    Link {
        target: String,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    Base64(String),
}

impl Content {
    fn new(bytes: Vec<u8>) -> Self {
        // JSON takes six bytes for a control character.
        let is_odd = |byte: &&u8| byte.is_ascii_control() && !byte.is_ascii_whitespace();
        if bytes.iter().filter(is_odd).count() > bytes.len() / 8 {
            return Self::Base64(BASE64.encode(&bytes));
        }
        String::from_utf8(bytes).map_or_else(
            |error| Self::Base64(BASE64.encode(error.as_bytes())),
            Self::Text,
        )
    }

    fn into_bytes(self, path: &str) -> Result<Vec<u8>, CommitError> {
        match self {
            Self::Text(text) => Ok(text.into_bytes()),
            Self::Base64(text) => BASE64
                .decode(text.as_bytes())
                .map_err(|error| invalid(format!("{path}: {error}"))),
        }
    }
}

impl Plan {
    /// The plan as a versioned JSON document, for `scantpy apply`.
    pub fn to_json(&self) -> String {
        let store = |edit: &Edit| {
            let unread = Before::unread(&edit.before).filter(|_| !self.policy.may_read(&edit.path));
            let appended = unread.as_ref().and_then(|_| edit.appended());
            StoredEdit {
                path: edit.path.clone(),
                before: unread.unwrap_or_else(|| match edit.before.state() {
                    State::Dir { .. } => Before::Known(State::Dir { attributes: None }),
                    state => Before::Known(state),
                }),
                after: match appended {
                    Some(more) => StoredNode::Appended {
                        content: Content::new(more),
                    },
                    None => self.store(&edit.path, &edit.after),
                },
            }
        };
        let changes: Vec<StoredEdit> = self.edits.iter().map(store).collect();
        let is_blind = changes
            .iter()
            .any(|edit| matches!(edit.before, Before::Unread { .. }));
        let is_newest = changes.iter().any(|edit| {
            matches!(&edit.after, StoredNode::File { content, touched, .. } if content.is_none() || *touched)
        });
        // A read root belongs to one run on one machine.
        let reads = self
            .reads
            .iter()
            .filter(|(path, _)| !paths::is_outside(path) && path != ".")
            .filter(|(path, seen)| {
                !matches!(seen.state, State::File { .. }) || self.policy.may_read(path)
            });
        let stored = Stored {
            format: FORMAT.to_owned(),
            version: if is_newest {
                3
            } else {
                1 + u32::from(is_blind)
            },
            changes,
            reads: reads
                .map(|(path, seen)| (path.clone(), seen.state.clone()))
                .collect(),
        };
        // Nothing in it can fail to serialise.
        serde_json::to_string_pretty(&stored).unwrap_or_default() + "\n"
    }

    fn store(&self, path: &str, node: &Node) -> StoredNode {
        match node {
            Node::Absent => StoredNode::Absent,
            Node::Dir(attributes) => StoredNode::Dir {
                mode: attributes.map(|attributes| attributes.mode & 0o777),
            },
            Node::Link(target) => StoredNode::Link {
                target: target.clone(),
            },
            Node::File(file) => {
                let from = file
                    .moved_from(path)
                    .filter(|origin| self.edit(&origin.path).is_some());
                let origin = file
                    .origin
                    .as_deref()
                    .filter(|origin| origin.path == path)
                    .or(from);
                let mode = file
                    .mode
                    .filter(|&mode| origin.is_none_or(|origin| origin.stat.mode != mode));
                let is_implied = file.body.is_unread() && file.is_as_read() && origin.is_some();
                let bytes = (!is_implied).then(|| file.body.bytes().ok()).flatten();
                // If its source has changed by now, the plan names that, and cannot be applied.
                let from = from.or(file.moved_from(path).filter(|_| bytes.is_none()));
                let content = bytes.map(|bytes| Content::new(bytes.into_owned()));
                StoredNode::File {
                    from: from.map(|origin| origin.path.clone()),
                    mode: mode.map(|mode| mode & 0o777),
                    content,
                    touched: file.is_touched,
                }
            }
        }
    }

    /// Reads a plan, and checks it against `policy` and against the files as they are now.
    pub(crate) fn from_json(bytes: &[u8], policy: &Policy) -> Result<Self, CommitError> {
        let text = text::decode(bytes).ok_or_else(|| invalid("it is binary"))?;
        Header::check(&text, FORMAT, VERSION).map_err(|error| invalid(&error))?;
        let mut stored: Stored = serde_json::from_str(&text).map_err(|error| invalid(&error))?;
        stored.changes.sort_by(|a, b| a.path.cmp(&b.path));
        let mut workspace = Workspace::open(policy, Arc::new(Budget::unlimited()))?;
        stored.check_paths(&workspace.policy)?;
        let befores = workspace.present(&stored.changes)?;
        for edit in stored.changes {
            workspace.load(edit, &befores)?;
        }
        let mut plan = workspace.plan();
        plan.reads = stored
            .reads
            .into_iter()
            .map(|(path, state)| (path, Seen { state, stat: None }))
            .collect();
        Ok(plan)
    }
}

impl Stored {
    fn check_paths(&self, policy: &Policy) -> Result<(), CommitError> {
        if let Some(pair) = self
            .changes
            .windows(2)
            .find(|pair| pair[0].path == pair[1].path)
        {
            return Err(invalid(format!("it changes {} twice", pair[0].path)));
        }
        for edit in &self.changes {
            let makes_folder =
                edit.before.is_absent() && matches!(edit.after, StoredNode::Dir { .. });
            policy.check_change(&edit.path, makes_folder)?;
        }
        for (path, state) in &self.reads {
            policy.check_plain(path, false)?;
            // The run looked at the links on its way, and at the files that it wrote.
            if !matches!(state, State::Link { .. }) && policy.check_write(path).is_err() {
                policy.check_read(path)?;
            }
        }
        Ok(())
    }
}

impl Workspace {
    /// What is at each changed path, provided that it is what the plan expects.
    fn present(&mut self, edits: &[StoredEdit]) -> Result<BTreeMap<String, Node>, CommitError> {
        let mut nodes = BTreeMap::new();
        let mut changed = Vec::new();
        // Where letter case is ignored, the disk answers to a new name with the entry that is to give way.
        let key = |path| NameMatch::AnyCase.key(path);
        let old: foldhash::HashSet<_> = (edits.iter().filter(|edit| !edit.before.is_absent()))
            .map(|edit| key(&edit.path))
            .collect();
        for StoredEdit { path, before, .. } in edits {
            let is_taken = before.is_absent()
                && old.contains(&key(path))
                && matches!(self.overlay.kind(path), Ok(Some(_)));
            if is_taken && matches!(self.overlay.disk.is_listed(path), Ok(false)) {
                self.overlay.assume_absent(path);
            }
            let node = self.overlay.entry(path, path)?.clone();
            if !before.describes(&node) {
                changed.push(path);
            }
            nodes.insert(path.clone(), node);
        }
        if changed.is_empty() {
            Ok(nodes)
        } else {
            Err(changed_meanwhile(changed))
        }
    }

    fn load(
        &mut self,
        edit: StoredEdit,
        befores: &BTreeMap<String, Node>,
    ) -> Result<(), CommitError> {
        let path = &edit.path;
        let check_mode = |mode: Option<u32>| match mode {
            Some(0o1000..) => Err(invalid(format!(
                "the mode of {path} has more than permission bits"
            ))),
            _ => Ok(mode),
        };
        let node = match edit.after {
            StoredNode::Absent => return Ok(self.overlay.put(path, path, Node::Absent)?),
            StoredNode::Dir { mode } => {
                Node::Dir(check_mode(mode)?.map(|mode| DirAttributes { mode, owner: None }))
            }
            StoredNode::Appended { content } => {
                let place = self.plain_place(path)?;
                return Ok(self.append_bytes(&WritePath(place), &content.into_bytes(path)?)?);
            }
            StoredNode::Link { target } if target.is_empty() || target.contains('\0') => {
                return Err(invalid(format!("the link {path} has no proper target")));
            }
            StoredNode::Link { target } => Node::Link(target),
            StoredNode::File {
                from,
                mode,
                content,
                touched,
            } => {
                let old = befores
                    .get(from.as_ref().unwrap_or(path))
                    .and_then(Node::file);
                if from.is_some() && old.is_none() {
                    return Err(invalid(format!(
                        "{path} comes from a file that the plan does not change"
                    )));
                }
                let mode = check_mode(mode)?.or(old.and_then(|old| old.mode));
                let body = match (content, old) {
                    (Some(content), _) => content.into_bytes(path)?.into(),
                    (None, Some(old)) => {
                        // Otherwise a plan could bring a hidden file's text to light.
                        self.policy.check_read(from.as_ref().unwrap_or(path))?;
                        old.body.clone()
                    }
                    (None, None) => return Err(invalid(format!("{path} has no content"))),
                };
                Node::File(File {
                    mode,
                    origin: old.and_then(|old| old.origin.clone()),
                    is_touched: touched,
                    ..File::new(body)
                })
            }
        };
        let place = self.plain_place(path)?;
        // If the file was read-only for the run too, then the run lifted that or left the content alone.
        let was_read_only =
            matches!(edit.before, Before::Known(State::File { mode, .. }) if mode & 0o200 == 0);
        if node.is_leaf() && !was_read_only && matches!(befores.get(path), Some(Node::File(_))) {
            self.file_to_replace(&place)?;
        }
        Ok(self.overlay.put(path, path, node)?)
    }

    fn plain_place(&mut self, path: &str) -> Result<Place, CommitError> {
        let place = self.resolve(path, path.to_owned(), Last::Keep)?;
        if place.real != path {
            let real = &place.real;
            return Err(CommitError::Denied(format!(
                "cannot write {path}: it leads through a link to {real}"
            )));
        }
        Ok(place)
    }
}

fn invalid(why: impl std::fmt::Display) -> CommitError {
    let why = why.to_string();
    CommitError::Invalid(format!(
        "this is not a plan that can be applied: {}",
        one_line(&why)
    ))
}

impl From<ToolError> for CommitError {
    fn from(error: ToolError) -> Self {
        match error {
            ToolError::Denied(why) => Self::Denied(why),
            error => Self::Conflict(error.to_string()),
        }
    }
}
