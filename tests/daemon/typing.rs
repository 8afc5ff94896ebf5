//! typing.
