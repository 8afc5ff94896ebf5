//! Changing what is installed, and the settings that an app is tested under.

mod setting;

use schemars::JsonSchema;
use serde::Deserialize;

use super::apps::{OneApp, changeable};
use super::{Call, Plan, Reply, ScreenUse, Tool, Toolset, files};
use crate::android::{apk, pm, screenrecord};
use crate::blocking;
use crate::error::{Because, Error, Result, bail};
use crate::text::{choose, quoted, size};

pub const TOOLSET: Toolset = Toolset { name: "manage", on_by_default: false, tools };

/// `pm grant` can give these too. They would hand an app what only the shell user may do.
const DEVELOPMENT_PERMISSIONS: [&str; 6] =
    ["DUMP", "INTERACT_ACROSS_USERS", "PACKAGE_USAGE_STATS", "READ_LOGS", "SET_DEBUG_APP", "WRITE_SECURE_SETTINGS"];
const DEFAULT_SECONDS: u16 = 10;

fn tools() -> Vec<Tool> {
    vec![
        Tool::changes("install_app", "Install or update an app from an APK, keeping its data. Returns its package.", install_app)
            .destructive(),
        Tool::changes("uninstall_app", "Remove an app and its data.", uninstall_app).destructive(),
        Tool::changes("clear_app_data", "Stop an app and delete its data, as after a fresh install.", clear_app_data)
            .destructive(),
        Tool::changes(
            "set_app_permission",
            "Grant or revoke an app's runtime permission. Revoking one stops the app.",
            set_app_permission,
        ),
        Tool::changes("set_setting", "Change a setting of the phone. Returns what it was before.", setting::set_setting),
        Tool::changes(
            "record_screen",
            "Record the screen, without sound, to an MP4 in the files root. Returns when it is done; other calls run meanwhile.",
            record_screen,
        )
        .screen_use(ScreenUse::Never),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct InstallArguments {
    /// In the files root, or upload:ID. Through `connect --stdio` or `call`, a path on your computer
    path: String,
    #[serde(default)]
    allow_downgrade: bool,
}

#[derive(Deserialize, JsonSchema)]
struct PermissionArguments {
    /// Package or name
    app: String,
    /// Such as CAMERA
    permission: String,
    granted: bool,
}

#[derive(Deserialize, JsonSchema)]
struct RecordArguments {
    /// A new file, such as bug.mp4
    path: String,
    /// Default 10
    #[schemars(range(min = 1, max = 45))]
    seconds: Option<u16>,
}

async fn install_app(call: Call, InstallArguments { path, allow_downgrade }: InstallArguments) -> Result<Plan> {
    let file = files::source(&call, &path)?;
    let reading = tokio::task::spawn_blocking(move || Ok((apk::identity(&file)?, file.metadata()?.len(), file)));
    let (identity, length, file) = reading.await.because("Cannot read the APK")?.map_err(|cause: std::io::Error| {
        Error::new(format!(
            "{} is not an APK: {cause}. Give one .apk file; from a bundle, build a universal APK.",
            quoted(&path)
        ))
    })?;
    let apk::Identity { package, version_name, version_code, shared_user } = identity;
    if !pm::is_package_name(&package) {
        bail!("The APK's package, {}, is not a valid name. Build it again.", quoted(&package));
    }
    call.apps().await.check_limits(&package)?;
    let replaces_protected = pm::packages(call.exec()).await?.iter().any(|old| old.name == package && old.is_protected);
    if replaces_protected || shared_user.iter().chain([&package]).any(|name| pm::is_protected(name)) {
        bail!(
            "{package} is protected: it is, or would run as, Termux, Shizuku or a root manager. The owner can install it on the phone."
        );
    }
    let name = version_name.map(|name| format!(" {}", quoted(&name))).unwrap_or_default();
    let title = format!("{package}{name} (code {}, {})", version_code.unwrap_or_default(), size(length));
    Ok(Plan::new(format!("install {title}"), async move {
        pm::install(call.exec(), &package, file, allow_downgrade, call.time_left(), &*call.progress).await?;
        Ok(Reply::text(format!("Installed {title}.")))
    }))
}

async fn uninstall_app(call: Call, OneApp { app }: OneApp) -> Result<Plan> {
    let app = changeable(&call, &app).await?;
    let details = pm::details(call.exec(), &app.package.name).await?;
    // With `--user`, pm would remove it, and no tool could bring it back.
    if details.has_flag("SYSTEM") {
        bail!("{} is part of the system, so it was left. The owner can disable it in Settings.", app.title());
    }
    Ok(Plan::new(format!("uninstall {} and delete its data", app.title()), async move {
        pm::uninstall(call.exec(), &app.package.name).await?;
        let copies = details.other_copies().map(|copies| format!(" {copies}")).unwrap_or_default();
        Ok(Reply::text(format!("Uninstalled {}.{copies}", app.title())))
    }))
}

async fn clear_app_data(call: Call, OneApp { app }: OneApp) -> Result<Plan> {
    let app = changeable(&call, &app).await?;
    Ok(Plan::new(format!("delete all data of {}", app.title()), async move {
        pm::clear(call.exec(), &app.package.name).await?;
        Ok(Reply::text(format!("Cleared the data of {}.", app.title())))
    }))
}

async fn set_app_permission(call: Call, arguments: PermissionArguments) -> Result<Plan> {
    let PermissionArguments { app, permission, granted } = arguments;
    let app = changeable(&call, &app).await?;
    let (package, title) = (app.package.name.clone(), app.title());
    let details = pm::details(call.exec(), &package).await?;
    let known =
        || details.requested.iter().chain(details.runtime.keys().filter(|name| !details.requested.contains(*name)));
    let written = pm::short_permission(permission.trim());
    let short = choose("permission of this app", written, known().map(|name| pm::short_permission(name)))?;
    let permission =
        known().find(|name| pm::short_permission(name) == short).expect("it was chosen from these").clone();
    if granted && (pm::is_protected(&permission) || DEVELOPMENT_PERMISSIONS.contains(&short)) {
        call.also("run_shell", "give the app some of the shell user's rights")
            .because(format_args!("Granting {short} needs the shell toolset"))?;
    }
    if details.fixed.contains(&permission) && !DEVELOPMENT_PERMISSIONS.contains(&short) {
        bail!("{short} was granted at install and cannot be changed. get_app_info lists the runtime permissions.");
    }
    let (verb, state) = if granted { ("grant", "granted") } else { ("revoke", "revoked") };
    let what = format!("{short} for {title}");
    Ok(Plan::new(format!("{verb} {what}"), async move {
        pm::set_permission(call.exec(), &package, &permission, granted).await?;
        // Android ignores some changes without a word.
        match pm::details(call.exec(), &package).await.map(|details| details.is_granted(&permission)) {
            Ok(now) if now == granted => Ok(Reply::text(format!("{what} is {state}."))),
            Ok(_) => bail!("Android did not {verb} {what}: it is no runtime permission here, or a policy fixes it."),
            Err(error) => Ok(Reply::text(format!("Asked Android to {verb} {what}, with no check afterwards. {error}"))),
        }
    }))
}

async fn record_screen(call: Call, RecordArguments { path, seconds }: RecordArguments) -> Result<Plan> {
    call.also("get_screenshot", "record the screen").because("A video needs the screen toolset")?;
    let seconds = seconds.unwrap_or(DEFAULT_SECONDS);
    let (checked, written) = (path.clone(), path.clone());
    call.in_root(move |root| root.check_new(&checked, false)).await?;
    Ok(Plan::new(format!("record the screen for {seconds} s to {}", quoted(&path)), async move {
        let video = call.in_root(move |root| root.draft(&written, false)).await?;
        let stop = call.cancelled.child_token();
        let recording = screenrecord::record(call.exec(), &call.phone.home, seconds, video, &stop);
        let (video, length) = call.screen().while_open(recording, &stop).await?;
        blocking::run(|_| video.commit()).await?;
        Ok(Reply::text(format!("Recorded {seconds} s to {} in the files root ({}).", quoted(&path), size(length))))
    }))
}
