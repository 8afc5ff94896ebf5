//! Reading the screen.

use std::time::Duration;

use super::{Driver, Report, ScreenCall, Shot};
use crate::android::bridge::Mark;
use crate::android::pm::is_protected;
use crate::android::uiautomator;
use crate::android::window::{self, Status};
use crate::error::{Because, Error, Kind, Result};
use crate::screen::{Attributes, Options, Screen, Tree, WindowKind};

/// How long a screen with no window is given to get one.
const BETWEEN_WINDOWS: Duration = Duration::from_millis(500);
/// Less XML than this is parsed sooner than another thread could be woken.
const PARSED_IN_PLACE: usize = 256 << 10;

/// The screen at one moment.
pub(super) struct Snapshot {
    /// Empty when the tree was not read.
    pub screen: Screen,
    pub status: Status,
    /// Set when the bridge read it.
    pub mark: Option<Mark>,
    pub has_tree: bool,
    pub tree_error: Option<Error>,
    pub status_error: Option<Error>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Depth {
    Tree,
    /// Does without the tree where it would take seconds.
    Glance,
}

/// A status that holds for as long as the windows are those of the mark.
pub(super) struct KnownStatus(Mark, Status);

/// The form in which the screen is wanted.
pub enum Reading<'a> {
    Outline(Options<'a>),
    Xml(Attributes),
}

impl Snapshot {
    pub fn is_off(&self) -> bool {
        self.status.awake == Some(false)
    }

    pub fn is_locked(&self) -> bool {
        self.status.locked == Some(true)
    }

    pub fn note(&self) -> Option<&'static str> {
        match (self.is_off(), self.is_locked()) {
            (true, true) => Some("screen off and locked; WAKE turns it on"),
            (true, false) => Some("screen off; WAKE turns it on"),
            (false, true) => Some("locked"),
            (false, false) => None,
        }
    }

    /// Whether the outline is a guide to it.
    pub fn is_readable(&self) -> bool {
        self.has_tree && self.screen.unusable().is_none()
    }

    pub fn outline(&self, options: Options) -> String {
        match self.note() {
            Some(note) if self.is_off() && self.screen.windows().is_empty() => format!("({note})"),
            note => self.screen.render(&Options { note, ..options }),
        }
    }
}

impl ScreenCall {
    pub async fn read(&self, reading: Reading<'_>) -> Report {
        self.describe(&self.snapshot(Depth::Tree).await, reading).await
    }

    /// Adds a picture where the text is no guide.
    pub(super) async fn describe(&self, snapshot: &Snapshot, reading: Reading<'_>) -> Report {
        let text = match (&snapshot.tree_error, reading) {
            (Some(error), _) => error.to_string(),
            (None, Reading::Xml(attributes)) if !snapshot.screen.windows().is_empty() => {
                snapshot.screen.xml(&attributes)
            }
            (None, Reading::Xml(_)) => snapshot.outline(Options::default()),
            (None, Reading::Outline(options)) => snapshot.outline(options),
        };
        let failed = snapshot.tree_error.is_some();
        let lacks_rights = snapshot.tree_error.as_ref().is_some_and(|error| error.kind() == Kind::NoRights);
        if snapshot.is_readable() || snapshot.is_off() || lacks_rights || !self.access.sees_pictures {
            return Report { text, picture: None, failed };
        }
        let shot = self.screenshot(Shot::default()).await;
        Report { failed, ..shot.unwrap_or_else(|error| Report::default().headed(error.to_string())).headed(text) }
    }

    pub(super) async fn snapshot(&self, depth: Depth) -> Snapshot {
        let driver = &self.driver;
        let (tree, mark) = match driver.tree_by_bridge().await {
            Ok((tree, mark)) => (Some(Ok(tree)), Some(mark)),
            Err(_) if depth == Depth::Glance => (None, None),
            Err(_) => (Some(driver.tree_by_command().await), None),
        };
        let has_window = matches!(&tree, Some(Ok(tree)) if !tree.windows().is_empty());
        // After the tree, which can take seconds: this is what an action is checked against.
        let (status, status_error) = split(driver.status(mark.filter(|_| has_window)).await);
        let has_tree = matches!(tree, Some(Ok(_)));
        let (mut tree, tree_error) = split(tree.unwrap_or_else(|| Ok(Tree::default())));
        if !self.access.is_owner {
            withhold_protected(&mut tree);
        }
        let screen = Screen::new(tree, status.size);
        if has_tree {
            driver.memory().last_seen = Some(screen.fingerprint());
        }
        let tree_error = tree_error.filter(|_| status.awake != Some(false));
        Snapshot { screen, status, mark, has_tree, tree_error, status_error }
    }
}

fn split<T: Default>(result: Result<T>) -> (T, Option<Error>) {
    result.map_or_else(|error| (T::default(), Some(error)), |value| (value, None))
}

fn withhold_protected(tree: &mut Tree) {
    // A keyboard's suggestions repeat what is being typed.
    let is_in_use = tree.windows().iter().any(|window| window.active && is_protected(&window.package));
    tree.withhold(|window| is_protected(&window.package) || (is_in_use && window.kind == WindowKind::Keyboard));
}

impl Driver {
    pub(super) async fn tree_by_bridge(&self) -> Result<(Tree, Mark)> {
        let read = async || {
            let read = self.bridge.tree().await?;
            let tree = parse(read.xml).await;
            if let Err(error) = &tree {
                self.bridge.reject(&error.to_string()).await;
            }
            Ok::<_, Error>((tree?, read.mark))
        };
        let (tree, mark) = read().await?;
        if !tree.nodes().is_empty() {
            return Ok((tree, mark));
        }
        self.bridge.next_event(mark, BETWEEN_WINDOWS).await?;
        read().await
    }

    pub(super) async fn tree_by_command(&self) -> Result<Tree> {
        let _alone = self.dumping.lock().await;
        let _slot = self.bridge.stand_aside().await;
        let read = async || match uiautomator::dump(&self.exec).await? {
            Some(xml) => parse(xml).await,
            None => Ok(Tree::default()),
        };
        let tree = read().await?;
        if tree.nodes().is_empty() { read().await } else { Ok(tree) }
    }

    async fn status(&self, mark: Option<Mark>) -> Result<Status> {
        let Some(mark) = mark else { return window::status(&self.exec).await };
        if let Some(KnownStatus(_, status)) = self.memory().status.as_ref().filter(|known| known.0.same_windows(mark)) {
            return Ok(status.clone());
        }
        // The displays are counted now, so that no later screenshot has to start a process for it.
        let (status, _) = tokio::join!(window::status(&self.exec), self.displays());
        let status = status?;
        // A lock screen or a protected app on its way out lingers in the status after the last event.
        let lingers =
            status.showing.iter().any(|package| is_protected(package) && Some(package) != status.focus.as_ref());
        let is_settled = status.awake != Some(false) && status.locked != Some(true) && !lingers;
        self.memory().status = is_settled.then(|| KnownStatus(mark, status.clone()));
        Ok(status)
    }
}

async fn parse(xml: Vec<u8>) -> Result<Tree> {
    if xml.len() < PARSED_IN_PLACE {
        return Tree::parse(&xml);
    }
    tokio::task::spawn_blocking(move || Tree::parse(&xml)).await.because("Cannot read the tree")?
}
