//! Installing an app that comes in splits.

use std::fs;

use serde_json::json;
use simulated_phone::apk::{self, Encoding, Extra, Manifest};
use simulated_phone::{Answer, End};

use super::{APP, serve};
use crate::support::{Daemon, assert_has};

const CONFIGURATIONS: [&str; 9] = ["arm64_v8a", "armeabi_v7a", "x86_64", "hdpi", "xxhdpi", "xxxhdpi", "en", "zh", "fr"];
const FITTING: [&str; 4] = ["base", "split_config.arm64_v8a", "split_config.en", "split_config.xxhdpi"];

fn built(extras: &[Extra]) -> Vec<u8> {
    apk::build_with(&APP, extras, Encoding::default())
}

/// The files' names say nothing of what they are.
fn all(folder: &str) -> Vec<(String, Vec<u8>)> {
    let splits = CONFIGURATIONS.iter().map(|name| built(&[Extra::Split(&format!("config.{name}"))]));
    splits.chain([built(&[])]).zip(0..).map(|(bytes, index)| (format!("{folder}{index}.apk"), bytes)).collect()
}

fn put(daemon: &Daemon, files: &[(String, Vec<u8>)]) {
    daemon.rig.scratch("root/app");
    files.iter().for_each(|(name, bytes)| fs::write(daemon.rig.scratch("root").join(name), bytes).unwrap());
}

fn installed(daemon: &Daemon) -> Vec<String> {
    let files = fs::read_dir(daemon.phone.apk_path(APP.package).parent().unwrap()).into_iter().flatten();
    let mut names = Vec::from_iter(files.map(|it| it.unwrap().path().file_stem().unwrap().display().to_string()));
    names.sort();
    names
}

#[test]
fn the_splits_that_fit_are_taken_from_a_folder_a_list_or_an_archive() {
    let daemon = serve(&[]);
    put(&daemon, &all("app/"));
    assert_has(&daemon.ok("install_app", json!({ "path": "app" })), "Left out: 6 ");
    assert_eq!(installed(&daemon), FITTING);
    daemon.ok("install_app", json!({ "path": "app/1.apk", "splits": ["app/9.apk", "app/3.apk"] }));
    assert_eq!(installed(&daemon), ["base", "split_config.armeabi_v7a", "split_config.hdpi"]);

    let variant = |level| (format!("splits/base-master_{level}.apk"), built(&[Extra::MinSdk(level)]));
    let others = [variant(29), variant(99), ("standalones/x.apk".into(), built(&[])), ("toc.pb".into(), vec![1])];
    put(&daemon, &[("a.apks".into(), apk::zip(&[all("splits/"), others.into()].concat(), false))]);
    daemon.ok("install_app", json!({ "path": "a.apks" }));
    assert_eq!(installed(&daemon), FITTING);
    assert_eq!(fs::read(daemon.phone.apk_path(APP.package)).unwrap(), variant(29).1);

    let properties = [("persist.sys.locale", "zh-Hans-CN"), ("ro.product.cpu.abilist", "x86_64,arm64-v8a")];
    daemon.phone.change(|state| state.properties.extend(properties.map(|(name, value)| (name.into(), value.into()))));
    let more = vec![("Android/obb/a/main.obb".into(), vec![1]), ("map.apk".into(), built(&[Extra::Split("map")]))];
    put(&daemon, &[("a.xapk".into(), apk::zip(&[all(""), more].concat(), true))]);
    assert_has(&daemon.ok("install_app", json!({ "path": "a.xapk" })), "OBB files were not copied");
    assert_eq!(
        installed(&daemon),
        ["base", "split_config.x86_64", "split_config.xxhdpi", "split_config.zh", "split_map"]
    );
}

#[test]
fn what_is_no_whole_app_for_this_phone_installs_nothing() {
    let daemon = serve(&[]);
    put(&daemon, &all("app/"));
    let other = apk::build(&Manifest { package: "com.termux", ..APP });
    put(&daemon, &[("other.apk".into(), other), ("twin.apk".into(), built(&[]))]);
    let cases = [
        ("app/0.apk", "app/3.apk", "base APK is missing"),
        ("app/9.apk", "app/2.apk", "its code is for x86_64"),
        ("app", "other.apk", "no splits of one app"),
        ("app", "twin.apk", "each a base APK"),
    ];
    for (path, splits, said) in cases {
        assert_has(&daemon.err("install_app", json!({ "path": path, "splits": splits })), said);
    }
    let full = Answer::stderr("Error: failed to write; No space left on device").then(End::Exit(1));
    daemon.phone.answer("pm install-write 2.apk", full);
    assert_has(&daemon.err("install_app", json!({ "path": "app" })), "No space left");
    assert_eq!((installed(&daemon).len(), daemon.phone.open_install_sessions()), (0, 0));
}
