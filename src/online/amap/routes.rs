//! Driving, walking and transit routes.

use serde_json::Value;

use super::{Amap, items, number, text};
use crate::error::Result;
use crate::online::Point;

const TRANSIT_CHOICES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Travel {
    Driving,
    Walking,
    Transit,
}

pub struct Itinerary {
    pub metres: Option<f64>,
    pub seconds: Option<f64>,
    /// Tolls, or the fare.
    pub yuan: Option<f64>,
    pub steps: Vec<String>,
}

impl Amap<'_> {
    pub async fn routes(&self, from: Point, to: Point, travel: Travel) -> Result<Vec<Itinerary>> {
        let request = match travel {
            Travel::Driving => self.request("direction/driving"),
            Travel::Walking => self.request("direction/walking"),
            Travel::Transit => {
                let city =
                    async |point| self.address_of(point).await.map(|address| address.city_code.unwrap_or_default());
                self.request("direction/transit/integrated")
                    .with("city", city(from).await?)
                    .with("cityd", city(to).await?)
            }
        };
        let found =
            &self.ask(request.with("origin", from.for_amap()).with("destination", to.for_amap())).await?["route"];
        Ok(match travel {
            Travel::Transit => items(&found["transits"]).take(TRANSIT_CHOICES).map(transit).collect(),
            _ => items(&found["paths"]).take(1).map(path).collect(),
        })
    }
}

fn path(path: &Value) -> Itinerary {
    let steps = items(&path["steps"]).filter_map(|step| text(&step["instruction"])).collect();
    Itinerary {
        metres: number(&path["distance"]),
        seconds: number(&path["duration"]),
        yuan: number(&path["tolls"]),
        steps,
    }
}

fn transit(transit: &Value) -> Itinerary {
    let ride = |line: &Value| {
        let stop = |end: &str| text(&line[end]["name"]);
        Some(format!("{} from {} to {}", text(&line["name"])?, stop("departure_stop")?, stop("arrival_stop")?))
    };
    let legs = |segment: &Value| {
        let walk = number(&segment["walking"]["distance"])
            .filter(|metres| *metres > 0.0)
            .map(|metres| format!("Walk {metres} m"));
        let exit = text(&segment["exit"]["name"]).map(|exit| format!("Leave by {exit}"));
        [walk, ride(&segment["bus"]["buslines"][0]), ride(&segment["railway"]), exit]
    };
    let steps = items(&transit["segments"]).flat_map(legs).flatten().collect();
    Itinerary {
        metres: number(&transit["distance"]),
        seconds: number(&transit["duration"]),
        yuan: number(&transit["cost"]),
        steps,
    }
}
