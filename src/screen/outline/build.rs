//! Turns the nodes of a window into the lines of its outline.

use crate::screen::layout::classify::{self, Facts};
use crate::screen::layout::label::{self, Label};
use crate::screen::outline::{fold, marked};
use crate::screen::{Element, Kind, Level, Node, Tree, Window};

/// A control with more loose texts than this is a panel, and they keep their own lines.
const MOST_FOLDED: u32 = 12;
/// How many blank views in a window are examined as possible canvases.
const MOST_CANVASES: usize = 8;

/// Words in the id of a blank view that only tints or reserves its place.
const BACKDROPS: [&str; 4] = ["background", "scrim", "placeholder", "overlay"];

struct Builder<'a> {
    tree: &'a Tree,
    facts: &'a [Facts],
    window: usize,
    /// The lines so far. One may yet turn out to say nothing.
    drafts: Vec<Draft>,
    canvases_left: usize,
}

struct Draft {
    element: Element,
    label: Label,
    /// The texts of its descendants belong on this line.
    folds: bool,
}

/// Appends the elements of a window. They have no refs yet.
pub fn add_window(tree: &Tree, facts: &[Facts], window: usize, elements: &mut Vec<Element>) {
    let mut builder = Builder { tree, facts, window, drafts: Vec::new(), canvases_left: MOST_CANVASES };
    // The drafts of the controls around the present node, each with the end of its subtree.
    let mut around: Vec<(usize, usize)> = Vec::new();
    for position in tree.windows[window].nodes.clone().filter(|&position| facts[position].visible) {
        while around.pop_if(|(_, end)| *end <= position).is_some() {}
        let parent = around.last().map(|&(draft, _)| draft);
        if facts[position].control {
            around.push((builder.drafts.len(), tree.subtree(position).end));
            builder.add_control(position, parent);
        } else {
            builder.add_passive(position, parent);
        }
    }
    let first = elements.len();
    builder.finish(elements);
    let are_scrambled = label::are_ids_scrambled(&tree.nodes[tree.windows[window].nodes.clone()]);
    for element in &mut elements[first..] {
        element.has_telling_id = label::is_telling_id(&element.id, are_scrambled);
    }
    marked::mark_odd_rows(tree, facts, &mut elements[first..]);
    fold::fold(tree, facts, elements, first);
}

impl Builder<'_> {
    fn window(&self) -> &Window {
        &self.tree.windows[self.window]
    }

    fn draft(&self, position: usize, parent: Option<usize>) -> Draft {
        let (node, facts) = (&self.tree.nodes[position], &self.facts[position]);
        let mut label = Label::default();
        let mut element = Element {
            kind: if facts.kind == Kind::Button && !facts.control { Kind::Text } else { facts.kind },
            id: node.short_id().to_owned(),
            value: node.level.and_then(percent),
            bounds: facts.bounds,
            checked: node.checkable.then_some(node.checked),
            enabled: !node.disabled,
            focused: node.focused && facts.control && !facts.kind.is_list(),
            selected: !node.checked && (node.selected || (!facts.control && self.is_in_chosen_tab(position))),
            covered: facts.covered,
            node: position,
            window: self.window,
            parent,
            ..Element::default()
        };
        if facts.kind == Kind::Field {
            describe_field(node, &mut element, &mut label);
        } else {
            label.add_node(node);
            label.add(&node.hint, false);
        }
        Draft { element, label, folds: false }
    }

    /// Compose makes the chosen tab unclickable, and marks the tab rather than its text.
    fn is_in_chosen_tab(&self, position: usize) -> bool {
        let mut wrappers = self.tree.lineage(position).take(4).take_while(|&node| self.facts[node].labels <= 2);
        wrappers.any(|node| self.tree.nodes[node].selected && !self.facts[node].control)
    }

    fn add_control(&mut self, position: usize, parent: Option<usize>) {
        let facts = &self.facts[position];
        let is_tall = facts.bounds.height() > self.window().bounds.height() / 2;
        // Flutter puts a dialog inside the barrier that dismisses it.
        let is_barrier = facts.labelled && facts.labels > facts.loose_labels + 1;
        let is_page = is_tall && (facts.labels > 4 || is_barrier);
        let is_panel = facts.holds_input || facts.loose_labels > MOST_FOLDED || is_page;
        let folds = !facts.kind.is_list() && !facts.holds_rows && !is_panel;
        self.drafts.push(Draft { folds, ..self.draft(position, parent) });
    }

    fn add_passive(&mut self, position: usize, parent: Option<usize>) {
        let (node, facts) = (&self.tree.nodes[position], &self.facts[position]);
        if let Some(host) = parent.map(|parent| &mut self.drafts[parent]).filter(|host| host.folds)
            && host.absorb(node, facts)
        {
            return;
        }
        let shows = match facts.kind {
            _ if facts.labelled || node.checkable => true,
            Kind::Progress => true,
            Kind::Image => classify::is_large(facts.bounds, self.window()),
            _ => false,
        };
        if shows {
            self.drafts.push(self.draft(position, parent));
        } else if self.is_canvas(position) {
            let mut draft = self.draft(position, parent);
            draft.element.kind = Kind::Image;
            self.drafts.push(draft);
        }
    }

    /// A large, named, empty view with no text over it draws something of its own: a photo, a map, a chart.
    fn is_canvas(&mut self, position: usize) -> bool {
        let (node, bounds) = (&self.tree.nodes[position], self.facts[position].bounds);
        let is_blank = self.tree.subtree(position).len() == 1 && !node.id.is_empty() && node.class_name() == "View";
        let is_backdrop = || BACKDROPS.iter().any(|word| node.short_id().to_ascii_lowercase().contains(word));
        if !is_blank || is_backdrop() || bounds.area() <= self.window().bounds.area() / 4 || self.canvases_left == 0 {
            return false;
        }
        self.canvases_left -= 1;
        classify::is_large(bounds, self.window())
            && self.facts[self.window().nodes.clone()]
                .iter()
                .filter(|o| o.labelled && bounds.encloses(o.bounds))
                .count()
                < 4
    }

    /// Drops the drafts that add nothing, and nests what was in them one level up.
    fn finish(self, elements: &mut Vec<Element>) {
        let Self { tree, facts, drafts, .. } = self;
        let first = elements.len();
        let mut kept_as: Vec<Option<usize>> = Vec::with_capacity(drafts.len());
        for Draft { mut element, label, .. } in drafts {
            element.shown = label.shown();
            element.texts = label.into_texts();
            element.parent = element.parent.and_then(|parent| kept_as[parent]);
            let about = &facts[element.node];
            if is_wrapper(about) {
                element.kind = if element.checked.is_some() { element.kind } else { Kind::Text };
            }
            let is_passive = !is_target(about);
            let previous = elements[first..].last_mut();
            let is_redundant = match previous {
                _ if is_passive && element.kind == Kind::Text && element.texts.is_empty() => true,
                Some(previous) if is_passive && repeats(tree, previous, &element) => {
                    previous.selected |= element.selected;
                    true
                }
                Some(previous) if !is_target(&facts[previous.node]) && encloses(tree, previous, &element) => {
                    let names_it = is_wrapper(&facts[previous.node]) && previous.bounds == element.bounds;
                    if previous.kind == Kind::Text && names_it && element.texts.is_empty() {
                        (element.texts, element.shown) = (previous.texts.clone(), previous.shown.clone());
                    }
                    if previous.kind == Kind::Text && says_all(&element, previous) {
                        element.selected |= previous.selected;
                        elements.pop();
                    }
                    false
                }
                _ => false,
            };
            kept_as.push(if is_redundant || is_passive { element.parent } else { Some(elements.len()) });
            if !is_redundant {
                elements.push(element);
            }
        }
    }
}

