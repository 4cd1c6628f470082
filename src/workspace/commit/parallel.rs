//! Shares the per-file work of a large commit among threads.

use super::Result;
use crate::base::shares::{in_shares, threads_for};
use crate::workspace::disk::Disk;

/// A thread is worth starting for this many files to work on, or this many to wait for.
const WORK_SHARE: usize = 24;
const WAIT_SHARE: usize = 8;

/// Calls `work` with each item and its index, and returns the results in order, or the first error.
pub fn map<T: Sync, R: Send>(
    items: &[T],
    disk: &Disk,
    work: impl Fn(&mut Disk, usize, &T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let threads = threads_for(items.len() / WORK_SHARE);
    let shares = in_shares(items, threads, |start, share| {
        let mut disk = disk.afresh();
        let results = (start..)
            .zip(share)
            .map(|(index, item)| work(&mut disk, index, item));
        results.collect::<Result<Vec<R>>>()
    });
    Ok(shares
        .into_iter()
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .flatten()
        .collect())
}

/// For calls that wait for the device, as a sync does, and often the removal of a file. They overlap on any number of cores.
pub fn wait_for_each<T: Sync, E: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let shares = in_shares(items, items.len() / WAIT_SHARE, |_, share| {
        share.iter().try_for_each(&work)
    });
    shares.into_iter().collect()
}
