//! Game loops, double buffers and interpolation.
