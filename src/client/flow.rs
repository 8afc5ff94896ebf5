//! Has the daemon run a flow, and reads its events as they come.

use futures_util::stream::BoxStream;
use futures_util::{StreamExt, TryStreamExt};
use http_body_util::BodyExt;
use hyper::header::CONTENT_TYPE;
use tokio_util::codec::{FramedRead, LinesCodec, LinesCodecError};
use tokio_util::io::StreamReader;

use super::Link;
use super::link::{body, refusal, whole};
use crate::error::{Because, Error, Result};
use crate::flow::{Event, Request};

const EVENT_LIMIT: usize = 16 << 20;

/// Dropping it stops the flow.
pub struct Events(BoxStream<'static, Result<String, LinesCodecError>>);

pub async fn start(link: &Link, flow: &Request) -> Result<Events> {
    let json = serde_json::to_vec(flow).because("The flow")?;
    let request = hyper::Request::post("/flow").header(CONTENT_TYPE, "application/json").body(whole(json));
    let response = link.send(request.because("/flow")?).await?;
    let status = response.status();
    if !status.is_success() {
        return Err(refusal(status, &body(response).await?));
    }
    let bytes = StreamReader::new(response.into_body().into_data_stream().map_err(std::io::Error::other));
    Ok(Events(FramedRead::new(bytes, LinesCodec::new_with_max_length(EVENT_LIMIT)).boxed()))
}

impl Events {
    pub async fn next(&mut self) -> Result<Event> {
        match self.0.next().await {
            Some(Ok(line)) => serde_json::from_str(&line).because("The daemon's answer"),
            _ => Err(Error::outcome_unknown("The connection to the daemon broke during the flow")),
        }
    }
}
