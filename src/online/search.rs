//! Web search, on the owner's SearXNG instance or else with their Brave key.

use serde::Deserialize;

use super::Client;
use super::client::{Answer, KeyPlace, Request};
use crate::error::{Result, bail};
use crate::state::{Online, Secret};
use crate::text::{quoted, shorten};

pub struct Query<'a> {
    pub words: &'a str,
    pub count: usize,
    /// `day`, `week`, `month`, `year` or empty.
    pub within: &'a str,
}

#[derive(Deserialize)]
pub struct Hit {
    pub title: Option<String>,
    pub url: Option<String>,
    #[serde(alias = "content")]
    pub description: Option<String>,
    #[serde(alias = "publishedDate")]
    pub page_age: Option<String>,
}

#[derive(Default, Deserialize)]
struct Hits {
    results: Vec<Hit>,
    #[serde(default)]
    unresponsive_engines: Vec<Vec<String>>,
}

pub async fn search(client: &Client, options: &Online, query: &Query<'_>) -> Result<Vec<Hit>> {
    let hits = match (&options.searxng_url, &options.brave_key) {
        (Some(base), _) => searxng(client, base, query).await?,
        (None, Some(key)) => brave(client, &options.brave_url, key, query).await?,
        (None, None) => {
            bail!("search_web needs a search service. The owner sets searxng_url or brave_key in the config.")
        }
    };
    Ok(hits.into_iter().filter(|hit| hit.url.is_some()).take(query.count).collect())
}

async fn searxng(client: &Client, base: &str, query: &Query<'_>) -> Result<Vec<Hit>> {
    let request = Request::new("SearXNG", base.trim_end_matches('/').trim_end_matches("/search"), "/search");
    let answer = client
        .get(&request.with("q", query.words).with("format", "json").with("time_range", query.within), |_| false)
        .await?;
    // The limiter wants a browser's headers, and even then allows four JSON requests an hour (searx/limiter.py,
    // searx/botdetection/ip_limit.py), so waiting does not help.
    if answer.is_rate_limited() {
        bail!(
            "That SearXNG instance's limiter refuses programs. Its owner must add this phone's address to pass_ip in \
             limiter.toml, or switch the limiter off."
        );
    }
    if answer.status == 403 {
        bail!("That SearXNG instance does not serve JSON. Its owner must add json to search.formats.");
    }
    if let Some(cause) = answer.text_at("/error") {
        bail!("SearXNG refused: {}", quoted(shorten(&cause, 200)));
    }
    let Hits { results, unresponsive_engines } = answer.json()?;
    if results.is_empty() && !unresponsive_engines.is_empty() {
        let engines: Vec<_> = unresponsive_engines.iter().map(|engine| engine.join(": ")).collect();
        bail!(
            "SearXNG found nothing, but these of its engines did not answer: {}",
            quoted(shorten(&engines.join(", "), 300))
        );
    }
    Ok(results)
}

async fn brave(client: &Client, base: &str, key: &Secret, query: &Query<'_>) -> Result<Vec<Hit>> {
    #[derive(Deserialize)]
    struct Found {
        #[serde(default)]
        web: Hits,
    }
    let request = Request::new("Brave Search", base, "/res/v1/web/search")
        .with_key(KeyPlace::Header("X-Subscription-Token"), key)
        .with("q", query.words)
        .with("count", query.count)
        .with("freshness", query.within.get(..1).map(|initial| format!("p{initial}")).unwrap_or_default())
        .with("text_decorations", false);
    let answer = client.get(&request, Answer::is_rate_limited).await?;
    let Some(detail) = answer.text_at("/error/detail").filter(|_| !answer.is_rate_limited()) else {
        return Ok(answer.json::<Found>()?.web.results);
    };
    let advice = match answer.text_at("/error/code").as_deref() {
        Some("VALIDATION") => "Try a shorter query.",
        _ => "The owner may need to check brave_key.",
    };
    bail!("Brave Search refused: {}. {advice}", quoted(shorten(&detail, 200)))
}
