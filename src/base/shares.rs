//! Shares a list of jobs among threads.

/// Most jobs are the kernel's, where more threads than this only contend.
const MAX_THREADS: usize = 8;

/// How many threads to compute with, if there is work for `most`.
pub fn threads_for(most: usize) -> usize {
    match most {
        0 | 1 => 1,
        most => std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(most),
    }
}

/// Calls `work` with each share of the items, and the index at which it starts.
pub fn in_shares<T: Sync, R: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(usize, &[T]) -> R + Sync,
) -> Vec<R> {
    let size = items.len().div_ceil(threads.clamp(1, MAX_THREADS)).max(1);
    std::thread::scope(|scope| {
        let start = |(index, share)| {
            let work = &work;
            let run = move || work(index * size, share);
            // This thread takes the first share, and any for which the system refuses a thread.
            let helper =
                (index > 0).then(|| std::thread::Builder::new().spawn_scoped(scope, run).ok());
            (helper.flatten(), run)
        };
        let shares: Vec<_> = items.chunks(size).enumerate().map(start).collect();
        let mut results = Vec::new();
        for (helper, run) in shares {
            results.push(match helper {
                Some(helper) => helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                None => run(),
            });
        }
        results
    })
}
