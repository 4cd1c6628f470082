//! The `tokenize` module, over `syntax::scan`. `fix` writes `tokenize.open` with a tool.

pub mod encoding;
pub mod token;
mod untokenize;

use crate::runtime::meter::Held;
use crate::runtime::prelude::*;
use crate::runtime::types::codecs;
use crate::runtime::types::generator::GENERATOR;
use crate::syntax::SyntaxErrorKind;
use crate::syntax::scan::{Lexeme, ScanError, Scanner, TokenType};

pub static MODULE: Module = Module {
    functions: natives! {
        detect_encoding(vm, readline),
        "generate_tokens" => (|vm, readline| tokens(vm, readline, false))(vm, readline),
        "tokenize" => (|vm, readline| tokens(vm, readline, true))(vm, readline),
        "untokenize" => (untokenize::untokenize)(vm, iterable),
    },
    values: natives! {
        "EXACT_TOKEN_TYPES" => (token::exact_types)(vm),
        "TokenInfo" => token_class(vm),
        "tok_name" => (token::tok_name)(vm),
    },
    types: &[&TOKEN_ERROR],
    more: Some(token::number_of),
    ..Module::named("tokenize")
};

static TOKEN_ERROR: Type = Type {
    module: Some("tokenize"),
    ..Type::extending("TokenError", &exc::EXCEPTION)
};

pub static TOKEN_INFO: Type = Type {
    module: Some("tokenize"),
    getters: natives! { exact_type(self) },
    ..Type::named("TokenInfo")
};

/// The run's `TokenInfo`.
struct TokenClass(Obj);

impl Default for TokenClass {
    fn default() -> TokenClass {
        let fields = ["type", "string", "start", "end", "line"];
        TokenClass(Obj::new(NamedTupleClass::native(&TOKEN_INFO, &fields)))
    }
}

fn token_class(vm: &mut Vm) -> Obj {
    vm.state::<TokenClass>().0.clone()
}

fn exact_type(token: &Tuple) -> Value {
    let is_operator = token[0].as_int() == Some(TokenType::Operator as i64);
    let exact = token::operators().find(|it| is_operator && token[1].as_str() == Some(it.0));
    exact.map_or_else(|| token[0].clone(), |it| it.1.into())
}

/// What a token's `repr` shows after the number of its type.
pub fn write_type_name(kind: &Value, out: &mut Repr) {
    if let Some((name, _)) = token::names().find(|it| kind.as_int() == Some(it.1)) {
        write!(out, " ({name})");
    }
}

/// Calls `readline`. `None` stands for `StopIteration`, which ends the text too.
fn call(vm: &mut Vm, readline: &Value) -> Result<Option<Value>> {
    match vm.call(readline, &[]) {
        Err(error) if error.is(&exc::STOP_ITERATION) => Ok(None),
        line => line.map(Some),
    }
}

fn read_bytes(vm: &mut Vm, readline: &Value) -> Result<Bytes> {
    match call(vm, readline)? {
        None => Ok(Vec::new().into()),
        Some(Value::Bytes(line)) => Ok(line),
        Some(_) => Err(Error::type_error(
            "readline() returned a non-bytes object; use generate_tokens for text",
        )),
    }
}

/// Unlike the parser, it wants the lines that it reads to be UTF-8, unless they name an encoding.
fn detect(vm: &mut Vm, readline: &Value) -> Result<(String, Vec<Bytes>)> {
    let (name, lines) = encoding::detect(|| read_bytes(vm, readline))?;
    if name.starts_with("utf-8") && lines.iter().any(|it| str::from_utf8(it).is_err()) {
        let message = "invalid or missing encoding declaration";
        return Err(Error::new(&exc::SYNTAX_ERROR, message));
    }
    Ok((name, lines))
}

fn detect_encoding(vm: &mut Vm, readline: &Value) -> Result<(String, Value)> {
    let (name, lines) = detect(vm, readline)?;
    Ok((name, Value::list(lines)))
}

/// The state of one call of `tokenize` or `generate_tokens`.
struct TokenStream {
    readline: Value,
    class: Obj,
    /// Whether `readline` gives bytes, their encoding once it is known, and the lines read for it.
    takes_bytes: bool,
    encoding: Option<String>,
    early: std::vec::IntoIter<Bytes>,
    scanner: Scanner,
    line: Str,
    is_done: bool,
    held: Held,
}

fn tokens(vm: &mut Vm, readline: Value, takes_bytes: bool) -> Iter {
    let mut stream = TokenStream {
        readline,
        class: token_class(vm),
        takes_bytes,
        encoding: None,
        early: Default::default(),
        scanner: Scanner::default(),
        line: Str::empty(),
        is_done: false,
        held: Held::default(),
    };
    Iter::from_fn(&GENERATOR, move |vm| {
        if std::mem::replace(&mut stream.is_done, true) {
            return Ok(None);
        }
        let lexeme = stream.advance(vm)?;
        stream.is_done = lexeme.kind == TokenType::EndMarker;
        Ok(Some(stream.token(lexeme)))
    })
}

impl TokenStream {
    fn advance(&mut self, vm: &mut Vm) -> Result<Lexeme> {
        if self.takes_bytes && self.encoding.is_none() {
            let (name, lines) = detect(vm, &self.readline)?;
            let name = name.trim_end_matches("-sig");
            (self.encoding, self.early) = (Some(name.to_owned()), lines.into_iter());
            return Ok(Lexeme {
                kind: TokenType::Encoding,
                text: name.to_owned(),
                start: (0, 0),
                end: (0, 0),
                lines: None,
            });
        }
        loop {
            if let Some(lexeme) = self.scanner.advance().map_err(|it| self.raise(it))? {
                return Ok(lexeme);
            }
            let line = self.read(vm)?;
            meter::charge(1 + line.len())?;
            self.held.resize(self.scanner.size() + 3 * line.len())?;
            self.scanner.feed(&line).map_err(|it| self.raise(it))?;
            self.line = line;
        }
    }

    fn read(&mut self, vm: &mut Vm) -> Result<Str> {
        if let Some(encoding) = &self.encoding {
            let early = self.early.next();
            let line = early.map_or_else(|| read_bytes(vm, &self.readline), Ok)?;
            return codecs::decode(&line, encoding, "replace");
        }
        match call(vm, &self.readline)? {
            None => Ok(Str::empty()),
            Some(Value::Str(line)) => Ok(line),
            Some(_) => Err(Error::type_error("readline() returned a non-string object")),
        }
    }

    fn token(&self, lexeme: Lexeme) -> Value {
        let items = vec![
            Value::Int(lexeme.kind as i64),
            lexeme.text.into(),
            lexeme.start.into(),
            lexeme.end.into(),
            lexeme.lines.map_or(self.line.clone(), Str::from).into(),
        ];
        Tuple::named(self.class.clone(), items).into()
    }

    fn raise(&self, error: ScanError) -> Error {
        let class = match error.kind {
            SyntaxErrorKind::Indentation => &exc::INDENTATION_ERROR,
            SyntaxErrorKind::Tab => &exc::TAB_ERROR,
            _ => {
                let args = [error.message.into(), error.place.into()];
                return Exception::new(&TOKEN_ERROR, args).into();
            }
        };
        let place: [Value; 6] = [
            "<string>".into(),
            error.place.0.into(),
            error.place.1.into(),
            self.line.trim_end_matches('\n').into(),
            Value::None,
            Value::None,
        ];
        Exception::new(class, [error.message.into(), Value::tuple(place)]).into()
    }
}
