//! What is on a screen. Pure: nothing here does I/O.
