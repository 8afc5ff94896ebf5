//! Gestures and key presses as the primitive events that the bridge injects.

use std::time::Duration;

pub type Point = (i32, i32);

/// Apps ignore a second tap that comes sooner than 40 ms or later than 300 ms.
const BETWEEN_TAPS: Duration = Duration::from_millis(80);
const BETWEEN_MOVES: Duration = Duration::from_millis(10);
/// Long enough for the velocity tracker, which looks back 100 ms, to see a finger at rest.
const REST: Duration = Duration::from_millis(150);
/// Past the default and the medium "touch and hold delay".
pub const LONG_PRESS: Duration = Duration::from_millis(1100);

#[derive(Clone, Copy, Debug)]
pub enum Gesture {
    Tap(Point),
    DoubleTap(Point),
    LongPress(Point, Duration),
    /// Without `fling` the finger rests before it lifts, so a list moves no further than the finger did.
    Swipe {
        from: Point,
        to: Point,
        time: Duration,
        fling: bool,
    },
    /// A long press, then a swipe that rests.
    Drag {
        from: Point,
        to: Point,
        time: Duration,
    },
}

/// The numbers of `MotionEvent` and `KeyEvent`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Down = 0,
    Up = 1,
    Move = 2,
    /// `ACTION_POINTER_DOWN` and `ACTION_POINTER_UP` of the pointer at index 1.
    SecondDown = 0x105,
    SecondUp = 0x106,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Counted from the end of the step before.
    pub pause: Duration,
    pub action: Action,
    /// A point, or a key code and meta state.
    pub values: (i32, i32),
}

#[derive(Clone, Copy)]
pub enum Zoom {
    In,
    Out,
}

/// Two fingers that move at once, each from its first point to its second, and rest before they lift.
#[derive(Clone, Copy, Debug)]
pub struct Pinch {
    pub fingers: [(Point, Point); 2],
    pub time: Duration,
}

impl Pinch {
    /// Each step of the first finger, with where the second is then.
    pub(super) fn steps(self) -> Vec<(Step, Point)> {
        let [first, second] = self.fingers.map(|(from, to)| stroke(from, to, Duration::ZERO, self.time, true));
        let mut steps: Vec<_> = first.into_iter().zip(second.iter().map(|step| step.values)).collect();
        let like = |(step, other): (Step, Point), action| (Step { action, ..step }, other);
        let last = steps.len() - 1;
        steps.insert(last, like(steps[last], Action::SecondUp));
        steps.insert(1, like(steps[0], Action::SecondDown));
        steps
    }
}

impl Gesture {
    pub(super) fn steps(self) -> Vec<Step> {
        const NONE: Duration = Duration::ZERO;
        match self {
            Self::Tap(point) => press(NONE, point, NONE),
            Self::DoubleTap(point) => [press(NONE, point, NONE), press(BETWEEN_TAPS, point, NONE)].concat(),
            Self::LongPress(point, hold) => press(NONE, point, hold),
            Self::Swipe { from, to, time, fling } => stroke(from, to, NONE, time, !fling),
            Self::Drag { from, to, time } => stroke(from, to, LONG_PRESS, time, true),
        }
    }
}

pub fn press(pause: Duration, values: (i32, i32), hold: Duration) -> Vec<Step> {
    vec![Step { pause, action: Action::Down, values }, Step { pause: hold, action: Action::Up, values }]
}

fn stroke(from: Point, to: Point, hold: Duration, time: Duration, rest: bool) -> Vec<Step> {
    let moves = (time.div_duration_f64(BETWEEN_MOVES) as u32).max(2);
    let resting = if rest { REST.div_duration_f64(BETWEEN_MOVES) as u32 } else { 0 };
    let mut steps = vec![Step { pause: Duration::ZERO, action: Action::Down, values: from }];
    steps.extend((1..=moves + resting).map(|count| {
        let part = f64::from(count.min(moves)) / f64::from(moves);
        let along = |from: i32, to: i32| (f64::from(from) * (1.0 - part) + f64::from(to) * part).round() as i32;
        let pause = if count <= moves { time / moves } else { BETWEEN_MOVES };
        Step { pause, action: Action::Move, values: (along(from.0, to.0), along(from.1, to.1)) }
    }));
    steps[1].pause += hold;
    steps.push(Step { pause: Duration::ZERO, action: Action::Up, values: to });
    steps
}
