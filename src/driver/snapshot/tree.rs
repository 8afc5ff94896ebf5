//! The tree, by either route.

use std::time::Duration;

use tokio::time::Instant;

use crate::android::bridge::{Mark, Toast};
use crate::android::uiautomator;
use crate::blocking;
use crate::driver::Driver;
use crate::error::Result;
use crate::screen::Tree;

/// How long a screen is given to get a window, and a window to get its content.
pub(super) const TIME_TO_FILL: Duration = Duration::from_millis(500);
pub(super) const BETWEEN_TRIES: Duration = Duration::from_millis(50);
/// A tree of less XML than this is parsed, laid out, searched and written within a few milliseconds.
const SMALL_XML: usize = 256 << 10;

impl Driver {
    pub(in crate::driver) async fn tree_by_bridge(&self) -> Result<(Tree, Mark, Vec<Toast>)> {
        let end = Instant::now() + TIME_TO_FILL;
        loop {
            let read = self.bridge.tree().await?;
            let tree = match parse(read.xml).await {
                Ok(tree) => tree,
                Err(error) => {
                    self.bridge.reject(&error.to_string()).await;
                    return Err(error);
                }
            };
            if !tree.nodes().is_empty() || Instant::now() >= end || self.is_unused() {
                return Ok((tree, read.mark, read.toasts));
            }
            self.bridge.next_event(read.mark, BETWEEN_TRIES).await?;
        }
    }

    pub(in crate::driver) async fn tree_by_command(&self) -> Result<Tree> {
        let _alone = self.dumping.lock().await;
        let _slot = self.bridge.stand_aside().await;
        let read = async || match uiautomator::dump(&self.exec).await? {
            Some(xml) => parse(xml).await,
            None => Ok(Tree::default()),
        };
        let tree = read().await?;
        if tree.nodes().is_empty() { read().await } else { Ok(tree) }
    }
}

async fn parse(xml: Vec<u8>) -> Result<Tree> {
    if xml.len() >= SMALL_XML {
        blocking::leave_runtime().await;
    }
    Tree::parse(&xml)
}
