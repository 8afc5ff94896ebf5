//! `dumpsys`.
