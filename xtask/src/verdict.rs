//! How a task or one of its checks ended.

/// How a task ended that ran to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verdict {
    Passed,
    Failed,
}

/// Prints what became of a check, and passes that on.
pub(crate) fn report(check: &str, has_passed: bool) -> bool {
    println!("{}  {check}", if has_passed { "ok    " } else { "FAILED" });
    has_passed
}
