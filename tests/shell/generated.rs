//! Random lines on awkward files. Each must do what bash does, or be refused.

use crate::awkward;
use crate::rig::{Verdict, compare, lacks_gnu, seeds};

/// In these tables, `|` stands between two choices.
const FILES: &str =
    "a|a|b|a.txt|b.txt|empty|'two words.md'|run.sh|shared|locked|link|d/a|d/x.txt|new|new|other";
const FOLDERS: &str = "d|d/|e|e/|d/sub|odd|new|new/|to-d|to-d/|.|d/.|e/new";
const ODD: &str = "dangling|missing/x|a/x|a/|link/|d/../b|to-d/../b|./a|d//a|d/sub/up|to-d/a|odd/-f|odd/[id]/page.tsx|\
    '*'|../a|..|x.txt|sub|{a,b}|d/{a,new}|new/{x,y}/z";
const GLOBS: &str = "*.txt|*.txt|*.md|*.none|d/*|d/*.txt|*/*.txt|*/|[ab]|[!a]|?.txt|.*.txt|odd/*|*|./*.txt|d/**/*.txt";
const VARIABLES: &str =
    r#"$v|"$v"|"$v".bak|${v%.txt}.md|"e/${v##*/}"|"${v%.*}"|"${v#d/}"|"${v/a/z}"|"${v%%.*}".x"#;
const PIECES: &str = r#"a|b|n|e|x|0|1|41|é| | |'|'|"|"|\|\|\\|\n|\t|\x|\0|$|$v|${v}|$w|$'|{|}|,|..|{a,b}|*|?|[|]|!|-|-n|-e|%|%s|%d|%b|%5s|%-3d|%03d|%%|=|:|~|#|/|."#;
const BODY: &str =
    "a|é|\n|\n|\n|\t| |\r|E|EOF|'|\"|\"\"\"|\\|\\\\|\\n|$|$v|${v}|\\$|\\`|(|)|{|}|#|<<|~|*";

struct Writer {
    random: fastrand::Rng,
    has_variable: bool,
}

