//! The table of all that the library has made, and the handles that name its entries.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::error::{Failure, Fallible, LS_ERROR_HANDLE, LS_ERROR_PANIC, LS_OK, LsResult, guard};
use crate::memory::{optional_output, output};
use crate::revision;

/// Names something that the library has made, until `ls_destroy`. It is checked on every use, and
/// its number is never given again. 0 is the null handle.
pub type LsHandle = u64;

/// Destroys a handle of any kind, with all that it has lent. What was made from it lives on.
///
/// A session keeps its seats and its journal, unless the match has an outcome, and nobody waits for
/// it: only `ls_session_leave` gives them up. It ends its threads and sockets, and a host its relay.
/// That may wait for up to about a second, so that its last words arrive.
#[unsafe(no_mangle)]
pub extern "C" fn ls_destroy(handle: LsHandle) -> LsResult {
    guard(|| {
        let entry = table().entries.remove(&handle);
        entry.ok_or_else(|| missing("handle", handle))?.close();
        Ok(())
    })
}

/// Destroys every handle of the process, the newest first, as before the library is unloaded or an
/// editor reloads its scripts. The library can be used again afterwards.
#[unsafe(no_mangle)]
pub extern "C" fn ls_destroy_all() -> LsResult {
    let entries = std::mem::take(&mut table().entries);
    let closed = entries.into_values().rev().map(|entry| {
        guard(|| {
            entry.close();
            Ok(())
        })
    });
    closed.max().unwrap_or(LS_OK)
}

/// How many handles there are in the process, for finding those that a game forgets.
#[unsafe(no_mangle)]
pub extern "C" fn ls_handle_count() -> u64 {
    table().entries.len() as u64
}

/// What a handle can name.
pub(crate) trait Kind: Send + 'static {
    /// What the header calls such a handle.
    const NAME: &str;
}

/// Makes something, and gives its handle through `out`; 0 if that fails.
pub(crate) unsafe fn create<T: Kind>(
    out: *mut LsHandle,
    make: impl FnOnce() -> Fallible<T>,
) -> LsResult {
    guard(|| {
        let out = output("the place for the handle", out)?.write(0);
        let _revision = revision::enter();
        let entry = Arc::new(Slot(Mutex::new(Some(make()?))));
        let mut table = table();
        table.last += 1;
        *out = table.last;
        table.entries.insert(*out, entry);
        Ok(())
    })
}

/// Runs the body of an exported function on what a handle names.
pub(crate) fn call<T: Kind>(handle: LsHandle, body: impl FnOnce(&mut T) -> Fallible) -> LsResult {
    guard(|| with(handle, body))
}

/// The same for a body whose result goes to `out`.
pub(crate) unsafe fn ask<T: Kind, R>(
    handle: LsHandle,
    out: *mut R,
    body: impl FnOnce(&mut T) -> Fallible<R>,
) -> LsResult {
    call(handle, |value| {
        output("the place for the result", out)?.write(body(value)?);
        Ok(())
    })
}

/// The same for a result that the caller may do without.
pub(crate) unsafe fn tell<T: Kind, R>(
    handle: LsHandle,
    out: *mut R,
    body: impl FnOnce(&mut T) -> Fallible<R>,
) -> LsResult {
    call(handle, |value| {
        let (out, result) = (optional_output("the place for the result", out)?, body(value)?);
        out.map(|out| out.write(result));
        Ok(())
    })
}

/// Runs the body of an exported function that makes one thing equal to another of its kind.
pub(crate) fn copy<T: Kind>(
    to: LsHandle,
    from: LsHandle,
    body: impl FnOnce(&mut T, &T),
) -> LsResult {
    if to == from {
        return call(to, |_: &mut T| Err(Failure::argument("nothing can be copied into itself")));
    }
    call(to.min(from), |lower: &mut T| {
        with(to.max(from), |higher: &mut T| {
            let (target, source) = if to < from { (lower, higher) } else { (higher, lower) };
            body(target, source);
            Ok(())
        })
    })
}

