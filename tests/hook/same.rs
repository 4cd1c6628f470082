//! A moved line with shell edits, in bash and in zsh, gives the files, the output and the status of
//! the original.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::lines::proposal;
use crate::support::{Project, Ran, lacks};

/// Each line with the number of its commits. Undoing them must bring back every file, which shows
/// that no edit was made outside scantpy. `@` is the root.
const TAKEN: &[(&str, usize)] = &[
    ("sed -i s/one/1/ a.txt && cat a.txt | tail -1", 1),
    (
        "mkdir -p x/{y,z} && cp a.txt x/y/ && mv src/b.py x/ ; touch x/new\nchmod +x x/new # done",
        1,
    ),
    ("cp a.txt b && cat b && rm a.txt && mv b c", 2),
    ("false && touch no; touch yes", 1),
    ("true || touch no && touch yes; ! touch too", 2),
    (
        "cat > n <<'E' && cat n\nit's $HOME `x` \\\n\nE\necho after",
        1,
    ),
    (
        "cat <<-'A' >n && cat <<B >> n && wc -l n\n\n\t  one\n\tA\ntwo\nB",
        1,
    ),
    (
        "cat <<A && touch x && cat > n <<B\nshown\nA\nkept\nB\nrm a.txt",
        2,
    ),
    ("> n cat <<'E'\nE\n# a && b\n: > a.txt", 1),
    (
        "echo é>n; printf '%s\\n' a b >>n && \\\n  sed -n 2p n > m",
        1,
    ),
    (
        "cd src && sed -i s/old/new/ b.py && mv b.py .. && pwd; ls",
        1,
    ),
    ("cd ~/root && rm src/b.py && rmdir empty", 1),
    ("cp @/a.txt @/src/ && perl -pi -e 's/one/1/' @/src/a.txt", 1),
    (
        "cp ../outside/o.txt src/ && cp ~/outside/o.txt ~/root/p.txt",
        2,
    ),
    (
        "mkdir -p new/deep && cd $_ && cat > f <<'E'\ntext\nE\npwd",
        2,
    ),
    ("(cd src && rm b.py); rm a.txt", 2),
    (
        "seq 3 > ../outside/m && cp ../outside/m . && wc m && sed -i 1d m && cat m",
        2,
    ),
    (
        "f='src/c d.py'; old=old; sed -i \"s/$old/new/\" \"$f\"; echo $f",
        1,
    ),
    (
        "for f in src/*.py; do mv \"$f\" \"${f%.py}.txt\"; done; echo $f",
        2,
    ),
    ("sed -i s/old/new/ src/*.py", 1),
    ("sed -i s/old/new/ **/b.py", 1),
    ("grep -rl old src | sort | xargs -I{} cp {} {}.bak", 3),
    (
        "find src -name '*.py' -print0 | xargs -0 perl -pi -e 's/old/new/'",
        1,
    ),
    (
        "find . -name b.py -exec sed -i s/old/new/ {} + -exec cp {} {}.bak \\;",
        3,
    ),
    ("ls src/b.py | while read f; do rm \"$f\"; done", 1),
    ("n=3; cat > \"src/$n.txt\" <<E\n$n $(echo sub)\nE", 1),
    ("echo 'a\\tb' > n; x=1; printf '%s\\n' \"$x\" $? >> n", 2),
    ("echo two | tee -a a.txt; cat a.txt | sed s/one/1/ > n", 2),
    ("f=a.txt; sed s/one/1/ $f > $f.tmp && mv $f.tmp $f", 2),
    (
        "if [ -f a.txt ]; then rm a.txt; touch b; else touch no; fi",
        1,
    ),
    ("set -e; touch x; mv absent y 2>/dev/null; touch no", 1),
    ("rm -v a.txt 2>&1 | wc -l; timeout 9 /bin/rm src/b.py", 2),
    ("mv absent b; echo $?", 0),
    ("echo - item >> a.txt", 1),
    ("rm a.txt absent src/b.py 2>/dev/null || echo $?", 1),
    ("f=a.txt; sed -i s/one/1/ $f absent; echo $?", 1),
    ("cat $(echo absent) a.txt > n; echo $?", 1),
    (
        "head -1 a.txt > ../outside/t && chmod 700 ../outside/t && mv ../outside/t a.txt; ls ../outside",
        1,
    ),
    ("t=~/outside/o.txt; mv -f $t src; ls ~/outside", 1),
    (
        "find src -type f -exec sed -i s/absent/x/ {} \\; ; rm a.txt",
        1,
    ),
    ("sed -i.local s/one/1/ a.txt && echo A=1 > b.local", 1),
    (
        "export PATH=\"/opt/absent/bin:$PATH:bin\" && PATH=bin:$PATH ls && rm a.txt",
        1,
    ),
    ("ls /absent || cp /absent/a . || touch b", 1),
];

