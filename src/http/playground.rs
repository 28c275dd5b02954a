//! The page at `/`: GraphiQL, or a console of our own where that cannot be loaded.

mod assets;

use std::path::Path;

use axum::Router;
use axum::body::Bytes;
use axum::http::{HeaderValue, header};
use axum::response::Html;
use axum::routing::get;
use serde_json::json;

use assets::Origin;

const PAGE_TEMPLATE: &str = include_str!("playground/index.html");
const SCRIPTS: [(&str, &str); 5] = [
    ("/playground.js", include_str!("playground/playground.js")),
    ("/client.js", include_str!("playground/client.js")),
    ("/console.js", include_str!("playground/console.js")),
    ("/graphiql.js", include_str!("playground/graphiql.js")),
    ("/page.js", include_str!("playground/page.js")),
];

/// One tab each, in this order.
const EXAMPLES: [&str; 7] = [
    include_str!("playground/examples/home.graphql"),
    include_str!("playground/examples/topic.graphql"),
    include_str!("playground/examples/new_posts.graphql"),
    include_str!("playground/examples/post.graphql"),
    include_str!("playground/examples/repost.graphql"),
    include_str!("playground/examples/live.graphql"),
    include_str!("playground/examples/account.graphql"),
];

/// Serves the page, its scripts, and `sdl` for it to link.
///
/// GraphiQL itself comes from a CDN, or from `assets`, a folder that npm installed it into.
/// `demo` is a name and password that the page logs in with, and so shows to every visitor.
pub fn routes(
    assets: Option<&Path>,
    demo: Option<(&str, &str)>,
    sdl: &str,
) -> anyhow::Result<Router> {
    let (origin, asset_routes) = match assets {
        Some(folder) => (Origin::ThisServer, assets::routes(folder)?),
        None => (Origin::Cdn, Router::new()),
    };
    let policy = HeaderValue::try_from(content_security_policy(origin))?;
    let page = (
        [(header::CONTENT_SECURITY_POLICY, policy)],
        [(header::CACHE_CONTROL, "no-store")],
        Html(Bytes::from(render_page(origin, demo))),
    );
    let file = |content_type: &'static str, body: Bytes| {
        get(([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "no-cache")], body))
    };
    let router = asset_routes
        .route("/", get(page))
        .route("/schema.graphql", file("text/plain; charset=utf-8", sdl.to_owned().into()));
    Ok(SCRIPTS.into_iter().fold(router, |router, (path, script)| {
        router.route(path, file(assets::JAVASCRIPT, script.into()))
    }))
}

fn render_page(origin: Origin, demo: Option<(&str, &str)>) -> String {
    let settings = json!({
        "examples": EXAMPLES,
        "assets": assets::to_load(origin),
        "demo": demo.map(|(name, password)| json!({ "name": name, "password": password })),
    });
    // An unescaped "</script>" in a value would end the element that holds the JSON.
    let settings = settings.to_string().replace('<', "\\u003c");
    PAGE_TEMPLATE
        .replace("{{install_command}}", &assets::install_command("DIR"))
        .replace("{{settings}}", &settings)
}

fn content_security_policy(origin: Origin) -> String {
    let sources = assets::policy_sources(origin);
    // GraphiQL's dialogs add inline styles, and its style sheet embeds fonts and images.
    format!(
        "default-src 'none'; script-src {sources}; style-src {sources} 'unsafe-inline'; \
         font-src data:; img-src data:; connect-src 'self'; \
         base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_setting_cannot_end_its_script_element() {
        let page = render_page(Origin::Cdn, Some(("demo", "</script><h1>")));
        assert!(page.contains(r"\u003c/script>\u003ch1>"));
    }

    #[test]
    fn local_assets_leave_no_use_for_the_cdn() {
        assert!(!render_page(Origin::ThisServer, None).contains("https://"));
        assert!(!content_security_policy(Origin::ThisServer).contains("https://"));
    }

    #[test]
    fn a_missing_asset_is_named_with_the_command_that_installs_it() {
        let error = routes(Some(Path::new("no-such-folder")), None, "").unwrap_err();
        let message = error.to_string();
        assert!(message.contains("style.css"), "{message}");
        assert!(message.contains("npm install --prefix no-such-folder graphiql@"), "{message}");
    }
}
