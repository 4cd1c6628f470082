//! Starts the two programs that tools rely on, `bwrap` and `git`, and waits for them within bounds.

use std::collections::VecDeque;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use super::monitor::{Consumed, Monitor};
use crate::base::{Budget, Stop, ToolError};
use crate::kit::Sandbox;
use crate::sys::TwoPipes;

/// How often a wait looks at the clock and at cancellation.
pub const POLL: Duration = Duration::from_millis(20);

/// How long the processes of a killed sandbox get to disappear.
const GRACE: Duration = Duration::from_secs(2);

/// Enough for bubblewrap's own complaint.
const LEAST_KEPT: u64 = 512;

/// How many times an output is in memory, by the time that a program has it as values.
const COPIES: u64 = 4;

/// A process that has ended.
pub struct Finished {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    /// Both streams, as they came.
    pub output: Kept,
    /// Standard output and standard error.
    pub streams: [Kept; 2],
    pub timed_out: bool,
    pub wall: Duration,
    /// `None` if the system hid its processes.
    pub consumed: Option<Consumed>,
    /// The enforced limit that it passed.
    pub stop: Option<Stop>,
}

impl Finished {
    pub fn passed(&self) -> bool {
        self.code == Some(0) && !self.timed_out && self.stop.is_none()
    }
}

/// The start and the end of some output. Test runners put the first failure in one, and the verdict in the other.
pub struct Kept {
    half: usize,
    head: Vec<u8>,
    tail: VecDeque<u8>,
    dropped: u64,
}

