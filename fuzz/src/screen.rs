//! The UI tree with its outline, and the raw frame.

use std::collections::HashSet;

use android_mcpd::android::screencap::{self, Raw};
use android_mcpd::screen::frame::{Encoding, Framing, PICTURE_LIMIT};
use android_mcpd::screen::{Attributes, Found, Options, Query, Screen, Tree, Want};

use crate::at_once;

pub fn tree(input: &[u8]) {
    let Ok(tree) = Tree::parse(input) else { return };
    let screen = Screen::new(tree, input.len().is_multiple_of(2).then_some((1080, 2400)));
    screen.render(&Options::default());
    screen.render(&Options { bounds: true, filter: Some("e"), full_text: true, note: None });
    screen.xml(&Attributes::parse(["text", "bounds"]).unwrap());
    let _ = (screen.fingerprint(), screen.unusable(), screen.lists(), screen.find(Query::Text("a"), Want::Field));
    for element in screen.elements() {
        assert!(!screen.line(element).trim_end().contains(['\n', '\r']), "screen text makes a line of its own");
    }
    let mut refs = HashSet::new();
    assert!(screen.controls().all(|control| refs.insert(control.reference)), "two controls share a ref");
    for control in screen.controls().take(8) {
        let found = screen.find(Query::Ref(control.reference.unwrap()), Want::Any);
        assert!(matches!(found, Found::One(found) if std::ptr::eq(found, control)), "a ref finds another control");
        if let Ok(point) = screen.aim(control) {
            screen.control_at(point);
        }
        let _ = (screen.aim_along(control, 50.0), screen.open_area(control));
    }
}

/// Six bytes choose the framing, and the frame follows.
pub fn frame(input: &[u8]) {
    let Some(([crops, side, corners @ ..], frame)) = input.split_first_chunk::<6>() else { return };
    let crop = (crops % 2 == 1).then(|| corners.map(|corner| i32::from(corner as i8)));
    let framing = Framing { crop, max_side: (*side > 0).then_some((*side).into()) };
    if let Ok(Raw::Frame(canvas)) = at_once(screencap::read(frame, framing, None)) {
        canvas.darkness();
        let picture = canvas.encode(Encoding::Jpeg, 1 << 20).unwrap();
        assert!([picture.size.width, picture.size.height].iter().all(|side| (1..=PICTURE_LIMIT).contains(side)));
    }
}
