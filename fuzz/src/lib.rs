//! The fuzz targets. `PARSER` names the one to run. They need no libFuzzer, so the daemon's own build checks them too.

mod apk;
mod platform;
mod protocols;
mod screen;
mod written;

use std::pin::pin;
use std::sync::LazyLock;
use std::task::{Context, Poll, Waker};

type Target = fn(&[u8]);

const TARGETS: [(&str, Target); 14] = [
    ("tree", screen::tree),
    ("frame", screen::frame),
    ("logcat", platform::logcat),
    ("crash", platform::crash),
    ("dumpsys", platform::dumpsys),
    ("notifications", platform::notifications),
    ("getprop", platform::getprop),
    ("content", platform::content),
    ("apk", apk::archive),
    ("resources", apk::resources),
    ("bridge", protocols::bridge),
    ("handshake", protocols::handshake),
    ("arguments", written::arguments),
    ("words", written::words),
];

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    let wanted = std::env::var("PARSER").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("Set PARSER to one of {:?}.", TARGETS.map(|(name, _)| name))).1
});

pub fn run(input: &[u8]) {
    CHOSEN(input);
}

/// Runs a future whose streams are in memory, and so never waits.
fn at_once<T>(future: impl Future<Output = T>) -> T {
    match pin!(future).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(value) => value,
        Poll::Pending => panic!("it waits on a stream that has ended"),
    }
}
