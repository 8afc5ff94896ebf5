//! The file tools.

mod confinement;
mod heavy;
mod transfer;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::json;

use crate::support::{Daemon, Rig, assert_has, assert_lacks};

fn serve(options: &[&str], files: &[(&str, &[u8])]) -> (Daemon, PathBuf) {
    let rig = Rig::app();
    let root = rig.scratch("root");
    for (path, bytes) in files {
        fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        fs::write(root.join(path), bytes).unwrap();
    }
    (rig.serve(&[&["--enable", "files,files-write", "--files-root", root.to_str().unwrap()], options].concat()), root)
}

fn names(listing: &str) -> Vec<&str> {
    listing.lines().map(|line| line.split("  ").next().unwrap()).collect()
}

#[test]
fn it_lists_a_folder_or_finds_by_glob() {
    let (daemon, _) =
        serve(&[], &[("b.txt", b"12345"), ("src/Main.KT", b""), ("src/ui/View.kt", b""), ("a\nfake.txt", b"")]);
    let list = |arguments| daemon.ok("list_files", arguments);
    assert_eq!(names(&list(json!({}))), ["\"a\\nfake.txt\"", "b.txt", "src/"]);
    assert_has(&list(json!({ "path": "./b.txt" })), "b.txt  5 B  20");
    assert_eq!(names(&list(json!({ "glob": "*.kt" }))), ["src/Main.KT", "src/ui/View.kt"]);
    assert_eq!(names(&list(json!({ "path": "src/", "glob": "ui/*" }))), ["src/ui/View.kt"]);
    assert_has(&list(json!({ "glob": "*.rs" })), "Nothing there");
    assert_has(&daemon.err("list_files", json!({ "glob": "[" })), "Bad glob");
    assert_has(&daemon.err("list_files", json!({ "path": "nope" })), "does not exist");
}

#[test]
fn a_long_listing_comes_in_pages_that_lose_nothing() {
    let (daemon, root) = serve(&[], &[]);
    let all: Vec<String> = (0..1500).map(|number| format!("{number:04}.txt")).collect();
    all.iter().for_each(|name| fs::write(root.join(name), "").unwrap());
    let first = daemon.ok("list_files", json!({}));
    let (first, offset) = first.strip_suffix(".]").unwrap().split_once("[More: pass offset=").unwrap();
    assert_eq!([names(first), names(&daemon.ok("list_files", json!({ "offset": offset })))].concat(), all);
}

#[test]
fn following_the_notes_reads_any_text_whole() {
    let mut random = fastrand::Rng::with_seed(7);
    let lines = (0..40).map(|_| {
        "é字a😀".repeat(random.choice([0, 1, 30, 900, 7000]).unwrap()) + random.choice(["\n", "\r\n"]).unwrap()
    });
    let whole = lines.collect::<String>() + "no line end";
    let (daemon, _) = serve(&[], &[("long.txt", whole.as_bytes())]);
    let (mut read, mut arguments) = (String::new(), json!({ "path": "long.txt" }));
    loop {
        let page = daemon.ok("read_file", arguments);
        let Some((text, note)) = page.split_once("\n[More: pass ") else { break assert!(read + &page == whole) };
        read += text;
        arguments = note
            .trim_end_matches(".]")
            .split(" and ")
            .map(|pair| pair.split_once('=').unwrap())
            .chain([("path", "long.txt")])
            .collect();
    }
}

#[test]
fn it_reads_ranges_marked_encodings_and_pictures() {
    let utf16: Vec<u8> = "\u{feff}一\n二\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let (daemon, root) = serve(
        &[],
        &[
            ("a", b"1\n2\n3\n"),
            ("bom", "\u{feff}一\n二\n".as_bytes()),
            ("utf16", &utf16),
            ("bin", b"\x7fELF\0"),
            ("empty", b""),
        ],
    );
    let read = |arguments| daemon.call("read_file", arguments);
    assert_eq!(
        read(json!({ "path": "a", "start_line": "2", "line_count": 1 })).text,
        "2\n\n[More: pass start_line=3.]"
    );
    assert_eq!(read(json!({ "path": root.join("a"), "start_line": 3 })).text, "3\n");
    assert_has(&read(json!({ "path": "a", "start_line": 9 })).text, "only 3 lines");
    assert_eq!(
        ["bom", "utf16", "empty"].map(|path| read(json!({ "path": path })).text),
        ["一\n二\n", "一\n二\n", "[The file is empty.]"]
    );
    assert_has(&read(json!({ "path": "bin" })).text, "neither text nor");

    image::RgbImage::new(2400, 60).save(root.join("wide.png")).unwrap();
    let picture = read(json!({ "path": "wide.png" }));
    assert_eq!(picture.text, "A picture of 2400x60.");
    assert!(image::load_from_memory(&picture.media[0].1).unwrap().width() <= 2000);
}

