//! AMap's web service, version 3. It reports failures inside an HTTP 200, writes numbers as text, and a missing value as `[]`.

mod places;
mod routes;

pub use places::{Address, Place, PlaceQuery};
pub use routes::{Itinerary, Travel};
use serde_json::Value;

use super::client::{Answer, KeyPlace, Request};
use super::{Client, Point};
use crate::error::{Error, Result, bail};
use crate::state::{Online, Secret};
use crate::text::{quoted, shorten};

/// In China every latitude is below this number and every longitude above it, so the two cannot be confused.
pub const LARGEST_LATITUDE: f64 = 60.0;
pub const MARKER_LIMIT: usize = 10;

pub struct Amap<'a> {
    client: &'a Client,
    base: &'a str,
    key: &'a Secret,
}

impl<'a> Amap<'a> {
    pub fn new(client: &'a Client, options: &'a Online) -> Result<Self> {
        let Some(key) = &options.amap_key else {
            bail!(
                "The map tools need an AMap key of the Web Service type. The owner sets it as amap_key in the config."
            );
        };
        Ok(Self { client, base: &options.amap_url, key })
    }

    /// An encoded picture, with the points marked A, B, C and so on.
    pub async fn map(&self, points: &[Point], zoom: Option<u32>) -> Result<Vec<u8>> {
        const STREET_ZOOM: u32 = 15;
        let markers: Vec<_> =
            points.iter().zip('A'..).map(|(point, label)| format!("mid,,{label}:{}", point.for_amap())).collect();
        let mut request = self.request("staticmap").with("size", "800*800").with("markers", markers.join("|"));
        // With neither, AMap frames all the markers.
        if let (Some(zoom), [centre, ..]) = (zoom.or((points.len() == 1).then_some(STREET_ZOOM)), points) {
            request = request.with("zoom", zoom).with("location", centre.for_amap());
        }
        let answer = self.client.get(&request, is_busy).await?;
        if answer.status == 200 && image::guess_format(&answer.body).is_ok() {
            return Ok(answer.body);
        }
        judge(&answer)?;
        bail!("AMap sent no picture. Try again later.")
    }

    fn request(&self, path: &str) -> Request {
        Request::new("AMap", self.base, &format!("/v3/{path}")).with_key(KeyPlace::Query("key"), self.key)
    }

    async fn ask(&self, request: Request) -> Result<Value> {
        judge(&self.client.get(&request, is_busy).await?)
    }
}

fn is_busy(answer: &Answer) -> bool {
    let code = answer.text_at("/infocode").and_then(|code| code.parse().ok());
    answer.is_rate_limited() || code.is_some_and(is_per_second_limit)
}

fn is_per_second_limit(code: u32) -> bool {
    matches!(code, 10014..=10016 | 10019..=10023)
}

/// The codes are those of AMap's page on errors (错误码说明).
fn judge(answer: &Answer) -> Result<Value> {
    let body: Value = answer.json()?;
    if body["status"] == "1" {
        return Ok(body);
    }
    let code = number(&body["infocode"]).unwrap_or_default() as u32;
    let advice = match code {
        10001 | 10002 | 10005 | 10006 | 10008..=10010 | 10013 => {
            "The owner must check amap_key: a valid key of the Web Service type, allowed from this address."
        }
        10007 => "The key demands a signature, which is not supported. The owner can turn signing off for it.",
        10012 | 10041 => "The key has no right to this service, or no longer. The owner must ask AMap for it.",
        10026 => "The key's account is suspended. The owner must appeal in AMap's console.",
        40000 | 40002 | 40003 => "The account's paid plan is used up or has expired. The owner must renew it.",
        10003 | 10029 | 10044 | 10045 => "The day's quota is spent. Try again tomorrow.",
        _ if code == 10004 || is_per_second_limit(code) => "It has had too many requests. Try again in a minute.",
        10017 | 20003 => "The fault is AMap's own. Try again later.",
        20012 => "It does not search for those words. Try others.",
        20011 | 20800 => "It covers mainland China only.",
        20801..=20803 => "There is no such route. Try another mode, or nearer points.",
        30000..40000 => "It could not make sense of that. Try another wording, or name the city.",
        _ => "Check the arguments.",
    };
    let info = text(&body["info"]).unwrap_or_default();
    Err(Error::new(format!("AMap refused with {} ({code}). {advice}", quoted(shorten(&info, 100)))))
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::trim).filter(|text| !text.is_empty()).map(str::to_owned)
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| text(value)?.parse().ok())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}
