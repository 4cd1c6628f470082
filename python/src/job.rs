//! [`Job`]: one run, commit or undo on a [`Worker`], and its conversation with the Python that waits.
//!
//! ```text
//! Python                               worker
//! program.start(job, ...)      ------> runs the program, up to `ticket(7)`
//! job.next(waits=True)         <------ ("ticket", [7], ...)
//! job.answer(ticket(7))        ------> runs on, and commits
//! job.next(waits=True)         <------ the outcome
//! ```
//!
//! So a tool runs on Python's own thread and stack, which CPython 3.14 insists on, and the caller is
//! free to notice a signal or to serve its event loop.
//!
//! Each side sleeps while it waits, and a call costs under 10 µs. Spinning is faster with two idle
//! cores, but ten times slower as soon as both threads share one.

use std::cell::RefCell;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use scantpy::{Applied, Cancel, ErrorClass, RunError, ToolError, Value};

use crate::program::Outcome;
use crate::tool::{self, Call};
use crate::worker::Worker;
use crate::{errors, values};

/// How often a wait looks for a signal.
const PULSE: Duration = Duration::from_millis(20);

type Answer = Result<Value, ToolError>;

pub enum Done {
    Ran(Box<scantpy::Outcome>),
    Applied(Box<Result<Applied, RunError>>),
    Panicked,
}

enum Event {
    Call(Call),
    Done(Done),
}

/// The worker's end of the conversation.
struct Line {
    events: SyncSender<Event>,
    answers: Receiver<Answer>,
    bell: Option<Arc<Bell>>,
}

/// Readable after each event, for an event loop to watch.
struct Bell {
    heard: UnixStream,
    rung: UnixStream,
}

thread_local! {
    static LINE: RefCell<Option<Line>> = const { RefCell::new(None) };
}

#[pyclass(frozen, module = "scantpy._native")]
pub struct Job {
    cancel: Cancel,
    events: Mutex<Receiver<Event>>,
    answers: SyncSender<Answer>,
    bell: Option<Arc<Bell>>,
    /// Until the job starts.
    line: Mutex<Option<Line>>,
    /// From then until its end has been seen.
    worker: Mutex<Option<Worker>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn cancelled() -> ToolError {
    ToolError::new(ErrorClass::RuntimeError, "the run was cancelled")
}

impl Line {
    fn tell(&self, event: Event) {
        // A job that was dropped has been cancelled, and a full bell rings already.
        let _ = self.events.send(event);
        if let Some(bell) = &self.bell {
            let _ = (&bell.rung).write(&[0]);
        }
    }
}

/// Has the caller of this thread's job call a tool.
pub fn ask(call: Call) -> Answer {
    LINE.with_borrow(|line| {
        let line = line.as_ref().ok_or_else(cancelled)?;
        line.tell(Event::Call(call));
        line.answers.recv().unwrap_or_else(|_| Err(cancelled()))
    })
}

impl Job {
    pub fn start(
        &self,
        py: Python,
        work: impl FnOnce(Cancel) -> Done + Send + 'static,
    ) -> PyResult<()> {
        let line = lock(&self.line).take();
        let line = line.ok_or_else(|| errors::internal("a job can be started only once"))?;
        let cancel = self.cancel.clone();
        let task = Box::new(move || {
            LINE.set(Some(line));
            let done = catch_unwind(AssertUnwindSafe(|| work(cancel)));
            if let Some(line) = LINE.take() {
                line.tell(Event::Done(done.unwrap_or(Done::Panicked)));
            }
        });
        let worker = Worker::start(py, task)
            .map_err(|why| errors::internal(format!("cannot start a thread: {why}")))?;
        *lock(&self.worker) = Some(worker);
        Ok(())
    }

    fn reply(&self, answer: Answer) {
        // A worker that has ended needs none, and only `stop` answers twice.
        let _ = self.answers.try_send(answer);
    }

    fn is_running(&self) -> bool {
        let worker = lock(&self.worker);
        worker.as_ref().is_some_and(|worker| !worker.is_lost())
    }

    /// The next event, if there is one already or `waits`.
    fn receive(&self, py: Python, waits: bool) -> PyResult<Option<Event>> {
        if !self.is_running() {
            return Err(errors::internal(
                "a run cannot go on in the child of a fork",
            ));
        }
        let event = if waits {
            Some(self.await_event(py)?)
        } else {
            if let Some(bell) = &self.bell {
                let _ = (&bell.heard).read(&mut [0; 64]);
            }
            lock(&self.events).try_recv().ok()
        };
        if let Some(Event::Done(_)) = event
            && let Some(worker) = lock(&self.worker).take()
        {
            worker.release(py);
        }
        Ok(event)
    }

    fn await_event(&self, py: Python) -> PyResult<Event> {
        loop {
            match py.detach(|| lock(&self.events).recv_timeout(PULSE)) {
                Ok(event) => return Ok(event),
                Err(RecvTimeoutError::Timeout) => py.check_signals()?,
                Err(RecvTimeoutError::Disconnected) => return Ok(Event::Done(Done::Panicked)),
            }
        }
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(has_bell: bool) -> PyResult<Self> {
        let bell = has_bell.then(|| {
            let (heard, rung) = UnixStream::pair()?;
            heard.set_nonblocking(true)?;
            rung.set_nonblocking(true)?;
            PyResult::Ok(Arc::new(Bell { heard, rung }))
        });
        let bell = bell.transpose()?;
        // The two sides take turns.
        let ((tell, events), (answers, hear)) = (mpsc::sync_channel(1), mpsc::sync_channel(1));
        Ok(Self {
            cancel: Cancel::default(),
            events: Mutex::new(events),
            answers,
            bell: bell.clone(),
            line: Mutex::new(Some(Line {
                events: tell,
                answers: hear,
                bell,
            })),
            worker: Mutex::new(None),
        })
    }

    fn fileno(&self) -> RawFd {
        self.bell.as_ref().map_or(-1, |bell| bell.heard.as_raw_fd())
    }

    fn next<'py>(&self, py: Python<'py>, waits: bool) -> PyResult<Option<Bound<'py, PyAny>>> {
        let event = self.receive(py, waits)?.map(|event| match event {
            Event::Call(call) => call.into_python(py),
            Event::Done(Done::Ran(outcome)) => Outcome(*outcome).into_bound_py_any(py),
            Event::Done(Done::Applied(applied)) => match *applied {
                Ok(applied) => (errors::applied_json(&applied).to_string()).into_bound_py_any(py),
                Err(error) => Err(errors::of_run(py, &error)),
            },
            Event::Done(Done::Panicked) => Err(errors::panicked()),
        });
        event.transpose()
    }

    fn answer(&self, value: &Bound<PyAny>, finishes: bool) -> PyResult<()> {
        let value = values::from_python(value)?;
        self.reply(match finishes {
            true => Err(ToolError::finish(value)),
            false => Ok(value),
        });
        Ok(())
    }

    fn deny(&self, reason: String) {
        self.reply(Err(ToolError::denied(reason)));
    }

    fn fail(&self, failure: tool::Failure) {
        self.reply(Err(failure.into()));
    }

    /// Cancels the work, if it has not ended, and waits until it has.
    fn stop(&self, py: Python) -> PyResult<()> {
        while self.is_running() {
            self.cancel.cancel();
            self.reply(Err(cancelled()));
            self.receive(py, true)?;
        }
        Ok(())
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
