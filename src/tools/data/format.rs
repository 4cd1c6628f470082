//! [`DataFormat`]: which format a file's name tells, and whether a text parses in it.

use jsonc_parser::{CollectOptions, ParseOptions, ast};
use serde::de::IgnoredAny;

use super::yaml;

/// The parsers that recurse stop at a depth that fits in this.
const STACK_BYTES: usize = 2 << 20;

/// A format of data files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataFormat {
    Json,
    /// JSON with comments and trailing commas.
    Jsonc,
    Json5,
    /// One JSON value on each line.
    JsonLines,
    Toml,
    Yaml,
}

/// Why a text does not parse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParseFault {
    /// A byte that starts a character of the text, or its length.
    pub offset: usize,
    pub message: String,
}

impl ParseFault {
    pub(super) fn at(text: &str, offset: usize, message: impl Into<String>) -> Self {
        Self {
            offset: text.floor_char_boundary(offset),
            message: message.into(),
        }
    }
}

impl DataFormat {
    /// The format that a file's name tells.
    pub fn of(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
        let by_name = match name {
            "cargo.lock" | "pipfile" | "poetry.lock" | "uv.lock" | "pdm.lock" => Self::Toml,
            "pipfile.lock" | "composer.lock" | "flake.lock" | "deno.lock" => Self::Json,
            ".babelrc" | ".eslintrc" | ".jshintrc" | ".swcrc" | "bun.lock" => Self::Jsonc,
            ".clang-format" | ".clang-tidy" | ".clangd" | ".condarc" | ".yamllint" => Self::Yaml,
            "chart.lock" | "pubspec.lock" | "pixi.lock" => Self::Yaml,
            _ => match name.rsplit_once('.')?.1 {
                "json" if takes_comments(folder, name) => Self::Jsonc,
                "json" | "ipynb" | "geojson" | "webmanifest" | "avsc" | "har" => Self::Json,
                "jsonc" | "code-workspace" | "code-snippets" => Self::Jsonc,
                "json5" => Self::Json5,
                "jsonl" | "ndjson" => Self::JsonLines,
                "toml" => Self::Toml,
                "yaml" | "yml" | "cff" => Self::Yaml,
                _ => return None,
            },
        };
        Some(by_name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Json => "JSON",
            Self::Jsonc => "JSON with comments",
            Self::Json5 => "JSON5",
            Self::JsonLines => "JSON Lines",
            Self::Toml => "TOML",
            Self::Yaml => "YAML",
        }
    }

    /// This format if the text parses in it, or else the first looser dialect in which it does.
    /// So a `.json` file that has comments already is not held to strict JSON.
    pub fn fitting(self, text: &str) -> Option<Self> {
        let looser = |format: &Self| match format {
            Self::Json => Some(Self::Jsonc),
            Self::Jsonc => Some(Self::Json5),
            _ => None,
        };
        std::iter::successors(Some(self), looser).find(|format| format.fault(text).is_none())
    }

    /// The first fault of a text that has no byte order mark. It takes time in proportion to the text.
    pub fn fault(self, text: &str) -> Option<ParseFault> {
        match self {
            Self::Json => strict_json_fault(text),
            Self::Jsonc | Self::Json5 => self.parse_json(text).err(),
            Self::JsonLines => {
                let mut start = 0;
                text.split_inclusive('\n').find_map(|line| {
                    let (before, value) = (start, line.trim_end());
                    start += line.len();
                    let fault = strict_json_fault(value).filter(|_| !value.is_empty())?;
                    Some(ParseFault::at(text, before + fault.offset, fault.message))
                })
            }
            Self::Toml => parse_toml(text).err(),
            Self::Yaml => yaml::each_event(text, |_, _| Ok(())).err(),
        }
    }

    /// A text of only comments has no value.
    pub(super) fn parse_json(self, text: &str) -> Result<Option<ast::Value<'_>>, ParseFault> {
        let is_json5 = self == Self::Json5;
        let options = ParseOptions {
            allow_comments: true,
            allow_trailing_commas: true,
            allow_missing_commas: false,
            allow_loose_object_property_names: is_json5,
            allow_single_quoted_strings: is_json5,
            allow_hexadecimal_numbers: is_json5,
            allow_unary_plus_numbers: is_json5,
            allow_bare_decimal_point_numbers: is_json5,
            allow_non_finite_numbers: is_json5,
            allow_extended_string_escapes: is_json5,
        };
        let parse = || jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options);
        match stacker::maybe_grow(STACK_BYTES, STACK_BYTES, parse) {
            Ok(parsed) => Ok(parsed.value),
            Err(error) => {
                let mut message = error.kind().to_string();
                if let Some(first) = message.get_mut(..1) {
                    first.make_ascii_lowercase();
                }
                Err(ParseFault::at(text, error.range().start, message))
            }
        }
    }
}

