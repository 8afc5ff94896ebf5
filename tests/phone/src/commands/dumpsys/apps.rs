//! The services that describe one app, and the record of crashes.

use crate::Crash;
use crate::commands::Call;
use crate::crash::Report;
use crate::log::local_time;

/// Java's formats use the digits of the phone's language.
fn localised(call: &Call, text: &str) -> String {
    let zero = match call.state.properties.get("persist.sys.locale").map(String::as_str) {
        Some("ar-EG") => 0x660,
        Some("fa-IR") => 0x6f0,
        _ => return text.into(),
    };
    text.chars().map(|its| its.to_digit(10).and_then(|digit| char::from_u32(zero + digit)).unwrap_or(its)).collect()
}

pub(super) fn package(call: &Call, args: &[&str]) -> String {
    let name = args.last().unwrap_or(&"");
    let (own, copy) = (call.phone.packages().get().remove(*name), call.phone.work_profile().get().remove(*name));
    let (has_own, has_copy) = (own.is_some(), copy.is_some());
    let Some(package) = own.or(copy) else {
        return format!("Dexopt state:\n  Unable to find package: {name}\n");
    };
    let [installed, updated] = ["2024-02-01 09:00:00", "2024-03-01 10:00:02"].map(|time| localised(call, time));
    let lines = |line: &dyn Fn((&String, &bool)) -> String| String::from_iter(package.permissions.iter().map(line));
    format!(
        "Packages:
  Package [{name}] (d41c7e2):
    {}={}
    codePath=/data/app/{name}-1
    primaryCpuAbi=arm64-v8a
    versionCode={} minSdk=26 targetSdk=34
    versionName={}
    splits=[base]
    flags=[ {} HAS_CODE ALLOW_CLEAR_USER_DATA ]
    timeStamp=2024-03-01 10:00:00
    lastUpdateTime={updated}
    requested permissions:
      android.permission.INTERNET
{}    install permissions:
      android.permission.INTERNET: granted=true
    User 0: ceDataInode=4211 installed={has_own} hidden=false suspended=false stopped={} notLaunched=false enabled=0
      firstInstallTime={installed}
org.apache.http.legacy overlay paths:
          /product/overlay/Legacy.apk
      runtime permissions:
{}    User 10: ceDataInode=0 installed={has_copy} hidden=false suspended=false stopped=true notLaunched=true enabled=0
",
        if call.state.api >= 34 { "appId" } else { "userId" },
        package.uid,
        package.version_code,
        package.version_name,
        if package.system { "SYSTEM" } else { "DEBUGGABLE" },
        lines(&|(permission, _)| format!("      {permission}\n")),
        !call.state.processes.contains_key(*name),
        lines(&|(permission, granted)| format!("        {permission}: granted={granted}, flags=[ USER_SET]\n")),
    )
}

/// The report on the process that the first operand names, or Android's line for one that is not running.
fn of_process(call: &Call, args: &[&str], report: impl Fn(&str, u32) -> String) -> String {
    let name = args.iter().find(|arg| !arg.starts_with('-')).unwrap_or(&"");
    call.state.processes.get(*name).map_or(format!("No process found for: {name}\n"), |pid| report(name, *pid))
}

pub(super) fn memory(call: &Call, args: &[&str]) -> String {
    let total = match call.state.api {
        30.. => "TOTAL PSS:    84210            TOTAL RSS:   171904       TOTAL SWAP PSS:        0",
        _ => "    TOTAL:    84210       TOTAL SWAP PSS:        0",
    };
    const HEADING: &str = "Applications Memory Usage (in Kilobytes):\nUptime: 8640000 Realtime: 8640000\n";
    if args.is_empty() {
        return format!("{HEADING}\nTotal RAM: 7,801,532K (status normal)\n");
    }
    of_process(call, args, |name, pid| {
        let table = format!(
            "                   Pss  Private  Private  SwapPss
                 Total    Dirty    Clean    Dirty
                ------   ------   ------   ------
  Native Heap    24100    24000        0        0
  Dalvik Heap    12400    12288        0        0
        TOTAL    84210    52100    24110        0

 App Summary
                       Pss(KB)
                        ------
           Java Heap:    12288
         Native Heap:    24000
                Code:    22000
               Stack:      922
            Graphics:    12000
       Private Other:     5000
              System:     8000

           {total}

 Objects
               Views:       24         ViewRootImpl:        1
         AppContexts:        5           Activities:        1
"
        );
        format!("{HEADING}\n** MEMINFO in pid {pid} [{name}] **\n{}", localised(call, &table))
    })
}

pub(super) fn graphics(call: &Call, args: &[&str]) -> String {
    of_process(call, args, |name, pid| {
        format!(
            "Applications Graphics Acceleration Info:
Uptime: 8640000 Realtime: 8640000

** Graphics info for pid {pid} [{name}] **

Stats since: 8600000000000ns
Total frames rendered: 400
Janky frames: 18 (4.50%)
Janky frames (legacy): 52 (13.00%)
50th percentile: 7ms
90th percentile: 14ms
95th percentile: 19ms
99th percentile: 42ms
Number Missed Vsync: 3
"
        )
    })
}

/// An entry is listed when every operand is its tag or a part of its date.
pub(super) fn drop_box(call: &Call, args: &[&str]) -> String {
    let reports: Vec<Report> = call.phone.journal("dropbox");
    let (options, terms): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| arg.starts_with('-'));
    let searching = if terms.is_empty() { String::new() } else { format!("Searching for: {}\n", terms.join(" ")) };
    let entries = reports.iter().filter_map(|Report { at_us, tag, text, .. }| {
        let date = localised(call, &local_time(*at_us, "%F %T"));
        let heading = format!("{date} {tag} (text, {} bytes)", text.len());
        terms.iter().all(|term| term == tag || date.contains(term)).then(|| match options[..] {
            ["--print" | "-p", ..] => format!("{}\n{heading}\n{text}\n", "=".repeat(40)),
            _ => format!("{heading}\n    {:.70} ...\n", text.replace('\n', "/")),
        })
    });
    let entries = Some(String::from_iter(entries)).filter(|entries| !entries.is_empty());
    let entries = entries.as_deref().unwrap_or("(No entries found.)\n");
    format!("Drop box contents: {} entries\nMax entries: 1000\n{searching}\n{entries}", reports.len())
}

pub(super) fn exit_info(call: &Call, only: Option<&str>) -> String {
    let reports: Vec<Report> = call.phone.journal("dropbox");
    let ended = |report: &&Report| call.state.processes.get(&report.package) != Some(&report.pid);
    let exits = reports.iter().rev().filter(ended).filter(|report| only.is_none_or(|only| only == report.package));
    let exits = exits.enumerate().map(|(index, Report { at_us, crash, package, pid, .. })| {
        let (reason, status) = match crash {
            Crash::Java => ("4 (APP CRASH(EXCEPTION))", 0),
            Crash::Native => ("5 (APP CRASH(NATIVE))", 11),
            Crash::Anr => ("6 (ANR)", 0),
        };
        let (time, uid) = (local_time(*at_us, "%F %T%.3f"), call.phone.uid_of(package));
        format!(
            "        ApplicationExitInfo #{index}:\n          timestamp={time} pid={pid} realUid={uid} packageUid={uid} \
             definingUid={uid} user=0\n          process={package} reason={reason} subreason=0 (UNKNOWN) status={status}\n"
        )
    });
    format!("ACTIVITY MANAGER PROCESS EXIT INFO (dumpsys activity exit-info)\n{}", String::from_iter(exits))
}
