//! Builds the `scantpy` binary for the wheel.
//!
//! maturin packs a module or a binary, never both. So the binary is made here, in the folder of a
//! wheel from which installers fill `bin`, and `pyproject.toml` includes that from `OUT_DIR`.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// maturin sets it. A `cargo check` has no use for the binary.
const IS_FOR_WHEEL: &str = "PYO3_BUILD_EXTENSION_MODULE";
/// Names a binary that is built already.
const READY_MADE: &str = "SCANTPY_WHEEL_BINARY";
const SOURCES: [&str; 7] = [
    "Cargo.lock",
    "Cargo.toml",
    "build.rs",
    "grammar",
    "kits",
    "link",
    "src",
];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={IS_FOR_WHEEL}");
    println!("cargo::rerun-if-env-changed={READY_MADE}");
    if env::var_os(IS_FOR_WHEEL).is_none() {
        return Ok(());
    }
    let project = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let binary = match env::var_os(READY_MADE).map(|given| project.join(given)) {
        Some(binary) => watched(binary),
        None => build(&project, &out.join("target"))?,
    };
    let scripts = out.join(format!(
        "scantpy-{}.data/scripts",
        env::var("CARGO_PKG_VERSION")?
    ));
    fs::create_dir_all(&scripts)?;
    fs::copy(&binary, scripts.join("scantpy"))
        .map_err(|why| format!("cannot copy {}: {why}", binary.display()))?;
    Ok(())
}

fn watched(path: PathBuf) -> PathBuf {
    println!("cargo::rerun-if-changed={}", path.display());
    path
}

/// It needs a folder of its own, since the cargo that runs this script has locked the usual one.
fn build(project: &Path, folder: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for source in SOURCES {
        watched(project.join(source));
    }
    // A build script is told only which of cargo's own profiles its profile comes from.
    let (profile, subfolder) = match (&*env::var("PROFILE")?, &*env::var("OPT_LEVEL")?) {
        ("release", _) => ("release", "release"),
        (_, "0") => ("dev", "debug"),
        _ => ("dist", "dist"),
    };
    let target = env::var("TARGET")?;
    let status = Command::new(env::var("CARGO")?)
        .args(["build", "--locked", "--package=scantpy", "--bin=scantpy"])
        .args(["--profile", profile, "--target", &target])
        .env("CARGO_TARGET_DIR", folder)
        .env("CARGO_BUILD_BUILD_DIR", folder)
        .current_dir(project)
        .status()?;
    if !status.success() {
        return Err("the scantpy binary could not be built; cargo says why above".into());
    }
    Ok(folder.join(target).join(subfolder).join("scantpy"))
}
