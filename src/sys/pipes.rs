//! [`TwoPipes`]: a command's two streams, read in the order in which they were written to.
//!
//! `epoll` reports pipes in that order. A reader that lags still merges writes: `echo a; echo b >&2;
//! echo c` can come as `a c` and `b`. Pipes that hold one write each would be exact, but Node does not
//! wait for a full pipe, and drops what is left when it exits.

use std::io::{self, PipeReader, PipeWriter};

/// The most that Linux gives a user's pipe.
#[cfg(target_os = "linux")]
const CAPACITY: usize = 1 << 20;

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

        let poller = epoll::create(CreateFlags::CLOEXEC)?;
        let pipe = |index| {
            let (reader, writer) = io::pipe()?;
            rustix::io::ioctl_fionbio(&reader, true)?;
            // A user's pipes have a quota, past which the usual size must do.
            let _ = rustix::pipe::fcntl_setpipe_size(&reader, CAPACITY);
            let events = EventFlags::IN | EventFlags::ET;
            epoll::add(&poller, &reader, EventData::new_u64(index), events)?;
            io::Result::Ok((reader, writer))
        };
        let (first, second) = (pipe(0)?, pipe(1)?);
        let readers = [first.0, second.0];
        Ok((Self { readers, poller }, [first.1, second.1]))
    }

    /// Hands over what comes, with the index of its pipe, until both are closed or `take` says no.
    pub fn read(mut self, mut take: impl FnMut(usize, Vec<u8>) -> bool) -> io::Result<()> {
        use std::io::Read;

        use rustix::event::epoll::{self, EventFlags};

        let (mut is_open, mut bytes) = ([true; 2], vec![0; CAPACITY]);
        let mut buffer = [std::mem::MaybeUninit::uninit(); 2];
        while is_open.contains(&true) {
            let (events, _) = match epoll::wait(&self.poller, &mut buffer, None) {
                Err(rustix::io::Errno::INTR) => continue,
                events => events?,
            };
            for &epoll::Event { flags, data, .. } in events.iter() {
                let (index, is_closed) = (data.u64() as usize, flags.contains(EventFlags::HUP));
                // A long write gives no further event until the pipe has been empty.
                loop {
                    let count = match self.readers[index].read(&mut bytes) {
                        Err(error) if error.kind() == io::ErrorKind::WouldBlock => 0,
                        count => count?,
                    };
                    if !take(index, bytes[..count].to_vec()) {
                        return Ok(());
                    }
                    if count == 0 || count < CAPACITY && !is_closed {
                        break;
                    }
                }
                is_open[index] &= !is_closed;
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
