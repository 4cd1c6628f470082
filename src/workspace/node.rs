//! [`Node`]: what stands at a path, with its content. A [`State`] is its short form, which plans
//! and journals store.

use std::borrow::Cow;
use std::io;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::unread::Unread;
use crate::base::text::View;
pub use crate::sys::Kind;
use crate::sys::Stat;

/// A clone is cheap.
#[derive(Clone, Debug)]
pub enum Node {
    Absent,
    /// A new folder has no attributes yet.
    Dir(Option<DirAttributes>),
    File(File),
    Link(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DirAttributes {
    pub mode: u32,
    pub owner: Option<(u32, u32)>,
}

impl From<Stat> for DirAttributes {
    fn from(stat: Stat) -> Self {
        Self {
            mode: stat.mode,
            owner: Some(stat.owner),
        }
    }
}

#[derive(Clone, Debug)]
pub struct File {
    pub body: Body,
    /// `None` leaves the mode of a new file to the umask.
    pub mode: Option<u32>,
    /// The file on the disk whose owner and extended attributes this one keeps.
    pub origin: Option<Arc<Origin>>,
    /// Whether the body was made from that of the file on the disk, and was not put in its place.
    pub keeps_old: bool,
    /// Whether it is to get a new time of its last change, even with the old content.
    pub is_touched: bool,
}

/// A file as it was read from the disk.
#[derive(Debug)]
pub struct Origin {
    pub path: String,
    pub stat: Stat,
    pub body: Body,
    digest: OnceLock<blake3::Hash>,
}

/// A file's content. It is kept as text while it is edited, so that no edit has to decode it again.
#[derive(Clone, Debug)]
pub enum Body {
    Bytes(Arc<Vec<u8>>),
    Text(Arc<View>),
    Unread(Arc<Unread>),
}

impl Body {
    /// It fails only for a body that is still on the disk.
    pub fn bytes(&self) -> io::Result<Cow<'_, [u8]>> {
        Ok(match self {
            Self::Bytes(bytes) => Cow::Borrowed(bytes),
            Self::Text(view) => view.to_bytes(),
            Self::Unread(unread) => Cow::Owned(unread.load()?),
        })
    }

    /// Hands over the bytes, in pieces if they are still on the disk.
    pub fn stream(&self, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        match self {
            Self::Unread(unread) => unread.stream(take),
            held => take(&held.bytes()?),
        }
    }

    /// The number of its bytes.
    pub fn size(&self) -> u64 {
        match self {
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::Text(view) => view.to_bytes().len() as u64,
            Self::Unread(unread) => unread.size,
        }
    }

    pub fn digest(&self) -> blake3::Hash {
        match self {
            Self::Bytes(bytes) => blake3::hash(bytes),
            Self::Text(view) => blake3::hash(&view.to_bytes()),
            Self::Unread(unread) => unread.digest,
        }
    }

    pub fn is_unread(&self) -> bool {
        matches!(self, Self::Unread(_))
    }

    /// The same content, with no text left to encode.
    pub fn encoded(&self) -> Self {
        if let Self::Text(view) = self
            && let Cow::Owned(bytes) = view.to_bytes()
        {
            return bytes.into();
        }
        self.clone()
    }

    /// Whether the two hold the same bytes.
    pub fn same_as(&self, other: &Self) -> bool {
        if self.is_unread() || other.is_unread() {
            return self.size() == other.size() && self.digest() == other.digest();
        }
        self.bytes().ok() == other.bytes().ok()
    }

    /// Whether the two are one buffer.
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bytes(own), Self::Bytes(other)) => Arc::ptr_eq(own, other),
            (Self::Text(own), Self::Text(other)) => Arc::ptr_eq(own, other),
            (Self::Unread(own), Self::Unread(other)) => Arc::ptr_eq(own, other),
            _ => false,
        }
    }

    /// The bytes of memory that it holds.
    pub fn weight(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Text(view) => view.text().len(),
            Self::Unread(_) => 0,
        }
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self::Bytes(Arc::new(bytes))
    }
}

impl From<View> for Body {
    fn from(view: View) -> Self {
        Self::Text(Arc::new(view))
    }
}

impl File {
    pub fn new(body: Body) -> Self {
        Self {
            body,
            mode: None,
            origin: None,
            keeps_old: false,
            is_touched: false,
        }
    }

    /// Whether the body is the very buffer that was read from the disk.
    pub fn is_as_read(&self) -> bool {
        (self.origin.as_ref()).is_some_and(|origin| self.body.is(&origin.body))
    }

