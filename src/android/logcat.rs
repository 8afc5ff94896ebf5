//! `logcat`.
