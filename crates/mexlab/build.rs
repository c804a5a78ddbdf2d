//! Lists the rule files in `catalogue/`, so that adding a game is adding a file.

use std::path::Path;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=catalogue");
    let mut paths = Vec::new();
    for entry in fs::read_dir("catalogue")? {
        paths.push(entry?.path());
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "rhai"));
    paths.sort();
    let mut entries = Vec::new();
    for path in &paths {
        entries.push((path.file_stem().unwrap_or_default().to_string_lossy(), fs::read_to_string(path)?));
    }
    let out_dir = env::var_os("OUT_DIR").ok_or(io::ErrorKind::NotFound)?;
    fs::write(Path::new(&out_dir).join("catalogue.rs"), format!("&{entries:?}"))
}
