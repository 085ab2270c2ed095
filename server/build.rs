//! Builds the islands' wasm, so that plain cargo gives the whole product.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

const TARGET: &str = "wasm32-unknown-unknown";

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let package = out.join("pkg");
    if package.exists() {
        fs::remove_dir_all(&package)?;
    }
    fs::create_dir_all(&package)?;
    for variable in ["CASCADEBOARD_ISLANDS", "LEPTOS_SITE_ROOT"] {
        println!("cargo::rerun-if-env-changed={variable}");
    }

    // Debug builds go without, so that clippy and tests stay quick, and cargo-leptos builds the wasm itself.
    let wanted = env::var("CASCADEBOARD_ISLANDS").map_or(env::var("PROFILE")? == "release", |choice| choice != "0");
    if !wanted || env::var_os("LEPTOS_SITE_ROOT").is_some() {
        return Ok(());
    }
    let libraries = target_libraries()?;
    // A path that does not exist counts as changed, so adding the target later is noticed.
    println!("cargo::rerun-if-changed={}", libraries.display());
    if !libraries.exists() {
        println!("cargo::warning=pages will work as with scripts off; for the rest, run `rustup target add {TARGET}`");
        return Ok(());
    }
    for source in [
        "../app/src/browser",
        "../app/src/islands",
        "../app/src/lib.rs",
        "../app/Cargo.toml",
        "../frontend",
        "../Cargo.lock",
    ] {
        println!("cargo::rerun-if-changed={source}");
    }
    let wasm = compile(&out)?;
    let mut bindings = wasm_bindgen_cli_support::Bindgen::new();
    bindings
        .input_path(wasm)
        .out_name("cascadeboard")
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true);
    Ok(bindings.generate(package)?)
}

fn target_libraries() -> Result<PathBuf, Box<dyn Error>> {
    let answer = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", TARGET]).output()?;
    Ok(String::from_utf8(answer.stdout)?.trim().into())
}

fn compile(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    // The outer build holds the lock on its own folder. This one lies beside `OUT_DIR`, which changes with any
    // dependency and would throw the work away.
    let target_dir = out.ancestors().nth(3).unwrap_or(out).join("islands");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "build",
        "--package",
        "cascadeboard-frontend",
        "--features",
        "hydrate",
        "--profile",
        "islands",
        "--target",
        TARGET,
    ]);
    cargo.arg("--target-dir").arg(&target_dir);
    for of_the_outer_build in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(of_the_outer_build);
    }
    if !cargo.status()?.success() {
        return Err("the islands did not compile".into());
    }
    Ok(target_dir.join(TARGET).join("islands/cascadeboard_frontend.wasm"))
}
