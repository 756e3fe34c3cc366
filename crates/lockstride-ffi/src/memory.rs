//! Follows the caller's pointers, and keeps what is lent to it.
//!
//! Safety: a pointer is refused if it is null or misaligned, and a count if no array can be that
//! long. The rest is the caller's promise (see the crate's root). Every type that is read is valid
//! with any bits, and outputs are never read, so they may be uninitialised.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::slice;

use crate::LsBytes;
use crate::error::{Failure, Fallible, LS_ERROR_TOO_SMALL};

/// More than any struct will ever take, so that most sizes that were never set are refused.
const MAX_STRUCT_BYTES: usize = 1024;

fn check<T>(what: &str, pointer: *const T, count: usize) -> Fallible {
    let fault = if pointer.is_null() {
        "is null"
    } else if !pointer.is_aligned() {
        "is not aligned"
    } else if std::alloc::Layout::array::<T>(count).is_err() {
        "is longer than any array"
    } else {
        return Ok(());
    };
    Err(Failure::argument(format!("{what} {fault}")))
}

/// An array, which may be null if it is empty.
pub(crate) unsafe fn array<'a, T>(what: &str, first: *const T, count: usize) -> Fallible<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(what, first, count).map(|()| slice::from_raw_parts(first, count))
}

pub(crate) unsafe fn input<T: Copy>(what: &str, pointer: *const T) -> Fallible<T> {
    array(what, pointer, 1).map(|one| one[0])
}

pub(crate) unsafe fn text<'a>(what: &str, text: *const c_char) -> Fallible<&'a str> {
    check(what, text, 1)?;
    CStr::from_ptr(text).to_str().map_err(|_| Failure::argument(format!("{what} is not UTF-8")))
}

pub(crate) unsafe fn optional_text<'a>(what: &str, at: *const c_char) -> Fallible<Option<&'a str>> {
    (!at.is_null()).then(|| text(what, at)).transpose()
}

pub(crate) unsafe fn outputs<'a, T>(
    what: &str,
    first: *mut T,
    count: usize,
) -> Fallible<&'a mut [MaybeUninit<T>]> {
    if count == 0 {
        return Ok(&mut []);
    }
    check(what, first, count).map(|()| slice::from_raw_parts_mut(first.cast(), count))
}

pub(crate) unsafe fn output<'a, T>(what: &str, at: *mut T) -> Fallible<&'a mut MaybeUninit<T>> {
    outputs(what, at, 1).map(|one| &mut one[0])
}

pub(crate) unsafe fn optional_output<'a, T>(
    what: &str,
    at: *mut T,
) -> Fallible<Option<&'a mut MaybeUninit<T>>> {
    (!at.is_null()).then(|| output(what, at)).transpose()
}

/// Writes as many results as fit, and counts all.
pub(crate) unsafe fn fill<T>(
    (first, capacity, count): (*mut T, usize, *mut usize),
    results: impl ExactSizeIterator<Item = T>,
) -> Fallible {
    let total = *output("the place for the count", count)?.write(results.len());
    for (place, result) in outputs("the buffer", first, capacity)?.iter_mut().zip(results) {
        place.write(result);
    }
    if total > capacity {
        let message = format!("there are {total} results, and the buffer holds {capacity}");
        return Err(Failure::new(LS_ERROR_TOO_SMALL, message));
    }
    Ok(())
}

/// The size of a struct that starts with it, and came with `first` bytes. One that grows must go on
/// taking that size, and its new fields must begin there: the padding before it holds any bytes.
unsafe fn stated_size<T>(what: &str, pointer: *const T, first: usize) -> Fallible<usize> {
    check(what, pointer, 1)?;
    let size = pointer.cast::<u32>().read() as usize;
    if size == first || (size_of::<T>()..=MAX_STRUCT_BYTES).contains(&size) {
        return Ok(size);
    }
    Err(Failure::argument(format!("the size of {what} is {size}: set it to the struct's sizeof")))
}

