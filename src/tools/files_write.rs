//! Changing files under the files root.

use std::io::Write;

use schemars::JsonSchema;
use serde::Deserialize;

use super::{Call, Plan, Reply, Tool, Toolset};
use crate::error::{Because, Result};
use crate::text::{quoted, size};

pub const TOOLSET: Toolset = Toolset { name: "files-write", on_by_default: false, tools };

fn tools() -> Vec<Tool> {
    vec![
        Tool::changes(
            "write_file",
            "Writes a text file under the files root, whole or not at all, making its folders. An existing file is kept unless replace is true.",
            write_file,
        )
        .destructive(),
        Tool::changes("delete_file", "Deletes a file or an empty folder under the files root; a full folder only if recursive is true.", delete_file)
            .destructive(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct WriteArgs {
    path: String,
    content: String,
    #[serde(default)]
    replace: bool,
}

async fn write_file(call: Call, WriteArgs { path, content, replace }: WriteArgs) -> Result<Plan> {
    let what = format!("{} to {}", size(content.len() as u64), quoted(&path));
    let checked = path.clone();
    let replaces = call.in_root(move |root| root.check_new(&checked, replace)).await?;
    Ok(Plan::new(format!("write {what}{}", if replaces { ", replacing it" } else { "" }), async move {
        call.in_root(move |root| {
            let mut draft = root.draft(&path, replace)?;
            draft.write_all(content.as_bytes()).because("Nothing was written")?;
            draft.commit()
        })
        .await?;
        Ok(Reply::text(format!("Wrote {what}.")))
    }))
}

#[derive(Deserialize, JsonSchema)]
struct DeleteArgs {
    path: String,
    #[serde(default)]
    recursive: bool,
}

async fn delete_file(call: Call, DeleteArgs { path, recursive }: DeleteArgs) -> Result<Plan> {
    let checked = path.clone();
    let is_folder = call.in_root(move |root| root.check_delete(&checked, recursive)).await?;
    let what = format!("{}{}", quoted(&path), if is_folder && recursive { " and all that it holds" } else { "" });
    Ok(Plan::new(format!("delete {what}"), async move {
        call.in_root(move |root| root.delete(&path, recursive)).await?;
        Ok(Reply::text(format!("Deleted {what}.")))
    }))
}
