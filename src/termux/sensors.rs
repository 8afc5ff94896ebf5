//! The hardware sensors.

use std::collections::BTreeMap;

use serde::Deserialize;
use tokio::sync::Mutex;

use super::request::Request;
use crate::error::{Result, bail};
use crate::exec::Exec;

const LISTEN_MS: u32 = 500;

/// The app has one reader: a second request would take over its sensors and never be answered.
static READER: Mutex<()> = Mutex::const_new(());

pub async fn names(exec: &Exec) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Listed {
        sensors: Vec<String>,
    }
    Ok(Request::new("Sensor").action("list").json::<Listed>(exec).await?.sensors)
}

/// `name` is one of [`names`].
pub async fn read(exec: &Exec, name: &str) -> Result<Vec<f64>> {
    #[derive(Deserialize)]
    struct Reading {
        values: Vec<f64>,
    }
    let _reader = READER.lock().await;
    let request = Request::new("Sensor").action("sensors").text("sensors", name).number("delay", LISTEN_MS);
    // Without a limit it reads for ever.
    let mut readings: BTreeMap<String, Reading> = request.number("limit", 1).json(exec).await?;
    match readings.remove(name) {
        Some(reading) => Ok(reading.values),
        None => bail!(
            "The sensor gave no reading in {LISTEN_MS} ms. Some report only on a change, \
             and Android holds readings back from an app in the background: bring Termux to the front."
        ),
    }
}
