//! Grid maps and the Moving AI file formats.
