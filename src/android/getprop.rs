//! `getprop`.
