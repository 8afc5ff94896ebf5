//! `screenrecord`.
