//! A picture of the screen.
