//! [`TwoPipes`]: a command's two streams, apart, and yet in the order in which it wrote them.
//!
//! Ordinary pipes lose that order: after `echo a; echo b >&2; echo c`, one holds `a c` and the other
//! `b`. These hold one write each, so `c` waits until `a` is read, and `epoll` reports pipes in the
//! order in which they were written to.

use std::io::{self, PipeReader, PipeWriter};

/// Each write costs the writer a wait. After this many the pipes grow, and the order is only roughly kept.
#[cfg(target_os = "linux")]
const ORDERED_WRITES: u64 = 10_000;

pub struct TwoPipes {
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    readers: [PipeReader; 2],
    #[cfg(target_os = "linux")]
    poller: std::os::fd::OwnedFd,
}

#[cfg(target_os = "linux")]
impl TwoPipes {
    pub fn new() -> io::Result<(Self, [PipeWriter; 2])> {
        use rustix::event::epoll::{self, CreateFlags, EventData, EventFlags};
        use rustix::pipe::{PipeFlags, fcntl_setpipe_size, pipe_with};

        let poller = epoll::create(CreateFlags::CLOEXEC)?;
        let pipe = |index| {
            // `DIRECT` keeps a write from joining the one before, and the least size is one write.
            let (reader, writer) = pipe_with(PipeFlags::CLOEXEC | PipeFlags::DIRECT)?;
            fcntl_setpipe_size(&writer, 1)?;
            let events = EventFlags::IN | EventFlags::ET;
            epoll::add(&poller, &reader, EventData::new_u64(index), events)?;
            io::Result::Ok((PipeReader::from(reader), PipeWriter::from(writer)))
        };
        let (first, second) = (pipe(0)?, pipe(1)?);
        let readers = [first.0, second.0];
        Ok((Self { readers, poller }, [first.1, second.1]))
    }

    /// Hands over each write with the index of its pipe, until both are closed or `take` says no.
    pub fn read(mut self, mut take: impl FnMut(usize, Vec<u8>) -> bool) -> io::Result<()> {
        use std::io::Read;

        use rustix::event::epoll::{self, EventFlags};

        let (mut is_open, mut writes) = ([true; 2], 0);
        let mut buffer = [std::mem::MaybeUninit::uninit(); 2];
        while is_open.contains(&true) {
            let (events, _) = match epoll::wait(&self.poller, &mut buffer, None) {
                Err(rustix::io::Errno::INTR) => continue,
                events => events?,
            };
            for &epoll::Event { flags, data, .. } in events.iter() {
                let index = data.u64() as usize;
                let reader = &mut self.readers[index];
                // No more than is there now: a later write has an event of its own.
                let mut bytes = vec![0; rustix::io::ioctl_fionread(&*reader)? as usize];
                reader.read_exact(&mut bytes)?;
                if !take(index, bytes) {
                    return Ok(());
                }
                is_open[index] &= !flags.contains(EventFlags::HUP);
                writes += 1;
                for reader in self.readers.iter().filter(|_| writes == ORDERED_WRITES) {
                    // A user's pipes have a quota, and a small one only costs time.
                    let _ = rustix::pipe::fcntl_setpipe_size(reader, 1 << 20);
                }
            }
        }
        Ok(())
    }
}

/// Only the sandbox uses them, and only Linux has one.
#[cfg(not(target_os = "linux"))]
impl TwoPipes {
    pub fn new() -> io::Result<(Self, [PipeWriter; 2])> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn read(self, _: impl FnMut(usize, Vec<u8>) -> bool) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
