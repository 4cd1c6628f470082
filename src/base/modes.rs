//! [`ModeChange`]: a mode as `chmod` spells it, like `755` or `u+x,go-w`.

/// What is to become of a file's nine permission bits.
pub struct ModeChange(Vec<Step>);

struct Step {
    /// The bits of the users that it is about. `None` is all, less the umask.
    whose: Option<u32>,
    operator: char,
    bits: u32,
    /// `X`: the right to execute, if anyone has it or the path is a folder.
    may_search: bool,
}

impl ModeChange {
    /// `None` if it is no mode, copies bits (`g=u`), or names setuid, setgid or the sticky bit.
    pub fn parse(text: &str) -> Option<Self> {
        if text.starts_with(|c: char| c.is_ascii_digit()) {
            let step = Step {
                whose: Some(0o777),
                operator: '=',
                bits: u32::from_str_radix(text, 8)
                    .ok()
                    .filter(|bits| *bits <= 0o777 && text.len() < 5)?,
                may_search: false,
            };
            return Some(Self(vec![step]));
        }
        let mut steps = Vec::new();
        for clause in text.split(',') {
            let (users, actions) = clause.split_at(clause.find(['+', '-', '='])?);
            let whose = union(users, "ugoa", &[0o700, 0o070, 0o007, 0o777])?;
            let operators = actions.chars().filter(|c| "+-=".contains(*c));
            for (operator, rights) in operators.zip(actions[1..].split(['+', '-', '='])) {
                steps.push(Step {
                    whose: (whose != 0).then_some(whose),
                    operator,
                    bits: union(rights, "rwxX", &[0o444, 0o222, 0o111, 0])?,
                    may_search: rights.contains('X'),
                });
            }
        }
        Some(Self(steps))
    }

    /// The bits that `mode` becomes.
    pub fn apply(&self, mode: u32, is_folder: bool, umask: u32) -> u32 {
        self.0.iter().fold(mode, |mode, step| {
            let searches = step.may_search && (is_folder || mode & 0o111 != 0);
            let bits =
                (step.bits | if searches { 0o111 } else { 0 }) & step.whose.unwrap_or(!umask);
            match step.operator {
                '+' => mode | bits,
                '-' => mode & !bits,
                _ => mode & !step.whose.unwrap_or(0o777) | bits,
            }
        })
    }
}

/// The bits of all these letters, each of which must be one of `known`.
fn union(letters: &str, known: &str, bits: &[u32]) -> Option<u32> {
    (letters.chars()).try_fold(0, |all, letter| Some(all | bits[known.find(letter)?]))
}
