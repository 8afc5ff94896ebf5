//! `screencap`.
