//! GNU `sed`, as it works in the locale `C.UTF-8`. This file reads the options.
//!
//! `script` parses the commands, with `address`, `escapes` and `pattern`. A script of plain substitutions is then
//! written by `whole`, and any other by `cycle` and `rows`. All use `matching` and `helpers`.

mod address;
mod cycle;
mod escapes;
mod helpers;
mod matching;
mod pattern;
mod quirks;
mod reader;
mod rows;
mod script;
mod whole;

use super::Refusal;
use super::stream::{Function, Stream};

/// The options that change what a script means.
#[derive(Clone, Copy, Default)]
struct Options {
    quiet: bool,
    extended: bool,
    /// `-z`: a line ends with a zero byte.
    zero: bool,
    in_place: bool,
    /// Whether `-i ''` shows that it was written for BSD.
    bsd: bool,
}

impl Options {
    /// The literal for what ends a line.
    fn newline(self) -> &'static str {
        if self.zero { r#"b"\0""# } else { r#"b"\n""# }
    }
}

/// Translates the arguments of `sed` to a function called `name`. One that is `None` is a file whose
/// name is not known yet.
pub fn translate(args: &[Option<&str>], name: &str) -> Result<Stream, Refusal> {
    let (mut stream, options, sources) = arguments(args)?;
    let mut script = script::parse(&sources, options)?;
    stream.single = stream.in_place.is_none() || script.spans_files();
    stream.reads.clone_from(&script.reads);
    let mut function = Function::new(name);
    if !whole::write(&mut function, &script, options) {
        script.stop_early();
        cycle::write(&mut function, &script, options)?;
    }
    Ok(function.finish("sed", stream))
}

fn arguments<'a>(args: &[Option<&'a str>]) -> Result<(Stream, Options, Vec<&'a str>), Refusal> {
    let (mut stream, mut options, mut sources) = (Stream::default(), Options::default(), vec![]);
    let known = |word: Option<&'a str>| {
        word.ok_or_else(|| Refusal::of("a sed script that is missing or not plain text"))
    };
    let mut words = args.iter().copied().enumerate().peekable();
    while let Some((index, word)) = words.next() {
        let Some(option) = word.filter(|word| word.len() > 1 && word.starts_with('-')) else {
            stream.files.push(index);
            continue;
        };
        let unknown = || Refusal::new("an option of sed", format!("`sed {option}` is not taken"));
        let (letters, value) = match option.split_once('=') {
            _ if option == "--" => {
                stream.files.extend(words.by_ref().map(|(index, _)| index));
                break;
            }
            _ if !option.starts_with("--") => {
                let end = option.find(['e', 'i']).map_or(option.len(), |at| at + 1);
                let value = Some(&option[end..]).filter(|value| !value.is_empty());
                (&option[1..end], value)
            }
            Some(("--expression", value)) => ("e", Some(value)),
            Some(("--in-place", value)) => ("i", Some(value)),
            _ => (short_form(option).ok_or_else(unknown)?, None),
        };
        for letter in letters.chars() {
            match letter {
                // The scripts before it have been compiled without it.
                'E' | 'r' | 'z' if !sources.is_empty() => {
                    return Err(Refusal::of("sed's -E or -z after -e"));
                }
                'E' | 'r' => options.extended = true,
                'z' => options.zero = true,
                'n' => options.quiet = true,
                's' => {}
                'e' => sources.push(known(value.or_else(|| words.next()?.1))?),
                'i' if value.is_some_and(|suffix| suffix.contains(['*', '/'])) => {
                    return Err(unknown());
                }
                'i' => {
                    // BSD's way to ask for no backup.
                    let empty = words.next_if(|&(_, word)| value.is_none() && word == Some(""));
                    (options.in_place, options.bsd) = (true, empty.is_some());
                    stream.in_place = Some(value.unwrap_or_default().to_owned());
                }
                _ => return Err(unknown()),
            }
        }
    }
    if sources.is_empty() {
        sources.push(known(stream.files.first().and_then(|&index| args[index]))?);
        stream.files.remove(0);
    }
    if stream.files.iter().any(|&index| args[index] == Some("-")) {
        return Err(Refusal::of("`-` as a file of sed"));
    }
    if stream.in_place.is_some() && stream.files.is_empty() {
        return Err(Refusal::of("sed -i without a file"));
    }
    Ok((stream, options, sources))
}

fn short_form(option: &str) -> Option<&'static str> {
    Some(match option {
        "--expression" => "e",
        "--in-place" => "i",
        "--quiet" | "--silent" => "n",
        "--regexp-extended" => "E",
        "--separate" => "s",
        "--null-data" => "z",
        _ => return None,
    })
}
