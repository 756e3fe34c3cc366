//! The lane over a faulty link.