    /// A file that is as it was read is hashed once, however often it is checked.
    pub fn digest(&self) -> blake3::Hash {
        match self.origin.as_deref().filter(|_| self.is_as_read()) {
            Some(origin) => origin.digest(),
            None => self.body.digest(),
        }
    }

    /// Brings the body into memory.
    pub fn load(&mut self) -> io::Result<()> {
        let body = Body::from(self.body.bytes()?.into_owned());
        if let Some(origin) = self.origin.as_deref().filter(|_| self.is_as_read()) {
            self.origin = Some(Origin::new(origin.path.clone(), origin.stat, body.clone()));
        }
        self.body = body;
        Ok(())
    }

    /// The file that this one was moved from, if it now stands elsewhere, at `path`.
    pub fn moved_from(&self, path: &str) -> Option<&Origin> {
        self.origin.as_deref().filter(|origin| origin.path != path)
    }
}

impl Node {
    pub fn kind(&self) -> Option<Kind> {
        match self {
            Self::Absent => None,
            Self::Dir(_) => Some(Kind::Dir),
            Self::File(_) => Some(Kind::File),
            Self::Link(_) => Some(Kind::Link),
        }
    }

    pub fn file(&self) -> Option<&File> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }

    /// Whether this is a file whose content is still on the disk.
    pub fn is_unread(&self) -> bool {
        self.file().is_some_and(|file| file.body.is_unread())
    }

    /// Whether this is a file or a link: something that git tracks and one rename replaces.
    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::File(_) | Self::Link(_))
    }

    /// Whether putting one in the place of the other would change nothing.
    pub fn same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Absent, Self::Absent) | (Self::Dir(_), Self::Dir(_)) => true,
            (Self::File(a), Self::File(b)) => {
                (a.mode, a.is_touched) == (b.mode, b.is_touched) && a.body.same_as(&b.body)
            }
            (Self::Link(a), Self::Link(b)) => a == b,
            _ => false,
        }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Absent => State::Absent,
            Self::Dir(attributes) => State::Dir {
                attributes: *attributes,
            },
            Self::File(file) => State::file(file.digest(), file.mode.unwrap_or_default()),
            Self::Link(target) => State::Link {
                target: target.clone(),
            },
        }
    }
}

/// Enough about a path to tell whether it has changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase", deny_unknown_fields)]
pub enum State {
    Absent,
    Dir {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        attributes: Option<DirAttributes>,
    },
    File {
        blake3: String,
        mode: u32,
    },
    Link {
        target: String,
    },
    /// A FIFO, a socket or a device. It is never stored, and matches nothing.
    #[serde(skip)]
    Other,
}

impl State {
    pub fn file(digest: blake3::Hash, mode: u32) -> Self {
        Self::File {
            blake3: digest.to_hex().as_str().to_owned(),
            mode,
        }
    }

    /// A file's.
    pub fn digest(&self) -> Option<&str> {
        match self {
            Self::File { blake3, .. } => Some(blake3),
            _ => None,
        }
    }

    pub fn is_dir(&self) -> bool {
        matches!(self, Self::Dir { .. })
    }

    pub fn is_leaf(&self) -> bool {
        matches!(self, Self::File { .. } | Self::Link { .. })
    }

    /// Whether the two agree in kind and content.
    pub fn same_content(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File { blake3: a, .. }, Self::File { blake3: b, .. }) => a == b,
            _ => self.matches(other),
        }
    }

    /// Whether the two agree in kind, in content and in a file's mode.
    pub fn matches(&self, other: &Self) -> bool {
        self.is_dir() && other.is_dir() || self == other && *self != Self::Other
    }
}

/// A [`State`] that a run relied on.
#[derive(Clone, Debug)]
pub struct Seen {
    pub state: State,
    /// What `stat` gave at the time, if that is enough to tell a later change.
    pub stat: Option<Stat>,
}

impl From<&Node> for Seen {
    fn from(node: &Node) -> Self {
        let origin = node.file().and_then(|file| file.origin.as_deref());
        Self {
            state: node.state(),
            stat: origin.and_then(Origin::settled),
        }
    }
}

impl From<&Origin> for Seen {
    fn from(origin: &Origin) -> Self {
        Self {
            state: State::file(origin.digest(), origin.stat.mode),
            stat: origin.settled(),
        }
    }
}

impl Origin {
    pub fn new(path: String, stat: Stat, body: Body) -> Arc<Self> {
        let digest = OnceLock::new();
        Arc::new(Self {
            path,
            stat,
            body,
            digest,
        })
    }

    fn digest(&self) -> blake3::Hash {
        *self.digest.get_or_init(|| self.body.digest())
    }

    fn settled(&self) -> Option<Stat> {
        Some(self.stat).filter(|stat| stat.was_settled)
    }
}
