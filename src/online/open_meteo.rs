//! Open-Meteo's geocoding and forecast, which need no key.

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::client::Request;
use super::{Client, Point};
use crate::error::{Result, bail};
use crate::state::Online;
use crate::text::{quoted, shorten};

/// Its licence asks for this.
pub const CREDIT: &str = "Weather data by Open-Meteo.com (CC BY 4.0)";
const SERVICE: &str = "Open-Meteo";

#[derive(Deserialize)]
pub struct City {
    name: String,
    admin1: Option<String>,
    country: Option<String>,
    latitude: f64,
    longitude: f64,
}

#[derive(Deserialize)]
pub struct Forecast {
    pub timezone: String,
    pub current: Current,
    pub daily: Daily,
}

#[derive(Deserialize)]
pub struct Current {
    pub time: String,
    pub weather_code: Option<u8>,
    pub temperature_2m: Option<f64>,
    pub apparent_temperature: Option<f64>,
    pub relative_humidity_2m: Option<f64>,
    pub wind_speed_10m: Option<f64>,
}

/// Each list runs beside `time`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Daily {
    pub time: Vec<String>,
    pub weather_code: Vec<Option<u8>>,
    pub temperature_2m_min: Vec<Option<f64>>,
    pub temperature_2m_max: Vec<Option<f64>>,
    pub precipitation_sum: Vec<Option<f64>>,
    pub precipitation_probability_max: Vec<Option<f64>>,
}

impl City {
    pub fn point(&self) -> Point {
        Point::gps(self.latitude, self.longitude)
    }

    pub fn full_name(&self) -> String {
        let mut parts: Vec<_> =
            [Some(&self.name), self.admin1.as_ref(), self.country.as_ref()].into_iter().flatten().cloned().collect();
        parts.dedup();
        parts.join(", ")
    }
}

/// The best known first.
pub async fn cities(client: &Client, options: &Online, name: &str) -> Result<Vec<City>> {
    #[derive(Deserialize)]
    struct Found {
        #[serde(default)]
        results: Vec<City>,
    }
    for (name, language) in searches(name) {
        let request =
            Request::new(SERVICE, &options.geocoding_url, "/v1/search").with("name", name).with("language", language);
        let Found { results } = ask(client, request.with("count", 4)).await?;
        if !results.is_empty() {
            return Ok(results);
        }
    }
    Ok(Vec::new())
}

/// A name is looked up in one language, which its script suggests. A Chinese city may be listed with or without 市.
fn searches(name: &str) -> Vec<(String, &'static str)> {
    let language = name.chars().rev().find_map(|character| match character {
        '\u{370}'..='\u{3ff}' => Some("el"),
        '\u{400}'..='\u{4ff}' if name.to_lowercase().contains(['і', 'ї', 'є', 'ґ']) => Some("uk"),
        '\u{400}'..='\u{4ff}' => Some("ru"),
        '\u{590}'..='\u{5ff}' => Some("he"),
        '\u{600}'..='\u{6ff}' => Some("ar"),
        '\u{900}'..='\u{97f}' => Some("hi"),
        '\u{e00}'..='\u{e7f}' => Some("th"),
        '\u{3040}'..='\u{30ff}' => Some("ja"),
        '\u{4e00}'..='\u{9fff}' => Some("zh"),
        '\u{ac00}'..='\u{d7af}' => Some("ko"),
        _ => None,
    });
    let as_given = |language| (name.to_owned(), language);
    match language {
        None => vec![as_given("en")],
        Some("zh") => vec![
            as_given("zh"),
            (name.strip_suffix('市').map_or_else(|| format!("{name}市"), str::to_owned), "zh"),
            as_given("ja"),
        ],
        Some(language) => vec![as_given(language), (deunicode::deunicode(name), "en")],
    }
}

pub async fn forecast(client: &Client, options: &Online, point: Point, days: u32) -> Result<Forecast> {
    let (latitude, longitude) = point.in_wgs();
    // About a kilometre: enough for weather, and it does not tell the service which house.
    let request = Request::new(SERVICE, &options.weather_url, "/v1/forecast")
        .with("latitude", format_args!("{latitude:.2}"))
        .with("longitude", format_args!("{longitude:.2}"))
        .with("current", "weather_code,temperature_2m,apparent_temperature,relative_humidity_2m,wind_speed_10m")
        .with(
            "daily",
            "weather_code,temperature_2m_min,temperature_2m_max,precipitation_sum,precipitation_probability_max",
        )
        .with("timezone", "auto")
        .with("forecast_days", days);
    ask(client, request).await
}

async fn ask<T: DeserializeOwned>(client: &Client, request: Request) -> Result<T> {
    let answer = client.get(&request, |_| false).await?;
    match answer.text_at("/reason") {
        Some(reason) => bail!("{SERVICE} refused: {}", quoted(shorten(&reason, 200))),
        None => answer.json(),
    }
}

/// A WMO weather code in words.
pub fn sky(code: u8) -> Option<&'static str> {
    Some(match code {
        0 => "clear",
        1 => "mainly clear",
        2 => "partly cloudy",
        3 => "overcast",
        45 | 48 => "fog",
        51 | 53 | 55 => "drizzle",
        56 | 57 => "freezing drizzle",
        61 => "light rain",
        63 => "rain",
        65 => "heavy rain",
        66 | 67 => "freezing rain",
        71 | 77 => "light snow",
        73 => "snow",
        75 => "heavy snow",
        80 | 81 => "showers",
        82 => "violent showers",
        85 | 86 => "snow showers",
        95 => "thunderstorm",
        96 | 99 => "thunderstorm with hail",
        _ => return None,
    })
}
