//! Slows down guessing. Only wrong guesses are slowed: on loopback the owner and any app share one address.

use std::collections::VecDeque;
use std::net::IpAddr;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use super::refusal::Refusal;

const FREE_FAILURES: usize = 10;
const WINDOW: Duration = Duration::from_secs(60);
const PENALTY: Duration = Duration::from_secs(1);
const REMEMBERED: usize = 1024;

#[derive(Default)]
pub struct Throttle(Mutex<VecDeque<(Instant, IpAddr)>>);

impl Throttle {
    /// Past a few failures in a minute, waits and then refuses.
    pub async fn note_failure(&self, from: IpAddr) -> Result<(), Refusal> {
        if self.count(from) <= FREE_FAILURES {
            return Ok(());
        }
        tokio::time::sleep(PENALTY).await;
        Err(Refusal::new(StatusCode::TOO_MANY_REQUESTS, "Too many wrong tokens. A right one still works."))
    }

    fn count(&self, from: IpAddr) -> usize {
        let mut failures = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        while failures.len() >= REMEMBERED || failures.front().is_some_and(|(time, _)| time.elapsed() > WINDOW) {
            failures.pop_front();
        }
        failures.push_back((Instant::now(), from));
        failures.iter().filter(|(_, address)| *address == from).count()
    }
}