/// Whether the program that reads this `.json` file is known to accept comments.
fn takes_comments(folder: &str, name: &str) -> bool {
    let stem = name.trim_start_matches('.').split(['.', '-']).next();
    matches!(
        stem,
        Some("tsconfig" | "jsconfig" | "devcontainer" | "eslintrc" | "babelrc" | "deno")
    ) || folder.rsplit('/').next() == Some(".vscode")
}

fn strict_json_fault(text: &str) -> Option<ParseFault> {
    let error = serde_json::from_str::<IgnoredAny>(text).err()?;
    let lines = text.split_inclusive('\n');
    let before: usize = (lines.take(error.line().saturating_sub(1)).map(str::len)).sum();
    let offset = text.floor_char_boundary((before + error.column()).saturating_sub(1));
    let (done, rest) = (text[..offset].trim_end(), &text[offset..]);
    if rest.starts_with([']', '}']) && done.ends_with(',') {
        return Some(ParseFault::at(text, done.len() - 1, "trailing comma"));
    }
    if rest.starts_with("//") || rest.starts_with("/*") {
        return Some(ParseFault::at(text, offset, "JSON has no comments"));
    }
    let message = error.to_string();
    let message = message.split(" at line ").next().unwrap_or_default();
    Some(ParseFault::at(text, offset, message))
}

pub(super) fn parse_toml(text: &str) -> Result<toml::de::DeTable<'_>, ParseFault> {
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES, || toml::de::DeTable::parse(text))
        .map(toml::Spanned::into_inner)
        .map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            ParseFault::at(text, offset, error.message())
        })
}

#[cfg(test)]
mod tests {
    use super::DataFormat::{self, *};

    #[test]
    fn a_name_tells_the_format() {
        for (path, format) in [
            ("a/package.json", Some(Json)),
            ("tsconfig.build.json", Some(Jsonc)),
            ("a/.vscode/settings.json", Some(Jsonc)),
            ("Cargo.lock", Some(Toml)),
            ("CI.YML", Some(Yaml)),
            ("runs.jsonl", Some(JsonLines)),
            ("yarn.lock", None),
            ("a.json/json", None),
        ] {
            assert_eq!(DataFormat::of(path), format, "{path}");
        }
    }

    #[test]
    fn a_text_fits_the_strictest_dialect() {
        for (text, format) in [
            ("[1]", Some(Json)),
            ("[1,] // c", Some(Jsonc)),
            ("{a: NaN}", Some(Json5)),
            ("[1 2]", None),
        ] {
            assert_eq!(Json.fitting(text), format, "{text}");
        }
    }

    #[test]
    fn a_fault_is_found_where_it_is() {
        for (format, text, rest) in [
            (Json, "{\"é\": 1,\n}", Some(",\n}")),
            (Json, "[1,\n // c\n2]", Some("// c\n2]")),
            (JsonLines, "1\n\n[x]\n", Some("x]\n")),
            (Toml, "a = 1\na = 2\n", Some("a = 2\n")),
            (Yaml, "a: !Ref b\n---\nc: |\n  d!,", None),
            (Yaml, "a: [!b, c]", Some("!b, c]")),
            (Yaml, "a: [&x !b, c]", Some("!b, c]")),
            (Yaml, "a: &x 1\n---\nb: *x\n", Some("*x\n")),
            (Yaml, "é: \u{1}", Some("\u{1}")),
            (Yaml, "a: b: c\n", Some(": c\n")),
        ] {
            let found = format.fault(text).map(|fault| &text[fault.offset..]);
            assert_eq!(found, rest, "{text}");
        }
    }

    #[test]
    fn deep_text_is_a_fault() {
        for format in [Json, Jsonc, Toml, Yaml] {
            let lead = if format == Toml { "a = " } else { "" };
            assert!(
                format
                    .fault(&(lead.to_owned() + &"[".repeat(100_000)))
                    .is_some()
            );
        }
    }
}
