//! Draws views so that a person, or a model, can read them: capitals in a tiny font, switches and sliders.

use crate::{Frame, Rect, View};

const INK: [u8; 4] = [28, 36, 48, 255];
const FAINT: [u8; 4] = [120, 130, 146, 255];
const TINT: [u8; 4] = [228, 234, 245, 255];
const ACCENT: [u8; 4] = [52, 104, 214, 255];
const WHITE: [u8; 4] = [255; 4];

/// Each character, then five rows of three dots, a row to an octal digit.
const FONT: &str = "A25755 B65656 C34443 D65556 E74647 F74644 G34553 H55755 I72227 J11152 K55655 L44447 M57755 N65555 \
    O25552 P65644 Q25573 R65655 S34216 T72222 U55557 V55552 W55775 X55255 Y55222 Z71247 075557 126227 261247 361216 \
    455711 574616 634757 771222 875757 975716 -00700 :02020 %51245 .00002 ,00024 '22000 !22202 ?61202";

impl Frame {
    /// `dot` is the side of one dot of the font, in pixels.
    pub(crate) fn sketch(&mut self, view: &View, dot: i32) {
        let (area, (_, middle)) = (view.bounds, view.bounds.centre());
        let bar =
            |left, right, half_height| Rect::new(left, middle - half_height * dot, right, middle + half_height * dot);
        let mut text_area = area;
        if let Some(progress) = view.progress {
            let knob = area.left + area.width() * progress as i32 / 100;
            self.fill(bar(area.left, area.right, 1), TINT);
            self.fill(bar(area.left, knob, 1), ACCENT);
            return self.fill(bar(knob - dot, knob + dot, 5), ACCENT);
        } else if view.checkable {
            let knob = area.left + if view.checked { 11 * dot } else { dot };
            self.fill(bar(area.left, area.left + 20 * dot, 5), if view.checked { ACCENT } else { FAINT });
            self.fill(bar(knob, knob + 8 * dot, 4), WHITE);
            text_area.left += 24 * dot;
        } else if view.clickable && view.children.is_empty() {
            self.fill(area.inset(dot / 2), TINT);
        } else if view.clickable {
            self.fill(Rect { top: area.bottom - dot / 2, ..area }, TINT);
        }
        if view.children.is_empty() {
            let is_minor = view.showing_hint || view.id.ends_with("/summary");
            self.write(
                view.label(),
                text_area,
                dot,
                view.clickable && !view.editable,
                if is_minor { FAINT } else { INK },
            );
        }
        view.children.iter().for_each(|child| self.sketch(child, dot));
    }

    fn write(&mut self, text: &str, area: Rect, largest_dot: i32, centred: bool, colour: [u8; 4]) {
        let columns = 4 * text.chars().count() as i32 + 4;
        let dot = largest_dot.min(area.width() / columns).min(area.height() / 7).max(2);
        let left = area.left + 2 * dot + if centred { (area.width() - columns * dot).max(0) / 2 } else { 0 };
        let top = area.centre().1 - 5 * dot / 2;
        for (character, place) in text.chars().zip(0..).filter(|(character, _)| !character.is_whitespace()) {
            let glyph = FONT.split(' ').find_map(|glyph| glyph.strip_prefix(character.to_ascii_uppercase()));
            for (bits, row) in glyph.unwrap_or("07770").bytes().zip(0..) {
                for column in (0..3).filter(|column| bits & (4 >> column) != 0) {
                    let (x, y) = (left + (4 * place + column) * dot, top + row * dot);
                    self.fill(Rect::new(x, y, x + dot, y + dot).intersect(area).unwrap_or_default(), colour);
                }
            }
        }
    }
}
