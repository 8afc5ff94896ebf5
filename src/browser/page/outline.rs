//! Turns a page's accessibility tree into a [`Tree`] of Android's kinds of nodes.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::hash;
use super::layout::{Layout, Place};
use crate::error::Result;
use crate::screen::{Level, Node, Tree, Window, Words};

/// The answer to `Accessibility.getFullAXTree`, for one frame. The root comes first.
#[derive(Deserialize)]
pub struct Accessible {
    nodes: Vec<Source>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source {
    node_id: String,
    ignored: bool,
    role: AxValue,
    name: AxValue,
    value: AxValue,
    properties: Vec<Property>,
    child_ids: Vec<String>,
    #[serde(rename = "backendDOMNodeId")]
    dom_node: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct AxValue {
    value: Value,
}

#[derive(Deserialize)]
struct Property {
    name: String,
    value: AxValue,
}

/// Names a DOM node for as long as its document lives.
#[derive(Clone)]
pub struct Handle {
    pub frame: String,
    pub node: i64,
}

struct Line {
    depth: usize,
    node: Node,
    handle: Option<Handle>,
    /// For a text, its line and block in the layout. The next text on the same line is appended to it.
    flow: Option<(i64, i64)>,
    /// For a control, the texts of its nearest ancestor that has any, and whether that is a list's row.
    around: Words,
    in_row: bool,
}

/// Where in the tree a node stands.
#[derive(Clone, Copy)]
struct Position<'a> {
    frame: &'a str,
    place: &'a Place,
    /// How many controls are around it.
    depth: usize,
    in_row: bool,
}

enum Traversal<'a> {
    Enter(&'a str, Position<'a>),
    /// With the lengths that `words` and `unplaced` had when the node was entered.
    Leave(usize, usize),
}

struct Walk<'a> {
    layout: &'a Layout,
    lines: Vec<Line>,
    /// Running sums of the texts and links so far, so that those inside a node are one subtraction.
    words: Vec<Words>,
    /// The controls whose `around` is not known yet, each with the number of texts that are its own.
    unplaced: Vec<(usize, usize)>,
}

/// Also gives the DOM node of each control, by its position in the tree.
pub fn tree(
    window: Window,
    layout: &Layout,
    frames: &HashMap<String, Accessible>,
) -> Result<(Tree, Vec<(usize, Handle)>)> {
    let mut walk = Walk { layout, lines: Vec::new(), words: vec![Words::default()], unplaced: Vec::new() };
    walk.run(frames);
    let mut namesakes: HashMap<u64, usize> = HashMap::new();
    let name = |node: &Node| hash((&node.description, &node.text));
    for line in walk.lines.iter().filter(|line| line.handle.is_some()) {
        *namesakes.entry(name(&line.node)).or_default() += 1;
    }
    let (mut tree, mut handles) = (Tree::default(), Vec::new());
    tree.open_window(Window { title: layout.title.clone(), bounds: layout.bounds, ..window })?;
    for Line { depth, mut node, handle, around, in_row, .. } in walk.lines {
        if let Some(handle) = &handle {
            // Frameworks reuse a row's elements for another row, and then "Delete" is the same node and another control.
            let needs_its_row = !node.editable && (in_row || namesakes[&name(&node)] > 1);
            // As on an app's screen, a time in a list's row says which row it is, and elsewhere it is a clock.
            let around = if in_row { around.exact } else { around.without_clocks };
            node.identity = hash((&handle.frame, handle.node, needs_its_row.then_some(around)));
        }
        let position = tree.push(depth, node)?;
        handles.extend(handle.map(|handle| (position, handle)));
    }
    Ok((tree, handles))
}

