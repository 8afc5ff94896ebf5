//! What the phone is, and its state.

mod info;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Reply, Tool, Toolset};
use crate::android::{dumpsys, getprop, pm};
use crate::error::Result;
use crate::text::{fold, is_hidden, quoted};

pub const TOOLSET: Toolset = Toolset { name: "device", on_by_default: true, tools };

fn tools() -> Vec<Tool> {
    vec![
        Tool::reads(
            "get_device_info",
            "Model, Android version, battery, memory, storage, display, network, foreground app, and what works now.",
            info::get_device_info,
        ),
        Tool::reads("get_properties", "System properties (getprop), with serial numbers masked.", get_properties),
        Tool::reads("get_dumpsys", "A system service's state, for detail that get_device_info lacks.", get_dumpsys),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct PropertiesArgs {
    /// Such as ro.build
    #[serde(default)]
    prefix: String,
}

async fn get_properties(call: Call, args: PropertiesArgs) -> Result<Reply> {
    let prefix = fold(args.prefix.trim().trim_end_matches('*'));
    let properties = getprop::all_masked(call.exec()).await?;
    let line = |(name, value): (String, String)| {
        format!("{name}={}", if value.contains(is_hidden) { quoted(&value) } else { value })
    };
    let lines: Vec<_> = properties.into_iter().filter(|(name, _)| fold(name).starts_with(&prefix)).map(line).collect();
    Ok(Reply::text(if lines.is_empty() {
        format!("No property starts with {}.", quoted(&prefix))
    } else {
        lines.join("\n")
    }))
}

#[derive(Deserialize, JsonSchema)]
struct DumpsysArgs {
    #[schemars(extend("enum" = dumpsys::IMPERSONAL_SERVICES))]
    service: String,
    /// Keep only lines holding this text
    #[serde(default)]
    filter: String,
}

async fn get_dumpsys(call: Call, args: DumpsysArgs) -> Result<Reply> {
    // Masked first, or a filter could spell out what is hidden.
    let dump = dumpsys::impersonal(call.exec(), &args.service).await?;
    let filter = fold(&args.filter);
    // A line that names an app can hold its words, such as a wake lock's tag.
    let apps = call.apps().await;
    let names_closed = |line: &str| {
        let mut words = line.split(|character: char| !character.is_ascii_alphanumeric() && !"._".contains(character));
        apps.is_limited() && words.any(|word| pm::is_package_name(word) && apps.check_limits(word).is_err())
    };
    let is_shown = |line: &&str| !line.trim().is_empty() && !names_closed(line) && fold(line).contains(&filter);
    let lines: Vec<_> = dump.lines().filter(is_shown).collect();
    Ok(Reply::text(if lines.is_empty() {
        format!("No line of the {} dump holds {}.", args.service, quoted(&filter))
    } else {
        lines.join("\n")
    }))
}
