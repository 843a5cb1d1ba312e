//! `cargo run --manifest-path bindings/c/generate/Cargo.toml` brings both files up to date.
//! With a folder as its argument it writes them there instead.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let here = Path::new(env!("CARGO_MANIFEST_DIR"));
    let source = here.join("../src");
    let out = env::args_os().nth(1).map_or(here.join(".."), PathBuf::from);

    cbindgen::Builder::new()
        .with_config(cbindgen::Config::from_file(here.join("cbindgen.toml"))?)
        .with_src(source.join("lib.rs"))
        .generate()?
        .write_to_file(out.join("include/tautline.h"));

    let mut files =
        fs::read_dir(&source)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| !file.ends_with("wasm.rs"));
    files.sort();
    files
        .iter()
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .always_included_types(["TlKind", "TlShapeKind"])
        .csharp_namespace("Tautline")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("tautline_c")
        .csharp_dll_name_if("(UNITY_IOS || UNITY_WEBGL) && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("TL_"))
        .generate_csharp_file(out.join("csharp/Tautline/Native.g.cs"))
}
