//! arguments.
