//! `--shell`, against bash with GNU's tools. `lines` has chosen cases, and `generated` random ones.

mod generated;
mod lines;
mod patches;
mod rig;
mod sed;
mod sed_grammar;
#[path = "../support/mod.rs"]
mod support;

use rig::{Entry, Tree, file, tree};

/// Files on which tools are apt to differ.
fn awkward() -> Tree {
    let moded = |text: &str, mode| Entry::File(text.into(), mode);
    let link = |target: &str| Entry::Link(target.to_owned());
    tree([
        ("a", file("one\ntwo\n")),
        ("b", file("no newline")),
        ("a.txt", file("\u{feff}marked\r\none\r\n")),
        ("b.txt", file(b"caf\xe9\n\0\xff")),
        (".h.txt", file("hidden\n")),
        ("empty", file("")),
        ("two words.md", file("spaced\n")),
        ("run.sh", moded("#!/bin/sh\n", 0o755)),
        ("shared", moded("for all\n", 0o666)),
        ("locked", moded("read only\n", 0o444)),
        ("link", link("a")),
        ("dangling", link("nowhere")),
        ("to-d", link("d")),
        ("d/a", moded("in d\n", 0o600)),
        ("d/x.txt", file("x\n")),
        ("d/sub/y.txt", moded("y\n", 0o775)),
        ("d/sub/up", link("../a")),
        ("e", Entry::Dir(0o775)),
        ("team", Entry::Dir(0o2775)),
        ("odd/-f", file("dash\n")),
        ("odd/[id]/page.tsx", file("page\n")),
        ("odd/b/inner", file("a folder named as a file is\n")),
    ])
}