impl Walk<'_> {
    fn run(&mut self, frames: &HashMap<String, Accessible>) {
        let (layout, nowhere) = (self.layout, Place::default());
        let all = frames
            .iter()
            .flat_map(|(frame, tree)| tree.nodes.iter().map(move |node| ((&**frame, &*node.node_id), node)));
        let sources: HashMap<(&str, &str), &Source> = all.collect();
        let root = |frame: &str| Some(&*frames.get(frame)?.nodes.first()?.node_id);
        let mut seen = HashSet::new();
        let mut pending = Vec::new();
        if let Some(frame) = layout.frames.first() {
            pending.extend(
                root(frame)
                    .map(|id| Traversal::Enter(id, Position { frame, place: &nowhere, depth: 0, in_row: false })),
            );
        }
        while let Some(next) = pending.pop() {
            let (id, mut position) = match next {
                Traversal::Enter(id, position) => (id, position),
                Traversal::Leave(words, unplaced) => {
                    self.place_controls(words, unplaced);
                    continue;
                }
            };
            let Some(source) = sources.get(&(position.frame, id)).filter(|_| seen.insert((position.frame, id))) else {
                continue;
            };
            let own_place = source.dom_node.and_then(|node| layout.places.get(&node));
            position.place = own_place.unwrap_or(position.place);
            position.in_row |= matches!(source.role(), "listitem" | "row" | "article");
            pending.push(Traversal::Leave(self.words.len(), self.unplaced.len()));
            if !source.ignored && source.role().starts_with("Iframe") {
                match position.place.frame.as_deref().and_then(|frame| Some((frame, root(frame)?))) {
                    Some((frame, id)) => pending.push(Traversal::Enter(id, Position { frame, ..position })),
                    None => self.add(
                        position,
                        Node { text: format!("Frame, not read: {}", position.place.source), ..Node::default() },
                        None,
                    ),
                }
            } else if let Some(depth) =
                if source.ignored { Some(position.depth) } else { self.enter(source, position, own_place.is_some()) }
            {
                pending.extend(
                    source.child_ids.iter().rev().map(|id| Traversal::Enter(id, Position { depth, ..position })),
                );
            }
        }
    }

    /// Gives the depth of its children, unless they are to be left out.
    fn enter(&mut self, source: &Source, position: Position, is_placed: bool) -> Option<usize> {
        let (role, name) = (source.role(), source.name.text());
        let invites_clicks = is_placed && position.place.invites_clicks && position.depth == 0;
        match role {
            "InlineTextBox" | "ListMarker" => return None,
            "LineBreak" => {
                self.add_text("\n", position);
                return None;
            }
            "StaticText" if !invites_clicks || name.trim().is_empty() => {
                self.add_text(&name, position);
                return None;
            }
            _ => {}
        }
        let Some(node) = control(source, position.place, invites_clicks) else {
            let class = match role {
                "image" | "Canvas" | "Video" => "Image",
                "progressbar" | "meter" => "ProgressBar",
                _ => return Some(position.depth),
            };
            self.add(
                position,
                Node { class: class.into(), description: name, level: source.level(), ..Node::default() },
                None,
            );
            return Some(position.depth);
        };
        // The label before a field repeats the field's name.
        self.lines.pop_if(|last| {
            last.flow.is_some() && !name.is_empty() && last.node.text.trim() == name.trim() && node.editable
        });
        let is_link = role == "link";
        if is_link {
            self.count(&name);
        }
        // What is inside a field is its value again, a password's included.
        let is_leaf = node.editable || position.place.tag == "select" || role == "StaticText";
        self.unplaced.push((self.lines.len(), usize::from(is_link)));
        self.add(position, node, source.dom_node.map(|node| Handle { frame: position.frame.into(), node }));
        (!is_leaf).then_some(position.depth + 1)
    }

    fn add(&mut self, position: Position, node: Node, handle: Option<Handle>) {
        let node = Node { bounds: position.place.bounds, ..node };
        self.lines.push(Line {
            depth: position.depth,
            node,
            handle,
            flow: None,
            around: Words::default(),
            in_row: position.in_row,
        });
    }

    fn add_text(&mut self, text: &str, position: Position) {
        let Place { line, block, .. } = *position.place;
        if position.depth == 0 && !text.trim().is_empty() {
            self.count(text);
        }
        match self.lines.last_mut().filter(|last| last.depth == position.depth) {
            Some(Line { node, flow: Some(flow), .. }) if flow.0 == line => {
                node.text.extend([if flow.1 == block { "" } else { " | " }, text]);
                *flow = (line, block);
            }
            _ => {
                self.add(position, Node { text: text.into(), ..Node::default() }, None);
                self.lines.last_mut().expect("a line was just added").flow = Some((line, block));
            }
        }
    }

    fn count(&mut self, text: &str) {
        self.words.push(self.words[self.words.len() - 1].plus(Words::of([&text.to_owned()])));
    }

    /// On leaving a node, its texts become the `around` of the controls in it, if it has any besides their own.
    fn place_controls(&mut self, first_word: usize, first_control: usize) {
        let count = self.words.len() - first_word;
        if count == 0 {
            return;
        }
        let sum = self.words[self.words.len() - 1].minus(self.words[first_word - 1]);
        for (line, _) in self.unplaced.extract_if(first_control.., |(_, own)| count > *own) {
            self.lines[line].around = sum;
        }
    }
}

fn control(source: &Source, place: &Place, invites_clicks: bool) -> Option<Node> {
    let is_editable = source.property("editable").is_some() && source.is("focusable");
    let class = match source.role() {
        "RootWebArea" => return None,
        "textbox" | "searchbox" | "spinbutton" | "Date" | "DateTime" | "InputTime" | "ColorWell" => "EditText",
        _ if is_editable => "EditText",
        _ if place.tag == "select" => "Spinner",
        "combobox" => "Spinner",
        "slider" => "SeekBar",
        "radio" | "menuitemradio" => "RadioButton",
        "checkbox" | "menuitemcheckbox" => "CheckBox",
        "switch" => "Switch",
        "button" if source.property("pressed").is_some() => "Switch",
        "button" | "link" | "tab" | "menuitem" | "option" | "treeitem" => "Button",
        role if role.starts_with("DisclosureTriangle") || invites_clicks => "Button",
        _ => return None,
    };
    let editable = class == "EditText";
    Some(Node {
        class: class.into(),
        id: place.id.clone(),
        text: if editable || class == "Spinner" { source.value.text() } else { String::new() },
        description: source.name.text(),
        hint: if editable { place.placeholder.clone() } else { String::new() },
        showing_hint: Some(false),
        level: source.level().filter(|_| class == "SeekBar"),
        checkable: matches!(class, "RadioButton" | "CheckBox" | "Switch"),
        checked: source.is("checked") || source.is("pressed"),
        clickable: true,
        disabled: source.is("disabled"),
        editable,
        focused: source.is("focused"),
        password: editable && place.is_password,
        selected: source.is("selected"),
        ..Node::default()
    })
}

impl Source {
    fn role(&self) -> &str {
        self.role.value.as_str().unwrap_or_default()
    }

    fn property(&self, name: &str) -> Option<&Value> {
        self.properties.iter().find(|property| property.name == name).map(|property| &property.value.value)
    }

    fn is(&self, name: &str) -> bool {
        self.property(name).is_some_and(|value| value == true || value == "true")
    }

    fn level(&self) -> Option<Level> {
        let bound = |name| Some(self.property(name)?.as_f64()? as f32);
        Some(Level { min: bound("valuemin")?, max: bound("valuemax")?, current: self.value.text().parse().ok()? })
    }
}

impl AxValue {
    fn text(&self) -> String {
        match &self.value {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        }
    }
}
