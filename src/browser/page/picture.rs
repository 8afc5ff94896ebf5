//! A picture of a tab.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::browser::Tab;
use crate::browser::connection::text;
use crate::browser::session::targets;
use crate::error::{Because, Result, bail};
use crate::screen::frame::{self, Encoding, Framing, Picture};

/// In CSS pixels. Print on a longer page would be lost once the picture is shrunk.
const LONGEST_PAGE: f64 = 2400.0;

impl Tab {
    /// Of what is in view, or of the page from its top.
    pub async fn screenshot(&self, full_page: bool, byte_limit: usize) -> Result<Picture> {
        self.check_frames().await?;
        let mut params = json!({ "format": "jpeg", "quality": 92 });
        if full_page {
            let metrics = self.run("Page.getLayoutMetrics", json!({})).await?;
            let [width, height] = ["width", "height"]
                .map(|side| metrics["cssContentSize"][side].as_f64().unwrap_or(1.0).min(LONGEST_PAGE));
            params["clip"] = json!({ "x": 0, "y": 0, "width": width, "height": height, "scale": 1 });
            params["captureBeyondViewport"] = true.into();
        }
        let shot = self.run("Page.captureScreenshot", params).await?;
        self.check_frames().await?;
        let shrink = move || {
            let encoded = BASE64_STANDARD.decode(text(&shot["data"])).because("The browser's picture is damaged")?;
            frame::decode(&encoded, Framing::default())?.encode(Encoding::Jpeg, byte_limit)
        };
        tokio::task::spawn_blocking(shrink).await.because("Cannot shrink the picture")?
    }

    /// A picture shows every frame, also those that the outline leaves out.
    async fn check_frames(&self) -> Result<()> {
        self.check()?;
        let tree = self.frames().await?;
        self.check()?;
        let mut urls: Vec<String> = Vec::new();
        let mut trees: Vec<&Value> = vec![&tree];
        while let Some(tree) = trees.pop() {
            urls.push(text(&tree["frame"]["url"]).into());
            trees.extend(tree["childFrames"].as_array().into_iter().flatten());
        }
        let elsewhere = targets(&self.connection).await?.into_iter().filter(|target| target.kind == "iframe");
        if urls.into_iter().chain(elsewhere.map(|target| target.url)).any(|url| self.url_policy.is_reserved(&url)) {
            bail!("A frame shows the DevTools endpoint or this daemon, so no picture is taken. Leave that page.");
        }
        Ok(())
    }
}
