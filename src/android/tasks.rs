//! Tasks, which are stacks of activities, and the displays that they are on.

use super::{dumpsys, refusal};
use crate::error::Result;
use crate::exec::{Command, Exec};

/// Puts a task on top of another display.
pub async fn move_to(exec: &Exec, task: u32, display: u32) -> Result<()> {
    let command = Command::system("am").args(["display", "move-stack"]).args([task, display]);
    refusal::silent("move it to the other display", &exec.run(command).await?)
}

/// The package that started an app's top activity on the main display.
pub async fn starter_on_main(exec: &Exec, package: &str) -> Option<String> {
    starter_in(&dumpsys::run(exec, "activity", &["activities"]).await.ok()?, package).map(str::to_owned)
}

/// As `ActivityRecord.dumpActivity` and `ActivityRecord.dump` print it.
fn starter_in<'a>(dump: &'a str, package: &str) -> Option<&'a str> {
    let display = dump.split("\nDisplay #").skip(1).find(|display| display.starts_with("0 "))?;
    let is_its = |record: &&str| record.lines().next().is_some_and(|line| line.contains(&format!(" {package}/")));
    let record = display.split("* Hist ").skip(1).find(is_its)?;
    record.split_once(" launchedFromPackage=")?.1.split_whitespace().next()
}

#[cfg(test)]
mod tests {
    use super::starter_in;

    #[test]
    fn the_starter_is_that_of_the_apps_top_activity_on_the_main_display() {
        let record = |app, starter| {
            format!(
                "  * Hist  #1: ActivityRecord{{1 u0 {app}/.A t2}}\n  launchedFromUid=1 launchedFromPackage={starter} u\n"
            )
        };
        let (hidden, main) =
            (record("a.b", "hidden"), [record("x.a.b", "x"), record("a.b", "top"), record("a.b", "low")]);
        let dump =
            format!("ACTIVITIES\nDisplay #20 (activities):\n{hidden}Display #0 (activities):\n{}", main.concat());
        assert_eq!((starter_in(&dump, "a.b"), starter_in(&dump, "c.d")), (Some("top"), None));
    }
}