/// Lines that are moved, and in which the real program has to do some of the work.
const HANDED_BACK: &[&str] = &[
    "mkdir d; sh -c :; chmod 700 d",
    "ln -s a.txt l && touch b && echo x >> l",
    "exec 3>> a.txt; echo first >> a.txt; echo second >&3; touch b",
    "sh -c 'mkdir ../outside/d'; mv ../outside/d .; ls ../outside",
    "mv ../outside/o.txt absent/; echo $?; ls ../outside",
    "for n in 1 2; do echo x > f$((i += 1)); done; touch $i",
    "f=$(echo ../outside/o.txt); sed -i s/out/in/ $f; cat $f",
    "f=$(echo ../outside/o.txt); echo more >> $f; echo x | tee -a $f; cat $f",
    "echo x > $(echo absent/f); echo $?; echo x > $unset; echo $?",
    "echo target/built CLAUDE.md | xargs rm",
    "rm -f src/*.absent a.txt; echo $?",
    "true | xargs rm; echo $?; true | xargs perl -pi -e s/a/b/; echo $?",
    "o=$(echo -i); rm $o a.txt </dev/null",
    "sh -c 'mkdir -p t/.git; touch t/.git/HEAD' && rm -rf t",
    "ln -s a.txt l; f=$(echo l); sed -i s/one/1/ $f; cat a.txt",
    "s=$(echo 'h;G;s'); sed -i \"${s}/one/1/\" a.txt; x=$(echo 'x;2'); sed -i \"${x}d\" a.txt",
];

fn project() -> Project {
    let project = Project::new(&[
        ("a.txt", "one\nlast\n"),
        ("src/b.py", "old\n"),
        ("src/deep/b.py", "old\n"),
        ("src/c d.py", "old\n"),
        ("CLAUDE.md", ""),
        (".gitignore", "target/\n*.local\n"),
        ("target/built", ""),
        ("../outside/o.txt", "out\n"),
    ]);
    std::fs::create_dir(project.path("empty")).unwrap();
    project
}

/// Each entry's mode and bytes.
pub fn tree(project: &Project) -> BTreeMap<String, (u32, String)> {
    let entries = ignore::WalkBuilder::new(project.root())
        .standard_filters(false)
        .build();
    let described = entries.map(Result::unwrap).map(|entry| {
        let name = entry.path().strip_prefix(project.root()).unwrap();
        let mode = entry.metadata().unwrap().permissions().mode();
        let text = std::fs::read_to_string(entry.path()).unwrap_or_default();
        (name.display().to_string(), (mode, text))
    });
    described
        .filter(|(name, _)| !name.starts_with(".scantpy"))
        .collect()
}

pub fn run(project: &Project, shell: &str, line: &str) -> Ran {
    let mut command = Command::new(shell);
    command.args(["-c", line]).current_dir(project.root());
    command
        .env("SCANTPY_LOG", "off")
        .env("HOME", project.root().parent().unwrap());
    let mut ran = Ran::of(command, b"");
    ran.stdout = ran.stdout.replace(project.root().to_str().unwrap(), "@");
    ran
}

/// Gives the project in which the moved line has run.
fn compare(shell: &str, line: &str) -> Project {
    let (real, ours) = (project(), project());
    let spelt = |project: &Project| line.replace('@', project.root().to_str().unwrap());
    let proposal = proposal(&ours, &spelt(&ours));
    let moved = proposal["command"].as_str().expect(line);
    let (wanted, got) = (run(&real, shell, &spelt(&real)), run(&ours, shell, moved));
    let seen = |ran: &Ran, project| {
        (
            ran.code,
            ran.stdout.clone(),
            ran.stderr.is_empty(),
            tree(project),
        )
    };
    assert_eq!(
        seen(&got, &ours),
        seen(&wanted, &real),
        "{shell}: {moved}\n{}",
        got.stderr
    );
    ours
}

fn compare_all(shell: &str) {
    let has_gnu_tools = [shell, "-c", "sed --version && perl -e 1"];
    if lacks(&format!("{shell}, GNU sed and perl"), &has_gnu_tools) {
        return;
    }
    for &(line, commits) in TAKEN {
        let ours = compare(shell, line);
        let undone = (0..9)
            .take_while(|_| ours.scantpy(&["undo"]).code == 0)
            .count();
        assert_eq!(
            (undone, tree(&ours)),
            (commits, tree(&project())),
            "{shell}: {line}"
        );
    }
    for line in HANDED_BACK {
        compare(shell, line);
    }
}

#[test]
fn in_bash() {
    compare_all("bash");
}

#[test]
fn in_zsh() {
    compare_all("zsh");
}
