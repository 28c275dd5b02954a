//! The source keeps to the order of modules in docs/architecture.md.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::Regex;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// A module's path from the crate's root.
type Module = Vec<String>;

/// Each source file's module and code, without comments and tests.
fn sources() -> Vec<(Module, String)> {
    let (src, comment) = (Path::new(ROOT).join("src"), Regex::new(r"(?m)^\s*//.*$").unwrap());
    let mut sources = Vec::new();
    for file in WalkDir::new(&src).into_iter().map(Result::unwrap) {
        let path = file.path().strip_prefix(&src).unwrap().to_str().unwrap().replace('\\', "/");
        let Some(path) = path.strip_suffix(".rs") else { continue };
        if !["lib", "main"].contains(&path) && !path.ends_with("/tests") {
            let text = fs::read_to_string(file.path()).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let module = path.trim_end_matches("/mod").split('/').map(str::to_owned).collect();
            sources.push((module, comment.replace_all(code, "").into_owned()));
        }
    }
    sources
}

/// Each file with each other that it names in a path. What a `mod.rs` re-exports counts as its own.
fn imports() -> BTreeSet<(Module, Module)> {
    let sources = sources();
    let path = Regex::new(r"\b((?:crate|super)(?:::\w+)*)(?:::\{([^;]*)\};)?").unwrap();
    let mut imports = BTreeSet::new();
    for (module, code) in &sources {
        for found in path.captures_iter(code).filter(|found| found[0].contains("::")) {
            for item in found.get(2).map_or("", |group| group.as_str()).split(',') {
                let mut named = module.clone();
                for segment in found[1].split("::").chain(item.trim().split("::")) {
                    match segment {
                        "crate" => named.clear(),
                        "super" => drop(named.pop()),
                        name => named.push(name.to_owned()),
                    }
                }
                let files = sources.iter().map(|(file, _)| file);
                let file = files.filter(|file| named.starts_with(file)).max_by_key(|it| it.len());
                imports.extend(file.map(|file| (module.clone(), file.clone())));
            }
        }
    }
    assert!(imports.len() > sources.len(), "only {} imports were found", imports.len());
    imports
}

#[test]
fn no_two_files_import_each_other() {
    let imports = imports();
    // A folder's `mod.rs` and the files in it are bound to.
    let is_mutual = |(a, b): &&(Module, Module)| {
        a < b && !b.starts_with(a) && imports.contains(&(b.clone(), a.clone()))
    };
    let mutual: Vec<_> = imports.iter().filter(is_mutual).collect();
    assert!(mutual.is_empty(), "{mutual:?}");
}

#[test]
fn a_module_imports_only_from_those_below_it() {
    let page = fs::read_to_string(Path::new(ROOT).join("docs/architecture.md")).unwrap();
    let table = page.split_once("## Modules").unwrap().1.split_once("\n## ").unwrap().0;
    let cells = table.lines().filter_map(|row| row.strip_prefix("| `")?.split('|').next());
    let order: Vec<_> = cells.flat_map(|cell| cell.split(['`', ',', ' '])).collect();
    let rank = |module: &Module| {
        let rank = order.iter().position(|name| *name == module[0]);
        rank.unwrap_or_else(|| panic!("{} is not in docs/architecture.md", module[0]))
    };

    let upward: Vec<_> = imports().into_iter().filter(|(a, b)| rank(a) > rank(b)).collect();
    assert_eq!(upward, []);
}

#[test]
fn each_library_stays_in_its_module() {
    let homes =
        [("sea_orm", "store"), ("entity", "store"), ("quick_cache", "cache"), ("axum", "http")];
    let sources = sources();
    for (library, home) in homes {
        let path = Regex::new(&format!(r"\b{library}::")).unwrap();
        let users = sources.iter().filter(|(_, code)| path.is_match(code));
        let users: BTreeSet<_> = users.map(|(module, _)| module[0].as_str()).collect();
        assert_eq!(users, [home].into(), "{library}");
    }
}
