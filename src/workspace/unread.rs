//! [`Unread`]: the content of a file that is only moved or deleted. It stays on the disk.
//!
//! Its digest is taken once, and every later pass over the file is checked against that. So it reads
//! as the bytes that the run saw, or fails.

use std::fs::File;
use std::io::{self, Read};

use super::disk::Disk;

const CHUNK: u64 = 256 << 10;

#[derive(Debug)]
pub struct Unread {
    disk: Disk,
    path: String,
    pub size: u64,
    pub digest: blake3::Hash,
}

impl Unread {
    /// Hashes `file`, which is open at `path` and holds about `size` bytes. `go_on` can stop that.
    pub fn of(
        disk: &Disk,
        path: &str,
        (file, size): (&File, u64),
        mut go_on: impl FnMut() -> io::Result<()>,
    ) -> io::Result<Self> {
        let (size, digest) = pass(file, size, |_| go_on())?;
        Ok(Self {
            disk: disk.afresh(),
            path: path.to_owned(),
            size,
            digest,
        })
    }

    /// Hands over the content piece by piece. After an error, the pieces must be dropped.
    pub fn stream(&self, take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<()> {
        let changed = || io::Error::other(format!("{} changed after the run saw it", self.path));
        let opened = super::disk::unless_missing(self.disk.afresh().open_file(&self.path))?;
        let (file, _) = (opened.filter(|(_, stat)| stat.size == self.size)).ok_or_else(changed)?;
        match pass(&file, self.size, take)? {
            (_, digest) if digest == self.digest => Ok(()),
            _ => Err(changed()),
        }
    }

    pub fn load(&self) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.size as usize)?;
        self.stream(|piece| io::Write::write_all(&mut bytes, piece))?;
        Ok(bytes)
    }
}

/// Reads a file to its end. Returns its true size and its digest.
fn pass(
    file: &File,
    size: u64,
    mut take: impl FnMut(&[u8]) -> io::Result<()>,
) -> io::Result<(u64, blake3::Hash)> {
    let mut hasher = blake3::Hasher::new();
    let mut piece = Vec::with_capacity(size.min(CHUNK) as usize + 1);
    while file.take(CHUNK).read_to_end(&mut piece)? > 0 {
        hasher.update(&piece);
        take(&piece)?;
        piece.clear();
    }
    Ok((hasher.count(), hasher.finalize()))
}
