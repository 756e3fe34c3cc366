//! Writes the C header and the C# externs of `lockstride-ffi` into the two files that it is given.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

const LINKED_STATICALLY: &str = "(UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR";

/// csbindgen takes only literals that fit an `i64`.
const UNSUPPORTED_CONSTANTS: &str = "namespace Lockstride.Native
{
    internal static unsafe partial class NativeMethods
    {
        internal const int LS_NO_SEAT = -1;
        internal const ulong LS_EVERYONE = ulong.MaxValue;
    }
}";

fn main() -> Fallible {
    let arguments: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [source, header, externs] = &arguments[..] else {
        return Err("usage: generate-bindings SOURCE_FOLDER HEADER EXTERNS".into());
    };
    write_header(source, header)?;
    write_externs(source, externs)
}

fn write_header(source: &Path, to: &Path) -> Fallible {
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        header: Some(include_str!("preamble.h").trim_end().into()),
        include_guard: Some("LOCKSTRIDE_H".into()),
        no_includes: true,
        sys_includes: vec!["stddef.h".into(), "stdint.h".into()],
        cpp_compat: true,
        usize_is_size_t: true,
        documentation_style: cbindgen::DocumentationStyle::Cxx,
        ..Default::default()
    };
    let builder = cbindgen::Builder::new().with_config(config).with_src(source.join("lib.rs"));
    builder.generate()?.write(fs::File::create(to)?);
    Ok(())
}

fn write_externs(source: &Path, to: &Path) -> Fallible {
    let builder = files_in(source)?.into_iter();
    builder
        .fold(csbindgen::Builder::default(), csbindgen::Builder::input_extern_file)
        .csharp_namespace("Lockstride.Native")
        .csharp_dll_name("lockstride_ffi")
        .csharp_dll_name_if(LINKED_STATICALLY, "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_generate_const_filter(|name| name.starts_with("LS_"))
        .csharp_file_footer(UNSUPPORTED_CONSTANTS)
        .always_included_types(["LsCommand", "LsPlayer"])
        .generate_csharp_file(to)
}

/// In an order that is the same on every machine.
fn files_in(folder: &Path) -> Fallible<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            files.extend(files_in(&path)?);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files.sort();
    Ok(files)
}
