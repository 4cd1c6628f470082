//! [`Queue`]: jobs that make more jobs, shared among threads. A small walk starts no thread.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// How many jobs the calling thread does alone before it starts the others.
const ALONE: usize = 8;
/// More threads than this only contend in the kernel.
pub const MAX_THREADS: usize = 12;
/// A visitor may compile a pattern, which recurses.
const STACK: usize = 8 << 20;

pub struct Queue<J> {
    state: Mutex<State<J>>,
    changed: Condvar,
}

struct State<J> {
    jobs: Vec<J>,
    /// Threads that hold a job, and so may add more.
    busy: usize,
    waiting: usize,
    stopped: bool,
}

/// One thread's hold on the queue. Dropping it in the middle of a job stops the others.
struct Taker<'a, J> {
    queue: &'a Queue<J>,
    busy: bool,
}

impl<J: Send> Queue<J> {
    pub fn new(jobs: Vec<J>) -> Self {
        Self {
            state: Mutex::new(State {
                jobs,
                busy: 0,
                waiting: 0,
                stopped: false,
            }),
            changed: Condvar::new(),
        }
    }

    pub fn push(&self, jobs: Vec<J>) {
        if jobs.is_empty() {
            return;
        }
        let mut state = self.lock();
        state.jobs.extend(jobs);
        if state.waiting > 0 {
            self.changed.notify_all();
        }
    }

    /// Calls `work` once in each thread, with the function that gives it its next job.
    pub fn run<R: Send>(&self, work: impl Fn(&mut dyn FnMut() -> Option<J>) -> R + Sync) -> Vec<R> {
        let help = || {
            let mut taker = Taker {
                queue: self,
                busy: false,
            };
            work(&mut || taker.next())
        };
        std::thread::scope(|scope| {
            let mut helpers = Vec::new();
            let mut taker = Taker {
                queue: self,
                busy: false,
            };
            let mut taken = 0;
            let own = work(&mut || {
                taken += 1;
                if taken == ALONE {
                    let threads = crate::base::shares::threads_for(MAX_THREADS);
                    // If the system refuses a thread, the others do its share.
                    let spawn = |_| {
                        std::thread::Builder::new()
                            .stack_size(STACK)
                            .spawn_scoped(scope, help)
                            .ok()
                    };
                    helpers.extend((1..threads).filter_map(spawn));
                }
                taker.next()
            });
            drop(taker);
            let joined = helpers.into_iter().map(|helper| helper.join());
            let others = joined
                .map(|result| result.unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
            std::iter::once(own).chain(others).collect()
        })
    }
}

impl<J> Queue<J> {
    fn lock(&self) -> MutexGuard<'_, State<J>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<J> Taker<'_, J> {
    fn next(&mut self) -> Option<J> {
        let mut state = self.queue.lock();
        state.busy -= usize::from(std::mem::take(&mut self.busy));
        while !state.stopped {
            if let Some(job) = state.jobs.pop() {
                state.busy += 1;
                self.busy = true;
                return Some(job);
            }
            if state.busy == 0 {
                break;
            }
            state.waiting += 1;
            state = self
                .queue
                .changed
                .wait(state)
                .unwrap_or_else(PoisonError::into_inner);
            state.waiting -= 1;
        }
        None
    }
}

impl<J> Drop for Taker<'_, J> {
    fn drop(&mut self) {
        self.queue.lock().stopped = true;
        self.queue.changed.notify_all();
    }
}
