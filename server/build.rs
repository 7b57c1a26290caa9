//! Builds the browser bundles, and embeds them with the style sheet and the public files.
//!
//! Without the wasm target, or with `TACIT_NO_WASM` set, the bundles are left out and the pages work
//! as plain forms.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// Each is named after the feature of `app` that selects its islands.
const BUNDLES: [&str; 2] = ["worker", "staff"];

/// Downloads with these extensions get their own content type.
const DOWNLOAD_EXTENSIONS: [&str; 4] = [".csv", ".json", ".svg", ".zip"];

#[derive(Clone, Copy, PartialEq)]
enum Profile {
    Debug,
    Release,
}

struct Asset {
    name: String,
    content: Vec<u8>,
}

fn main() -> Result<()> {
    let manifest = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    let root = manifest.parent().context("no workspace folder")?;
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let profile = match env::var("PROFILE")?.as_str() {
        "release" => Profile::Release,
        _ => Profile::Debug,
    };

    let style = files_in(&root.join("style"))?
        .into_iter()
        .flat_map(|file| file.content)
        .collect();
    let mut assets = files_in(&root.join("public"))?;
    assets.push(Asset {
        name: "style.css".into(),
        content: style,
    });

    let has_bundle = can_build_wasm()?;
    if has_bundle {
        for name in BUNDLES {
            assets.extend(bundle(name, root, &out, profile)?);
        }
    } else {
        println!(
            "cargo::warning=building with plain forms only; for live word counts, saving while \
             typing and active time, run `rustup target add {WASM_TARGET}` and build again"
        );
    }
    embed(&assets, has_bundle, &out, profile)
}

/// Reads a folder's files in order of name, but for hidden ones.
fn files_in(folder: &Path) -> Result<Vec<Asset>> {
    watch(folder);
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if !name.starts_with('.') {
            files.push(Asset {
                name,
                content: fs::read(entry.path())?,
            });
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files)
}

/// Has cargo run this script again when the path changes.
fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn can_build_wasm() -> Result<bool> {
    println!("cargo::rerun-if-env-changed=TACIT_NO_WASM");
    if env::var_os("TACIT_NO_WASM").is_some() {
        return Ok(false);
    }
    let output = Command::new(env::var("RUSTC")?)
        .args(["--print", "sysroot"])
        .output()?;
    let targets = Path::new(String::from_utf8(output.stdout)?.trim()).join("lib/rustlib");
    let is_installed = targets.join(WASM_TARGET).exists();
    if !is_installed {
        // Adding the target is then enough to get the bundle at the next build.
        watch(&targets);
    }
    Ok(is_installed)
}

/// Compiles one browser bundle, and returns its script and its wasm.
fn bundle(name: &str, root: &Path, out: &Path, profile: Profile) -> Result<Vec<Asset>> {
    let profile = if profile == Profile::Release {
        "wasm-release"
    } else {
        "wasm-dev"
    };
    // This build needs a folder of its own, because the outer build holds the lock on its folder.
    let target_dir = out
        .ancestors()
        .nth(3)
        .context("no target folder")?
        .join("wasm");
    let status = Command::new(env::var("CARGO")?)
        .current_dir(root)
        .args([
            "rustc",
            "--locked",
            "--package",
            "tacit-app",
            "--crate-type",
            "cdylib",
        ])
        .args([
            "--no-default-features",
            "--features",
            &format!("hydrate,{name}"),
        ])
        .args([
            "--target",
            WASM_TARGET,
            "--profile",
            profile,
            "--target-dir",
        ])
        .arg(&target_dir)
        // These are meant for the outer build: its linker flags, or clippy.
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    ensure!(status.success(), "the browser bundle did not compile");
    for source in [
        "app/src",
        "app/domain",
        "app/Cargo.toml",
        "Cargo.toml",
        "Cargo.lock",
    ] {
        watch(&root.join(source));
    }

    let package = out.join("pkg");
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(
            target_dir
                .join(WASM_TARGET)
                .join(profile)
                .join("tacit_app.wasm"),
        )
        .out_name(name)
        .web(true)?
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(&package)?;
    [format!("{name}.js"), format!("{name}_bg.wasm")]
        .into_iter()
        .map(|file| {
            Ok(Asset {
                content: fs::read(package.join(&file))?,
                name: format!("pkg/{file}"),
            })
        })
        .collect()
}

/// Returns the content type for a file's name. All of Tacit's text is in UTF-8.
fn content_type(name: &str) -> String {
    let mime = mime_guess::from_path(name).first_or_octet_stream();
    if mime.type_() == mime_guess::mime::TEXT {
        format!("{mime}; charset=utf-8")
    } else {
        mime.to_string()
    }
}

/// Writes `assets.rs`, which `src/http/assets.rs` includes.
fn embed(assets: &[Asset], has_bundle: bool, out: &Path, profile: Profile) -> Result<()> {
    let is_release = profile == Profile::Release;
    let gzip_level = if is_release { 9 } else { 1 };
    let brotli_quality = if is_release { 11 } else { 0 };
    let mut version = Sha256::new();
    let mut entries = String::new();
    for (index, Asset { name, content }) in assets.iter().enumerate() {
        version.update(name);
        version.update(content);

        let mut gzip =
            flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(gzip_level));
        gzip.write_all(content)?;
        let mut brotli = brotli::CompressorWriter::new(Vec::new(), 4096, brotli_quality, 22);
        brotli.write_all(content)?;

        write!(entries, "Asset {{ name: {name:?}, ")?;
        write!(entries, "content_type: {:?}, ", content_type(name))?;
        for (field, bytes) in [
            ("plain", content),
            ("gzip", &gzip.finish()?),
            ("brotli", &brotli.into_inner()),
        ] {
            fs::write(out.join(format!("{index}.{field}")), bytes)?;
            write!(entries, "{field}: include_bytes!(\"{index}.{field}\"), ")?;
        }
        entries.push_str("},\n");
    }
    let version = hex::encode(&version.finalize()[..8]);
    let download_types =
        DOWNLOAD_EXTENSIONS.map(|extension| (extension, content_type(&format!("file{extension}"))));
    let source = format!(
        "const VERSION: &str = {version:?};\n\
         pub const HAS_BUNDLE: bool = {has_bundle};\n\
         const DOWNLOAD_TYPES: &[(&str, &str)] = &{download_types:?};\n\
         static ASSETS: &[Asset] = &[\n{entries}];\n"
    );
    Ok(fs::write(out.join("assets.rs"), source)?)
}
