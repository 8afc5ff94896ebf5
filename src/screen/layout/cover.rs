//! What lies on top of what, and so which node a tap would reach.

use crate::screen::layout::classify::{Facts, LARGEST_SCREEN};
use crate::screen::layout::mask::Mask;
use crate::screen::{Rect, Tree, WindowKind};

enum Step {
    Enter(usize),
    Leave(usize),
}

/// Walks the screen from front to back, as Android offers a touch, and sets `rank`, `covered` and `filled`.
pub fn mark(tree: &Tree, front_to_back: &[usize], facts: &mut [Facts]) {
    let windows = || {
        let windows = front_to_back.iter().map(|&window| &tree.windows[window]);
        windows.filter(|window| window.kind != WindowKind::Page)
    };
    let frames = || windows().map(|window| window.bounds.intersection(LARGEST_SCREEN));
    let mut taken = Mask::new(facts.iter().filter(|node| node.control).map(|node| node.bounds).chain(frames()));
    let mut above: Vec<Rect> = Vec::new();
    let mut rank = 0;
    let mut steps = Vec::new();
    for (window, frame) in windows().zip(frames()) {
        steps.extend(tree.tops(window.nodes.clone()).map(Step::Enter));
        while let Some(step) = steps.pop() {
            match step {
                Step::Enter(position) => {
                    let node = &mut facts[position];
                    // A clickable sheet over a text is often clear, so only a window counts as hiding one.
                    node.covered = match node.control {
                        true => taken.is_taken(node.bounds),
                        false => !node.bounds.is_empty() && above.iter().any(|frame| frame.encloses(node.bounds)),
                    };
                    steps.push(Step::Leave(position));
                    steps.extend(back_to_front(tree, position).into_iter().map(Step::Enter));
                }
                Step::Leave(position) => {
                    let node = &mut facts[position];
                    node.rank = rank;
                    rank += 1;
                    node.filled = node.control && !node.covered && taken.is_taken(node.bounds);
                    if node.takes_taps {
                        taken.paint(node.bounds);
                    }
                }
            }
        }
        taken.paint(frame);
        above.push(frame);
    }
}

/// Without a drawing order, a later sibling is taken to lie on an earlier one.
fn back_to_front(tree: &Tree, parent: usize) -> Vec<usize> {
    let mut children: Vec<usize> = tree.children(parent).collect();
    if children.iter().all(|&child| tree.nodes[child].drawing_order > 0) {
        children.sort_by_key(|&child| tree.nodes[child].drawing_order);
    }
    children
}
