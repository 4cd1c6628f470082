//! The `yaml` module: PyYAML's functions for plain data, which is YAML 1.1.
//!
//! Loading goes from a `source` through `events` and `compose` to a graph, from which `construct` makes
//! values. Dumping goes through `represent` to a graph, which `emit` lays out. [`crate::base::yaml`]
//! knows what unquoted text means, in both directions.

mod compose;
mod construct;
mod dumper;
mod emit;
mod events;
mod quoting;
mod represent;
mod scalars;
mod screen;
mod source;

use self::compose::Composer;
use self::construct::Schema;
use self::dumper::{DUMPER, Dumper, SAFE_DUMPER};
use self::emit::{Emitter, Layout};
use self::quoting::Style;
use self::represent::Preferences;
use self::source::Source;
use crate::base::yaml::is_break;
use crate::runtime::native::unexpected_keyword;
use crate::runtime::prelude::*;
use crate::runtime::types::{codecs, iterator};

pub static MODULE: Module = Module {
    functions: natives! {
        "safe_load" => (|vm, stream| load(vm, stream, Schema::Safe))(vm, stream),
        "safe_load_all" => (|stream| load_all(stream, Schema::Safe))(stream),
        "full_load" => (|vm, stream| load(vm, stream, Schema::Python))(vm, stream),
        "full_load_all" => (|stream| load_all(stream, Schema::Python))(stream),
        load(vm, stream, Loader),
        load_all(stream, Loader),
        "safe_dump" => (|vm, data, stream, options| dump(vm, data, stream, Value::Type(&SAFE_DUMPER), options))
            (vm, data, stream = None, **options),
        "safe_dump_all" => (|vm, all, stream, options| dump_all(vm, all, stream, Value::Type(&SAFE_DUMPER), options))
            (vm, documents, stream = None, **options),
        dump(vm, data, stream = None, Dumper = Value::Type(&DUMPER), **options),
        dump_all(vm, documents, stream = None, Dumper = Value::Type(&DUMPER), **options),
    },
    values: natives! {
        "composer" => (|| &COMPOSER_MODULE)(),
        "constructor" => (|| &CONSTRUCTOR_MODULE)(),
        "error" => (|| &ERROR_MODULE)(),
        "parser" => (|| &PARSER_MODULE)(),
        "reader" => (|| &READER_MODULE)(),
        "representer" => (|| &REPRESENTER_MODULE)(),
        "scanner" => (|| &SCANNER_MODULE)(),
    },
    types: &[
        &ERROR,
        &MARKED_ERROR,
        &BASE_LOADER,
        &SAFE_LOADER,
        &C_SAFE_LOADER,
        &FULL_LOADER,
        &LOADER,
        &C_LOADER,
        &SAFE_DUMPER,
        &DUMPER,
    ],
    ..Module::named("yaml")
};

static ERROR: Type = Type {
    module: Some("yaml.error"),
    ..Type::extending("YAMLError", &exc::EXCEPTION)
};
static MARKED_ERROR: Type = Type {
    module: Some("yaml.error"),
    attributes: &["context", "context_mark", "note", "problem", "problem_mark"],
    ..Type::extending("MarkedYAMLError", &ERROR)
};
static ERROR_MODULE: Module = Module {
    types: &[&ERROR, &MARKED_ERROR],
    ..Module::named("yaml.error")
};

/// PyYAML has each stage's error in a module of its own.
macro_rules! stages {
    ($($module:ident $path:literal: $class:ident $name:literal < $base:ident,)*) => {$(
        static $class: Type = Type { module: Some($path), ..Type::extending($name, &$base) };
        static $module: Module = Module { types: &[&$class], ..Module::named($path) };
    )*};
}

stages! {
    READER_MODULE "yaml.reader": READER_ERROR "ReaderError" < ERROR,
    SCANNER_MODULE "yaml.scanner": SCANNER_ERROR "ScannerError" < MARKED_ERROR,
    PARSER_MODULE "yaml.parser": PARSER_ERROR "ParserError" < MARKED_ERROR,
    COMPOSER_MODULE "yaml.composer": COMPOSER_ERROR "ComposerError" < MARKED_ERROR,
    CONSTRUCTOR_MODULE "yaml.constructor": CONSTRUCTOR_ERROR "ConstructorError" < MARKED_ERROR,
    REPRESENTER_MODULE "yaml.representer": REPRESENTER_ERROR "RepresenterError" < ERROR,
}

// These classes only name a way to load, and have no instances.
static BASE_LOADER: Type = Type::named("yaml.loader.BaseLoader");
static SAFE_LOADER: Type = Type::named("yaml.loader.SafeLoader");
static C_SAFE_LOADER: Type = Type::named("yaml.cyaml.CSafeLoader");
static FULL_LOADER: Type = Type::named("yaml.loader.FullLoader");
static LOADER: Type = Type::named("yaml.loader.Loader");
static C_LOADER: Type = Type::named("yaml.cyaml.CLoader");

/// PyYAML meets Python's recursion limit a little before this. The parser's work for each token grows
/// with the depth.
const MAX_DEPTH: usize = 500;

fn unsupported(message: String) -> Error {
    Error::new(&exc::NOT_IMPLEMENTED_ERROR, message)
}

