//! `sed` and `perl`, against the real ones.

use crate::rig::{Tree, Verdict, compare, file, lacks_gnu, seeds, tree};
use crate::sed_grammar::Grammar;
use crate::support::{Project, lacks};

fn lacks_perl() -> bool {
    lacks_gnu() || lacks("perl", &["perl", "-e", "1"])
}

/// Runs generated commands on generated files, and checks that most are taken.
fn agree_on(count: u64, command: fn(&mut Grammar) -> Vec<String>) {
    let is_taken = |seed: &u64| {
        let mut grammar = Grammar::new(*seed);
        let quoted = |word: &String| format!("'{}'", word.replace('\'', r"'\''"));
        let words: Vec<_> = command(&mut grammar).iter().map(quoted).collect();
        let mut files = tree([("extra", file("one\ntwo"))]);
        files.extend((0..8).map(|number| (format!("f{number}"), file(grammar.file()))));
        let (name, rest) = (&words[0], words[1..].join(" "));
        let lines = [
            format!("{name} -i {rest} f*"),
            // Some scripts are taken only for one file.
            format!("{name} -i.old {rest} f0 && {name} {rest} f1 && {name} {rest} < f2 > new"),
        ];
        lines
            .iter()
            .any(|line| compare(&files, line) == Verdict::Same)
    };
    let (all, taken) = (seeds(count).count(), seeds(count).filter(is_taken).count());
    assert!(taken * 10 > all * 6, "only {taken} of {all} were taken");
}

#[test]
fn generated_sed_scripts_do_as_in_gnu_sed() {
    if !lacks_gnu() {
        agree_on(200, Grammar::sed);
    }
}

#[test]
fn generated_substitutions_do_as_in_perl() {
    if !lacks_perl() {
        agree_on(80, Grammar::perl);
    }
}

fn awkward() -> Tree {
    tree([
        (
            "code.py",
            file("import os\n\ndef old_name(a, b):\n\treturn f(a) + f(b)  \n# end\n"),
        ),
        ("bare", file("foo foobar\nbegin\n  old_name \\\nend\nbaaac")),
        ("crlf", file("\u{feff}old_name = 'é'\r\nfoo \r\n\r\n")),
        (
            "latin",
            file(b"caf\xe9 foo\n\xffold_name\xa0old_name \\xe9\n\0"),
        ),
        ("empty", file("")),
        ("one line", file("\n")),
    ])
}

/// Each command of a list, in which a blank line stands between two, must be taken.
fn all_agree(commands: &str) {
    for command in commands.trim().split("\n\n") {
        assert_eq!(compare(&awkward(), command), Verdict::Same, "{command}");
    }
}

#[test]
fn what_agents_write_for_sed_is_taken() {
    if !lacks_gnu() {
        all_agree(include_str!("sed_taken.txt"));
    }
}

#[test]
fn what_agents_write_for_perl_is_taken() {
    if !lacks_perl() {
        all_agree(include_str!("perl_taken.txt"));
    }
}

#[test]
fn a_file_of_many_blocks_does_as_in_gnu_sed() {
    if lacks_gnu() {
        return;
    }
    let mut grammar = Grammar::new(1);
    let mut content: Vec<u8> = (0..1500).flat_map(|_| grammar.file()).collect();
    content.extend(b"ab ".repeat(5000));
    let files = tree([("a", file(content))]);
    let scripts = [
        r"s/ab/é/g",
        r"s/\s*$//;s/^/> /",
        r"s/a\(.\)//",
        r"3000,$s/^./#/",
        "1d;2999,3001c x\n5000a y\n$a z",
        "/«/,+2d;4000,/^$/s/a/A/",
        "H;$!d;x",
    ];
    for script in scripts {
        let line = format!("sed -i '{script}' a");
        assert_eq!(compare(&files, &line), Verdict::Same, "{line}");
    }
}

