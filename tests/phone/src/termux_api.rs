//! `$PREFIX/libexec/termux-api`.

use std::process::ExitCode;

use serde_json::json;

use crate::{Fault, Phone, Uid, ui};

pub fn main(args: &[String]) -> ExitCode {
    let phone = Phone::current();
    // The app answers only Termux's uid, and the client waits for ever for an answer.
    if Uid::current() != Uid::App {
        phone.hang();
    }
    match args.first().map(String::as_str) {
        Some("BatteryStatus") => battery_status(&phone),
        Some("Clipboard") => clipboard(&phone, args.iter().any(|arg| arg == "set")),
        _ => phone.hang(),
    }
    ExitCode::SUCCESS
}

fn battery_status(phone: &Phone) {
    let battery = phone.state().battery;
    let status = json!({
        "present": true,
        "technology": "Li-ion",
        "health": "GOOD",
        "plugged": if battery.charging { "PLUGGED_AC" } else { "UNPLUGGED" },
        "status": if battery.charging { "CHARGING" } else { "DISCHARGING" },
        "temperature": f64::from(battery.temperature) / 10.0,
        "voltage": battery.millivolts,
        "percentage": battery.level,
        "level": battery.level,
        "scale": 100,
    });
    println!("{status:#}");
}

fn clipboard(phone: &Phone, set: bool) {
    let state = phone.state();
    if set {
        let text = std::io::read_to_string(std::io::stdin()).expect("read stdin");
        if !phone.strikes(&state, Fault::ClipboardWriteLost) {
            phone.change(|state| state.clipboard = text);
        }
    } else if state.api < 29 || state.foreground().0 == ui::TERMUX {
        print!("{}", state.clipboard);
    }
}
