//! Names for what the ratchet writes.

/// The first of `stem`, `stem-2`, `stem-3` and so on that is not taken, if `joint` is `-`.
pub(super) fn numbered(stem: &str, joint: char, is_taken: impl Fn(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while is_taken(&name) {
        number += 1;
        name = format!("{stem}{joint}{number}");
    }
    name
}
