//! [`Worker`]: a thread that does one task at a time. It is kept for a moment after each, since
//! starting one costs more than a small run does.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{process, thread};

use pyo3::prelude::*;

/// How long a thread waits for its next task. Then it ends, and frees what its stack took.
const LINGER: Duration = Duration::from_secs(1);
/// More than the VM asks for, which then need not map a stack for each run.
const STACK_BYTES: usize = 136 << 20;
/// For a process whose address space is bounded.
const SMALL_STACK_BYTES: usize = 8 << 20;

type Task = Box<dyn FnOnce() + Send>;

static IDLE: Mutex<Vec<Worker>> = Mutex::new(Vec::new());

pub struct Worker {
    tasks: Sender<Task>,
    /// Set by whoever comes first: a caller with a task, or the thread when it tires of waiting.
    is_taken: Arc<AtomicBool>,
    thread: thread::JoinHandle<()>,
    process: u32,
}

/// The token proves that the GIL is held, so no `os.fork` can copy the lock while it is locked.
fn idle(_: Python) -> MutexGuard<'static, Vec<Worker>> {
    IDLE.lock().unwrap_or_else(PoisonError::into_inner)
}

#[pyfunction]
pub fn end_idle_threads(py: Python) {
    let workers = std::mem::take(&mut *idle(py));
    for Worker { tasks, thread, .. } in workers.into_iter().filter_map(Worker::unless_lost) {
        drop(tasks);
        let _ = thread.join();
    }
}

impl Worker {
    /// Starts a task, which must not panic. There is no queue, so a task may wait for another.
    pub fn start(py: Python, task: Task) -> io::Result<Self> {
        let worker = match Self::take_idle(py) {
            Some(worker) => worker,
            None => Self::spawn(STACK_BYTES).or_else(|_| Self::spawn(SMALL_STACK_BYTES))?,
        };
        let sent = worker.tasks.send(task);
        sent.map_err(|_| io::Error::other("its thread has ended"))?;
        Ok(worker)
    }

    /// Offers the thread to the next task.
    pub fn release(self, py: Python) {
        self.is_taken.store(false, SeqCst);
        let mut idle = idle(py);
        // A thread that has ended keeps its stack until its handle is dropped.
        idle.retain(|worker| worker.is_lost() || !worker.thread.is_finished());
        idle.push(self);
    }

    /// Whether its thread stayed behind in the parent of a fork.
    pub fn is_lost(&self) -> bool {
        self.process != process::id()
    }

    fn unless_lost(self) -> Option<Self> {
        if self.is_lost() {
            // The lost thread may have held the channel's lock.
            std::mem::forget(self);
            return None;
        }
        Some(self)
    }

    fn take_idle(py: Python) -> Option<Self> {
        let mut idle = idle(py);
        let mut newest_first = std::iter::from_fn(|| idle.pop()).filter_map(Self::unless_lost);
        newest_first.find(|worker| !worker.is_taken.swap(true, SeqCst))
    }

    fn spawn(stack: usize) -> io::Result<Self> {
        let (tasks, inbox) = mpsc::channel();
        let is_taken = Arc::new(AtomicBool::new(true));
        let shared = Arc::clone(&is_taken);
        let thread = thread::Builder::new()
            .name("scantpy".to_owned())
            .stack_size(stack)
            .spawn(move || serve(&inbox, &shared))?;
        Ok(Self {
            tasks,
            is_taken,
            thread,
            process: process::id(),
        })
    }
}

fn serve(inbox: &Receiver<Task>, is_taken: &AtomicBool) {
    loop {
        match inbox.recv_timeout(LINGER) {
            Ok(task) => task(),
            Err(RecvTimeoutError::Timeout) if is_taken.swap(true, SeqCst) => {}
            Err(_) => return,
        }
    }
}
