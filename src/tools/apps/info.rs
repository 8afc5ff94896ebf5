//! `get_app_info`.

use super::{OneApp, catalogue, find};
use crate::android::pm::{self, Details, Frames, Match, Memory};
use crate::error::Result;
use crate::text::{quoted, size};
use crate::tools::{Call, Reply};

pub async fn get_app_info(call: Call, OneApp { app }: OneApp) -> Result<Reply> {
    let mut catalogue = catalogue(&call).await?;
    let name = find(&call, &mut catalogue, &app, Match::Loose).await?.package.name;
    let exec = call.exec();
    let (labelled, details, memory, frames) = tokio::join!(
        catalogue.read_labels(|app| app.package.name == name),
        pm::details(exec, &name),
        pm::memory(exec, &name),
        pm::frames(exec, &name),
    );
    let details = labelled.and(details)?;
    let mut lines = vec![catalogue.find(&name, Match::Exact).await?.title()];
    lines.extend(facts(&details));
    lines.push(match memory {
        Ok(Some(memory)) => memory_line(&memory),
        Ok(None) => "Not running.".into(),
        Err(error) => format!("Memory: unavailable. {error}"),
    });
    lines.extend(match frames {
        Ok(frames) => frames.as_ref().map(frames_line),
        Err(error) => Some(format!("Frames: unavailable. {error}")),
    });
    lines.extend(permissions(&details));
    Ok(Reply::text(lines.join("\n")))
}

fn facts(details: &Details) -> [String; 2] {
    let labelled = |pairs: &[(&str, &str)]| -> Vec<String> {
        pairs.iter().filter_map(|(label, key)| Some(format!("{label} {}", details.get(key)?))).collect()
    };
    let mut build = Vec::from_iter(details.get("versionName").map(|name| format!("Version {}", quoted(name))));
    build.extend(labelled(&[("code", "versionCode"), ("min SDK", "minSdk"), ("target SDK", "targetSdk")]));
    build.extend(labelled(&[("ABI", "primaryCpuAbi"), ("uid", "appId"), ("uid", "userId")]));
    let states = [
        ("system app", details.has_flag("SYSTEM")),
        ("debuggable", details.has_flag("DEBUGGABLE")),
        // 0 is the default and 1 is enabled; the rest are ways of being disabled.
        ("disabled", details.get("enabled").is_some_and(|state| !matches!(state, "0" | "1"))),
        ("suspended", details.get("suspended") == Some("true")),
    ];
    build.extend(states.iter().filter(|(_, holds)| *holds).map(|(state, _)| state.to_string()));
    let history =
        labelled(&[("Installed", "firstInstallTime"), ("updated", "lastUpdateTime"), ("by", "installerPackageName")]);
    [build.join(", "), history.join(", ")]
}

fn memory_line(Memory { pid, total, parts }: &Memory) -> String {
    let size = |kibibytes: &u64| size(kibibytes.saturating_mul(1024));
    let parts = parts.iter().map(|(name, kibibytes)| format!(", {name} {}", size(kibibytes)));
    format!("Memory of pid {pid}: {} PSS{}", size(total), String::from_iter(parts))
}

fn frames_line(Frames { total, janky, times }: &Frames) -> String {
    if *total == 0 {
        return "Frames: none drawn yet".into();
    }
    let times = times.iter().map(|(percentile, time)| format!(", p{percentile} {time} ms"));
    let share = 100.0 * *janky as f64 / *total as f64;
    format!("Frames: {janky} of {total} janky ({share:.1}%){}", String::from_iter(times))
}

fn permissions(details: &Details) -> impl Iterator<Item = String> {
    let runtime = |wanted| details.runtime.iter().filter(move |(_, granted)| **granted == wanted).map(|(name, _)| name);
    let lacking =
        details.requested.iter().filter(|name| !details.is_granted(name) && !details.runtime.contains_key(*name));
    let lists: [(&str, Vec<&String>); 4] = [
        ("Runtime permissions granted", runtime(true).collect()),
        ("Runtime permissions denied", runtime(false).collect()),
        ("Granted at install", details.fixed.iter().collect()),
        ("Requested and not held", lacking.collect()),
    ];
    lists.into_iter().filter(|(_, names)| !names.is_empty()).map(|(heading, names)| {
        let short: Vec<&str> = names.iter().map(|name| pm::short_permission(name)).collect();
        format!("{heading} ({}): {}", short.len(), short.join(" "))
    })
}
