//! Android's `am`, and Termux's own.

use super::intent::Intent;
use super::{Call, Outcome, exception, fail, value_of};
use crate::{Fault, Screen};

pub(super) fn run(call: &Call, args: &[&str]) -> Outcome {
    match args {
        [command, ..] if call.is_app() => {
            let denial =
                format!("Permission Denial: package=com.android.shell does not belong to uid={}", call.uid.number());
            return exception(command, &format!("SecurityException: {denial}"));
        }
        ["start" | "start-activity", rest @ ..] => return start(call, rest, 0),
        ["force-stop", .., package] => call.phone.change(|state| state.stop(package)),
        ["display", "move-stack", task, display] => return move_task(call, task, display),
        ["get-current-user"] => println!("0"),
        _ => return fail(255, format!("Unknown command: {}", args.first().unwrap_or(&""))),
    }
    Ok(())
}

pub(super) fn termux(call: &Call, args: &[&str]) -> Outcome {
    match args {
        ["start", rest @ ..] => start(call, rest, 1),
        ["startservice", rest @ ..] => {
            println!("Starting service: {}", Intent::parse(rest));
            Ok(())
        }
        _ => fail(1, format!("Error: unknown command '{}'", args.first().unwrap_or(&""))),
    }
}

fn move_task(call: &Call, task: &str, display: &str) -> Outcome {
    let package = call.state.processes.keys().find(|package| call.state.task_of(package).to_string() == task);
    let Some((package, display)) = package.zip(find_display(call, display)) else {
        return exception("display", "IllegalArgumentException: moveRootTaskToDisplay: Unknown task or display");
    };
    call.phone.change(|state| state.move_task(package, display));
    Ok(())
}

fn find_display(call: &Call, id: &str) -> Option<u32> {
    id.parse().ok().filter(|id| *id == 0 || call.state.hidden.iter().any(|hidden| hidden.id == *id))
}

fn start(call: &Call, args: &[&str], error_code: u8) -> Outcome {
    let Call { phone, state, .. } = call;
    let (intent, waits) = (Intent::parse(args), args.contains(&"-W"));
    let report = |message: &str| if waits { println!("{message}") } else { eprintln!("{message}") };
    println!("Starting: {intent}");

    // Launcher activities lack the DEFAULT category, so only their component starts them.
    let implicit_launch = intent.component.is_none() && intent.action == Some("android.intent.action.MAIN");
    let Some((package, class)) = super::clock::handlers(phone, args)
        .unwrap_or_else(|| intent.resolve(phone))
        .into_iter()
        .next()
        .filter(|_| !implicit_launch)
    else {
        report(&match intent.component {
            Some(component) => format!("Error type 3\nError: Activity class {{{component}}} does not exist."),
            None => format!("Error: Activity not started, unable to resolve {intent}"),
        });
        return fail(error_code, "");
    };
    if call.is_app() && call.strikes(Fault::BackgroundLaunchBlocked) {
        return Ok(());
    }
    let asked = value_of(args, "--display").unwrap_or("0");
    let Some(display) = find_display(call, asked).filter(|id| *id == 0 || !call.strikes(Fault::AppRefusesDisplay))
    else {
        let denial = format!("Permission Denial: starting {intent} from null with launchDisplayId={asked}");
        return exception("start", &format!("SecurityException: {denial}"));
    };
    if intent.action.is_some_and(|action| crate::CLOCK_ACTIONS.contains(&action)) {
        return super::clock::handle(call, &package, args);
    }
    if args.contains(&"-S") {
        phone.change(|state| state.stop(&package));
    }
    let running = phone.state().processes.contains_key(&package);
    let in_front = running && state.seen_on(display).foreground().0 == package && intent.data.is_none();
    let screen = match (Screen::main(&package), intent.data) {
        (Screen::App { package, .. }, Some(link)) => Screen::App { package, text: link.into() },
        (screen, _) => screen,
    };
    phone.on(display).show(screen);
    if call.strikes(Fault::CrashesOnLaunch) {
        phone.crash(&package, crate::Crash::Java);
    }

    if in_front {
        report("Warning: Activity not started, intent has been delivered to currently running top-most instance.");
    }
    if waits {
        let (kind, ms) = match (in_front, running) {
            (true, _) => ("UNKNOWN (0)", 0),
            (false, true) => ("HOT", 64),
            (false, false) => ("COLD", 412),
        };
        let kind = if state.api >= 29 { format!("LaunchState: {kind}\n") } else { String::new() };
        println!("Status: ok\n{kind}Activity: {package}/{class}\nTotalTime: {ms}\nWaitTime: {}\nComplete", ms + 5);
    }
    Ok(())
}