#[test]
fn it_searches_in_order_and_skips_binaries() {
    let long = format!("{}needle{}", "x".repeat(5000), "y".repeat(5000));
    let files: [(&str, &[u8]); 5] = [
        ("b.kt", b"x\r\nval Needle\r\n"),
        ("a/z.txt", b"needle(\n"),
        ("bin", b"\0needle"),
        (".git/x", b"needle"),
        ("long", long.as_bytes()),
    ];
    let (daemon, _) = serve(&[], &files);
    let search = |arguments| daemon.ok("search_files", arguments);
    let all = search(json!({ "pattern": "needle" }));
    assert!(all.starts_with("a/z.txt:1: needle(\nb.kt:2: val Needle\nlong:1: …xxx") && all.len() < 500, "{all}");
    assert_eq!(search(json!({ "pattern": "Needle$", "match_case": true })), "b.kt:2: val Needle");
    assert_eq!(search(json!({ "pattern": "needle(", "literal": true })), "a/z.txt:1: needle(");
    assert_eq!(search(json!({ "pattern": "needle", "glob": "*.rs" })), "No match.");
    assert_has(&search(json!({ "pattern": "needle", "limit": 1 })), "a/z.txt:1: needle(\n[More matches.");
    assert_has(&daemon.err("search_files", json!({ "pattern": "needle(" })), "Bad pattern");
}

#[test]
fn it_outlines_source_and_is_not_fooled_by_comments_or_strings() {
    for (name, source, expected) in [
        (
            "a.kt",
            "import a.B\r\n/* fun no() */\r\ndata class C(val x: Int) {\r\n  suspend fun go() {}\r\n}",
            "Kotlin, 5 lines\nImports (1):\n 1: import a.B\nDefinitions (2):\n 3: data class C(val x: Int)\n 4: suspend fun go() {}",
        ),
        (
            "A.java",
            "import a.B;\npublic class A {\n  static List<B> go(int x) throws E {\n    if (x) {\n    } else if (y) {\n    return new B() {",
            "Java, 6 lines\nImports (1):\n 1: import a.B\nDefinitions (2):\n 2: public class A\n 3: static List<B> go(int x) throws E",
        ),
        (
            "a.py",
            "from a import (\n  b)\n'''\ndef no():\n'''\nasync def go():\n  pass\n",
            "Python, 7 lines\nImports (1):\n 1: from a import ( b)\nDefinitions (1):\n 6: async def go()",
        ),
        (
            "a.rs",
            "use a::{b,\n c};\n// fn no()\npub(crate) async fn go() {\nimpl<T> A for T {",
            "Rust, 5 lines\nImports (1):\n 1: use a::{b, c}\nDefinitions (2):\n 4: pub(crate) async fn go()\n 5: impl<T> A for T",
        ),
        (
            "a.ts",
            "import {\n a } from 'http://b';\nexport const go = async (x) => {\nclass A {\n  run(x): void {\n  if (x) {",
            "JavaScript or TypeScript, 6 lines\nImports (1):\n 1: import { a } from 'http://b'\nDefinitions (3):\n 3: export const go = async (x) =>\n 4: class A\n 5: run(x): void",
        ),
        (
            "a.go",
            "import (\n\t\"fmt\"\n)\nfunc main() {",
            "Go, 4 lines\nImports (1):\n 1: import ( \"fmt\" )\nDefinitions (1):\n 4: func main()",
        ),
        (
            "a.C",
            "#include <a.h>\nint *go(int x)\n{\nint no(void);",
            "C or C++, 4 lines\nImports (1):\n 1: #include <a.h>\nDefinitions (1):\n 2: int *go(int x)",
        ),
        (
            "a.dart",
            "import 'a.dart';\nWidget build(C c) => x;",
            "Dart, 2 lines\nImports (1):\n 1: import 'a.dart'\nDefinitions (1):\n 2: Widget build(C c) =>",
        ),
        (
            "a.swift",
            "import A\nprivate func go() {",
            "Swift, 2 lines\nImports (1):\n 1: import A\nDefinitions (1):\n 2: private func go()",
        ),
        ("a.sh", ". lib.sh\n# no()\ngo() {", "Shell, 3 lines\nImports (1):\n 1: . lib.sh\nDefinitions (1):\n 3: go()"),
        ("a.txt", "a\nb\n", "2 lines. Its extension is of no language known here; use read_file."),
    ] {
        assert_eq!(serve(&[], &[(name, source.as_bytes())]).0.ok("analyze_code", json!({ "path": name })), expected);
    }
}

