//! Lets a caller on a laptop name an APK by its path there.

use std::io::{Read, Seek};
use std::path::Path;

use futures_util::TryStreamExt;
use http_body_util::{BodyExt, StreamBody};
use hyper::Request;
use hyper::body::Frame;
use hyper::header::CONTENT_LENGTH;
use serde_json::Value;
use tokio_util::io::ReaderStream;

use super::{Link, successful_body};
use crate::error::{Because, Done, Error, Result, bail};
use crate::state::with_home;
use crate::text::name_key;

const ZIP_START: [u8; 4] = *b"PK\x03\x04";

/// If `message` installs a file of this machine, streams the file up and makes the message name the upload instead.
pub async fn send_named_file(link: &Link, message: &mut Value) -> Result<()> {
    let installs = message["method"] == "tools/call"
        && message["params"]["name"].as_str().is_some_and(|name| name_key(name) == "installapp");
    let arguments = message
        .pointer_mut("/params/arguments")
        .and_then(Value::as_object_mut)
        .filter(|_| installs && link.is_remote());
    let Some((_, path)) = arguments.into_iter().flatten().find(|(name, _)| name_key(name) == "path") else {
        return Ok(());
    };
    let local = with_home(path.as_str().unwrap_or_default().trim());
    if local.is_file() {
        *path = send(link, &local).await?["path"].take();
    }
    Ok(())
}

async fn send(link: &Link, path: &Path) -> Result<Value> {
    let cannot_read = format!("Cannot read {}", path.display());
    let mut file = std::fs::File::open(path).because(&cannot_read)?;
    let mut start = [0; ZIP_START.len()];
    // Keeps a misled agent from sending any other file off the laptop.
    if file.read_exact(&mut start).is_err() || start != ZIP_START {
        bail!("{} is not an APK.", path.display());
    }
    let length = file.rewind().and_then(|()| file.metadata()).because(&cannot_read)?.len();
    let chunks = ReaderStream::with_capacity(tokio::fs::File::from_std(file), 256 << 10).map_ok(Frame::data);
    let request = Request::put("/transfer").header(CONTENT_LENGTH, length).body(StreamBody::new(chunks).boxed_unsync());
    let response = link.send(request.because("/transfer")?).await.map_err(|error| match error.done() {
        Done::Unknown => Error::new("The upload broke off, so nothing was installed. Is the manage toolset on?"),
        _ => error,
    })?;
    serde_json::from_slice(&successful_body(response).await?).because("The daemon's answer")
}
