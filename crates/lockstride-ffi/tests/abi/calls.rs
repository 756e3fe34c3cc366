//! Calling the ABI in few words.

use std::ffi::{CStr, c_char};
use std::sync::{PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use lockstride_ffi::*;

/// Makes a call that must succeed.
macro_rules! ok {
    ($call:expr) => {{
        #[allow(unused_unsafe, reason = "some calls take no pointer")]
        let result = unsafe { $call };
        assert_eq!(result, LS_OK, "{}", $crate::calls::last_error());
    }};
}

/// Makes a call that must fail with this code and these words.
macro_rules! refused {
    ($call:expr, $code:expr, $words:expr) => {{
        #[allow(unused_unsafe, reason = "some calls take no pointer")]
        let result = unsafe { $call };
        let message = $crate::calls::last_error();
        assert_eq!(result, $code, "{message}");
        assert!(message.contains($words), "{message}");
    }};
}

/// Gives what a function writes through its last argument.
macro_rules! get {
    ($function:ident($($argument:expr),*)) => {{
        let mut result = Default::default();
        $crate::calls::ok!($function($($argument,)* &mut result));
        result
    }};
}

/// The same for a struct that starts with its size.
macro_rules! sized {
    ($type:ident, $function:ident($($argument:expr),*)) => {{
        let mut result = $type { size: size_of::<$type>() as u32, ..$type::default() };
        $crate::calls::ok!($function($($argument,)* &mut result));
        result
    }};
}

/// The same for a list.
macro_rules! list {
    ($function:ident($($argument:expr),*)) => {{
        let (mut items, mut count) = (vec![Default::default(); 4096], 0);
        $crate::calls::ok!($function($($argument,)* items.as_mut_ptr(), items.len(), &mut count));
        items.truncate(count);
        items
    }};
}

pub(crate) use {get, list, ok, refused, sized};

pub(crate) fn last_error() -> String {
    text(ls_last_error())
}

pub(crate) fn text(lent: *const c_char) -> String {
    assert!(!lent.is_null());
    unsafe { CStr::from_ptr(lent) }.to_str().unwrap().into()
}

pub(crate) fn items<T: Copy>(first: *const T, count: usize) -> Vec<T> {
    (0..count).map(|index| unsafe { *first.add(index) }).collect()
}

pub(crate) fn bytes(lent: LsBytes) -> Vec<u8> {
    items(lent.data, lent.len)
}

static HANDLES: RwLock<()> = RwLock::new(());

/// Keeps away the tests that destroy every handle.
pub(crate) fn share() -> RwLockReadGuard<'static, ()> {
    HANDLES.read().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn alone() -> RwLockWriteGuard<'static, ()> {
    HANDLES.write().unwrap_or_else(PoisonError::into_inner)
}
