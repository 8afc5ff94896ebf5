//! launchers.
