//! [`Process`]: a running server, as lines in and lines out. Nothing that it does can block the caller.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender, TrySendError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::fault::Fault;
use crate::sandbox::process::{Kept, POLL, in_background, read_chunks};
use crate::sys::Watchdog;

/// The longest message that is read.
const LONGEST: u64 = 16 << 20;

/// How many lines may wait for a server that is not reading.
const BACKLOG: usize = 256;

/// How long a server gets to end by itself, and then again after `SIGTERM`.
const GRACE: Duration = Duration::from_secs(1);

/// It ends when it is dropped, with every process in its group.
pub struct Process {
    child: Child,
    watchdog: Watchdog,
    input: Option<SyncSender<Vec<u8>>>,
    lines: Receiver<Vec<u8>>,
    errors: Arc<Mutex<Kept>>,
    /// It hangs up once standard error is read to its end.
    errors_ended: Receiver<()>,
}

impl Process {
    pub fn start(mut command: Command) -> io::Result<Self> {
        let watchdog = Watchdog::start("kill -s TERM 0; sleep 1; kill -s KILL 0", "")?;
        watchdog.enlist(&mut command);
        let ((stdin, mut feed), (output, stdout), (said, stderr)) =
            (io::pipe()?, io::pipe()?, io::pipe()?);
        command.stdin(stdin).stdout(stdout).stderr(stderr);

        let (input, queued) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        std::thread::Builder::new()
            .spawn(move || queued.iter().try_for_each(|line| feed.write_all(&line)))?;
        let lines = in_background(move |sender| {
            let mut output = BufReader::new(output);
            loop {
                let mut line = Vec::new();
                if (&mut output)
                    .take(LONGEST + 1)
                    .read_until(b'\n', &mut line)?
                    == 0
                    || sender.send(line).is_err()
                {
                    return Ok(());
                }
            }
        })?;
        let errors = Arc::new(Mutex::new(Kept::new(0)));
        let kept = Arc::clone(&errors);
        let errors_ended = in_background(move |_sender| {
            read_chunks(said, |chunk| {
                kept.lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .push(chunk);
                Arc::strong_count(&kept) > 1
            })
        })?;
        Ok(Self {
            child: command.spawn()?,
            watchdog,
            input: Some(input),
            lines,
            errors,
            errors_ended,
        })
    }

    /// If the server has closed its input, what it does next tells why.
    pub fn send(&self, line: Vec<u8>) -> Result<(), Fault> {
        match self.input.as_ref().map(|input| input.try_send(line)) {
            Some(Err(TrySendError::Full(_))) => Err(Fault::Deaf),
            _ => Ok(()),
        }
    }

    /// The next line, or `None` if there is none for a moment.
    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, Fault> {
        let line = match self.lines.recv_timeout(POLL) {
            Err(RecvTimeoutError::Timeout) if !self.has_ended() => return Ok(None),
            // A child of the server may hold the pipe open, and a last line may be on its way.
            Err(RecvTimeoutError::Timeout) => {
                self.kill();
                self.lines.recv_timeout(GRACE)
            }
            line => line,
        };
        match line {
            Ok(line) if line.len() as u64 > LONGEST => Err(Fault::TooLong(LONGEST)),
            Ok(line) => Ok(Some(line)),
            Err(_) => {
                let status = match self.ends_in_time() {
                    true => self
                        .child
                        .wait()
                        .map_or_else(|why| why.to_string(), |status| status.to_string()),
                    false => "it closed its standard output".to_owned(),
                };
                Err(Fault::Ended(status, self.last_words()))
            }
        }
    }

    /// Files a line of its standard output with what it wrote to standard error.
    pub fn log(&self, line: &[u8]) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        errors.push(line);
    }

    /// Kills it, and gives what it wrote to standard error, as the end of a sentence.
    pub fn last_words(&mut self) -> String {
        self.kill();
        let _ = self.errors_ended.recv_timeout(GRACE);
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let text = std::mem::replace(&mut *errors, Kept::new(0)).into_text();
        match Vec::from_iter(text.split_whitespace()).join(" ") {
            text if text.is_empty() => text,
            text => format!("; it said: {text}"),
        }
    }

    /// `SIGTERM` comes first, so that it can end what it started outside its group, such as a browser.
    pub fn kill(&mut self) {
        if !self.has_ended() {
            self.watchdog.terminate();
            self.ends_in_time();
        }
        self.watchdog.kill();
        // It may have left the group.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn ends_in_time(&mut self) -> bool {
        let started = Instant::now();
        while !self.has_ended() && started.elapsed() < GRACE {
            if self.lines.try_recv().is_err() {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        self.has_ended()
    }
}

/// As MCP asks: its input is closed, then it gets `SIGTERM`, and then `SIGKILL`.
impl Drop for Process {
    fn drop(&mut self) {
        self.input = None;
        self.ends_in_time();
        self.kill();
    }
}
