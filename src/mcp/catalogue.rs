//! Every tool, in the order of the listing.

use std::sync::{Arc, OnceLock};

use rmcp::model::{JsonObject, ToolAnnotations};

use super::{changes, schema};
use crate::error::Result;
use crate::text::choose;
use crate::tools::{Effect, TOOLSETS, Tool, Toolset};

pub struct Catalogue(Vec<Entry>);

pub struct Entry {
    pub tool: Tool,
    pub toolset: &'static Toolset,
    schema: OnceLock<JsonObject>,
    listing: OnceLock<rmcp::model::Tool>,
}

impl Default for Catalogue {
    fn default() -> Self {
        let entries = TOOLSETS.iter().flat_map(|toolset| {
            let entry = move |tool| Entry { tool, toolset, schema: OnceLock::new(), listing: OnceLock::new() };
            (toolset.tools)().into_iter().map(entry)
        });
        Self(entries.collect())
    }
}

impl Catalogue {
    pub fn entries(&self) -> &[Entry] {
        &self.0
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.0.iter().find(|entry| entry.tool.name == name)
    }

    /// Takes any letter case, and suggests the nearest name.
    pub fn find(&self, written: &str) -> Result<&Entry> {
        let name = choose("tool", written, self.0.iter().map(|entry| entry.tool.name))?;
        Ok(self.named(name).expect("the name was chosen among these"))
    }

    /// The toolsets and tools that `written` names, as they are properly spelt.
    pub fn proper_names(&self, written: &[String]) -> Result<Vec<String>> {
        let known = || TOOLSETS.iter().map(|toolset| toolset.name).chain(self.0.iter().map(|entry| entry.tool.name));
        // A relay sends names that are proper already, with each request.
        let proper = |name: &String| match known().find(|known| known == name) {
            Some(known) => Ok(known),
            None => choose("toolset or tool", name, known()),
        };
        written.iter().map(|name| proper(name).map(str::to_owned)).collect()
    }
}

impl Entry {
    /// Whether `names` holds this tool or its toolset.
    pub fn is_among(&self, names: &[String]) -> bool {
        names.iter().any(|name| name == self.tool.name || name == self.toolset.name)
    }

    pub fn schema(&self) -> &JsonObject {
        self.schema.get_or_init(|| {
            let mut schema = schema::flat(self.tool.schema);
            changes::declare(&mut schema);
            schema
        })
    }

    pub fn listing(&self) -> &rmcp::model::Tool {
        self.listing.get_or_init(|| {
            let Tool { name, description, effect, open_world, .. } = self.tool;
            let annotations = match effect {
                Effect::Reads => ToolAnnotations::new().read_only(true),
                _ => ToolAnnotations::new().read_only(false).destructive(effect == Effect::Destroys),
            };
            rmcp::model::Tool::new(name, description, Arc::new(schema::published(self.schema())))
                .with_annotations(annotations.open_world(open_world))
        })
    }
}
