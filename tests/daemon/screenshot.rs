//! screenshot.
