//! The accessibility actions that an app has named, such as Archive, for what a finger does by a swipe or a menu.

use std::collections::HashMap;
use std::iter::successors;

use crate::driver::snapshot::{Depth, Snapshot};
use crate::driver::{Action, Report, ScreenCall, Target};
use crate::error::{Result, bail};
use crate::screen::{Element, Fit, Node, Phrase, Point, Want};
use crate::text::{quoted, shorten};

/// In place of an action's label, it asks for the labels.
const LIST: &str = "?";

struct NamedAction<'a> {
    node: &'a Node,
    id: i32,
    label: &'a str,
}

impl Snapshot {
    /// The nodes that pass the test, each with the line of the outline that it is, or is folded into.
    pub(super) fn nodes_by_line(&self, test: impl Fn(&Node) -> bool) -> Vec<(&Element, &Node)> {
        let nodes = self.screen.tree().nodes();
        let lines: HashMap<usize, &Element> = self.screen.elements().iter().map(|line| (line.node, line)).collect();
        let line_of = |at| successors(Some(at), |&at: &usize| nodes[at].parent).find_map(|at| lines.get(&at).copied());
        nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| test(node))
            .filter_map(|(at, node)| Some((line_of(at)?, node)))
            .collect()
    }

    pub(super) fn is_window_on_top(&self, element: &Element, point: Point) -> bool {
        self.screen.window_at(point).is_some_and(|top| std::ptr::eq(top, &self.screen.windows()[element.window]))
    }

    /// The element's own or, if it has none, those of the row that holds it.
    fn actions_of(&self, element: &Element) -> Vec<NamedAction<'_>> {
        let (nodes, has_actions) = (self.screen.tree().nodes(), |node: &Node| !node.actions.is_empty());
        let own = self.nodes_by_line(has_actions).into_iter().filter(|(line, _)| line.node == element.node);
        let mut holders: Vec<&Node> = own.map(|(_, node)| node).collect();
        if holders.is_empty() {
            let outwards = successors(Some(&nodes[element.node]), |node| Some(&nodes[node.parent?]));
            holders.extend(outwards.take_while(|node| !node.scrollable).find(|node| has_actions(node)));
        }
        let actions = holders.into_iter().flat_map(|node| node.actions.iter().map(move |action| (node, action)));
        actions.map(|(node, (id, label))| NamedAction { node, id: *id, label }).collect()
    }
}

impl ScreenCall {
    pub async fn named_action(&self, target: Target, wanted: &str, observe: bool) -> Result<Action> {
        let prepared = self.prepare(Depth::Tree, observe).await?;
        let snapshot = &prepared.before;
        snapshot.check_unlocked()?;
        if snapshot.mark.is_none() {
            bail!("Only the bridge knows a control's actions, so nothing was done. Try a long press or a swipe.");
        }
        let element = self.find(snapshot, &target, Want::Any)?;
        let (name, actions) = (self.name_of(snapshot, element), snapshot.actions_of(element));
        let labels: Vec<String> = actions.iter().map(|action| quoted(shorten(action.label, 100))).collect();
        let offer = match labels.len() {
            0 => format!("{name} has no named actions. Try a long press or a swipe."),
            _ if self.access.sees_outline => format!("The actions of {name}: {}.", labels.join(", ")),
            count => format!("It has {count} actions, whose names need the screen toolset."),
        };
        if wanted.trim() == LIST {
            let summary = format!("list the actions of {name}");
            return Ok(prepared.plan(summary, async move |_| Ok(Report::default().headed(offer))));
        }
        let phrase = Phrase::new(wanted);
        let fitting: Vec<_> = actions.iter().filter(|action| phrase.fit(action.label) >= Fit::Whole).collect();
        let [action] = fitting[..] else {
            let count = if fitting.is_empty() { "No action is" } else { "Several actions are" };
            bail!("{count} named {}, so nothing was done. {offer}", quoted(shorten(wanted, 100)));
        };
        // No finger is needed, but what a finger could not reach stays out of reach.
        let centre = element.bounds.centre();
        let is_in_reach = element.enabled && !element.covered && snapshot.is_window_on_top(element, centre);
        let point = if is_in_reach { centre } else { self.aim(snapshot, element)? };
        self.check_touch(snapshot, &[point])?;
        let (handle, id, what) =
            (action.node.handle.clone(), action.id, format!("{} on {name}", quoted(wanted.trim())));
        Ok(prepared.plan(format!("perform {what}"), async move |prepared| {
            prepared.call.driver.bridge.perform(&handle, id).await?;
            Ok(prepared.finish(format!("Performed {what}.")).await)
        }))
    }
}
