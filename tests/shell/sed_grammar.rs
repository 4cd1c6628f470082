//! [`Grammar`]: random arguments for `sed` and `perl`, and random files for them to edit.
//!
//! All draw on a few characters, so that patterns often match.

pub struct Grammar {
    random: fastrand::Rng,
    /// Whether operators need no backslash, as with `sed -E` and in Perl.
    extended: bool,
    perl: bool,
    /// Whether to keep to three characters, so that a pattern can match in many ways.
    dense: bool,
    /// How many groups the latest pattern has.
    groups: usize,
}

/// The words of a table, in which `~` is a space and `¶` a newline.
fn words(table: &str) -> Vec<String> {
    let word = |word: &str| word.replace('~', " ").replace('¶', "\n").replace('≈', "~");
    table.split_whitespace().map(word).collect()
}

const LITERALS: &str = r#"a a a a b b b c ab ab ba ~ ~ A x s i k 1 _ - , = " ' é \. \* \/ \\ \[ ] \$ \^ \t \n \r \x27 \x61"#;
const SETS: &str = r"
    . . . . [ab] [ab] [^a] [^~] [^,] [a-c] [A-Z] [0-9] [a-zA-Z_] []a] [^]a] [a-] [.*] [\t~] [\n] [^\n] [éa] [^é]
    \w \w \W \s \s \S [[:space:]] [^[:space:]] [[:alpha:]] [[:alnum:]_-] [^[:alpha:]] [[:digit:]] [[:blank:]]";
const TEXTS: &str = r#"a b X X yz ~ ~~ é \n \t \\ \/ \" ' " \. { } # ; % \x27 0"#;

impl Grammar {
    pub fn new(seed: u64) -> Self {
        Self {
            random: fastrand::Rng::with_seed(seed),
            extended: false,
            perl: false,
            dense: seed.is_multiple_of(3),
            groups: 0,
        }
    }

    fn pick(&mut self, table: &str) -> String {
        self.random.choice(words(table)).unwrap()
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.random.usize(..count) == 0
    }

    fn sometimes(&mut self, count: usize, table: &str) -> String {
        match self.one_in(count) {
            true => self.pick(table),
            false => String::new(),
        }
    }

    fn several(&mut self, most: usize, mut make: impl FnMut(&mut Self) -> String) -> Vec<String> {
        (0..self.random.usize(1..=most))
            .map(|_| make(self))
            .collect()
    }

