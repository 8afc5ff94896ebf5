//! personal.
