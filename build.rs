//! Start-up is most of the time of a small edit. So the standard grammar is read at build time, and
//! on Linux the binary is linked to touch few pages.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const GRAMMAR: &str = "grammar/standard.toml";

/// Groups of function names, which `link/record.py` writes.
const START_UP: &str = "link/start-up.txt";

/// Puts the unwinder in the binary, so that a start need not load `libgcc_s`.
const OWN_UNWINDER: &str = "-Wl,--whole-archive,-lgcc_eh,--no-whole-archive";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={GRAMMAR}");
    println!("cargo::rerun-if-changed={START_UP}");
    println!("cargo::rerun-if-env-changed=LD_PRELOAD"); // `mold -run` swaps the linker by it
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("standard_grammar.rs"), grammar_as_rust()?)?;

    if env::var("TARGET")?.ends_with("-linux-gnu") && env::var("CARGO_FEATURE_CLI").is_ok() {
        let mut flags = vec![OWN_UNWINDER.to_owned()];
        if env::var("OPT_LEVEL")? != "0" {
            let script = out.join("start-up.ld");
            fs::write(&script, linker_script()?)?;
            flags.push(format!("-Wl,-T,{}", script.display()));
        }
        for flag in flags {
            if links_with(&flag, &out)? {
                println!("cargo::rustc-link-arg-bins={flag}");
            }
        }
    }
    Ok(())
}

/// Gathers the functions of a short run. Strewn over the binary, they cost a hundred page faults.
fn linker_script() -> Result<String, Box<dyn Error>> {
    let mut script = "SECTIONS { .text.start : {\n".to_owned();
    for group in fs::read_to_string(START_UP)?.split("\n\n") {
        let names = group.split_whitespace();
        let sections =
            names.map(|name| format!(".text.{name}* .text.hot.{name}* .text.unlikely.{name}*\n"));
        script += &format!("*({})\n", String::from_iter(sections));
    }
    Ok(script + "} } INSERT BEFORE .text;\n")
}

/// Whether this build's linker takes a flag. Some, such as gold and mold, do not take them all.
fn links_with(flag: &str, out: &Path) -> Result<bool, Box<dyn Error>> {
    fs::write(out.join("probe.rs"), "fn main() {}\n")?;
    let own_flags = env::var("CARGO_ENCODED_RUSTFLAGS")?;
    let probe = Command::new(env::var("RUSTC")?)
        .args([out.join("probe.rs"), "-o".into(), out.join("probe")])
        .args(["--target", &env::var("TARGET")?])
        .args(env::var("RUSTC_LINKER").map(|it| format!("-Clinker={it}")))
        .args(own_flags.split('\x1f').filter(|it| !it.is_empty()))
        .arg(format!("-Clink-arg={flag}"))
        .output();
    Ok(probe.is_ok_and(|probe| probe.status.success()))
}

/// The grammar's four lists, as constants for `src/kit/grammar.rs`.
fn grammar_as_rust() -> Result<String, Box<dyn Error>> {
    let grammar: toml::Table = fs::read_to_string(GRAMMAR)?.parse()?;
    let wrong = |key: &str| format!("`{key}` in {GRAMMAR} is missing or has the wrong type");
    let mut rust = String::new();
    for key in ["nodes", "builtins"] {
        let names = grammar
            .get(key)
            .and_then(toml::Value::as_str)
            .ok_or_else(|| wrong(key))?;
        rust += &format!("const {}: &str = {names:?};\n", key.to_uppercase());
    }
    for key in ["modules", "methods"] {
        let table = grammar
            .get(key)
            .and_then(toml::Value::as_table)
            .ok_or_else(|| wrong(key))?;
        let pairs: Option<Vec<_>> = table
            .iter()
            .map(|(owner, names)| Some((owner, names.as_str()?)))
            .collect();
        let pairs = pairs.ok_or_else(|| wrong(key))?;
        rust += &format!(
            "const {}: &[(&str, &str)] = &{pairs:?};\n",
            key.to_uppercase()
        );
    }
    Ok(rust)
}
