//! [`Watchdog`]: a shell that cleans up if this process dies, however it dies.
//!
//! It waits on a pipe that only this process holds. It leads a process group of its own, so Ctrl-C
//! does not reach it, and the group's number cannot pass to a stranger while it lives.

use std::ffi::OsStr;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

/// Dropping it kills its group, and the script does not run.
pub struct Watchdog(Child);

impl Watchdog {
    /// The script finds `argument` in `$1`.
    pub fn start(script: &'static str, argument: impl AsRef<OsStr>) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args([
            "-c",
            &format!("trap '' HUP TERM; read line; {script}"),
            "scantpy-watchdog",
        ]);
        shell
            .arg(argument)
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .current_dir("/");
        shell
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        shell.process_group(0).spawn().map(Self)
    }

    /// Has a command start in the group.
    pub fn enlist(&self, command: &mut Command) {
        command.process_group(self.0.id().cast_signed());
    }

    /// Asks the others in the group to end.
    pub fn terminate(&self) {
        self.signal(Signal::TERM);
    }

    pub fn kill(&self) {
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        let _ = kill_process_group(Pid::from_child(&self.0), signal);
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.kill();
        let _ = self.0.wait();
    }
}
