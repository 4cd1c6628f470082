//! What only the Rust interface can show. `tests/language` and `tests/peers` compare with CPython.

use super::*;
use crate::base::{Cancel, Limits};

fn compile(source: &str) -> Pattern {
    Pattern::new(source, Flags::NONE).unwrap()
}

fn is_match(source: &str, text: &str, limits: Limits) -> Result<bool, Stop> {
    compile(source).is_match(text, &Budget::new(limits, Cancel::default()))
}

fn lines<'a>(pattern: &'a Pattern, text: &'a str, budget: &'a Budget) -> Vec<LineMatch<'a>> {
    pattern
        .matching_lines(text, budget)
        .map(Result::unwrap)
        .collect()
}

#[test]
fn threads_can_share_a_pattern() {
    let pattern = compile(r"\d+$");
    std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| assert_eq!(pattern.is_match("a 12\n", &Budget::default()), Ok(true)));
        }
    });
}

#[test]
fn a_line_is_matched_without_its_ending() {
    let (pattern, budget) = (compile(r"\s\w+\Z"), Budget::default());
    let expected = [
        LineMatch {
            number: 2,
            line: "a é",
            span: 1..4,
        },
        LineMatch {
            number: 4,
            line: "c d",
            span: 1..3,
        },
    ];
    assert_eq!(lines(&pattern, "x\na é\r\nb\nc d", &budget), expected);
}

#[test]
fn skipping_lines_finds_what_trying_each_line_does() {
    let pieces = [
        "a", "b", "é", "abab", r"\b", r"\B", "^", "$", r"\A", r"\Z", r"\s", r"\W", ".", "[^a]",
        "a*", ".*", r"\n", r"\r", "(?<!a)", "(?=b)", "|", "(?i:É)", "b{2,30}", r"(a)\1", r"\s*",
    ];
    let letters = ["a", "b", "ab", "é", " ", "\n", "\r\n", "\r"];
    let budget = Budget::default();
    let mut random = fastrand::Rng::with_seed(7);
    let mut join = |from: &[&str], most| -> String {
        (0..random.usize(..most))
            .map(|_| from[random.usize(..from.len())])
            .collect()
    };
    for _ in 0..400 {
        let (source, text) = (join(&pieces, 5), join(&letters, 30));
        let pattern = compile(&source);
        let first_match = |line: &str| {
            let search = Search::new(0..line.len(), Mode::Anywhere);
            Matcher::default()
                .find(&pattern, line.as_bytes(), search, &budget)
                .unwrap()
        };
        let expected: Vec<_> = (text.lines().zip(1..))
            .filter_map(|(line, number)| {
                first_match(line).map(|found| LineMatch {
                    number,
                    line,
                    span: found.span(),
                })
            })
            .collect();
        assert_eq!(
            lines(&pattern, &text, &budget),
            expected,
            "{source:?} in {text:?}"
        );
        let whole = pattern.is_match(&text, &budget);
        assert_eq!(
            whole,
            Ok(first_match(&text).is_some()),
            "{source:?} in {text:?}"
        );
    }
}

#[test]
fn raw_bytes_are_ruled_out_by_ascii_alone() {
    let pattern = compile(r"café\nend");
    assert!(pattern.may_match(b"caf\xe9\r\nend"));
    assert!(!pattern.may_match(b"tea"));
    assert!(compile("(?i)end|stop").may_match(b"END"));
}

#[test]
fn a_hopeless_regular_search_gives_up() {
    let limits = Limits {
        max_steps: 1_000_000,
        ..Limits::default()
    };
    assert_eq!(
        is_match("(a+)+$", &format!("{}!", "a".repeat(80)), limits),
        Ok(false)
    );
    assert_eq!(
        is_match("(a+)+b", &format!("{} ab", "a".repeat(80)), limits),
        Ok(true)
    );
}

#[test]
fn a_wide_lookbehind_is_not_walked_again_at_each_place() {
    let limits = Limits {
        max_steps: 200_000,
        ..Limits::default()
    };
    for letter in ["x", "é"] {
        let text = letter.repeat(50_000);
        assert_eq!(is_match("(?<=((.{32}){32}){32})", &text, limits), Ok(true));
        assert_eq!(is_match("(?<=a.{20000})", &text, limits), Ok(false));
    }
}

#[test]
fn endless_backtracking_meets_the_step_limit() {
    let limits = Limits {
        max_steps: 200_000,
        ..Limits::default()
    };
    assert_eq!(
        is_match(r"(a+)+\1(?<!a)", &"a".repeat(80), limits),
        Err(Stop::Steps(200_000))
    );
}

#[test]
fn open_choices_count_as_memory() {
    let limits = Limits {
        max_memory: 1 << 20,
        ..Limits::default()
    };
    assert_eq!(
        is_match("(?:a|ab)*", &"a".repeat(200_000), limits),
        Err(Stop::Memory(1 << 20))
    );
}

#[test]
fn ordinary_patterns_take_linear_work() {
    let text = format!("old_name {}!", "x.old_name ".repeat(20_000));
    let limits = Limits {
        max_steps: text.len() as u64,
        ..Limits::default()
    };
    for source in [
        r"(?<![.\w])(?<!^)old_name",
        r"(.*)old_name\d",
        r"[\w. ]+\s$",
    ] {
        assert_eq!(is_match(source, &text, limits), Ok(false), "{source}");
    }
}

#[test]
fn nesting_is_bounded() {
    let nested = |depth| Pattern::new(&("(".repeat(depth) + &")+".repeat(depth)), Flags::NONE);
    assert_eq!(nested(200).unwrap().groups(), 200);
    assert_eq!(nested(10_000).unwrap_err().kind, ErrorKind::Depth);
}

#[test]
fn size_is_bounded() {
    let kind = |source: &str| Pattern::new(source, Flags::IGNORECASE).unwrap_err().kind;
    assert_eq!(kind(&"a".repeat(3 << 20)), ErrorKind::Overflow);
    assert_eq!(
        kind(&format!("[{}]", "\0-\u{10ffff}".repeat(300))),
        ErrorKind::Overflow
    );
}

#[test]
fn a_large_automaton_scans_a_long_text_in_parts() {
    let (pattern, budget) = (compile(r"(?:\d{20}[-:]){12}"), Budget::default());
    let (filler, line) = (
        "no digits\n".repeat(20_000),
        format!("{:020}-", 1).repeat(12),
    );
    let text = format!("{filler}{line}\n{filler}{line}");
    let stop = pattern
        .line_automaton()
        .unwrap()
        .candidate(text.as_bytes(), 0);
    assert!(stop.is_some_and(|stop| stop < filler.len()));
    let numbers: Vec<_> = lines(&pattern, &text, &budget)
        .iter()
        .map(|found| found.number)
        .collect();
    assert_eq!(numbers, [20_001, 40_002]);
    assert_eq!(pattern.is_match(&text, &budget), Ok(true));
}
