//! Open-Meteo's geocoding and forecast, which need no key.

use std::cmp::Reverse;

use futures_util::future::try_join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::client::{Answer, Request};
use super::{Client, Point};
use crate::error::{Result, bail};
use crate::state::Online;
use crate::text::{quoted, shorten};

/// Its licence asks for this.
pub const CREDIT: &str = "Weather data by Open-Meteo.com (CC BY 4.0)";
const SERVICE: &str = "Open-Meteo";
const CITIES_SHOWN: usize = 4;

#[derive(Deserialize)]
pub struct City {
    name: String,
    admin1: Option<String>,
    country: Option<String>,
    latitude: f64,
    longitude: f64,
    #[serde(default)]
    population: u64,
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

/// Each list has one item for each day in `time`.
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
    for (language, spellings) in searches(name) {
        let search = |spelling| {
            let request = Request::new(SERVICE, &options.geocoding_url, "/v1/search").with("name", spelling);
            ask::<Found>(client, request.with("language", language).with("count", CITIES_SHOWN))
        };
        let found = try_join_all(spellings.iter().map(search)).await?;
        let mut cities: Vec<City> = Vec::new();
        for city in found.into_iter().flat_map(|found| found.results) {
            if !cities.iter().any(|other| (other.latitude, other.longitude) == (city.latitude, city.longitude)) {
                cities.push(city);
            }
        }
        if spellings.len() > 1 {
            cities.sort_by_key(|city| Reverse(city.population));
            cities.truncate(CITIES_SHOWN);
        }
        if !cities.is_empty() {
            return Ok(cities);
        }
    }
    Ok(Vec::new())
}

/// The languages in which to try a name, which its script suggests, each with the ways to spell the name there.
fn searches(name: &str) -> Vec<(&'static str, Vec<String>)> {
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
    // Two characters match only exactly (geocoding-api, GeocodingDatabase.swift), and a city is often listed with its
    // rank: 北京 finds only villages, and 北京市 the capital (geocoding-api#20). So each rank is tried as well.
    let (city, country) = name.split_at(name.find([',', '，']).unwrap_or(name.len()));
    let with_ranks = |language, ranks: &[&str]| {
        let bare = ranks.iter().find_map(|rank| city.trim().strip_suffix(rank)).filter(|bare| bare.chars().count() > 1);
        let (bare, country) = (bare.unwrap_or(city.trim()), country.replace('，', ","));
        (language, [""].iter().chain(ranks).map(|rank| format!("{bare}{rank}{country}")).collect())
    };
    let as_given = |language| (language, vec![name.to_owned()]);
    match language {
        None => vec![as_given("en")],
        Some("zh") => vec![with_ranks("zh", &["市"]), with_ranks("ja", &["市", "都"])],
        Some("ko") => vec![with_ranks("ko", &["특별시", "광역시", "시"]), ("en", vec![deunicode::deunicode(name)])],
        Some(language) => vec![as_given(language), ("en", vec![deunicode::deunicode(name)])],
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
    let answer = client.get(&request, Answer::is_rate_limited).await?;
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
