//! Place search, and geocoding both ways.

use serde_json::Value;

use super::{Amap, items, number, text};
use crate::error::{Result, bail};
use crate::online::Point;

const PAGE_SIZE: usize = 25;
/// AMap pages through no more places than this, whatever its `count` says.
const RESULT_LIMIT: f64 = 200.0;

pub struct PlaceQuery<'a> {
    pub keywords: &'a str,
    pub city: &'a str,
    /// With a radius in metres.
    pub near: Option<(Point, u32)>,
    pub page: u32,
}

pub struct Place {
    pub name: String,
    pub point: Point,
    pub kind: Option<String>,
    pub address: Option<String>,
    pub telephone: Option<String>,
    pub rating: Option<f64>,
    pub yuan_each: Option<f64>,
    pub metres_away: Option<f64>,
}

pub struct Address {
    pub text: String,
    pub point: Point,
    /// As transit routes need it.
    pub city_code: Option<String>,
}

impl Amap<'_> {
    /// One page, and whether another follows.
    pub async fn places(&self, query: &PlaceQuery<'_>) -> Result<(Vec<Place>, bool)> {
        let request = match query.near {
            Some((centre, radius)) => {
                self.request("place/around").with("location", centre.for_amap()).with("radius", radius)
            }
            None => self.request("place/text").with("citylimit", !query.city.is_empty()),
        };
        let request = request.with("keywords", query.keywords).with("city", query.city).with("extensions", "all");
        let body = self.ask(request.with("offset", PAGE_SIZE).with("page", query.page)).await?;
        let places: Vec<_> = items(&body["pois"]).filter_map(place).collect();
        if places.is_empty() && items(&body["suggestion"]["cities"]).next().is_some() {
            bail!("That is found in many cities. Give city or near.");
        }
        let count = number(&body["count"]).unwrap_or_default().min(RESULT_LIMIT);
        let has_more = count > f64::from(query.page) * PAGE_SIZE as f64;
        Ok((places, has_more))
    }

    pub async fn geocode(&self, address: &str, city: &str) -> Result<Vec<Address>> {
        let body = self.ask(self.request("geocode/geo").with("address", address).with("city", city)).await?;
        let address = |found: &Value| {
            let point = Point::from_amap(found["location"].as_str()?)?;
            Some(Address { text: text(&found["formatted_address"])?, point, city_code: text(&found["citycode"]) })
        };
        Ok(items(&body["geocodes"]).filter_map(address).collect())
    }

    pub async fn address_of(&self, point: Point) -> Result<Address> {
        let found = &self.ask(self.request("geocode/regeo").with("location", point.for_amap())).await?["regeocode"];
        let Some(address) = text(&found["formatted_address"]) else {
            bail!("AMap knows no address there. It covers mainland China only.");
        };
        Ok(Address { text: address, point, city_code: text(&found["addressComponent"]["citycode"]) })
    }
}

fn place(poi: &Value) -> Option<Place> {
    let address: String = ["cityname", "adname", "address"].iter().filter_map(|part| text(&poi[part])).collect();
    Some(Place {
        name: text(&poi["name"])?,
        point: Point::from_amap(poi["location"].as_str()?)?,
        kind: text(&poi["type"]).and_then(|kinds| kinds.rsplit(';').next().map(str::to_owned)),
        address: Some(address).filter(|address| !address.is_empty()),
        telephone: text(&poi["tel"]),
        rating: number(&poi["biz_ext"]["rating"]),
        yuan_each: number(&poi["biz_ext"]["cost"]),
        metres_away: number(&poi["distance"]),
    })
}
