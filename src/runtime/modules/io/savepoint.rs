//! `with savepoint():`. The host takes back what it was told of, and this does the same for file objects.
//!
//! A block starts with every file object saved. One that the block writes to gets a [`Mark`] of how it
//! was, so a block costs nothing for the files that it leaves alone.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use super::buffer::Buffer;
use super::flush_all;
use super::state::FileState;
use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::session::exit_code;

static SAVEPOINT: Type = Type::named("savepoint");

/// What the builtin returns. It has no state, since blocks end in the reverse of their order.
struct Savepoint;

/// A file that has a mark, with the charge for that.
type Marked = (Weak<RefCell<FileState>>, Held);

/// For each open block, the files that have a mark of it.
#[derive(Default)]
struct Blocks(RefCell<Vec<Vec<Marked>>>);

pub struct Mark {
    /// The number of blocks that were open.
    depth: usize,
    /// `None` if the block opened the file.
    earlier: Option<Earlier>,
}

/// A file object before a block's first write to it.
struct Earlier {
    len: usize,
    position: usize,
    read_ahead: usize,
    unread: usize,
    has_skipped: bool,
    /// Its bytes, and perhaps more, once the block has done more than add to them.
    content: Option<Buffer>,
}

pub fn savepoint() -> Value {
    Savepoint.into()
}

impl Instance for Savepoint {
    const NAME: &'static str = "a savepoint";
}

impl Object for Savepoint {
    fn class(&self) -> &'static Type {
        &SAVEPOINT
    }

    fn enter(&self, vm: &mut Vm, _: &Value) -> Result<Value> {
        flush_all(vm)?;
        vm.state::<Blocks>().0.borrow_mut().push(Vec::new());
        vm.host.begin_savepoint();
        vm.savepoints += 1;
        Ok(Value::None)
    }

    fn exit(&self, vm: &mut Vm, raised: Option<&Exception>) -> Result<bool> {
        // `sys.exit(0)` is a normal end, for a block as for the run.
        let has_failed = raised.is_some_and(|it| exit_code(&it.clone().into()) != Some(0));
        // What cannot be saved is the block's failure, and not that of a later line.
        let saved = if has_failed { Ok(()) } else { flush_all(vm) };
        let keep = !has_failed && saved.is_ok();
        vm.host.end_savepoint(keep);
        vm.savepoints -= 1;
        vm.state::<Blocks>().end(keep)?;
        saved.map(|()| false)
    }
}

/// Notes a file that was just opened for writing.
pub fn note_opening(
    vm: &mut Vm,
    file: &Rc<RefCell<FileState>>,
    state: &mut FileState,
) -> Result<()> {
    vm.state::<Blocks>().mark(file, state, |_| None)
}

/// Notes that the bytes from `offset` on are about to change. `state` is that of `file`.
pub fn note_change(
    vm: &mut Vm,
    file: &Rc<RefCell<FileState>>,
    state: &mut FileState,
    offset: usize,
) -> Result<()> {
    vm.state::<Blocks>().mark(file, state, |state| {
        Some(Earlier {
            len: state.buffer.len(),
            position: state.buffer.position,
            read_ahead: state.read_ahead,
            unread: state.unread,
            has_skipped: state.has_skipped,
            content: None,
        })
    })?;
    if let Some(earlier) = state.marks.last_mut().and_then(|it| it.earlier.as_mut())
        && offset < earlier.len
        && earlier.content.is_none()
    {
        meter::reserve(earlier.len)?;
        meter::charge_bytes(earlier.len)?;
        earlier.content = Some(Buffer::new(state.buffer.bytes()[..earlier.len].to_vec())?);
    }
    Ok(())
}

impl Blocks {
    /// Gives a file a mark of the innermost block, if one is open and the file has none.
    fn mark(
        &self,
        file: &Rc<RefCell<FileState>>,
        state: &mut FileState,
        earlier: impl FnOnce(&FileState) -> Option<Earlier>,
    ) -> Result<()> {
        let mut blocks = self.0.borrow_mut();
        let depth = blocks.len();
        if let Some(files) = blocks.last_mut()
            && state.marks.last().is_none_or(|mark| mark.depth < depth)
        {
            let mut held = Held::default();
            held.grow(size_of::<FileState>() + size_of::<Mark>())?;
            files.push((Rc::downgrade(file), held));
            let earlier = earlier(state);
            state.marks.push(Mark { depth, earlier });
        }
        Ok(())
    }

    fn end(&self, keep: bool) -> Result<()> {
        let mut blocks = self.0.borrow_mut();
        let files = blocks.pop().unwrap_or_default();
        let depth = blocks.len();
        meter::charge(files.len())?;
        for entry in files {
            let Some(file) = entry.0.upgrade() else {
                continue;
            };
            let state = &mut *file.borrow_mut();
            // A file loses its marks when it is closed.
            let Some(Mark { earlier, .. }) = state.marks.pop() else {
                continue;
            };
            if !keep {
                go_back(state, earlier)?;
            } else if let Some(outer) = state.marks.last_mut().filter(|it| it.depth == depth) {
                if let (Some(outer), Some(inner)) = (&mut outer.earlier, earlier) {
                    outer.content = outer.content.take().or(inner.content);
                }
            } else if let Some(files) = blocks.last_mut() {
                state.marks.push(Mark { depth, earlier });
                files.push(entry);
            }
        }
        Ok(())
    }
}

fn go_back(state: &mut FileState, earlier: Option<Earlier>) -> Result<()> {
    let Some(earlier) = earlier else {
        // Its file may no longer exist, or have the content that opening it cut away.
        *state = FileState::closed();
        return Ok(());
    };
    if let Some(content) = earlier.content {
        state.buffer = content;
    }
    state.buffer.set_len(earlier.len)?;
    (state.buffer.position, state.read_ahead) = (earlier.position, earlier.read_ahead);
    (state.unread, state.has_skipped) = (earlier.unread, earlier.has_skipped);
    (state.saved, state.is_rewritten) = (earlier.len, false);
    Ok(())
}