    /// It may be empty, lack its last newline, end lines with CRLF, or not be UTF-8.
    pub fn file(&mut self) -> Vec<u8> {
        let mut pieces: Vec<Vec<u8>> = Vec::new();
        let mut add = |table| pieces.extend(words(table).into_iter().map(String::into_bytes));
        add("a a a a a b b b b ab ab ba ~ ~ ~");
        if !self.dense {
            add("c A B x s i k 1 _ - ,");
        }
        match self.random.usize(..if self.dense { 24 } else { 6 }) {
            0 => add(r#". * / \ [ ] $ ^ = " ' { } ( ) + ? |"#),
            1 => add("é é É ß 中 « 😀 K ٣"),
            2 => pieces.extend(
                [
                    &b"\xe9"[..],
                    b"\xff",
                    b"\xa0",
                    b"\xc3",
                    b"\\xe9",
                    b"\xc3\xa9",
                ]
                .map(Vec::from),
            ),
            3 => pieces.extend(
                [
                    "\t", "\t", "\0", "\x0c", "\x1c", "\u{85}", "\u{a0}", "\u{2003}",
                ]
                .map(Vec::from),
            ),
            _ => {}
        }
        let end: &[u8] = if self.one_in(6) { b"\r\n" } else { b"\n" };
        let mut file = Vec::new();
        for _ in 0..self.random.usize(..10) {
            for _ in 0..self.random.usize(..8) {
                file.extend(self.random.choice(&pieces).unwrap());
            }
            file.extend(end);
        }
        if self.one_in(3) {
            file.pop();
        }
        file
    }

    fn operator(&self, text: &str) -> String {
        let escape = |c: char| match !self.extended && "(){}|+?".contains(c) {
            true => format!(r"\{c}"),
            false => c.to_string(),
        };
        text.chars().map(escape).collect()
    }

    fn pattern(&mut self) -> String {
        self.groups = 0;
        let (start, end) = match self.perl {
            true => (
                r"^ ^ \b \A \B (?<=a) (?<!b) (?s) (?i) a\K [^a]+\K",
                r"$ $ \b \z \Z (?=a) (?!b) \n",
            ),
            false => (r"^ ^ ^ \b \<", r"$ $ $ \b \>"),
        };
        self.sometimes(4, start) + &self.choice(0) + &self.sometimes(4, end)
    }

    fn choice(&mut self, depth: usize) -> String {
        let most = if self.one_in(if depth == 0 { 5 } else { 2 }) {
            3
        } else {
            1
        };
        let branches = self.several(most, |g| {
            g.several(3 - depth.min(1), |g| g.item(depth)).concat()
        });
        branches.join(&self.operator("|"))
    }

    fn item(&mut self, depth: usize) -> String {
        let atom = match self.random.usize(..if self.dense { 24 } else { 40 }) {
            0..6 if depth < 2 => {
                let is_plain = self.perl && self.one_in(3);
                self.groups += usize::from(!is_plain);
                let open = if is_plain {
                    "(?:".to_owned()
                } else {
                    self.operator("(")
                };
                open + &self.choice(depth + 1) + &self.operator(")")
            }
            6..9 if self.groups > 0 && depth == 0 => r"\1".to_owned(),
            _ if self.dense => self.pick(r"a a a b b b ab ~ . . [ab] [^a] [^~] \w \s"),
            9 if self.perl => {
                self.pick(r"\d \D \h [\w.] [^\s\d] [\s\S] \Qa.\E \( \{ { } \@ @ \b ^ \xe9 \x{61}")
            }
            9 if self.extended => self.pick(r"\( \) \{ \} } \+ \? \| ^ $ \b [\] [/] [\/]"),
            9 => self.pick(r"( ) { } + ? | ^ $ \b * [\] [/] [\/]"),
            10..21 => self.pick(SETS),
            _ => self.pick(LITERALS),
        };
        let count = self.sometimes(3, "* * * * + + + ? ? {2} {1,2} {2,} {0,2}");
        let lazy =
            !count.is_empty() && self.extended && self.one_in(if self.perl { 3 } else { 20 });
        atom + &self.operator(&count) + if lazy { "?" } else { "" }
    }

    fn substitution(&mut self) -> String {
        let pattern = self.pattern();
        let pieces = self.several(4, |g| match (g.random.usize(..12), g.perl) {
            (0..4, false) if g.groups > 0 => format!(r"\{}", g.random.usize(1..=g.groups)),
            (0..4, true) if g.groups > 0 => {
                let number = g.random.usize(1..=g.groups).to_string();
                g.pick(r"$N ${N} \N").replace('N', &number)
            }
            (4 | 5, false) => g.pick(r"& & & \0 \& \¶"),
            (4 | 5, true) => g.pick(r"$& $& & \$ \@ ¶"),
            (6, false) => g.pick(r"\U \L \E \u \l \U& \u& \L\u&"),
            (6, true) => g.pick(r"\U$& \L$&\E \u$& \lA \Ua\E"),
            (7, _) => String::new(),
            _ => g.pick(TEXTS),
        });
        let flags = match self.perl {
            true => self.sometimes(2, "g") + &self.sometimes(2, "s m i ms"),
            false => self.sometimes(2, "g") + &self.sometimes(4, "2 3 p I I M"),
        };
        let (mut new, mut slash) = (pieces.concat(), self.pick("/ / / / / / | # ,"));
        if self.dense {
            let groups = (1..=self.groups.min(9)).map(|number| format!(r"<\{number}>"));
            (new, slash) = (groups.collect::<String>() + "X", "/".to_owned());
        }
        match self.perl && self.one_in(8) {
            true => format!("s{{{pattern}}}{{{new}}}{flags}"),
            false => format!("s{slash}{pattern}{slash}{new}{slash}{flags}"),
        }
    }

    fn point(&mut self) -> String {
        match self.random.usize(..12) {
            0..5 => self.pick("1 1 2 2 3 4 5 7"),
            5 => self.pick("$"),
            6..9 => self.pick(r"/a/ /b/ /c/ /^$/ /^a/ /b$/ /ab/ \,a, /A/I /^b/M"),
            _ => format!("/{}/", self.pattern()),
        }
    }

    fn address(&mut self) -> String {
        let address = match self.random.usize(..14) {
            0..3 => return String::new(),
            3 => self.pick("0,/a/ 0,/b/ 1≈2 0≈3 2≈0 2≈2,+1 2≈3,/a/ 2~,~4"),
            4 => self.point() + &self.pick(",+0 ,+1 ,+2 ,≈2 ,≈3 ,≈0 ,1≈2 ,0≈3"),
            5..9 => self.point() + "," + &self.point(),
            _ => self.point(),
        };
        address + &self.sometimes(6, "! ! ~!~") + &self.sometimes(8, "~")
    }

    fn command(&mut self, depth: usize) -> String {
        let command = match self.random.usize(..24) {
            0..6 => self.substitution(),
            6..12 => {
                let lead = self.pick(r"~ ~ ~~ \ \ \~~ ~\ \\ \¶ \¶ \¶~~ \¶\ \¶\¶");
                let text = self.several(4, |g| g.pick(&format!(r"{TEXTS} \¶ \¶~~ \s \d & \")));
                return self.address() + &self.pick("a i c") + &lead + &text.concat() + "\n";
            }
            12 | 13 if depth < 2 => format!("{{{}}}", self.commands(depth + 1)),
            14 => self.pick(r"y/ab/ba/ y/ab\n/ü\t\\/ r~extra¶ r~missing¶ s//X/ s//[&]/g"),
            15 if depth == 0 => {
                return self.pick(r":a;N;$!ba;s/\n/,/g :a;$!{N;ba} /a/{:b;N;/c/!bb;d} :c;/a$/{N;s/\n//;bc} /b/{:d;n;/a/!bd;p} $!N;P;D N;/a\n/!P;D $!N;s/a\n/b\n/;P;D :e;/^\n*$/{$d;N;be} /a/,/b/{//!d} /b/,/^a/{//d;p}");
            }
            _ => self.pick("d d d d p p n n N N g G h H x P D = z q Q b"),
        };
        self.address() + &command
    }

    fn commands(&mut self, depth: usize) -> String {
        let separator = self.pick("; ; ;~ ¶");
        self.several(3, |g| g.command(depth)).join(&separator)
    }

    /// The options and the script of a `sed`.
    pub fn sed(&mut self) -> Vec<String> {
        (self.perl, self.extended) = (false, self.random.bool());
        let mut args = words(if self.extended { "sed -E" } else { "sed" });
        args.extend(words(&self.sometimes(8, "-n -n -n --quiet -s -z")));
        let script = match self.random.usize(..if self.dense { 3 } else { 6 }) {
            0 => self.substitution(),
            1 => self.several(3, Self::substitution).join(";"),
            _ => self.commands(0),
        };
        let script = script.strip_suffix('\n').unwrap_or(&script);
        match self.one_in(4) {
            true => args.extend(
                script
                    .split('\n')
                    .flat_map(|line| ["-e", line])
                    .map(String::from),
            ),
            false => args.push(script.to_owned()),
        }
        args
    }

    /// The options and the script of a `perl`.
    pub fn perl(&mut self) -> Vec<String> {
        (self.perl, self.extended) = (true, true);
        let statements = self.several(2, |g| match g.one_in(8) {
            true => g.pick("print print~if~/a/ print~unless~/b$/"),
            false => g.substitution() + &g.sometimes(6, r"~if~/a/ ~unless~/^b/i ~if~!/b$/"),
        });
        let options = self.pick("-pe -pe -pe -0pe -0pe -0777pe -0777pe -ne");
        vec!["perl".to_owned(), options, statements.join("; ")]
    }
}