#[test]
fn a_write_replaces_only_when_told_to_and_leaves_nothing_else() {
    let (daemon, root) = serve(&[], &[]);
    let file = root.join("new/folder/一.sh");
    daemon.ok("write_file", json!({ "path": "new/folder/一.sh", "content": "one\r\n" }));
    assert_has(&daemon.err("write_file", json!({ "path": "new/folder/一.sh", "content": "two" })), "replace=true");
    assert_eq!(fs::read_to_string(&file).unwrap(), "one\r\n");

    fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
    daemon.ok("write_file", json!({ "path": "new/folder/一.sh", "content": "", "replace": "true" }));
    assert_eq!((file.metadata().unwrap().len(), file.metadata().unwrap().permissions().mode() & 0o777), (0, 0o750));
    for path in ["new", "", "other/", "new/folder/一.sh/x"] {
        daemon.err("write_file", json!({ "path": path, "content": "x", "replace": true }));
    }
    assert_eq!(
        names(&daemon.ok("list_files", json!({ "recursive": true }))),
        ["new/", "new/folder/", "new/folder/一.sh"]
    );
}

#[test]
fn a_delete_is_recursive_only_when_told_to() {
    let (daemon, root) = serve(&[], &[("a/b/c", b""), ("keep/d", b"")]);
    std::os::unix::fs::symlink("keep", root.join("link")).unwrap();
    assert_has(&daemon.err("delete_file", json!({ "path": "a" })), "recursive=true");
    for path in ["", ".", "/", "a/..", root.to_str().unwrap()] {
        assert_has(&daemon.err("delete_file", json!({ "path": path, "recursive": true })), "root itself");
    }
    for path in ["a", "link/"] {
        daemon.ok("delete_file", json!({ "path": path, "recursive": true }));
    }
    assert_eq!(names(&daemon.ok("list_files", json!({ "recursive": true }))), ["keep/", "keep/d"]);
}

#[test]
fn no_other_file_than_the_one_named_is_deleted() {
    let (daemon, root) = serve(&[], &[("a", b""), ("a ", b"")]);
    daemon.ok("delete_file", json!({ "path": "a " }));
    let elsewhere = daemon.rig.scratch("elsewhere");
    let refused = daemon.rig.run(&["call", "delete_file", "path=a", "--files-root", elsewhere.to_str().unwrap()]);
    assert_has(&refused.err(), "The running daemon's files root is");
    assert!(root.join("a").exists() && !root.join("a ").exists());
}

#[test]
fn a_dry_run_checks_and_changes_nothing() {
    let (daemon, _) = serve(&["--dry-run"], &[("a", b"")]);
    assert_has(&daemon.ok("write_file", json!({ "path": "new/b", "content": "x" })), "nothing was done");
    assert_has(&daemon.ok("delete_file", json!({ "path": "a" })), "Would delete \"a\"");
    assert_lacks(&daemon.err("write_file", json!({ "path": "a", "content": "x" })), "Would");
    assert_eq!(names(&daemon.ok("list_files", json!({}))), ["a"]);
}
