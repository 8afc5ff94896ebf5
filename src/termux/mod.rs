//! One file for each method of termux-api: it builds the arguments, judges the output and returns a typed value.
