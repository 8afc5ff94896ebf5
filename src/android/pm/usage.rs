//! `dumpsys meminfo` and `dumpsys gfxinfo`: what a running app's main process uses, and how smoothly it draws.

use crate::android::dumpsys;
use crate::error::{Error, Result};
use crate::exec::Exec;
use crate::text::with_ascii_digits;

/// Proportional set sizes, in KiB.
#[derive(Debug)]
pub struct Memory {
    pub pid: u64,
    pub total: u64,
    pub parts: Vec<(&'static str, u64)>,
}

#[derive(Debug)]
pub struct Frames {
    pub total: u64,
    pub janky: u64,
    /// Each percentile, and its frame time in milliseconds.
    pub times: Vec<(u8, u64)>,
}

/// `None` if the app is not running.
pub async fn memory(exec: &Exec, package: &str) -> Result<Option<Memory>> {
    of_process(exec, "meminfo", package, |dump| {
        let part = |name| Some((name, number_after(dump, &format!("{name}:"))?));
        let parts = ["Java Heap", "Native Heap", "Code", "Graphics"].into_iter().filter_map(part).collect();
        Some(Memory { pid: number_after(dump, "** MEMINFO in pid ")?, total: number_after(dump, "TOTAL ")?, parts })
    })
    .await
}

/// `None` if the app is not running. The process's figures come before each window's.
pub async fn frames(exec: &Exec, package: &str) -> Result<Option<Frames>> {
    of_process(exec, "gfxinfo", package, |dump| {
        let time = |percentile| Some((percentile, number_after(dump, &format!("{percentile}th percentile:"))?));
        let times = [50, 90, 95, 99].into_iter().filter_map(time).collect();
        let total = number_after(dump, "Total frames rendered:")?;
        Some(Frames { total, janky: number_after(dump, "Janky frames:")?, times })
    })
    .await
}

async fn of_process<T>(exec: &Exec, service: &str, package: &str, parse: fn(&str) -> Option<T>) -> Result<Option<T>> {
    let dump = dumpsys::run(exec, service, &[package]).await?;
    if dump.contains("No process found") {
        return Ok(None);
    }
    parse(&with_ascii_digits(&dump)).map(Some).ok_or_else(|| Error::new(format!("dumpsys {service} gave no figures.")))
}

/// The number that follows `label` on the first line that starts with it.
fn number_after(dump: &str, label: &str) -> Option<u64> {
    let rest = dump.lines().find_map(|line| line.trim_start().strip_prefix(label))?;
    rest.trim_start().split(|character: char| !character.is_ascii_digit()).next()?.parse().ok()
}
