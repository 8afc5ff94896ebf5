//! Web services, one file each, over one HTTPS client.

pub mod amap;
mod client;
pub mod open_meteo;
mod point;
pub mod search;

pub use client::Client;
pub use point::Point;
