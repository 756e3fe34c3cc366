//! Writes the C header and the C# externs of `lockstride-ffi` into the two files that it is given.

mod chapters;

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

const LINKED_STATICALLY: &str = "(UNITY_IOS || UNITY_TVOS || UNITY_VISIONOS) && !UNITY_EDITOR";

/// csbindgen takes only literals that fit an `i64`, and have no sign.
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
    write_externs(source, externs)?;
    check_constants(&fs::read_to_string(header)?, &fs::read_to_string(externs)?)
}

/// csbindgen skips a constant that it can't read, without a word.
fn check_constants(header: &str, externs: &str) -> Fallible {
    let names = header.lines().filter_map(|line| line.strip_prefix("#define ")?.split_once(' '));
    match names.map(|(name, _)| name).find(|name| !externs.contains(&format!(" {name} = "))) {
        Some(name) => Err(format!("C# lacks {name}: add it to UNSUPPORTED_CONSTANTS").into()),
        None => Ok(()),
    }
}

fn write_header(source: &Path, to: &Path) -> Fallible {
    let config = cbindgen::Config {
        language: cbindgen::Language::C,
        no_includes: true,
        usize_is_size_t: true,
        documentation_style: cbindgen::DocumentationStyle::Cxx,
        ..Default::default()
    };
    let builder = cbindgen::Builder::new().with_config(config).with_src(source.join("lib.rs"));
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    let header = chapters::arrange(&String::from_utf8(header)?, source)?;
    // As a plain `int`, its products would overflow from 32,768 on.
    Ok(fs::write(to, header.replace("LS_FX_ONE 65536", "LS_FX_ONE INT64_C(65536)"))?)
}

fn write_externs(source: &Path, to: &Path) -> Fallible {
    chapters::files(source)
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