impl Writer {
    fn pick(&mut self, table: &'static str) -> &'static str {
        self.random
            .choice(Vec::from_iter(table.split('|')))
            .unwrap()
    }

    fn several(
        &mut self,
        most: usize,
        gap: &str,
        mut make: impl FnMut(&mut Self) -> String,
    ) -> String {
        let count = self.random.usize(1..=most);
        Vec::from_iter((0..count).map(|_| make(self))).join(gap)
    }

    fn path(&mut self) -> String {
        let table = match self.random.usize(..20) {
            0..8 if self.has_variable => VARIABLES,
            0..11 => FILES,
            11..15 => FOLDERS,
            15..18 => ODD,
            _ => GLOBS,
        };
        self.pick(table).to_owned()
    }

    fn paths(&mut self) -> String {
        let most = self.random.usize(1..=3);
        self.several(most, " ", Self::path)
    }

    fn source(&mut self) -> String {
        match self.random.usize(..8) {
            0..3 => self
                .pick("echo one  two|printf '%s\\n' x y|:|echo -n|cat <<< text")
                .to_owned(),
            3 if self.random.bool() => format!("cat - {} <<< text", self.paths()),
            3 => format!("echo {}", self.paths()),
            4 => format!("cat < {}", self.path()),
            5 => format!("sed 1d {}", self.path()),
            _ => format!("cat {}", self.paths()),
        }
    }

    fn command(&mut self) -> String {
        let command = match self.random.usize(..18) {
            16.. => format!(
                "sed {} {}",
                self.pick("-i 1d|-i s/o/0/|-i.txt 1p|-i '1r a'"),
                self.paths()
            ),
            0..2 => format!(
                "mv {} {} {}",
                self.pick("|||-f|-n|-T|-v"),
                self.paths(),
                self.path()
            ),
            2..5 => format!(
                "cp {} {} {}",
                self.pick("||-r|-r|-R|-p|-a|-n|-rT|-v"),
                self.paths(),
                self.path()
            ),
            5 => format!(
                "{} {} {}",
                self.pick("mv|cp|cp -r"),
                self.paths(),
                self.pick(FOLDERS)
            ),
            6..8 => format!("rm {} {}", self.pick("|-f|-r|-rf|-v|--"), self.paths()),
            8 => format!(
                "{} {}",
                self.pick("rmdir|rmdir -p|touch|touch"),
                self.paths()
            ),
            9 => format!("mkdir {} {}", self.pick("|-p"), self.paths()),
            10 => format!(
                "chmod {} {}",
                self.pick("+x|-x|-w|u+w,go-r|a=rX|600|755|=r|-R g+w|-R u+w|-R a+X"),
                self.paths()
            ),
            11..14 => format!("{} {} {}", self.source(), self.pick(">|>>"), self.path()),
            14 => format!(
                "{} | tee {} {}",
                self.source(),
                self.pick("|-a"),
                self.paths()
            ),
            _ => format!("cd {}", self.pick(FOLDERS)),
        };
        command + self.pick("||||||| 2>/dev/null| >/dev/null 2>&1")
    }

    fn line(&mut self, depth: usize) -> String {
        let mut line = String::new();
        for index in 0..self.random.usize(1..=3) {
            let joint = [" && ", " && ", "; ", "\n", " || "][self.random.usize(..5)];
            line += if index > 0 { joint } else { "" };
            line += &match self.random.usize(..14 + 100 * depth) {
                0 => {
                    format!("({})", self.line(depth + 1).replace("((", "( (")).replace("((", "( (")
                }
                1 => format!(
                    "{{ {}; {}; }} > {}",
                    self.source(),
                    self.source(),
                    self.path()
                ),
                2..4 => self.with_variable(depth),
                _ => self.command(),
            };
        }
        line
    }

    fn with_variable(&mut self, depth: usize) -> String {
        let table = [FILES, GLOBS, GLOBS][self.random.usize(..3)];
        let values = self.several(2, " ", |this| this.pick(table).to_owned());
        self.has_variable = true;
        let body = self.line(depth + 1);
        self.has_variable = false;
        match self.random.usize(..4) {
            0 => format!("v={} && {body}", self.pick(table)),
            _ => format!("for v in {values}; do {body}; done"),
        }
    }

    fn word(&mut self) -> String {
        let inside = self.several(4, "", |this| this.pick(PIECES).to_owned());
        match self.random.usize(..5) {
            0 => format!("'{inside}'"),
            1 => format!("\"{inside}\""),
            _ => inside,
        }
    }
}

/// Compares a line for each seed. At least this many in a hundred must succeed, or the test is idle.
fn try_lines(usual: u64, share: usize, write: impl Fn(&mut Writer) -> String) {
    if lacks_gnu() {
        return;
    }
    let tree = awkward();
    let verdicts = Vec::from_iter(seeds(usual).map(|seed| {
        let mut writer = Writer {
            random: fastrand::Rng::with_seed(seed),
            has_variable: false,
        };
        compare(&tree, &write(&mut writer))
    }));
    let count = |wanted: Verdict| {
        verdicts
            .iter()
            .filter(|verdict| **verdict == wanted)
            .count()
    };
    let (same, failed) = (count(Verdict::Same), count(Verdict::Failed));
    println!(
        "of {} lines, {same} succeeded and {failed} failed as in bash",
        verdicts.len()
    );
    assert!(
        same * 100 >= verdicts.len() * share,
        "only {same} succeeded"
    );
}

#[test]
fn single_commands() {
    // The last command lets what a failed one has done so far land.
    try_lines(150, 50, |writer| writer.command() + writer.pick("|; :"));
}

#[test]
fn chains_and_loops() {
    try_lines(150, 25, |writer| writer.line(0) + writer.pick("|; :"));
}

#[test]
fn words() {
    try_lines(150, 30, |writer| {
        let command = writer.pick("echo|echo -e|printf|printf '[%s]'|printf '[%s]'|cat <<<");
        format!(
            "v='x  *.txt' w=; {command} {} > out",
            writer.several(3, " ", Writer::word)
        )
    });
}

#[test]
fn here_documents() {
    try_lines(100, 50, |writer| {
        let opener = writer.pick("<<EOF|<<'EOF'|<<\"EOF\"|<<\\EOF|<< E'O'F|<<-EOF|<<-'EOF'");
        let body = writer.several(12, "", |this| this.pick(BODY).to_owned());
        let command = [
            "cat > out @",
            "cat @ >> b",
            "cat @ | tee out",
            "cat @ > out && cat @ >> out",
        ][writer.random.usize(..4)];
        let bodies = format!("\n{body}\nEOF").repeat(command.matches('@').count());
        format!(
            "v='x  y'; {}{bodies}{}",
            command.replace('@', opener),
            writer.pick("|\n|\necho done")
        )
    });
}

/// The parser is not bash's, so whatever it takes must mean the same in both.
#[test]
fn syntax() {
    const MARKS: &str = " | | | |\t|\n|\r|;|&&|&|>|>|>>|<|<<<|(|)|{ | }|#|\\|\\\n|'|\"|1|2|x|x|a|=|!|$|\u{a0}|\u{c}|\
        echo |echo |: |v=|for v in a|; do |; done|2>&1|<<E\nx\nE\n";
    try_lines(200, 10, |writer| {
        let marks = writer.several(6, "", |this| this.pick(MARKS).to_owned());
        [
            writer.pick("echo |echo x|echo x > o|"),
            &marks,
            writer.pick("|x| x"),
        ]
        .concat()
    });
}
