//! The [`Scanner`]'s numbers. Unlike the lexer's, they may have leading zeros and touch a name.

use super::{Scanned, Scanner};

impl Scanner {
    pub(super) fn number(&mut self) -> Scanned<()> {
        let (radix, kind) = match self.rest() {
            [b'0', b'x' | b'X', ..] => (16, "hexadecimal"),
            [b'0', b'o' | b'O', ..] => (8, "octal"),
            [b'0', b'b' | b'B', ..] => (2, "binary"),
            _ => (10, "decimal"),
        };
        let is_whole = if radix == 10 {
            self.decimal()
        } else {
            self.at += 2;
            self.eat("_");
            self.digits(radix)
        };
        match *self.rest() {
            [digit @ b'0'..=b'9', ..] if radix < 10 => {
                self.at += 1;
                let digit = char::from(digit);
                self.fail(format!("invalid digit '{digit}' in {kind} literal"))
            }
            _ if is_whole => Ok(()),
            _ => self.fail(format!("invalid {kind} literal")),
        }
    }

    /// Reads digits with single underscores between them. It is false if they end in none.
    fn digits(&mut self, radix: u32) -> bool {
        loop {
            let start = self.at;
            self.skip(|byte| char::from(byte).is_digit(radix));
            if self.at == start {
                return false;
            }
            if !self.eat("_") {
                return true;
            }
        }
    }

    fn any_digits(&mut self) -> bool {
        !matches!(self.rest(), [b'0'..=b'9', ..]) || self.digits(10)
    }

    fn decimal(&mut self) -> bool {
        if !self.any_digits() || self.eat(".") && !self.any_digits() {
            return false;
        }
        let marker = match self.rest() {
            [b'e' | b'E', b'+' | b'-', ..] => 2,
            [b'e' | b'E', b'0'..=b'9', ..] => 1,
            _ => 0,
        };
        self.at += marker;
        if marker > 0 && !self.digits(10) {
            return false;
        }
        self.at += usize::from(matches!(self.rest(), [b'j' | b'J', ..]));
        true
    }
}
