//! Which elements say a phrase. It goes by their nodes too, since a line leaves out what it would only repeat.

use crate::screen::layout::label;
use crate::screen::target::phrase::{Fit, Phrase};
use crate::screen::{Element, Kind, Screen};

impl Screen {
    /// One for each element.
    pub(super) fn fits(&self, phrase: &Phrase) -> Vec<Fit> {
        let mut fits: Vec<Fit> = self.elements.iter().map(|element| fit_line(element, phrase)).collect();
        let mut lines: Vec<Option<usize>> = vec![None; self.facts.len()];
        for (position, element) in self.elements.iter().enumerate() {
            lines[element.node] = Some(position);
        }
        for (node, about) in self.tree.nodes.iter().enumerate() {
            let holder = || lines[about.parent?].filter(|&line| !self.elements[line].kind.is_list());
            lines[node] = lines[node].or_else(holder);
            if let Some(line) = lines[node].filter(|&line| self.elements[line].kind != Kind::Field) {
                fits[line] = fits[line].max(self.fit_node(node, phrase));
            }
        }
        fits
    }

    pub(super) fn fit_node(&self, node: usize, phrase: &Phrase) -> Fit {
        if !self.facts[node].visible || !self.facts[node].labelled {
            return Fit::None;
        }
        let node = &self.tree.nodes[node];
        phrase.fit(&label::clean(&node.text)).max(phrase.fit_description(&label::clean(&node.description)))
    }
}

fn fit_line(element: &Element, phrase: &Phrase) -> Fit {
    let mut fit = element.words().map(|text| phrase.fit(text)).fold(Fit::None, Fit::max);
    if element.texts.len() > 1 {
        fit = fit.max(phrase.fit_row(element.texts.iter().map(String::as_str)));
    }
    fit = fit.max(fit_across_shown(element, phrase));
    // An id is the name of a control that has no other.
    let goes_by_id = phrase.is_id() || (element.reference.is_some() && element.words().next().is_none());
    fit.max(phrase.fit_id(&element.id).min(if goes_by_id { Fit::Whole } else { Fit::Letters }))
}

/// A caller copies a line as the outline shows it. A phrase within one folded part is that part's to answer.
fn fit_across_shown(element: &Element, phrase: &Phrase) -> Fit {
    if element.shown.len() < 2 || element.shown == element.texts {
        return Fit::None;
    }
    match phrase.fit_row(element.shown.iter().map(String::as_str)) {
        fit if element.shown.iter().any(|part| phrase.fit(part) >= fit) => Fit::None,
        // Texts that only share a line are no one thing to touch.
        fit if element.reference.is_none() => fit.min(Fit::Words),
        fit => fit,
    }
}
