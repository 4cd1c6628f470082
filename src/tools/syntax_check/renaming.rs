//! [`is_renaming`]: an edit of Python that cannot break it, so nothing needs to be parsed.

use crate::syntax::is_keyword;

/// Whether `new` is `old` with one name replaced, in some places, by a name that `old` lacks.
///
/// A name that was there already could be given twice, as in `f(a=1, a=2)`.
pub fn is_renaming(old: &str, new: &str) -> bool {
    let (mut left, mut right, mut names) = (old, new, None);
    loop {
        let pairs = left.bytes().zip(right.bytes());
        let same = pairs.take_while(|(a, b)| a == b).count();
        if same == left.len() && same == right.len() {
            break;
        }
        let start = (left[..left.floor_char_boundary(same)].trim_end_matches(is_in_word)).len();
        let before = &old[..old.len() - left.len() + start];
        let (from, to);
        ((from, left), (to, right)) = (split_word(&left[start..]), split_word(&right[start..]));
        let is_swap = from != to && *names.get_or_insert((from, to)) == (from, to);
        if !is_swap || !is_plain(before, from, left) || !is_plain(before, to, right) {
            return false;
        }
    }
    // The words of `\N{EM DASH}` are no names.
    names.is_none_or(|(_, to)| !old.contains(to) && !old.contains("\\N"))
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !c.is_ascii()
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_in_word(c)).unwrap_or(text.len()))
}

/// Whether a word means nothing to the parser, unlike those of `\x41`, `{x!r}`, `1.e5` or `rb""`.
fn is_plain(before: &str, word: &str, after: &str) -> bool {
    let is_name = word.is_ascii() && word.starts_with(|c: char| !c.is_ascii_digit());
    is_name
        && !is_keyword(word)
        && !matches!(word, "_" | "case" | "match" | "type")
        && !matches!(
            before.as_bytes(),
            [.., b'\\' | b'!'] | [.., b'0'..=b'9', b'.']
        )
        && (word.len() > 2 || !after.starts_with(['"', '\'']))
}
