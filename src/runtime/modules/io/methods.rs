//! The types of file objects, and their methods over [`File`].

use super::file::{Backing, File};
use super::position::{seek, tell, truncate};
use super::text::{self, NewlineMode, TextCoding};
use super::unsupported;
use crate::runtime::prelude::*;

static BASE: Type = Type {
    methods: natives! {
        write(vm, self, data, /),
        "close" => (|vm, file: &File| file.close(vm))(vm, self),
        flush(vm, self),
        "isatty" => (|file: &File| file.state().map(|_| false))(self),
        read(vm, self, size = ReadSize(None), /),
        "readable" => (|file: &File| file.state().map(|_| file.readable))(self),
        "readline" => (|vm, file: &File, ReadSize(size)| file.read(vm, size, true))(vm, self, size = ReadSize(None), /),
        readlines(vm, self, hint = ReadSize(None), /),
        seek(vm, self, offset, whence = 0, /),
        "seekable" => (|file: &File| file.state().map(|_| file.is_seekable()))(self),
        tell(self),
        truncate(vm, self, size = None, /),
        "writable" => (|file: &File| file.state().map(|_| file.writable))(self),
        writelines(vm, self, lines, /),
    },
    getters: natives! { "closed" => (File::is_closed)(self) },
    ..Type::named("_io._IOBase")
};

const NAME: Native = native!("name" => (|file: &File| file.name.clone())(self));
const MODE: Native = native!("mode" => (|file: &File| file.mode.clone())(self));
const GETVALUE: Native = native!(getvalue(self));
const READ1: Native = native!("read1" => read(vm, self, size = ReadSize(None), /));
const PEEK: Native = native!(peek(vm, self, size = 0, /));

pub static STRING_IO: Type = Type {
    constructor: Some(
        native!("StringIO" => new_string_io(initial_value = None, newline = NewlineMode::Lf)),
    ),
    methods: &[GETVALUE],
    getters: natives! {
        "encoding" => (|_: &File| ())(self),
        "errors" => (|_: &File| ())(self),
        "line_buffering" => (|_: &File| false)(self),
    },
    ..Type::extending("_io.StringIO", &BASE)
};

pub static BYTES_IO: Type = Type {
    constructor: Some(native!("BytesIO" => new_bytes_io(initial_bytes = None))),
    methods: &[GETVALUE, READ1],
    ..Type::extending("_io.BytesIO", &BASE)
};

pub static TEXT_FILE: Type = Type {
    methods: natives! {
        reconfigure(self, *, encoding = None, errors = None, newline?, line_buffering = None, write_through = None),
    },
    getters: &[
        NAME,
        MODE,
        native!(buffer(self)),
        native!("encoding" => (|file| setting(file, |text| text.encoding().into()))(self)),
        native!("errors" => (|file| setting(file, |text| text.errors().into()))(self)),
        native!("line_buffering" => (|file| setting(file, |text| text.line_buffering.into()))(self)),
        native!("write_through" => (|file| setting(file, |text| text.write_through.into()))(self)),
    ],
    ..Type::extending("_io.TextIOWrapper", &BASE)
};

pub static BUFFERED_READER: Type = buffered("_io.BufferedReader");
pub static BUFFERED_WRITER: Type = buffered("_io.BufferedWriter");
pub static BUFFERED_RANDOM: Type = buffered("_io.BufferedRandom");

const fn buffered(name: &'static str) -> Type {
    Type {
        methods: &[PEEK, READ1],
        getters: &[NAME, MODE],
        ..Type::extending(name, &BASE)
    }
}

/// How much to read. `None` and a negative number mean all.
struct ReadSize(Option<usize>);

impl FromArg<'_> for ReadSize {
    fn from_arg(value: &Value, _: Place) -> Result<ReadSize> {
        match value {
            Value::None => Ok(ReadSize(None)),
            Value::Int(_) | Value::Bool(_) | Value::Big(_) => {
                Ok(ReadSize(usize::try_from(value.to_index()?).ok()))
            }
            _ => Err(Error::type_error(format!(
                "argument should be integer or None, not '{}'",
                value.type_name()
            ))),
        }
    }
}

fn as_bytes(value: &Value) -> Result<&[u8]> {
    match value {
        Value::Bytes(bytes) => Ok(bytes),
        _ => Err(Error::type_error(format!(
            "a bytes-like object is required, not '{}'",
            value.type_name()
        ))),
    }
}

fn new_string_io(initial: Option<&Value>, newline: NewlineMode) -> Result<File> {
    let initial = match initial.map(Value::plain) {
        None => "",
        Some(Value::Str(text)) => text,
        Some(other) => {
            return Err(Error::type_error(format!(
                "initial_value must be str or None, not {}",
                other.type_name()
            )));
        }
    };
    meter::reserve(initial.len())?;
    let content = newline.outgoing(&newline.incoming(initial))?.into_owned();
    File::in_memory(content.into_bytes(), Some(TextCoding::new(newline)))
}

