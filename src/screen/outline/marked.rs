//! Finds the chosen one among rows, in apps that draw a frame round it and report no selection.

use std::collections::HashMap;

use crate::screen::layout::classify::Facts;
use crate::screen::{Element, Kind, Tree};

/// Larger rows differ for too many other reasons.
const MOST_NODES_IN_A_ROW: usize = 12;

/// Marks a row that is built like all its siblings but for one more blank view, which spans most of it.
pub fn mark_odd_rows(tree: &Tree, facts: &[Facts], elements: &mut [Element]) {
    let mut families: HashMap<usize, Vec<&mut Element>> = HashMap::new();
    for element in elements.iter_mut().filter(|element| element.kind == Kind::Button) {
        if let Some(parent) = tree.nodes[element.node].parent {
            families.entry(parent).or_default().push(element);
        }
    }
    for mut rows in families.into_values().filter(|rows| rows.len() > 2) {
        let size = |row: &Element| tree.subtree(row.node).len();
        rows.sort_by_key(|row| size(row));
        let Some((odd, others)) = rows.split_last_mut() else { continue };
        let usual = size(others[0]);
        if usual > MOST_NODES_IN_A_ROW
            || size(odd) != usual + 1
            || odd.selected
            || others.iter().any(|row| size(row) != usual || row.selected)
        {
            continue;
        }
        let is_usual = |id: &str| tree.nodes[tree.subtree(others[0].node)].iter().any(|node| node.id == id);
        odd.marked = tree.subtree(odd.node).skip(1).any(|position| {
            let extra = &facts[position];
            let is_blank = tree.subtree(position).len() == 1 && !extra.labelled && !extra.control;
            is_blank && extra.bounds.area() > odd.bounds.area() / 2 && !is_usual(&tree.nodes[position].id)
        });
    }
}
