//! `wm` and `cmd statusbar`.

use super::{Call, Outcome, fail};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    if call.is_app() {
        return fail(20, "cmd: Can't find service: window");
    }
    let (phone, display) = (&call.phone, &call.state.display);
    match args {
        ["size"] => {
            println!("Physical size: {}x{}", display.width, display.height);
            display.override_size.inspect(|(width, height)| println!("Override size: {width}x{height}"));
        }
        ["density"] => {
            println!("Physical density: {}", display.density);
            display.override_density.inspect(|density| println!("Override density: {density}"));
        }
        ["size", size] => {
            let size = size.split_once('x').and_then(|(width, height)| width.parse().ok().zip(height.parse().ok()));
            phone.change(|state| state.display.override_size = size);
        }
        ["density", density] => phone.change(|state| state.display.override_density = density.parse().ok()),
        ["dismiss-keyguard"] => phone.change(|state| state.ui.dismiss_lock()),
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

pub(super) fn status_bar(call: &Call, args: &[&str]) -> Outcome {
    let open = match args {
        ["expand-notifications" | "expand-settings"] => true,
        ["collapse"] => false,
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    };
    call.phone.change(|state| state.ui.shade_open = open && !state.ui.locked);
    Ok(())
}