/// Reads a struct that starts with its size. Fields from a newer header must be 0.
pub(crate) unsafe fn read_sized<T: Copy>(what: &str, pointer: *const T) -> Fallible<T> {
    let newer = stated_size(what, pointer, size_of::<T>())? - size_of::<T>();
    if slice::from_raw_parts(pointer.add(1).cast::<u8>(), newer).iter().any(|&byte| byte != 0) {
        return Err(Failure::argument(format!(
            "{what} sets fields that this library doesn't know"
        )));
    }
    Ok(pointer.read())
}

/// The same for one that has grown since it had `first` bytes. Fields that the caller lacks are 0.
pub(crate) unsafe fn read_grown<T: Copy + Default>(
    what: &str,
    pointer: *const T,
    first: usize,
) -> Fallible<T> {
    if stated_size(what, pointer, first)? != first {
        return read_sized(what, pointer);
    }
    let mut grown = T::default();
    pointer.cast::<u8>().copy_to_nonoverlapping((&raw mut grown).cast(), first);
    Ok(grown)
}

/// Fills a struct that starts with its size, which stays. Fields from a newer header become 0, as
/// do all if `make` fails.
pub(crate) unsafe fn write_sized<T>(
    what: &str,
    pointer: *mut T,
    make: impl FnOnce() -> Fallible<T>,
) -> Fallible {
    write_grown(what, pointer, size_of::<T>(), make)
}

/// The same for a struct that has grown, of which an older header gets only its own fields. The new
/// ones begin at `first_new_offset`, which is not within the padding that the old ones ended with.
pub(crate) unsafe fn write_grown<T>(
    what: &str,
    pointer: *mut T,
    first_new_offset: usize,
    make: impl FnOnce() -> Fallible<T>,
) -> Fallible {
    let first_size = first_new_offset - first_new_offset % align_of::<T>();
    let size = stated_size(what, pointer, first_size)?;
    pointer.cast::<u8>().write_bytes(0, size);
    let written = make().map(|value| {
        pointer.cast::<u8>().copy_from((&raw const value).cast(), size.min(size_of::<T>()));
    });
    pointer.cast::<u32>().write(size as u32);
    written
}

/// Copies that are lent to the caller, and stay where they are until they are released. Each is
/// kept once, however often it is asked for.
#[derive(Default)]
pub(crate) struct Loans {
    copies: BTreeSet<Vec<u8>>,
    wanted: Vec<u8>,
}

impl Loans {
    pub(crate) fn bytes(&mut self, bytes: &[u8]) -> LsBytes {
        self.with_nul(bytes)[..bytes.len()].into()
    }

    pub(crate) fn text(&mut self, text: &str) -> *const c_char {
        if text.is_empty() { c"".as_ptr() } else { self.with_nul(text.as_bytes()).as_ptr().cast() }
    }

    pub(crate) fn release(&mut self) {
        self.copies.clear();
    }

    fn with_nul(&mut self, bytes: &[u8]) -> &[u8] {
        self.wanted.clear();
        self.wanted.extend_from_slice(bytes);
        self.wanted.push(0);
        if !self.copies.contains(&self.wanted) {
            self.copies.insert(self.wanted.clone());
        }
        self.copies.get(&self.wanted).expect("it is there or was just added")
    }
}

/// An array of structs with pointers that is lent to the caller.
pub(crate) struct Lent<T>(pub(crate) Vec<T>);

// SAFETY: the library only stores these pointers, and never follows them.
unsafe impl<T> Send for Lent<T> {}

impl<T> Default for Lent<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T> Lent<T> {
    /// Replaces the array, and gives its start and its length.
    pub(crate) fn refill(&mut self, items: impl IntoIterator<Item = T>) -> (*mut T, usize) {
        self.0.clear();
        self.0.extend(items);
        (if self.0.is_empty() { std::ptr::null_mut() } else { self.0.as_mut_ptr() }, self.0.len())
    }
}
