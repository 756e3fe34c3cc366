//! The spelling of a path to a field, such as `units.x[317]`.

/// The path of `inner`, which lies inside `outer`.
pub(crate) fn join(outer: &str, inner: &str) -> String {
    let joins_directly = outer.is_empty() || inner.is_empty() || inner.starts_with('[');
    [outer, if joins_directly { "" } else { "." }, inner].concat()
}