impl FromArg<'_> for Schema {
    fn from_arg(loader: &Value, place: Place) -> Result<Schema> {
        match loader {
            Value::Type(it) if *it == &BASE_LOADER => Ok(Schema::Text),
            Value::Type(it) if [&SAFE_LOADER, &C_SAFE_LOADER].contains(it) => Ok(Schema::Safe),
            Value::Type(it) if [&FULL_LOADER, &LOADER, &C_LOADER].contains(it) => {
                Ok(Schema::Python)
            }
            _ => Err(place.mismatch("a loader such as yaml.SafeLoader", loader)),
        }
    }
}

fn load(vm: &mut Vm, stream: &Value, schema: Schema) -> Result<Value> {
    match Composer::new(Source::read(vm, stream)?)?.only_document()? {
        Some(document) => construct::construct(vm, document, schema),
        None => Ok(Value::None),
    }
}

fn load_all(stream: Value, schema: Schema) -> Iter {
    let (mut unread, mut composer) = (Some(stream), None);
    Iter::from_fn(&iterator::GENERATOR, move |vm| {
        if let Some(stream) = unread.take() {
            composer = Some(Composer::new(Source::read(vm, &stream)?)?);
        }
        // After an error there is no composer to go on with.
        let Some(mut current) = composer.take() else {
            return Ok(None);
        };
        let Some(document) = current.next_document()? else {
            return Ok(None);
        };
        let value = construct::construct(vm, document, schema)?;
        composer = Some(current);
        Ok(Some(value))
    })
}

fn dump(
    vm: &mut Vm,
    data: &Value,
    stream: Option<&Value>,
    dumper: Value,
    options: Keywords,
) -> Result<Value> {
    dump_all(vm, Value::tuple([data]).iter()?, stream, dumper, options)
}

fn dump_all(
    vm: &mut Vm,
    documents: Iter,
    stream: Option<&Value>,
    dumper: Value,
    options: Keywords,
) -> Result<Value> {
    let (preferences, mut layout, mut encoding) = read_options(Dumper::of(vm, &dumper)?, options)?;
    layout.indentation = preferences.dumper.indentation(vm)?;
    if let Some(stream) = stream
        && vm.try_attr(stream, "encoding")?.is_some()
    {
        encoding = None;
    }
    let mut emitter = Emitter::new(layout);
    if encoding.as_ref().is_some_and(|it| it.starts_with("utf-16")) {
        emitter.text.push('\u{feff}');
    }
    let hand_over = |vm: &mut Vm, emitter: &mut Emitter| {
        let text = Str::from(std::mem::take(&mut emitter.text));
        let output = match &encoding {
            Some(encoding) => codecs::encode(&text, encoding, "strict")?.into(),
            None => Value::Str(text),
        };
        match stream {
            Some(stream) if output.truth() => vm.call_method(stream, "write", &[output])?,
            Some(_) => Value::None,
            None => return Ok(output),
        };
        Ok::<_, Error>(Value::None)
    };
    while let Some(data) = documents.next(vm)? {
        emitter.document(&represent::represent(vm, &data, &preferences)?)?;
        if stream.is_some() {
            hand_over(vm, &mut emitter)?;
        }
    }
    emitter.end();
    hand_over(vm, &mut emitter)
}

const OPTIONS: &str = "allow_unicode canonical default_flow_style default_style encoding \
    explicit_end explicit_start indent line_break sort_keys tags version width";

/// The last of the three is the encoding.
fn read_options(dumper: Dumper, options: Keywords) -> Result<(Preferences, Layout, Option<Str>)> {
    let mut preferences = Preferences {
        style: None,
        is_flow: Some(false),
        sorts_keys: true,
        dumper,
    };
    let (mut layout, mut encoding) = (Layout::default(), None);
    let mut width = 0.0;
    for (name, value) in &options {
        match name.as_str() {
            "sort_keys" => preferences.sorts_keys = value.truth(),
            "default_flow_style" => preferences.is_flow = (!value.is_none()).then(|| value.truth()),
            name if !OPTIONS.split(' ').any(|known| known == name) => {
                let fault = unexpected_keyword(name, OPTIONS.split(' '));
                return Err(Error::type_error(format!("dump_all() {fault}")));
            }
            _ if !value.truth() => {}
            "allow_unicode" => layout.allows_unicode = true,
            "explicit_start" => layout.marks_start = true,
            "explicit_end" => layout.marks_end = true,
            "default_style" => preferences.style = Some(Style::named(&value.to_str()?)),
            "encoding" => encoding = Some(value.to_str()?),
            "width" => width = value.to_float()?,
            "indent" => {
                if let indent @ 2..10 = value.to_index()? {
                    layout.step = indent as usize;
                }
            }
            "line_break" => {
                let mut known = ["\r", "\r\n"].into_iter();
                layout.line_break = known.find(|it| value.as_str() == Some(it)).unwrap_or("\n");
            }
            name => {
                return Err(unsupported(format!(
                    "yaml cannot dump with {name}= here; leave it out"
                )));
            }
        }
    }
    if width > (2 * layout.step) as f64 {
        layout.width = width as usize;
    }
    if encoding.as_deref() == Some("utf-16") {
        // PyYAML would put a byte order mark before every word.
        return Err(unsupported(
            "yaml cannot dump with encoding='utf-16'; encode the text that it returns".to_owned(),
        ));
    }
    Ok((preferences, layout, encoding))
}
