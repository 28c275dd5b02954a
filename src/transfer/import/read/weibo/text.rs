//! A post's text as Weibo showed it.

use std::sync::LazyLock;

use html5gum::{StartTag, Token, Tokenizer};
use regex::Regex;
use url::Url;

/// What Weibo shows in the place of an address.
const WEB_LINK: &str = "网页链接";

/// The tags that Weibo's own markup is made of, as it writes them.
static TAG: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"<(?:(?:a|span|img) +[\w-]+=[^<>]*|/a|/?span|br ?/?)>").ok());

/// Whether a file that starts so was saved with its HTML.
pub fn has_markup(head: &[u8]) -> bool {
    let head = String::from_utf8_lossy(head);
    ["surl-text", "url-icon", "<br />", "</a>"].iter().any(|sign| head.contains(sign))
}

/// People write about HTML too. But where the tags are Weibo's, any `<` of theirs was escaped.
pub fn shown(text: String, file_has_markup: bool) -> String {
    let opened = text.matches('<').count();
    let is_html = match opened {
        0 => file_has_markup && text.contains('&'),
        _ => {
            TAG.as_ref().is_some_and(|tag| tag.find_iter(&text).count() == opened)
                && ["<br />", "<br/>", "</a>", "</span>"].iter().any(|end| text.contains(end))
        }
    };
    if is_html { render(&text) } else { text }
}

fn render(html: &str) -> String {
    let (mut shown, mut anchor) = (Spaced::default(), None);
    for token in Tokenizer::new(html).flatten() {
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
    crate::text::web_url(inner.as_ref().map_or(href.as_str(), |(_, address)| address)).ok()
}

/// Puts the real addresses where the text says 网页链接. The list also has Weibo's own pages for
/// videos and places, and no repeats. If it cannot be matched up, the outside ones go at the end.
pub fn with_links(text: String, links: &[String]) -> String {
    let places = text.matches(WEB_LINK).count();
    let is_outside = |link: &&String| {
        let host = Url::parse(link).ok().and_then(|url| Some(format!(".{}", url.host_str()?)));
        host.is_some_and(|host| !host.ends_with(".weibo.com") && !host.ends_with(".weibo.cn"))
    };
    let mut links = Vec::from_iter(links.iter().filter(|link| places > 0 && !text.contains(*link)));
    if links.len() != places {
        links.retain(is_outside);
    }
    if links.is_empty() {
        text
    } else if links.len() == places {
        let (mut spaced, mut links) = (Spaced::default(), links.into_iter());
        for run in text.split(WEB_LINK) {
            spaced.push(run);
            links.next().inspect(|link| spaced.push_address(link));
        }
        spaced.text
    } else {
        links.iter().fold(text, |text, link| text + "\n" + link)
    }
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
