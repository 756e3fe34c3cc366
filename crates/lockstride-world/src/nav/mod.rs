//! Finding the way: terrain as it stands, regions, paths and flow fields.
