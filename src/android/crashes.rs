//! `crashes`.
