//! The online.