#[test]
fn what_cannot_be_the_same_is_refused() {
    let project = Project::new(&[("a", "ab\n"), ("b", "ab\n"), ("two", "1\n2\n")]);
    let before = project.files();
    let deep = format!(r"sed -Ei 's/{}a{}/x/' a", "(".repeat(500), ")".repeat(500));
    let blocks = format!("sed -i '{}p{}' a", "{".repeat(500), "}".repeat(500));
    let cases = [
        (r"sed -Ei 's/a*(ab)?/x/' a", "longer match"),
        (r"sed -Ei 's/(a|ab)(c?)/\1/' a", "longer match"),
        (r"sed -Ei 's/(a|b)*a(a|b){40}x?/x/' a", "longer match"),
        (r"sed -Ei 's/(.+){0,2}b/\1/' a", "counted repeat"),
        (r"sed -Ei 's/([^a])\1\>/x/' a", "word boundary"),
        (r"sed -i 's/x*/-/g' a", "may be empty"),
        (r"sed -i 's/\d/x/' a", r"`\d`"),
        (r"sed -i 's/[[:upper:]]/x/' a", "[:upper:]"),
        ("sed -i 'y/é/e/' a", "`y`"),
        ("sed -i 's/a/b/e' a", "flag 'e'"),
        ("sed -i 's/a/b/w c' a", "flag 'w'"),
        ("sed -i 'w c' a", "command 'w'"),
        ("sed -i ':a;s/a/b/;ba' a", "jump"),
        ("sed -i 'G;D' a", "adds lines"),
        ("sed -i '/a/,/b/s//x/' a", "empty pattern"),
        (r"sed -Ei 's/(a|b*).\>/\1/' a", "word boundary"),
        ("sed -i 's/[[:<:]]a/b/' a", "[:<:]"),
        ("sed 'r /dev/stdin' a > b", "not a file"),
        ("sed -i '1r /dev/stdin' a b <<< x", "several files"),
        ("sed -i 'r /dev/stdin' two <<< x", "read twice"),
        ("sed -i 1q a b", "several files"),
        ("sed -i 's/a/b' a", "unterminated"),
        ("sed -i -e 's/a+/b/' -E a", "after -e"),
        ("sed -i -f b a", "sed -f"),
        ("sed -i *", "not plain text"),
        (&deep, "nested"),
        (&blocks, "command '{'"),
        ("perl -pi -e 's/a/$x/' a", "more than substitutions"),
        (
            "perl -pi -e 's/a/me@example.org/' a",
            "more than substitutions",
        ),
        ("perl -pi -e 's/(a)/$1[0]/' a", "more than substitutions"),
        (
            "perl -pi -e 's/a/b/; unlink q(b)' a",
            "more than substitutions",
        ),
        ("perl -pi -e 's/(?{ 1 })/b/' a", "unusual pattern"),
        (r"perl -pi -e 's/a\K{/b/' a", "unusual pattern"),
        (r"perl -pi -e 's/a\b{wb}/b/' a", "unusual pattern"),
        ("perl -pi -e 's/a/1+1/e' a", "flag 'e'"),
        ("perl -CSD -pi -e 's/a/b/' a", "perl -CSD"),
        ("perl -pie 's/a/b/' a", "without -p and -e"),
        ("perl -pe 's/a/b/' 'b|' > a", "may not be a file"),
    ];
    for (line, reason) in cases {
        project
            .scantpy(&["run", "--shell", "-c", line])
            .exits(3)
            .says(reason);
    }
    assert_eq!(project.files(), before);
}

#[test]
fn a_file_on_which_systems_differ_is_left_alone() {
    let cases: [(&str, &[u8]); 5] = [
        (r"s/\bm\b/metre/", "m²\n".as_bytes()),
        (r"s/\w\+/x/", "कि\n".as_bytes()),
        (r"s/.*/\L&/", "İ\n".as_bytes()),
        ("s/./x/g", b"\xed\xa0\x80\n"),
        ("s/./x/g", "\u{10ffe9}\n".as_bytes()),
    ];
    for (script, content) in cases {
        let project = Project::new(&[("a", "m\n")]);
        project.write("b", content);
        let before = project.files();
        let ran = project.scantpy(&["run", "--shell", "-c", &format!("sed -i '{script}' a b")]);
        ran.exits(3).says("left to the shell");
        assert_eq!(project.files(), before, "{script}");
    }
}

#[test]
fn one_line_names_what_matched_in_no_file() {
    let cases = [
        ("sed -i s/old/new/ a b", ""),
        ("sed -i s/old/old/ a", ""),
        ("sed -i '/absent/!s/$/;/' a", ""),
        (
            "sed -i 's/ab.ent/new/g' a b",
            "sed: nothing matched s/ab.ent/new/g",
        ),
        (
            "sed -i -e '9a x' -e 1d -e /absent/d a b",
            "sed: nothing matched line 9, /absent/",
        ),
        (
            "sed -i '1,9c x' a",
            "sed: nothing matched the end of the range of c",
        ),
        (
            "sed -i '/old/,/absent/d' a",
            "sed: nothing matched /absent/",
        ),
        (
            "perl -pi -e 's/old/x/; s/é/x/' a b",
            "perl: nothing matched s/é/x/",
        ),
    ];
    for (line, warning) in cases {
        let project = Project::new(&[("a", "old\n"), ("b", "other\n")]);
        let ran = project.scantpy(&["run", "--shell", "-c", line]).prints("");
        let expected = format!("warning: {warning}\n").repeat(usize::from(!warning.is_empty()));
        assert_eq!(ran.stderr, expected, "{line}");
    }
}

#[test]
fn the_bsd_form_edits_in_place_without_a_backup() {
    let project = Project::new(&[("a", "1 11\n2\n")]);
    let line = "sed -i '' 's/[[:<:]]1[[:>:]]/one/g' a && sed -i '' -E -e '2a\\\n  three' a";
    project.scantpy(&["run", "--shell", "-c", line]).prints("");
    assert_eq!(Vec::from_iter(project.files().into_keys()), ["a"]);
    assert_eq!(project.read("a"), "one 11\n2\n  three\n");
}