impl Kept {
    pub fn new(most: u64) -> Self {
        let half = usize::try_from(most.max(LEAST_KEPT).div_ceil(2)).unwrap_or(usize::MAX);
        Self {
            half,
            head: Vec::new(),
            tail: VecDeque::new(),
            dropped: 0,
        }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.half - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.half);
        self.tail.drain(..excess);
        self.dropped += excess as u64;
    }

    pub fn start(&self) -> &[u8] {
        &self.head
    }

    /// The line that stands for its middle, if that was cut.
    pub fn cut(&self) -> Option<String> {
        (self.dropped > 0).then(|| format!("[... {} bytes cut ...]", self.dropped))
    }

    /// Whether it is whole, and [`Kept::into_text`] will still replace some of its bytes.
    pub fn is_binary(&self) -> bool {
        let bytes = self.head.iter().chain(&self.tail).copied();
        self.dropped == 0 && String::from_utf8(bytes.collect()).is_err()
    }

    /// The output, with a line that says how much was cut from its middle.
    pub fn into_text(mut self) -> String {
        if let Some(line) = self.cut() {
            self.head.extend(format!("\n{line}\n").bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8(self.head)
            .unwrap_or_else(|bad| String::from_utf8_lossy(bad.as_bytes()).into_owned())
    }
}

/// Finds a program on `PATH`, but never in the root, where an edit program could have put it.
pub fn find(name: &str, root: &Path) -> Option<PathBuf> {
    std::env::split_paths(&std::env::var_os("PATH")?)
        .filter(|folder| folder.is_absolute())
        .filter_map(|folder| folder.join(name).canonicalize().ok())
        .find(|path| path.is_file() && (!path.starts_with(root) || root == Path::new("/")))
}

/// Runs bubblewrap within the sandbox's limits, and gathers its streams. The caller sets its input.
pub fn run(
    mut command: Command,
    sandbox: &Sandbox,
    budget: &Budget,
) -> Result<Finished, ToolError> {
    let [mut output, mut streams @ ..] = [(); 3].map(|()| Kept::new(sandbox.max_output));
    let chunks = TwoPipes::new().and_then(|(pipes, [stdout, stderr])| {
        command.stdout(stdout).stderr(stderr);
        in_background(move |sender| pipes.read(|index, chunk| sender.send((index, chunk)).is_ok()))
    });
    let (started, mut monitor) = (Instant::now(), Monitor::new(sandbox.ceilings));
    let watch = |id| {
        monitor
            .watch(id)
            .filter(|_| started.elapsed() < sandbox.timeout)
    };
    let (code, ended) = follow(command, chunks, watch, budget, |(index, chunk)| {
        output.push(&chunk);
        streams[index].push(&chunk);
        budget.fits(2 * (output.head.len() + output.tail.len()) as u64)
    })?;
    let (wall, stop) = (started.elapsed(), monitor.stop());
    Ok(Finished {
        code,
        output,
        streams,
        timed_out: !ended && stop.is_none(),
        wall,
        consumed: monitor.finish(wall),
        stop,
    })
}

/// Runs a command for its code and all of its standard output. The caller sets its other streams.
pub fn output(mut command: Command, budget: &Budget) -> Result<(Option<i32>, Vec<u8>), ToolError> {
    let mut output = Vec::new();
    let chunks = io::pipe().and_then(|(reader, writer)| {
        command.stdout(writer);
        in_background(move |sender| {
            read_chunks(reader, |chunk| sender.send(chunk.to_vec()).is_ok())
        })
    });
    let (code, _) = follow(
        command,
        chunks,
        |_| Some(POLL),
        budget,
        |chunk| {
            output.extend(chunk);
            budget.fits(COPIES * output.len() as u64)
        },
    )?;
    Ok((code, output))
}

/// Starts a command, and hands what comes from its pipes to `take`. Returns its code, and whether
/// it ended by itself. `watch` gets its number, and says how long it may go on before the next look.
/// It is killed as soon as that is `None`, or the run is stopped.
fn follow<T>(
    mut command: Command,
    chunks: io::Result<mpsc::Receiver<T>>,
    mut watch: impl FnMut(u32) -> Option<Duration>,
    budget: &Budget,
    mut take: impl FnMut(T) -> Result<(), Stop>,
) -> Result<(Option<i32>, bool), ToolError> {
    let name = command.get_program().to_string_lossy().into_owned();
    let fail = |error: io::Error| ToolError::os(error, &name);
    let chunks = chunks.map_err(fail)?;
    let mut child = command.spawn().map_err(fail)?;
    // The command holds the pipe's writing end, which must close for the reader to see the end.
    drop(command);
    let (mut ended, mut taken) = (false, Ok(()));
    while !ended
        && taken.and(budget.check()).is_ok()
        && let Some(pause) = watch(child.id())
    {
        match chunks.recv_timeout(pause.min(POLL)) {
            Ok(chunk) => taken = take(chunk),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => {
                ended = child.try_wait().map_err(fail)?.is_some();
                if !ended {
                    std::thread::sleep(Duration::from_micros(200));
                }
            }
        }
    }
    if !ended {
        child.kill().map_err(fail)?;
        let killed = Instant::now();
        while let Some(chunk) = GRACE
            .checked_sub(killed.elapsed())
            .and_then(|left| chunks.recv_timeout(left).ok())
        {
            taken = taken.and_then(|()| take(chunk));
        }
    }
    let code = child.wait().map_err(fail)?.code();
    taken.and(budget.check())?;
    Ok((code, ended))
}

/// Runs a reader in a thread of its own. It waits while what it has sent is not taken.
pub fn in_background<T: Send + 'static>(
    read: impl FnOnce(mpsc::SyncSender<T>) -> io::Result<()> + Send + 'static,
) -> io::Result<mpsc::Receiver<T>> {
    let (sender, receiver) = mpsc::sync_channel(4);
    std::thread::Builder::new().spawn(move || read(sender))?;
    Ok(receiver)
}

/// Hands over what a pipe gives, until it ends or `take` says no.
pub fn read_chunks(mut pipe: impl Read, mut take: impl FnMut(&[u8]) -> bool) -> io::Result<()> {
    let mut buffer = vec![0; 64 << 10];
    loop {
        match pipe.read(&mut buffer) {
            Ok(count @ 1..) if take(&buffer[..count]) => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            ended => return ended.map(drop),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_its_two_ends() {
        let mut kept = Kept {
            half: 3,
            ..Kept::new(0)
        };
        for piece in ["ab", "cdefg", "hi", "j"] {
            kept.push(piece.as_bytes());
        }
        assert_eq!(kept.into_text(), "abc\n[... 4 bytes cut ...]\nhij");
    }
}