impl Draft {
    /// Folds a passive descendant into this line, unless it needs a line of its own.
    fn absorb(&mut self, node: &Node, facts: &Facts) -> bool {
        let element = &mut self.element;
        if node.checkable {
            if element.kind != Kind::Button && element.checked != Some(node.checked) {
                return false;
            }
            element.checked = Some(node.checked);
        } else if facts.kind == Kind::Progress {
            return false;
        }
        let names_the_kind = facts.kind.is_toggle() || facts.kind == Kind::Dropdown;
        if names_the_kind && matches!(element.kind, Kind::Button | Kind::Checkbox) {
            element.kind = facts.kind;
        }
        // A text is also "selected" to make it scroll as a marquee, which beside on and off would mislead.
        element.selected |= node.selected && element.checked.is_none();
        if element.value.as_ref() == Some(&node.text) {
            self.label.add(&node.description, false);
        } else {
            self.label.add_node(node);
        }
        true
    }
}

/// A control that no tap can reach, since its children take them all.
fn is_wrapper(facts: &Facts) -> bool {
    facts.filled && !facts.kind.is_list() && facts.kind != Kind::Field
}

/// Whether the node's line gets a ref.
pub fn is_target(facts: &Facts) -> bool {
    facts.control && !is_wrapper(facts)
}

fn encloses(tree: &Tree, outer: &Element, inner: &Element) -> bool {
    tree.subtree(outer.node).contains(&inner.node)
}

fn says_all(speaker: &Element, other: &Element) -> bool {
    other.texts.iter().all(|text| speaker.texts.iter().any(|whole| label::says(whole, text)))
}

/// Whether a passive line only says again what the line of its ancestor said.
fn repeats(tree: &Tree, previous: &Element, element: &Element) -> bool {
    let is_plain = matches!(element.kind, Kind::Text | Kind::Image) && !element.texts.is_empty();
    is_plain && encloses(tree, previous, element) && says_all(previous, element)
}

fn describe_field(node: &Node, element: &mut Element, label: &mut Label) {
    // An older web view gives what its search box holds as the description.
    if node.class.ends_with("Spinner") && node.text.is_empty() && !node.password {
        element.hint = label::clean(&node.hint);
        element.value = Some(node.description.clone());
        return;
    }
    let is_empty = node.text_is_hint();
    element.hint = label::clean(if is_empty && node.hint.is_empty() { &node.text } else { &node.hint });
    element.password = node.password;
    element.hidden_length = node.hidden_length;
    element.value = (!node.password).then(|| if is_empty { String::new() } else { node.text.clone() });
    if node.description != node.text || is_empty {
        label.add(&node.description, false);
    }
}

fn percent(level: Level) -> Option<String> {
    let share = (level.current - level.min) / (level.max - level.min);
    (0.0..=1.0).contains(&share).then(|| format!("{:.0}%", share * 100.0))
}
