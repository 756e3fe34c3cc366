//! Checks that a native library is one that its platform will load, without running it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::platform::UNIVERSAL;

/// What Google Play asks of a 64-bit library's segments.
const ANDROID_PAGE: u64 = 16 << 10;

pub(super) fn check(path: &Path, slot: &str) -> Result<()> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    check_bytes(&bytes, slot)
        .with_context(|| format!("{} is no library for {slot}", path.display()))
}

fn check_bytes(bytes: &[u8], slot: &str) -> Result<()> {
    if slot.contains("linux") {
        check_elf(bytes, slot)?;
    } else if slot.contains("windows") {
        check_pe(bytes)?;
    } else if slot == UNIVERSAL {
        check_universal(bytes)?;
    } else {
        ensure!(bytes.starts_with(b"!<arch>\n"), "it is no static library");
    }
    ensure!(holds(bytes, "ls_abi_version"), "it has no ls_abi_version");
    Ok(())
}

/// The offsets are those of elf(5).
fn check_elf(bytes: &[u8], slot: &str) -> Result<()> {
    const LOADED_SEGMENT: u64 = 1;
    ensure!(bytes.starts_with(b"\x7fELF"), "it is no ELF file");
    let processor = match little(bytes, 18, 2)? {
        40 => "armv7",
        62 => "x86_64",
        183 => "aarch64",
        other => bail!("it is for processor {other}"),
    };
    ensure!(slot.starts_with(processor), "it is for {processor}");
    if !slot.contains("android") || processor == "armv7" {
        return Ok(());
    }
    let (table, size, count) =
        (little(bytes, 32, 8)?, little(bytes, 54, 2)?, little(bytes, 56, 2)?);
    for header in (0..count).map(|index| table.saturating_add(index * size)) {
        let alignment = little(bytes, header.saturating_add(48), 8)?;
        ensure!(
            little(bytes, header, 4)? != LOADED_SEGMENT || alignment >= ANDROID_PAGE,
            "it is aligned to pages of {alignment} bytes, and Google Play asks for {ANDROID_PAGE}"
        );
    }
    Ok(())
}

fn check_pe(bytes: &[u8]) -> Result<()> {
    ensure!(bytes.starts_with(b"MZ"), "it is no DLL");
    ensure!(little(bytes, little(bytes, 0x3c, 4)? + 4, 2)? == 0x8664, "it is not for x86-64");
    ensure!(!holds(bytes, "VCRUNTIME140"), "it needs VCRUNTIME140.dll, which players may lack");
    Ok(())
}

/// The header of <mach-o/fat.h> is big-endian: a count, and 20 bytes for each processor.
fn check_universal(bytes: &[u8]) -> Result<()> {
    const X86_64: &[u8] = &[1, 0, 0, 7];
    const ARM64: &[u8] = &[1, 0, 0, 12];
    ensure!(
        bytes.starts_with(&[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 2]),
        "it is not for two processors"
    );
    let both = [bytes.get(8..12), bytes.get(28..32)];
    ensure!(both.contains(&Some(X86_64)) && both.contains(&Some(ARM64)), "it lacks x86-64 or ARM");
    Ok(())
}

fn little(bytes: &[u8], at: u64, length: usize) -> Result<u64> {
    let field = bytes.get(usize::try_from(at)?..).and_then(|rest| rest.get(..length));
    Ok(field.context("it is cut short")?.iter().rfold(0, |high, &byte| high << 8 | u64::from(byte)))
}

fn holds(bytes: &[u8], name: &str) -> bool {
    bytes.windows(name.len()).any(|window| window.eq_ignore_ascii_case(name.as_bytes()))
}

#[cfg(test)]
pub(super) mod tests {
    use super::*;

    /// The least that passes for a slot's library.
    pub(in crate::release) fn sound(slot: &str) -> Vec<u8> {
        let mut bytes = [0; 128];
        let mut put = |at: usize, part: &[u8]| bytes[at..at + part.len()].copy_from_slice(part);
        if slot.contains("linux") {
            put(0, b"\x7fELF");
            put(
                18,
                &[if slot.starts_with("aarch64") {
                    183
                } else if slot.starts_with("armv7") {
                    40
                } else {
                    62
                }],
            );
            // One loaded segment, whose header is at 64.
            for (at, byte) in [(32, 64), (54, 56), (56, 1), (64, 1), (113, 0x40)] {
                put(at, &[byte]);
            }
        } else if slot.contains("windows") {
            put(0, b"MZ");
            put(0x3c, &[64, 0, 0, 0, b'P', b'E', 0, 0, 0x64, 0x86]);
        } else if slot == UNIVERSAL {
            put(0, &[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, 2, 1, 0, 0, 7]);
            put(28, &[1, 0, 0, 12]);
        } else {
            put(0, b"!<arch>\n");
        }
        [&bytes[..], b"ls_abi_version"].concat()
    }

    #[test]
    fn a_library_that_its_platform_would_refuse_is_refused() {
        let (android, windows) = ("aarch64-linux-android", "x86_64-pc-windows-msvc");
        let with = |slot, at: usize, byte| {
            let mut bytes = sound(slot);
            check_bytes(&bytes, slot).unwrap();
            bytes[at] = byte;
            bytes
        };
        for (slot, bytes, words) in [
            (android, with(android, 113, 0x10), "pages of 4096 bytes"),
            (android, with(android, 18, 62), "for x86_64"),
            (android, with(android, 39, 0xff), "cut short"),
            (android, with(android, 128, b'x'), "no ls_abi_version"),
            (windows, [&sound(windows)[..], b"vcruntime140.dll"].concat(), "VCRUNTIME140.dll"),
            (windows, with(windows, 69, 0xaa), "not for x86-64"),
            (UNIVERSAL, with(UNIVERSAL, 31, 7), "lacks"),
            ("aarch64-apple-ios", sound(UNIVERSAL), "no static library"),
        ] {
            let error = check_bytes(&bytes, slot).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
