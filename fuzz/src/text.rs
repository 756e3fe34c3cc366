//! Nobody else's text may steer a terminal, in a name or in an error.

use std::fmt::Display;

pub(crate) fn assert_plain(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}

/// An error is a fine answer to a fuzzer, as long as it can be shown.
pub(crate) fn plain<T>(result: Result<T, impl Display>) {
    if let Err(error) = result {
        assert_plain(&error.to_string());
    }
}
