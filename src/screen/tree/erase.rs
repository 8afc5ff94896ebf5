//! Taking one part of a window out of every reply.

use super::{Node, Tree};

impl Tree {
    /// The node and its descendants.
    pub fn branch(&self, node: usize) -> &[Node] {
        &self.nodes[self.subtree(node)]
    }

    /// Leaves nothing of a node and its descendants but their places, and `note` as the node's text.
    pub fn erase(&mut self, node: usize, note: &str) {
        for position in self.subtree(node) {
            let Node { index, bounds, parent, .. } = self.nodes[position];
            let (text, invisible) = if position == node { (note.into(), false) } else { (String::new(), true) };
            self.nodes[position] = Node { index, bounds, parent, text, invisible, ..Node::default() };
        }
    }
}
