//! [`Logs`]: reads transcripts, flat logs and the run log into [`Tables`].
//!
//! Files are cut into pieces (`lines`), which threads take in turn. Each line is recognised by its
//! content (`record`) and goes through its format's reader into a `batch`. The `store` then pairs
//! what was split between pieces, and drops the calls that several files repeat.

mod arguments;
mod batch;
mod claude;
mod codex;
mod exports;
mod flat;
mod gemini;
mod input;
mod json;
mod lines;
mod places;
mod record;
mod shell_tools;
mod spool;
mod store;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::{fs, thread};

use indicatif::{ProgressBar, ProgressStyle};

pub use batch::hash;
pub use input::Input;
pub use shell_tools::ShellTools;
pub use spool::{Spool, SpooledText};

use super::Error;
use super::tables::Tables;
use crate::run_log;
use batch::Batch;
use input::Skip;
use lines::Piece;
use record::Reader;
use store::Store;

/// More threads than this only add memory.
const MAX_THREADS: usize = 8;
/// More than the shell parser asks for, so that it need not allocate a stack for each command.
const STACK_BYTES: usize = 8 << 20;

/// The files and folders to read.
#[derive(Debug)]
pub struct Logs {
    paths: Vec<PathBuf>,
    /// The tools that count as a shell.
    pub shell_tools: ShellTools,
}

/// Whether a step needs the arguments and results of calls, or only counts them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Counts only.
    Counts,
    /// Texts too.
    Texts,
}

impl Logs {
    fn new(paths: Vec<PathBuf>) -> Logs {
        let shell_tools = ShellTools::default();
        Logs { paths, shell_tools }
    }

    /// The named paths, or without any, the hosts' transcripts and the run log.
    pub fn named_or_default(paths: &[PathBuf]) -> Result<Logs, Error> {
        Logs::named_or(paths, [places::host_folders(), run_log::files()].concat())
    }

    /// The named paths, or without any, the run log.
    pub fn named_or_runs(paths: &[PathBuf]) -> Result<Logs, Error> {
        Logs::named_or(paths, run_log::files())
    }

    fn named_or(paths: &[PathBuf], defaults: Vec<PathBuf>) -> Result<Logs, Error> {
        for path in paths {
            fs::metadata(path).map_err(Error::io("read", path))?;
        }
        if !paths.is_empty() {
            return Ok(Logs::new(paths.to_vec()));
        }
        let existing: Vec<_> = defaults
            .iter()
            .filter(|path| path.exists())
            .cloned()
            .collect();
        if existing.is_empty() {
            Err(Error::NoLogs(defaults))
        } else {
            Ok(Logs::new(existing))
        }
    }

    /// These logs and one more, if it exists.
    pub fn and(mut self, path: PathBuf) -> Logs {
        self.paths.extend(path.exists().then_some(path));
        self
    }

    /// Reads everything, with a progress bar if standard error is a terminal.
    pub fn read(&self, detail: Detail) -> Result<Tables, Error> {
        let mut store = Store::default();
        if detail == Detail::Texts {
            store.tables.texts = Spool::create().map_err(Error::Spool)?;
        }
        let paths = places::files(&self.paths, &mut store.tables.input);
        let size = |path: &PathBuf| fs::metadata(path).map_or(0, |metadata| metadata.len());
        let sizes: Vec<u64> = paths.iter().map(size).collect();
        let cut =
            |file: usize| lines::pieces(file, sizes[file], &|at| can_be_cut(&paths[file], at));
        let pieces: Vec<Piece> = (0..paths.len()).flat_map(cut).collect();

        let progress = progress_bar(sizes.iter().sum());
        let store = Mutex::new(store);
        for_each_in_parallel(&pieces, |piece| {
            self.read_piece(&paths[piece.file], piece, &store, detail);
            progress.inc(piece.bytes.end.min(sizes[piece.file]) - piece.bytes.start);
        });
        let mut tables = store
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
            .finish(&paths);
        progress.finish_and_clear();
        tables.texts.finish().map_err(Error::Spool)?;
        Ok(tables)
    }

    fn read_piece(&self, path: &Path, piece: &Piece, store: &Mutex<Store>, detail: Detail) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = Path::new(name.trim_end_matches(".gz")).file_stem();
        let task = stem.unwrap_or_default().to_string_lossy().into_owned();
        let mut batch = Batch::new(store, &self.shell_tools, detail, piece.file, task);
        let mut reader = Reader::default();
        let read = lines::read(path, &piece.bytes, |offset, line| {
            // No record is shorter than 16 bytes, so this orders the lines of a file of up to 64 GiB.
            batch.origin.1 = (offset / 16) as u32;
            let read = match line {
                Some("") => return,
                Some(line) => reader.read(line, &mut batch),
                None => Err(Skip::LongLine),
            };
            match read {
                Ok(()) => batch.records += 1,
                Err(reason) => *batch.skipped.entry(reason).or_default() += 1,
            }
        });
        batch.skipped.extend(read.err().map(|reason| (reason, 1)));
        reader.finish(&mut batch);
        batch.store().add(batch);
    }
}

/// Joined files may hold a session of any host at any place.
fn can_be_cut(path: &Path, offset: u64) -> bool {
    lines::is_plain(path)
        && lines::next_line_is(path, offset, record::needs_order).is_ok_and(|needs| !needs)
}

fn for_each_in_parallel<T: Sync>(items: &[T], work: impl Fn(&T) + Sync) {
    let next = AtomicUsize::new(0);
    let drain = || {
        while let Some(item) = items.get(next.fetch_add(1, Ordering::Relaxed)) {
            work(item);
        }
    };
    let threads = crate::base::shares::threads_for(items.len().min(MAX_THREADS));
    thread::scope(|scope| {
        for _ in 1..threads {
            // If no thread can start, this one does the work.
            let _ = thread::Builder::new()
                .stack_size(STACK_BYTES)
                .spawn_scoped(scope, drain);
        }
        stacker::grow(STACK_BYTES, drain);
    });
}

fn progress_bar(bytes: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("reading logs {wide_bar} {bytes} of {total_bytes}");
    ProgressBar::new(bytes).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
