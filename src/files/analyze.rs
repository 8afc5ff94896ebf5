//! A source file's imports and definitions, found by patterns once its comments and long strings are blanked out.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use regex::{Captures, Regex};

use super::text::{Encoding, Text};
use crate::blocking::Cancellation;
use crate::error::{Because, Result, bail};
use crate::text::{shorten, size};

const SOURCE_LIMIT: u64 = 8 << 20;
const SHOWN_LIMIT: usize = 160;

struct Language {
    name: &'static str,
    extensions: &'static [&'static str],
    /// Comments and strings.
    prose: &'static str,
    /// Both match from the first word of a line.
    import: &'static str,
    definition: &'static str,
}

const C_PROSE: &str = r#"(?s:""".*?"""|/\*.*?\*/)|//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"#;
const SCRIPT_PROSE: &str = r#"(?s:/\*.*?\*/|`(?:\\.|[^`\\])*`)|//.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
/// A type, then a name and its parameters, then a body: a function where no keyword marks one.
macro_rules! typed_function {
    () => {
        r"[\w@][\w<>\[\],.?*&:@ ]*[ *&]+[\w:~]+ ?\([^;=(){}]*(?:\([^;(){}]*\)[^;=(){}]*)*\)[\w\s,.]*(?:\{|=>)"
    };
}

const LANGUAGES: [Language; 10] = [
    Language {
        name: "Kotlin",
        extensions: &["kt", "kts"],
        prose: C_PROSE,
        import: r"import .*",
        definition: r"(?:[\w@]+ )*(?:fun|class|interface|object|typealias) .*",
    },
    Language {
        name: "Java",
        extensions: &["java"],
        prose: C_PROSE,
        import: r"import .*",
        definition: concat!(r"(?:[\w@-]+ )*@?(?:class|interface|enum|record) \w.*|", typed_function!()),
    },
    Language {
        name: "Rust",
        extensions: &["rs"],
        prose: r##"(?s:/\*.*?\*/|r#".*?"#|"(?:\\.|[^"\\])*")|//.*|'(?:\\.|[^'\\\n])'"##,
        import: r"(?:pub(?:\(.*\))? )?(?:use|extern crate) [^;]*",
        definition: r#"(?:pub(?:\([\w: ]*\))? )?(?:(?:async|unsafe|const|extern|"C") )*(?:(?:fn|struct|enum|union|trait|type|mod|const|static|macro_rules!) |impl\b).*"#,
    },
    Language {
        name: "Python",
        extensions: &["py", "pyi"],
        prose: r#"(?s:""".*?"""|'''.*?''')|#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#,
        import: r"import .*|from \S+ import (?:\([^)]*\)|.*)",
        definition: r"(?:async )?(?:def|class) .*",
    },
    Language {
        name: "JavaScript or TypeScript",
        extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx"],
        prose: SCRIPT_PROSE,
        import: r#"import\b[^;'"()]*['"].*|export [^;'"=()]*\bfrom .*|.*\brequire\(.*"#,
        definition: r"(?:(?:export|default|declare|abstract|async) )*(?:(?:function\*?|class|interface|enum|namespace) .*|type \w+.*=.*|(?:const|let|var) \w+.*= *(?:async )?(?:function|\(.*\).*=>|\w+ =>).*)|(?:\w+ )*\w+ ?\([^;()]*\)[^;=()\n]*\{",
    },
    Language {
        name: "Go",
        extensions: &["go"],
        prose: SCRIPT_PROSE,
        import: r"import (?:\([^)]*\)|.*)",
        definition: r"(?:func|type) .*",
    },
    Language {
        name: "C or C++",
        extensions: &["c", "h", "cc", "cpp", "cxx", "hpp"],
        prose: C_PROSE,
        import: r"# *include.*",
        definition: concat!(
            r"(?:typedef )?(?:class|struct|enum|union|namespace) \w[^;(\n]*(?:\{|$)|# *define .*|",
            typed_function!()
        ),
    },
    Language {
        name: "Dart",
        extensions: &["dart"],
        prose: SCRIPT_PROSE,
        import: r"(?:import|export|part) .*",
        definition: concat!(r"(?:\w+ )*(?:class|mixin|enum|extension|typedef) \w.*|", typed_function!()),
    },
    Language {
        name: "Swift",
        extensions: &["swift"],
        prose: C_PROSE,
        import: r"import .*",
        definition: r"(?:[\w@]+ )*(?:func|class|struct|enum|protocol|extension|actor) .*",
    },
    Language {
        name: "Shell",
        extensions: &["sh", "bash", "zsh"],
        prose: r"(?m:^[ \t]*#.*)",
        import: r"(?:source|\.) .*",
        definition: r"function \S.*|[\w-]+ ?\(\).*",
    },
];

/// Words that start a statement which a loose pattern takes for a function.
const STATEMENTS: [&str; 11] =
    ["if", "else", "for", "while", "switch", "catch", "return", "new", "try", "await", "throw"];

pub struct Analysis {
    pub line_count: usize,
    pub is_garbled: bool,
    /// `None` if no language here has that extension; only the lines are counted then.
    pub language: Option<&'static str>,
    pub imports: Vec<(usize, String)>,
    pub definitions: Vec<(usize, String)>,
}

pub fn analyze(file: File, name: &str, encoding: Encoding, cancellation: &Cancellation) -> Result<Analysis> {
    let mut bytes = Vec::new();
    let mut text = Text::new(file, encoding, cancellation);
    text.by_ref().take(SOURCE_LIMIT + 1).read_to_end(&mut bytes).because("Cannot read the file")?;
    if bytes.len() as u64 > SOURCE_LIMIT || bytes.contains(&0) {
        bail!("That is not a source file: it must be text, of {} at most.", size(SOURCE_LIMIT));
    }
    let source = String::from_utf8_lossy(&bytes).replace('\r', "");
    let extension = Path::new(name.trim()).extension().unwrap_or_default().to_ascii_lowercase();
    let language = LANGUAGES.iter().find(|language| language.extensions.iter().any(|known| extension == *known));
    let mut analysis = Analysis {
        line_count: source.lines().count(),
        is_garbled: text.is_garbled(),
        language: None,
        imports: Vec::new(),
        definitions: Vec::new(),
    };
    if let Some(language) = language {
        let code = pattern(language.prose).replace_all(&source, blanked);
        analysis.language = Some(language.name);
        cancellation.check()?;
        analysis.imports = find(language.import, &code);
        cancellation.check()?;
        analysis.definitions = find(language.definition, &code);
    }
    Ok(analysis)
}

/// Keeps a one-line string, since an import may need it. Of comments and longer strings it keeps only the line ends.
fn blanked(prose: &Captures) -> String {
    let is_short_string = prose[0].starts_with(['"', '\'']) && !prose[0].contains('\n');
    prose[0].chars().filter(|character| is_short_string || *character == '\n').collect()
}

fn find(start_of_line: &str, code: &str) -> Vec<(usize, String)> {
    let (mut line, mut counted) = (1, 0);
    let pattern = pattern(&format!(r"(?m)^[ \t]*(?:{start_of_line})"));
    let found = pattern.find_iter(code).filter_map(|found| {
        line += code[counted..found.start()].matches('\n').count();
        counted = found.start();
        let text = found.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
        let first_word = text.split([' ', '(']).next().unwrap_or_default();
        (!STATEMENTS.contains(&first_word))
            .then(|| (line, shorten(&text, SHOWN_LIMIT).trim_end_matches([' ', '{', ';', ':']).to_owned()))
    });
    found.collect()
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("each language's patterns are valid")
}
