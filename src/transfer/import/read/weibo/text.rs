//! A post's text as Weibo showed it.

use std::sync::LazyLock;

use html5gum::{StartTag, Token, Tokenizer};
use regex::Regex;
use url::Url;

use crate::config::TopicStyle;
use crate::text::{scan, web_url};

/// What Weibo shows in the place of an address.
const WEB_LINK: &str = "网页链接";

/// The tags that Weibo's own markup is made of, as it writes them.
static TAG: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<(?:(?:a|span|img) +[\w-]+=[^<>]*|/a|/?span|br ?/?)>").expect("it is valid")
});
/// A browser would make © of `&copy=2`.
static BARE_AMPERSAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"&(\w+=)").expect("it is valid"));

/// What Weibo's markup has, and people who write about HTML seldom do.
const SIGNS: [&str; 6] =
    ["surl-text", "url-icon", "<br />", "href='/n/", "href=\"/n/", "href=\"/status/"];

pub fn has_markup(text: &str) -> bool {
    SIGNS.iter().any(|sign| text.contains(sign))
}

/// A file may hold runs with and without HTML. With it, any `<` of the author's was escaped.
pub fn shown(text: String, file_has_markup: bool) -> String {
    let is_html = text.contains(['<', '&'])
        && (file_has_markup || has_markup(&text))
        && TAG.find_iter(&text).count() == text.matches('<').count();
    if is_html { render(&text) } else { text }
}

fn render(html: &str) -> String {
    let (mut shown, mut anchor) = (Spaced::default(), None);
    for token in Tokenizer::new(&*BARE_AMPERSAND.replace_all(html, "&amp;$1")).flatten() {
        match token {
            Token::String(run) => shown.push(&String::from_utf8_lossy(&run)),
            Token::StartTag(tag) => match &tag.name[..] {
                b"br" => shown.push("\n"),
                // An emoticon's is its code, such as [笑].
                b"img" => shown.push(&attribute(&tag, "alt").unwrap_or_default()),
                b"a" => anchor = destination(&tag),
                _ => {}
            },
            Token::EndTag(tag) if &tag.name[..] == b"a" => {
                if let Some((address, before)) =
                    anchor.take().zip(shown.text.strip_suffix(WEB_LINK))
                {
                    shown.text.truncate(before.len());
                    shown.push_address(&address);
                }
            }
            _ => {}
        }
    }
    shown.text
}

fn attribute(tag: &StartTag<()>, name: &str) -> Option<String> {
    tag.attributes.get(name.as_bytes()).map(|value| String::from_utf8_lossy(value).into_owned())
}

/// Weibo sends outside links through a page of its own.
fn destination(anchor: &StartTag<()>) -> Option<String> {
    let href = Url::parse(&attribute(anchor, "href")?).ok()?;
    let inner = href.query_pairs().find(|(name, _)| name == "u" && href.path().contains("sinaurl"));
    web_url(inner.as_ref().map_or(href.as_str(), |(_, address)| address)).ok()
}

/// Puts the real addresses where the text says 网页链接. The list also has Weibo's own pages for
/// videos and places, and no repeats. If it cannot be matched up, the outside ones go at the end.
pub fn with_links(text: String, links: &[String]) -> String {
    if links.is_empty() {
        return text;
    }
    // One inside a topic or a name is the author's own.
    let tokens = scan(&text, TopicStyle::Paired);
    let places = text.match_indices(WEB_LINK).map(|(at, _)| at);
    let is_plain = |at: &usize| !tokens.iter().any(|token| token.span.contains(at));
    let places = Vec::from_iter(places.filter(is_plain));
    let is_outside = |link: &&String| {
        let host = Url::parse(link).ok().and_then(|url| Some(format!(".{}", url.host_str()?)));
        host.is_some_and(|host| !host.ends_with(".weibo.com") && !host.ends_with(".weibo.cn"))
    };
    let mut links = Vec::from_iter(links.iter().filter(|link| !text.contains(*link)));
    if links.len() != places.len() {
        links.retain(is_outside);
    }
    if links.len() != places.len() {
        return links.iter().fold(text, |text, link| text + "\n" + link);
    }
    let (mut spaced, mut done) = (Spaced::default(), 0);
    for (at, link) in places.into_iter().zip(links) {
        spaced.push(&text[done..at]);
        spaced.push_address(link);
        done = at + WEB_LINK.len();
    }
    spaced.push(&text[done..]);
    spaced.text
}

/// Text into which addresses go, with a space wherever the next words would run into one.
#[derive(Default)]
struct Spaced {
    text: String,
    ends_in_address: bool,
}

impl Spaced {
    fn push(&mut self, run: &str) {
        let Some(first) = run.chars().next() else { return };
        if std::mem::take(&mut self.ends_in_address) && !first.is_whitespace() {
            self.text.push(' ');
        }
        self.text += run;
    }

    fn push_address(&mut self, address: &str) {
        self.push(address);
        self.ends_in_address = true;
    }
}
