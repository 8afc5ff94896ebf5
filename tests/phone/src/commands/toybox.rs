//! The toybox commands whose answers depend on the phone.

use super::{Call, Outcome, fail};
use crate::Uid;

pub(super) fn id(call: &Call, args: &[&str]) -> Outcome {
    let (name, groups, domain) = match call.uid {
        Uid::App => ("u0_a234", ",3003(inet),9997(everybody)", "untrusted_app_27"),
        Uid::Shell => ("shell", ",1004(input),1007(log),1011(adb),1015(sdcard_rw),3003(inet),3009(readproc)", "shell"),
        Uid::Root => ("root", "", "su"),
    };
    let user = format!("{}({name})", call.uid.number());
    match args {
        ["-u" | "-g"] => println!("{}", call.uid.number()),
        ["-un" | "-nu"] => println!("{name}"),
        [] => println!("uid={user} gid={user} groups={user}{groups} context=u:r:{domain}:s0"),
        _ => return fail(1, format!("id: Unknown option '{}'", args[0].trim_start_matches('-'))),
    }
    Ok(())
}

/// An app sees only its own processes.
fn visible(call: &Call) -> impl Iterator<Item = (&String, &u32)> {
    call.state.processes.iter().filter(|(name, _)| !call.is_app() || *name == crate::ui::TERMUX)
}

pub(super) fn pidof(call: &Call, names: &[&str]) -> Outcome {
    let named = visible(call).filter(|(name, _)| names.contains(&name.as_str()));
    let pids: Vec<String> = named.map(|(_, pid)| pid.to_string()).collect();
    if pids.is_empty() {
        return fail(1, "");
    }
    println!("{}", pids.join(" "));
    Ok(())
}

pub(super) fn ps(call: &Call, args: &[&str]) -> Outcome {
    let columns = super::value_of(args, "-o").unwrap_or("USER,PID,PPID,VSZ,RSS,WCHAN,ADDR,S,NAME").to_uppercase();
    let print = |cell: &dyn Fn(&str) -> String| {
        let cells: Vec<String> = columns.split(',').map(|column| format!("{:<8}", cell(column))).collect();
        println!("{}", cells.join(" ").trim_end());
    };
    print(&str::to_owned);
    for (name, pid) in visible(call) {
        print(&|column| match column {
            "PID" => pid.to_string(),
            "NAME" | "ARGS" | "CMDLINE" => name.clone(),
            "UID" => call.phone.uid_of(name).to_string(),
            "S" => "S".into(),
            _ => "0".into(),
        });
    }
    Ok(())
}