fn new_bytes_io(initial: Option<&Value>) -> Result<File> {
    let initial = initial.map_or(Ok(&[][..]), as_bytes)?;
    meter::reserve(initial.len())?;
    File::in_memory(initial.to_vec(), None)
}

fn getvalue(file: &File) -> Result<Value> {
    let state = file.state()?;
    let bytes = state.buffer.bytes();
    meter::reserve(bytes.len())?;
    if file.is_text() {
        text::decode(bytes).map(Value::from)
    } else {
        Ok(Bytes::from(bytes).into())
    }
}

fn read(vm: &mut Vm, file: &File, ReadSize(size): ReadSize) -> Result<Value> {
    file.read(vm, size, false)
}

fn peek(vm: &mut Vm, file: &File, _size: i64) -> Result<Bytes> {
    const BLOCK: usize = 4096;
    let state = file.state_to_read(vm, "peek of")?;
    let rest = state.buffer.rest();
    Ok(rest[..rest.len().min(BLOCK - state.buffer.position % BLOCK)].into())
}

fn readlines(vm: &mut Vm, file: &File, ReadSize(hint): ReadSize) -> Result<List> {
    let hint = hint.filter(|&hint| hint > 0);
    // A `BytesIO` stops when it reaches the hint, and every other file when it passes it.
    let reaches = usize::from(file.class() == &BYTES_IO);
    let (lines, mut total) = (List::new(), 0);
    while let Some(line) = file.advance(vm)? {
        meter::charge(1)?;
        if hint.is_some() {
            total += line.length()?;
        }
        lines.push(line)?;
        if hint.is_some_and(|hint| total + reaches > hint) {
            break;
        }
    }
    Ok(lines)
}

fn write(vm: &mut Vm, this: &Value, data: &Value) -> Result<usize> {
    let file = File::of(this)?;
    match data.plain() {
        _ if !file.is_text() && !file.writable => return Err(unsupported("write")),
        _ if !file.is_text() => file.write(vm, this, as_bytes(data)?)?,
        Value::Str(text) => file.write_text(vm, this, text)?,
        _ => {
            let given = data.type_name();
            return Err(Error::type_error(match file.backing {
                Backing::Memory => format!("string argument expected, got '{given}'"),
                _ if data.is_none() => "write() argument must be str, not None".to_owned(),
                _ => format!("write() argument must be str, not {given}"),
            }));
        }
    }
    data.length()
}

fn writelines(vm: &mut Vm, this: &Value, lines: &Value) -> Result<()> {
    drop(File::of(this)?.state()?);
    let lines = lines.iter()?;
    while let Some(line) = lines.next(vm)? {
        write(vm, this, &line)?;
    }
    Ok(())
}

fn flush(vm: &mut Vm, file: &File) -> Result<()> {
    if file.class() == &STRING_IO {
        return Ok(());
    }
    file.state_for("flush of")?.is_iterating = false;
    file.save(vm)
}

fn setting(file: &File, get: fn(&TextCoding) -> Value) -> Option<Value> {
    file.text.as_ref().map(|text| get(&text.borrow()))
}

fn buffer(file: &File) -> Result<Value> {
    let binary = file.binary.clone();
    binary.ok_or_else(|| {
        unsupported("a text file has no buffer here; open it with a \"b\" in the mode")
    })
}

fn reconfigure(
    file: &File,
    encoding: Option<&Str>,
    errors: Option<&Str>,
    newline: Option<NewlineMode>,
    line_buffering: Option<bool>,
    write_through: Option<bool>,
) -> Result<()> {
    let (state, Some(settings)) = (file.state()?, &file.text) else {
        return Ok(());
    };
    if encoding.is_some() || errors.is_some() || newline.is_some() {
        if file.is_disk() {
            return Err(unsupported(
                "give encoding, errors and newline when the file is opened",
            ));
        }
        if state.is_loaded {
            return Err(unsupported(
                "It is not possible to set the encoding or newline of stream after the first read",
            ));
        }
    }
    let old = settings.borrow().clone();
    let new = TextCoding {
        errors: errors
            .cloned()
            .or(old.errors.filter(|_| encoding.is_none())),
        encoding: encoding.cloned().or(old.encoding),
        newline: newline.unwrap_or(old.newline),
        line_buffering: line_buffering.unwrap_or(old.line_buffering),
        write_through: write_through.unwrap_or(old.write_through),
    };
    // An unknown encoding is refused now, not at the next write.
    new.encode("a")?;
    settings.replace(new);
    Ok(())
}
