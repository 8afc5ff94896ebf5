//! The numbers of Android's `KeyEvent`.

pub const BACK: u16 = 4;
pub const A: u16 = 29;
pub const V: u16 = 50;
pub const ENTER: u16 = 66;
pub const DEL: u16 = 67;
pub const FORWARD_DEL: u16 = 112;
pub const CTRL_LEFT: u16 = 113;
pub const MOVE_END: u16 = 123;
pub const WAKEUP: u16 = 224;
pub const PASTE: u16 = 279;

pub const META_CTRL: u32 = 0x1000 | 0x2000;
/// The API level from which `input` can hold Ctrl down.
pub const CHORDS_FROM: u32 = 33;
