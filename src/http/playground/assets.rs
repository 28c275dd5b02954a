//! The pinned third-party files that the page loads, from a CDN or from a local folder.

use std::fs;
use std::path::Path;

use anyhow::{Context, ensure};
use axum::Router;
use axum::body::Bytes;
use axum::http::header;
use axum::routing::get;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::json;
use sha2::{Digest, Sha384};

pub const JAVASCRIPT: &str = "text/javascript; charset=utf-8";
const CSS: &str = "text/css; charset=utf-8";

// GraphiQL 4 and React 18 are the last to ship UMD builds, which need no bundler.
const GRAPHIQL: Package = Package::new("graphiql", "4.1.2");
const REACT: Package = Package::new("react", "18.3.1");
const REACT_DOM: Package = Package::new("react-dom", "18.3.1");
const PACKAGES: [Package; 3] = [GRAPHIQL, REACT, REACT_DOM];

/// In loading order. A hash is `openssl dgst -sha384 -binary FILE | base64`.
const ASSETS: [Asset; 4] = [
    Asset {
        package: GRAPHIQL,
        path: "dist/style.css",
        content_type: CSS,
        integrity: "sha384-1el1QShFBnnXTx9x/Cprg82hZWKt0ry29OAYIXt05swbi0KcZDFoj0CWguMpopJr",
    },
    Asset {
        package: REACT,
        path: "umd/react.production.min.js",
        content_type: JAVASCRIPT,
        integrity: "sha384-DGyLxAyjq0f9SPpVevD6IgztCFlnMF6oW/XQGmfe+IsZ8TqEiDrcHkMLKI6fiB/Z",
    },
    Asset {
        package: REACT_DOM,
        path: "umd/react-dom.production.min.js",
        content_type: JAVASCRIPT,
        integrity: "sha384-gTGxhz21lVGYNMcdJOyq01Edg0jhn/c22nsx0kyqP0TxaV5WVdsSH1fSDUf5YJj1",
    },
    Asset {
        package: GRAPHIQL,
        path: "dist/index.umd.js",
        content_type: JAVASCRIPT,
        integrity: "sha384-9XdHu7ajgGJziD4J1zNBKQ842Q/+zZfDv+ib1eMhZWBH6hPAs806x+Jbcf0yNO6B",
    },
];

/// Where the browser gets the assets.
#[derive(Clone, Copy)]
pub enum Origin {
    Cdn,
    ThisServer,
}

struct Package {
    name: &'static str,
    version: &'static str,
}

impl Package {
    const fn new(name: &'static str, version: &'static str) -> Self {
        Self { name, version }
    }

    fn specifier(&self) -> String {
        format!("{}@{}", self.name, self.version)
    }
}

struct Asset {
    package: Package,
    path: &'static str,
    content_type: &'static str,
    integrity: &'static str,
}

impl Asset {
    fn url(&self, origin: Origin) -> String {
        let base = match origin {
            Origin::Cdn => "https://unpkg.com",
            Origin::ThisServer => "/playground-assets",
        };
        format!("{base}/{}/{}", self.package.specifier(), self.path)
    }

    /// Checks the hash too: a browser would refuse a wrong file with far less explanation.
    fn read(&self, folder: &Path) -> anyhow::Result<Bytes> {
        let file = folder.join("node_modules").join(self.package.name).join(self.path);
        let complaint = |problem: &str| {
            let command = install_command(&folder.display().to_string());
            format!("the playground asset {} {problem}; run `{command}`", file.display())
        };
        let content = fs::read(&file).with_context(|| complaint("cannot be read"))?;
        let integrity = format!("sha384-{}", BASE64_STANDARD.encode(Sha384::digest(&content)));
        ensure!(integrity == self.integrity, complaint("is not the pinned version"));
        Ok(content.into())
    }
}

/// Serves the pinned files in `folder`, and nothing else in it.
pub fn routes(folder: &Path) -> anyhow::Result<Router> {
    ASSETS.iter().try_fold(Router::new(), |router, asset| {
        let headers = [
            (header::CONTENT_TYPE, asset.content_type),
            (header::CACHE_CONTROL, "public, max-age=31536000, immutable"),
        ];
        let response = (headers, asset.read(folder)?);
        Ok(router.route(&asset.url(Origin::ThisServer), get(response)))
    })
}

pub fn to_load(origin: Origin) -> impl Serialize {
    ASSETS.map(|asset| json!({ "url": asset.url(origin), "integrity": asset.integrity }))
}

/// The Content-Security-Policy sources. They name single files, as anyone can publish to the CDN.
pub fn policy_sources(origin: Origin) -> String {
    match origin {
        Origin::Cdn => format!("'self' {}", ASSETS.map(|asset| asset.url(origin)).join(" ")),
        Origin::ThisServer => "'self'".to_owned(),
    }
}

/// The command that fills `folder` with the assets.
pub fn install_command(folder: &str) -> String {
    let packages = PACKAGES.map(|package| package.specifier()).join(" ");
    format!("npm install --prefix {folder} {packages}")
}
