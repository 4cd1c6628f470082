//! The methods of a [`File`] that deal in positions: `tell`, `seek` and `truncate`.

use super::buffer::Measure;
use super::file::File;
use super::state::FileState;
use super::unsupported;
use crate::runtime::prelude::*;

fn ensure_seekable(file: &File) -> Result<()> {
    match (file.is_seekable(), file.is_text()) {
        (true, _) => Ok(()),
        (false, true) => Err(unsupported("underlying stream is not seekable")),
        (false, false) => Err(unsupported("File or stream is not seekable.")),
    }
}

fn invalid_argument() -> Error {
    let (errno, text) = (22, "Invalid argument");
    Exception::new(&exc::OS_ERROR, [errno.into(), text.into()])
        .with("errno", errno)
        .with("strerror", text)
        .into()
}

pub fn tell(file: &File) -> Result<usize> {
    let state = file.state()?;
    ensure_seekable(file)?;
    if state.is_iterating && file.is_text() && file.is_disk() {
        return Err(Error::new(
            &exc::OS_ERROR,
            "telling position disabled by next() call",
        ));
    }
    Ok(state
        .unread
        .wrapping_add(state.buffer.units_before(file.position_unit())))
}

/// CPython's complaint about the arguments of `seek`, if it has one.
fn seek_fault(file: &File, offset: i64, whence: i64) -> Option<Error> {
    let value_error = |message| Some(Error::value_error(message));
    match (file.is_text(), file.is_disk(), whence) {
        (_, _, 0) if offset >= 0 => None,
        (false, _, 1 | 2) => None,
        (true, _, 1 | 2) if offset == 0 => None,
        (true, true, 0) => value_error(format!("negative seek position {offset}")),
        (true, true, 1) => Some(unsupported("can't do nonzero cur-relative seeks")),
        (true, true, 2) => Some(unsupported("can't do nonzero end-relative seeks")),
        (true, false, 0) => value_error(format!("Negative seek position {offset}")),
        (true, false, 1 | 2) => Some(Error::new(
            &exc::OS_ERROR,
            "Can't do nonzero cur-relative seeks",
        )),
        (true, false, _) => value_error(format!("Invalid whence ({whence}, should be 0, 1 or 2)")),
        (false, true, 0) => Some(invalid_argument()),
        (false, true, _) => value_error(format!("whence value {whence} unsupported")),
        (false, false, 0) => value_error(format!("negative seek value {offset}")),
        _ => value_error(format!("invalid whence ({whence}, should be 0, 1 or 2)")),
    }
}

pub fn seek(vm: &mut Vm, file: &File, offset: i64, whence: i64) -> Result<usize> {
    drop(file.state_for("seek of")?);
    ensure_seekable(file)?;
    seek_fault(file, offset, whence).map_or(Ok(()), Err)?;
    let here = if whence == 1 { tell(file)? } else { 0 };
    let mut state = file.state()?;
    if (offset, whence) != (0, 0) {
        state.decode(vm)?;
    }
    let origin = if whence == 2 {
        state.unread + state.buffer.len()
    } else {
        here
    };
    let target = match (origin as i64).checked_add(offset).map(usize::try_from) {
        Some(Ok(target)) => target,
        Some(Err(_)) if !file.is_disk() => 0,
        _ => return Err(invalid_argument()),
    };
    let unit = if whence == 2 {
        Measure::Byte
    } else {
        file.position_unit()
    };
    // Before the buffer of a file that is only appended to, the position wraps; `tell` wraps it back.
    state.buffer.position = state
        .buffer
        .offset_after(0, target, unit)
        .wrapping_sub(state.unread);
    state.read_ahead = state.buffer.position;
    (state.is_iterating, state.has_skipped) = (false, false);
    drop(state);
    tell(file)
}

pub fn truncate(vm: &mut Vm, this: &Value, size: Option<i64>) -> Result<usize> {
    let file = File::of(this)?;
    let state = &mut *file.state_for("truncate of")?;
    state.is_iterating = false;
    if !file.writable {
        return Err(unsupported("truncate"));
    }
    if !file.is_seekable() {
        return Err(invalid_argument());
    }
    state.decode(vm)?;
    let size = match size {
        None if file.is_text() && file.is_disk() => state.unread.wrapping_add(state.read_ahead),
        None => state
            .unread
            .wrapping_add(state.buffer.units_before(file.position_unit())),
        Some(size) => {
            usize::try_from(size).map_err(|_| match (file.is_disk(), file.is_text()) {
                (true, _) => invalid_argument(),
                (false, true) => Error::value_error(format!("Negative size value {size}")),
                (false, false) => Error::value_error(format!("negative size value {size}")),
            })?
        }
    };
    if !file.is_disk() {
        // The position stays the same number of characters from the start.
        let (unit, buffer) = (file.position_unit(), &mut state.buffer);
        let position = buffer.units_before(unit);
        buffer.set_len(buffer.offset_after(0, size, unit).min(buffer.len()))?;
        buffer.position = buffer.offset_after(0, position, unit);
        return Ok(size);
    }
    truncate_on_disk(file, vm, this, state, size)?;
    Ok(size)
}

fn truncate_on_disk(
    file: &File,
    vm: &mut Vm,
    this: &Value,
    state: &mut FileState,
    size: usize,
) -> Result<()> {
    file.note_position(vm, state)?;
    if size == 0 && state.unread > 0 {
        state.buffer.position = state
            .buffer
            .position
            .wrapping_add(std::mem::take(&mut state.unread));
        (state.read_ahead, state.is_rewritten) = (state.buffer.position, true);
    }
    let len = size
        .checked_sub(state.unread)
        .filter(|&len| state.unread == 0 || len >= state.saved);
    let len =
        len.ok_or_else(|| unsupported("to cut a file short, open it with \"r+\" or \"a+\""))?;
    file.note_change(vm, this, state, len)?;
    state.buffer.set_len(len)
}
