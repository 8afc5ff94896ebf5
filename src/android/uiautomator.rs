//! `uiautomator`.