/// Waits until no other thread uses what a handle names. Two kinds are only ever taken in one
/// order, and two of one kind by ascending handle, so no two threads wait for each other.
pub(crate) fn with<T: Kind, R>(
    handle: LsHandle,
    body: impl FnOnce(&mut T) -> Fallible<R>,
) -> Fallible<R> {
    let entry = table().entries.get(&handle).cloned().ok_or_else(|| missing(T::NAME, handle))?;
    let slot = (&*entry as &dyn Any).downcast_ref::<Slot<T>>().ok_or_else(|| {
        let message = format!("the handle is an {}, and must be an {}", entry.name(), T::NAME);
        Failure::new(LS_ERROR_HANDLE, message)
    })?;
    let mut value = slot.0.lock().map_err(|_| {
        let message = format!("a bug has broken this {}: it can only be destroyed", T::NAME);
        Failure::new(LS_ERROR_PANIC, message)
    })?;
    let _revision = revision::enter();
    body(value.as_mut().ok_or_else(|| missing(T::NAME, handle))?)
}

/// Whether a handle has been made, and not yet destroyed.
pub(crate) fn exists(handle: LsHandle) -> bool {
    table().entries.contains_key(&handle)
}

struct Table {
    last: LsHandle,
    entries: BTreeMap<LsHandle, Arc<dyn Entry>>,
}

fn table() -> MutexGuard<'static, Table> {
    // Far above any count or option that may be passed in a handle's place by mistake.
    static TABLE: Mutex<Table> = Mutex::new(Table { last: 1 << 48, entries: BTreeMap::new() });
    TABLE.lock().unwrap_or_else(PoisonError::into_inner)
}

trait Entry: Any + Send + Sync {
    fn name(&self) -> &'static str;

    /// Drops the value now, whoever else has found the entry.
    fn close(&self);
}

struct Slot<T>(Mutex<Option<T>>);

impl<T: Kind> Entry for Slot<T> {
    fn name(&self) -> &'static str {
        T::NAME
    }

    fn close(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }
}

fn missing(name: &str, handle: LsHandle) -> Failure {
    let fault = if handle == 0 { "is null" } else { "has been destroyed, or was never made" };
    Failure::new(LS_ERROR_HANDLE, format!("the {name} {fault}"))
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    struct Fragile {
        breaks_on_drop: bool,
    }

    impl Kind for Fragile {
        const NAME: &str = "LsFragile";
    }

    impl Drop for Fragile {
        fn drop(&mut self) {
            assert!(!self.breaks_on_drop, "in a drop");
        }
    }

    fn fragile(breaks_on_drop: bool) -> LsHandle {
        let mut handle = 0;
        // SAFETY: the pointer is a local's.
        assert_eq!(unsafe { create(&mut handle, || Ok(Fragile { breaks_on_drop })) }, LS_OK);
        handle
    }

    fn message() -> String {
        // SAFETY: the text lasts until the next failure.
        unsafe { CStr::from_ptr(crate::ls_last_error()) }.to_string_lossy().into()
    }

    #[test]
    fn a_panic_is_an_error_that_breaks_only_its_own_handle() {
        let (broken, sound) = (fragile(false), fragile(false));
        assert_eq!(call(broken, |_: &mut Fragile| panic!("slot {}", 7)), LS_ERROR_PANIC);
        assert_eq!(message(), "Lockstride has a bug: slot 7");
        assert_eq!(call(broken, |_: &mut Fragile| Ok(())), LS_ERROR_PANIC);
        assert_eq!(call(sound, |_: &mut Fragile| Ok(())), LS_OK);
        assert_eq!(ls_destroy(broken), LS_OK);

        assert_eq!(ls_destroy(fragile(true)), LS_ERROR_PANIC);
        fragile(true);
        assert_eq!(ls_destroy_all(), LS_ERROR_PANIC);
        assert_eq!((message().as_str(), ls_handle_count()), ("Lockstride has a bug: in a drop", 0));
    }
}
