//! YAML documents as trees that know their lines, within limits on nesting and on what aliases expand to.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::rc::Rc;

use saphyr_parser::{Event, Parser, ScalarStyle};

const MAX_DEPTH: usize = 64;
/// An alias counts as all that it stands for.
const MAX_NODES: usize = 100_000;
const MAX_TEXT: usize = 4 << 20;

/// What is wrong, and on which line.
#[derive(Debug)]
pub struct Problem {
    pub line: usize,
    pub reason: String,
}

pub type Parsed<T> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub struct Node {
    pub line: usize,
    pub value: Rc<Value>,
}

#[derive(Debug)]
pub enum Value {
    Null,
    /// As written: `007` and `no` stay text until a command asks for a number or a switch.
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

#[derive(Clone, Copy, Default)]
struct Size {
    nodes: usize,
    text: usize,
    depth: usize,
}

struct Reader<'a, Events> {
    events: &'a mut Events,
    anchors: HashMap<usize, (Node, Size)>,
    total: Size,
}

pub fn documents(source: &str) -> Parsed<Vec<Node>> {
    let mut events = Parser::new_from_str(source.trim_start_matches('\u{feff}')).map(|event| match event {
        Ok((event, span)) => Ok((event, span.start.line())),
        Err(error) => {
            Err(Problem { line: error.marker().line(), reason: format!("This is not YAML: {}.", error.info()) })
        }
    });
    let mut reader = Reader { events: &mut events, anchors: HashMap::new(), total: Size::default() };
    let mut documents = Vec::new();
    while let Some(event) = reader.events.next() {
        if let (Event::DocumentStart(_), _) = event? {
            documents.extend(reader.node(0)?.map(|(node, _)| node).filter(|node| !node.is_null()));
        }
    }
    Ok(documents)
}

impl<'source, Events: Iterator<Item = Parsed<(Event<'source>, usize)>>> Reader<'_, Events> {
    /// The next node, or `None` at the end of the list or map that holds it.
    fn node(&mut self, depth: usize) -> Parsed<Option<(Node, Size)>> {
        let Some((event, line)) = self.events.next().transpose()? else { return Ok(None) };
        let mut size = Size { nodes: 1, ..Size::default() };
        let (value, anchor) = match event {
            Event::Alias(anchor) => {
                let circular = || Problem { line, reason: "An alias stands inside its own anchor.".into() };
                let (node, size) = self.anchors.get(&anchor).cloned().ok_or_else(circular)?;
                return self.count(size, depth, line).map(|()| Some((node, size)));
            }
            Event::Scalar(text, style, anchor, _) => {
                size.text = text.len();
                self.count(size, depth, line)?;
                let is_null = style == ScalarStyle::Plain && ["", "~", "null", "Null", "NULL"].contains(&&*text);
                (if is_null { Value::Null } else { Value::Text(text.into()) }, anchor)
            }
            Event::SequenceStart(anchor, _) => (Value::List(self.children(&mut size, depth, line)?), anchor),
            Event::MappingStart(anchor, _) => {
                let children = self.children(&mut size, depth, line)?;
                (Value::Map(children.as_chunks().0.iter().cloned().map(|[key, value]| (key, value)).collect()), anchor)
            }
            _ => return Ok(None),
        };
        let node = Node { line, value: Rc::new(value) };
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), size));
        }
        Ok(Some((node, size)))
    }

    fn children(&mut self, size: &mut Size, depth: usize, line: usize) -> Parsed<Vec<Node>> {
        self.count(*size, depth, line)?;
        let mut children = Vec::new();
        while let Some((child, its)) = self.node(depth + 1)? {
            *size = Size {
                depth: size.depth.max(its.depth + 1),
                nodes: size.nodes + its.nodes,
                text: size.text + its.text,
            };
            children.push(child);
        }
        Ok(children)
    }

    fn count(&mut self, size: Size, depth: usize, line: usize) -> Parsed<()> {
        self.total.nodes += size.nodes;
        self.total.text += size.text;
        let reason = if depth + size.depth > MAX_DEPTH {
            format!("It is nested more than {MAX_DEPTH} levels deep.")
        } else if self.total.nodes > MAX_NODES || self.total.text > MAX_TEXT {
            format!("With its aliases expanded, it has more than {MAX_NODES} values or 4 MiB of text. Split it.")
        } else {
            return Ok(());
        };
        Err(Problem { line, reason })
    }
}

impl Node {
    pub fn is_null(&self) -> bool {
        matches!(*self.value, Value::Null)
    }

    pub fn problem(&self, reason: impl Display) -> Problem {
        Problem { line: self.line, reason: reason.to_string() }
    }

    pub fn as_text(&self) -> Option<&str> {
        if let Value::Text(text) = &*self.value { Some(text) } else { None }
    }

    pub fn text(&self) -> Parsed<&str> {
        self.as_text()
            .ok_or_else(|| self.problem("A single value is needed here. Quote it if it holds a colon or a bracket."))
    }

    /// One value counts as a list of one.
    pub fn items(&self) -> &[Node] {
        match &*self.value {
            Value::List(items) => items,
            Value::Null => &[],
            _ => std::slice::from_ref(self),
        }
    }

    pub fn entries(&self) -> Parsed<&[(Node, Node)]> {
        match &*self.value {
            Value::Map(entries) => Ok(entries),
            Value::Null => Ok(&[]),
            _ => Err(self.problem("Names with values are needed here, as in `name: value`.")),
        }
    }
}

/// On one line, for a step's title. Nested commands are left out, since they have titles of their own.
impl Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts: Vec<String> = match &*self.value {
            Value::Null => return Ok(()),
            Value::Text(text) => return formatter.write_str(&crate::text::quoted(text)),
            Value::List(items) => items.iter().map(Node::to_string).collect(),
            Value::Map(entries) => (entries.iter())
                .filter_map(|(key, value)| {
                    Some((key.as_text().filter(|key| !["commands", "env"].contains(key))?, value))
                })
                .map(|(key, value)| format!("{}: {value}", key.escape_debug()))
                .collect(),
        };
        write!(formatter, "({})", parts.join(", "))
    }
}
