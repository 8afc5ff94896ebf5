//! `getprop`.

use std::collections::BTreeMap;

use super::{Call, Outcome};

/// What an app may not read.
const PROTECTED: [(&str, &str); 3] = [
    ("ro.serialno", "SIM0123456789"),
    ("ro.boot.serialno", "SIM0123456789"),
    ("persist.radio.imei", "490154203237518"),
];

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    let (api, density) = (call.state.api.to_string(), call.state.display.density.to_string());
    let release = release(call.state.api);
    let fingerprint = format!("simulated/phone/phone:{release}/SIM1.240101.001/1:user/release-keys");
    let mut properties = BTreeMap::from([
        ("gsm.operator.alpha", "Example Mobile"),
        ("gsm.sim.state", "LOADED"),
        ("persist.sys.locale", "en-US"),
        ("persist.sys.timezone", "UTC"),
        ("ro.build.characteristics", "nosdcard"),
        ("ro.build.display.id", "SIM1.240101.001"),
        ("ro.build.fingerprint", &fingerprint),
        ("ro.build.id", "SIM1.240101.001"),
        ("ro.build.type", "user"),
        ("ro.build.version.release", release),
        ("ro.build.version.sdk", &api),
        ("ro.build.version.security_patch", "2024-01-05"),
        ("ro.product.brand", "simulated"),
        ("ro.product.cpu.abi", "arm64-v8a"),
        ("ro.product.cpu.abilist", "arm64-v8a,armeabi-v7a,armeabi"),
        ("ro.product.device", "phone"),
        ("ro.product.locale", "en-US"),
        ("ro.product.manufacturer", "Simulated"),
        ("ro.product.model", "Simulated Phone"),
        ("ro.product.name", "phone"),
        ("ro.sf.lcd_density", &density),
        ("sys.boot_completed", "1"),
    ]);
    properties.extend(PROTECTED.into_iter().filter(|_| !call.is_app()));
    properties.extend(call.state.properties.iter().map(|(name, value)| (name.as_str(), value.as_str())));
    match args {
        [] => println!(
            "{}",
            Vec::from_iter(properties.iter().map(|(name, value)| format!("[{name}]: [{value}]"))).join("\n")
        ),
        [name, default @ ..] => println!("{}", properties.get(name).or(default.first()).unwrap_or(&"")),
    }
    Ok(())
}

fn release(api: u32) -> &'static str {
    let releases = ["7.0", "7.1", "8.0.0", "8.1.0", "9", "10", "11", "12", "12", "13", "14", "15", "16", "17"];
    releases[api.clamp(24, 37) as usize - 24]
}
