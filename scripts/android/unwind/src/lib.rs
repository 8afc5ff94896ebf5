//! `_Unwind_*` for std, standing in for the NDK's libunwind.a.
#![no_std]

use unwinding as _;

unsafe extern "C" {
    safe fn abort() -> !;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    abort()
}
