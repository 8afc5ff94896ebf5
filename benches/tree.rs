//! CPU time and memory to parse a dump and write its outline, at three sizes: `cargo bench --bench tree`.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use android_mcpd::screen::{Options, Rect, Screen, Tree};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(LIVE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Unlike the wall clock, it stands still while other programs run.
fn cpu_time() -> Duration {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the pointer is to a live timespec.
    unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// A start tag with every attribute that uiautomator writes.
fn node(class: &str, id: &str, text: &str, bounds: Rect) -> String {
    let (scrolls, toggles) = (class == "GridView", class == "Switch");
    let clicks = toggles || class == "LinearLayout";
    format!(
        "<node index=\"0\" text=\"{text}\" resource-id=\"com.example:id/{id}\" class=\"android.widget.{class}\" \
         package=\"com.example\" content-desc=\"\" checkable=\"{toggles}\" checked=\"false\" clickable=\"{clicks}\" \
         enabled=\"true\" focusable=\"{clicks}\" focused=\"false\" scrollable=\"{scrolls}\" long-clickable=\"false\" \
         password=\"false\" selected=\"false\" bounds=\"{bounds}\">"
    )
}

/// A grid of cells of five nodes each, all of them on the screen, so that none is skipped.
fn dump(nodes: i32) -> String {
    let cells = nodes / 5;
    let columns = cells.isqrt() / 2;
    let (width, height) = (1080 / columns, 2400 / (cells / columns + 1));
    let mut xml = format!("<hierarchy rotation=\"0\">{}", node("GridView", "grid", "", Rect::new(0, 0, 1080, 2400)));
    for cell in 0..cells {
        let (left, top) = (cell % columns * width, cell / columns * height);
        let part = |from, to| Rect::new(left + width * from / 4, top, left + width * to / 4, top + height);
        xml += &node("LinearLayout", "row", "", part(0, 4));
        for leaf in [
            node("ImageView", "icon", "", part(0, 1)),
            node("TextView", "title", &format!("Setting {cell}"), part(1, 2)),
            node("TextView", "summary", "What it does &amp; why", part(2, 3)),
            node("Switch", "toggle", "", part(3, 4)),
        ] {
            xml += &leaf.replace('>', " />");
        }
        xml += "</node>";
    }
    xml + "</node></hierarchy>"
}

/// A clickable card with ten bytes of text for each of its links.
fn card_of_links(nodes: i32) -> String {
    let card = node("LinearLayout", "card", &"some words".repeat(nodes as usize), Rect::new(0, 0, 1080, 2400));
    format!("<hierarchy>{card}{}</node></hierarchy>", buttons(nodes, "link"))
}

/// One row of a list, with two named buttons and then blank ones.
fn row_of_buttons(nodes: i32) -> String {
    let whole = Rect::new(0, 0, 1080, 2400);
    let (list, row) = (node("GridView", "list", "", whole), node("FrameLayout", "row", "", whole));
    format!("<hierarchy>{list}{row}{}{}</node></node></hierarchy>", buttons(2, "Open"), buttons(nodes, ""))
}

fn buttons(count: i32, text: &str) -> String {
    let button = |number| {
        let (left, top) = (number % 200 * 5, number / 200 * 9);
        let bounds = Rect::new(left, top, left + 4, top + 8);
        format!("<node class=\"android.widget.Button\" clickable=\"true\" text=\"{text}\" bounds=\"{bounds}\" />")
    };
    (0..count).map(button).collect()
}

/// Screens on which each control would cost as much as the whole, if what it shares with the others were read anew.
fn heavy_screens() {
    println!("\n| Parse and outline, ms | 4,900 controls | 49,000 controls |\n| --- | --- | --- |");
    for (name, make) in [("A card of links", card_of_links as fn(i32) -> String), ("A row of buttons", row_of_buttons)]
    {
        let [small, large] = [4_900, 49_000].map(make).map(|dump| {
            let began = cpu_time();
            let tree = Tree::parse(dump.as_bytes()).expect("a well-formed dump");
            black_box(Screen::new(tree, None).render(&Options::default()));
            (cpu_time() - began).as_secs_f64() * 1000.0
        });
        println!("| {name} | {small:.1} | {large:.1} |");
    }
}

fn main() {
    grids();
    heavy_screens();
}

fn grids() {
    println!("| Nodes | Dump, KiB | Parse, ms | Parse and outline, ms | µs a node | Peak heap, KiB | Bytes a node |");
    println!("| --- | --- | --- | --- | --- | --- | --- |");
    for nodes in [300, 3_000, 30_000] {
        let dump = dump(nodes);
        let (mut parses, mut totals) = (Vec::new(), Vec::new());
        let mut peak = 0;
        for _ in 0..(300_000 / nodes).max(15) {
            let before = LIVE.load(Relaxed);
            PEAK.store(before, Relaxed);
            let began = cpu_time();
            let tree = Tree::parse(black_box(dump.as_bytes())).expect("a well-formed dump");
            let parsed = cpu_time() - began;
            let lines = Screen::new(tree, None).render(&Options::default()).lines().count();
            let total = cpu_time() - began;
            peak = PEAK.load(Relaxed) - before;
            assert_eq!(lines, 2 + 2 * nodes as usize / 5, "each cell and each switch has a line");
            parses.push(parsed);
            totals.push(total);
        }
        let [parse, total] = [parses, totals].map(|mut times| {
            times.sort_unstable();
            times[times.len() / 2].as_secs_f64() * 1000.0
        });
        println!(
            "| {nodes} | {} | {parse:.2} | {total:.2} | {:.2} | {} | {} |",
            dump.len() / 1024,
            total * 1000.0 / f64::from(nodes),
            peak / 1024,
            peak / nodes as usize,
        );
    }
}
