//! Which files of a folder are flows, and in which order they run (Maestro's WorkspaceExecutionPlanner.kt).

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::Loader;
use super::parse::Options;
use super::yaml::{self, Node, Parsed, Problem, Value};
use crate::error::{Because, Error, Result, bail};

#[derive(Default)]
pub struct Suite {
    pub files: Vec<PathBuf>,
    pub include_tags: Vec<String>,
    pub exclude_tags: Vec<String>,
    /// The names of the flows that run first.
    pub order: Vec<String>,
    /// Whether a failure among those stops the rest of them.
    pub stops_on_failure: bool,
    /// What the config asks for and is not done.
    pub notes: Vec<String>,
}

impl Suite {
    /// Adds a file, or the flows of a folder: those that its config.yaml names, else those directly in it.
    pub fn add(&mut self, path: &Path) -> Result<()> {
        if !path.is_dir() {
            self.files.push(path.into());
            return Ok(());
        }
        let mut patterns = Vec::new();
        if let Some(config) =
            ["config.yaml", "config.yml"].map(|name| path.join(name)).iter().find(|file| file.is_file())
        {
            let located = |Problem { line, reason }| Error::new(format!("{}:{line}: {reason}", config.display()));
            patterns = self.configure(&Loader::read_file(config)?).map_err(located)?;
        }
        if patterns.is_empty() {
            patterns.push("*".into());
        }
        let (included, excluded) = (globs(&patterns, false)?, globs(&patterns, true)?);
        let depth = if patterns.iter().any(|pattern| pattern.contains("**")) {
            usize::MAX
        } else {
            patterns.iter().map(|pattern| pattern.split('/').count()).max().unwrap_or(1)
        };
        let before = self.files.len();
        for entry in walkdir::WalkDir::new(path).max_depth(depth).sort_by_file_name() {
            let file = entry.because("Cannot list the flows")?.into_path();
            let inside = file.strip_prefix(path).unwrap_or(&file);
            if included.is_match(inside) && !excluded.is_match(inside) && is_flow(&file) {
                self.files.push(file);
            }
        }
        if self.files.len() == before {
            bail!(
                "{} holds no flow. Those in its subfolders are found if `flows:` in its config.yaml names them.",
                path.display()
            );
        }
        Ok(())
    }

    pub fn takes(&self, tags: &[String]) -> bool {
        let has_any =
            |wanted: &[String]| wanted.iter().any(|name| tags.iter().any(|tag| tag.eq_ignore_ascii_case(name.trim())));
        (self.include_tags.is_empty() || has_any(&self.include_tags)) && !has_any(&self.exclude_tags)
    }

    /// Gives the patterns of `flows`.
    fn configure(&mut self, source: &str) -> Parsed<Vec<String>> {
        let documents = yaml::documents(source)?;
        let Some(config) = documents.first() else { return Ok(Vec::new()) };
        let mut config = Options::of(config)?;
        self.include_tags.extend(texts(config.get("includeTags"))?);
        self.exclude_tags.extend(texts(config.get("excludeTags"))?);
        if let Some(order) = config.get("executionOrder") {
            let mut order = Options::of(order)?;
            self.order.extend(texts(order.get("flowsOrder"))?);
            self.stops_on_failure |= order.switch("continueOnFailure")? == Some(false);
            order.finish()?;
        }
        let unused =
            ["platform", "notifications", "testOutputDir"].into_iter().filter(|name| config.get(name).is_some());
        self.notes.extend(unused.map(|name| format!("`{name}` in config.yaml has no effect here.")));
        texts(config.get("flows"))
    }
}

fn texts(list: Option<&Node>) -> Parsed<Vec<String>> {
    list.map_or(&[][..], Node::items).iter().map(|item| item.text().map(str::to_owned)).collect()
}

fn globs(patterns: &[String], negated: bool) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns.iter().filter(|pattern| pattern.starts_with('!') == negated) {
        // In Java's globs, `**` crosses folders wherever it stands.
        let pattern = pattern.trim_start_matches('!').trim_start_matches("./");
        set.add(
            GlobBuilder::new(pattern)
                .literal_separator(!pattern.contains("**"))
                .build()
                .because("flows in config.yaml")?,
        );
    }
    set.build().because("flows in config.yaml")
}

/// Any YAML file but a workspace's config. One that cannot be read counts, so that its fault is reported.
fn is_flow(file: &Path) -> bool {
    let is_yaml =
        file.extension().is_some_and(|ending| ["yaml", "yml"].iter().any(|known| ending.eq_ignore_ascii_case(known)));
    let is_config = |source: String| match yaml::documents(&source).as_deref() {
        Ok([only]) if matches!(*only.value, Value::Map(_)) => Options::of(only).is_ok_and(|mut config| {
            ["flows", "includeTags", "excludeTags", "executionOrder", "platform"]
                .iter()
                .any(|name| config.get(name).is_some())
        }),
        _ => false,
    };
    is_yaml
        && file.is_file()
        && file.file_stem().is_some_and(|stem| stem != "config")
        && !Loader::read_file(file).is_ok_and(is_config)
}
