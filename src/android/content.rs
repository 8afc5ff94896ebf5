//! `content`.
