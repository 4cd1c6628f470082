//! Where programs come from: `-c`, standard input, files and folders.

use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use clap::Args;

use super::usage;
use crate::engine::{Program, ProgramBuilder, RunError};

/// Reading stops here. The parser's own bound on a program's size is lower, and gives the error.
const MOST_BYTES: u64 = 256 << 20;

/// A program that has been read.
pub struct ProgramText {
    pub name: String,
    /// What Python's `__file__` would be.
    file: Option<String>,
    content: Content,
    is_shell: bool,
}

enum Content {
    Given(String),
    Read(Vec<u8>),
}

impl ProgramText {
    /// The builder, with what it must know of where this text came from.
    pub fn label(&self, builder: &ProgramBuilder) -> ProgramBuilder {
        let builder = builder.clone().name(&self.name);
        match &self.file {
            Some(file) => builder.file(file),
            None => builder,
        }
    }

    pub fn build(&self, builder: &ProgramBuilder) -> Program {
        let builder = self.label(builder);
        match &self.content {
            Content::Given(text) if self.is_shell => builder.build_shell(text.as_bytes()),
            Content::Read(bytes) if self.is_shell => builder.build_shell(bytes),
            Content::Given(text) => builder.build(text),
            Content::Read(bytes) => builder.build_from_bytes(bytes),
        }
    }

    fn given(text: &str) -> Self {
        Self {
            name: "<string>".to_owned(),
            file: None,
            content: Content::Given(text.to_owned()),
            is_shell: false,
        }
    }

    fn read(path: &Path) -> Result<Self, RunError> {
        let name = if path == "-" {
            "<stdin>".to_owned()
        } else {
            path.display().to_string()
        };
        let bytes = read(path, MOST_BYTES).map_err(|why| {
            usage(format!(
                "cannot read the program {name}: {why}; give a file, `-` or -c TEXT"
            ))
        })?;
        let file = match std::env::current_dir() {
            Ok(here) if path != "-" => here.join(path).display().to_string(),
            _ => name.clone(),
        };
        Ok(Self {
            name,
            file: Some(file),
            content: Content::Read(bytes),
            is_shell: false,
        })
    }

    /// With no program named, it is piped in.
    fn piped() -> Result<Self, RunError> {
        if io::stdin().is_terminal() {
            return Err(usage("no program was given; give a file, `-` or -c TEXT"));
        }
        Self::read(Path::new("-"))
    }
}

/// The start of a file, or of standard input for `-`.
pub fn read(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        Box::new(std::fs::File::open(path)?)
    };
    let mut bytes = Vec::new();
    reader.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}

// What a program is written in.
#[derive(Args)]
pub struct Language {
    /// The program is a shell line that edits files, like sed -i or mv
    #[arg(long, conflicts_with_all = ["param", "param_json"])]
    pub shell: bool,
}

impl Language {
    fn label(&self, text: ProgramText) -> ProgramText {
        ProgramText {
            is_shell: self.shell,
            ..text
        }
    }
}

// One program.
#[derive(Args)]
pub struct One {
    /// The program's file, or - for standard input
    #[arg(value_name = "PROGRAM")]
    file: Option<PathBuf>,
    /// The program's text
    #[arg(short = 'c', value_name = "TEXT", allow_hyphen_values = true)]
    text: Option<String>,
    #[command(flatten)]
    pub language: Language,
}

impl One {
    /// The word in the program's place, if -c gave the program. Python takes it for an argument.
    pub fn first_argument(&self) -> Option<String> {
        let word = self.text.as_ref().and(self.file.as_ref())?;
        Some(word.display().to_string())
    }

    pub fn read(&self) -> Result<ProgramText, RunError> {
        let text = match (&self.text, &self.file) {
            (Some(text), _) => Ok(ProgramText::given(text)),
            (None, Some(file)) => ProgramText::read(file),
            (None, None) => ProgramText::piped(),
        };
        Ok(self.language.label(text?))
    }
}

// Any number of programs.
#[derive(Args)]
pub struct Many {
    /// Files, folders of .py files, or - for standard input
    #[arg(value_name = "PROGRAM")]
    pub paths: Vec<PathBuf>,
    /// The program's text
    #[arg(
        short = 'c',
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "paths"
    )]
    pub text: Option<String>,
    #[command(flatten)]
    language: Language,
}

impl Many {
    /// Whether the words name one program, so that the answer is an object and not a list.
    pub fn is_single(&self) -> bool {
        self.paths.len() <= 1 && !self.paths.iter().any(|path| path.is_dir())
    }

    pub fn read(&self) -> Result<Vec<ProgramText>, RunError> {
        if self.language.shell && self.paths.iter().any(|path| path.is_dir()) {
            return Err(usage("--shell takes no folder; name each file"));
        }
        let texts = self.texts()?.into_iter();
        Ok(texts.map(|text| self.language.label(text)).collect())
    }

    /// Another file, in the language of these.
    pub fn read_also(&self, file: &Path) -> Result<ProgramText, RunError> {
        Ok(self.language.label(ProgramText::read(file)?))
    }

    fn texts(&self) -> Result<Vec<ProgramText>, RunError> {
        match &self.text {
            Some(text) => Ok(vec![ProgramText::given(text)]),
            None if self.paths.is_empty() => Ok(vec![ProgramText::piped()?]),
            None => {
                let files = self
                    .paths
                    .iter()
                    .map(|path| programs_in(path))
                    .collect::<Result<Vec<_>, _>>()?;
                files
                    .iter()
                    .flatten()
                    .map(|file| ProgramText::read(file))
                    .collect()
            }
        }
    }
}

/// A file itself, or the `.py` files below a folder, sorted.
pub fn programs_in(path: &Path) -> Result<Vec<PathBuf>, RunError> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in ignore::WalkBuilder::new(path)
        .standard_filters(false)
        .hidden(true)
        .build()
    {
        let file = entry
            .map_err(|why| usage(format!("cannot list {}: {why}", path.display())))?
            .into_path();
        if file.extension().is_some_and(|extension| extension == "py") && file.is_file() {
            files.push(file);
        }
    }
    if files.is_empty() {
        return Err(usage(format!(
            "there is no .py file in {}; name a folder of programs",
            path.display()
        )));
    }
    files.sort();
    Ok(files)
}
