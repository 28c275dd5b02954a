//! Names a list of posts, and reads it through the API.

use serde_json::{Value, json};

use super::{Actor, global_id, number, numbers};

/// A list of posts, by its owner's row number.
#[derive(Clone, Copy, Debug)]
pub enum List {
    Public,
    Home(i64),
    Authored(i64),
    Mentions(i64),
    Topic(i64),
    Group(i64),
    Community(i64),
    Reposts(i64),
}

impl List {
    pub fn takes_filter(self) -> bool {
        !matches!(self, Self::Public | Self::Reposts(_))
    }

    /// The field that counts this list's new posts.
    pub fn count_field(self) -> Option<&'static str> {
        match self {
            Self::Home(_) => Some("newTimelinePosts"),
            Self::Mentions(_) => Some("newMentions"),
            Self::Topic(_) | Self::Group(_) | Self::Community(_) => Some("newPosts"),
            Self::Public | Self::Authored(_) | Self::Reposts(_) => None,
        }
    }

    fn field(self) -> &'static str {
        match self {
            Self::Public => "publicTimeline",
            Self::Home(_) | Self::Topic(_) | Self::Group(_) | Self::Community(_) => "timeline",
            Self::Authored(_) => "posts",
            Self::Mentions(_) => "mentions",
            Self::Reposts(_) => "reposts",
        }
    }

    fn owner(self) -> Option<(&'static str, i64)> {
        match self {
            Self::Public | Self::Group(_) | Self::Community(_) => None,
            Self::Home(uid) | Self::Authored(uid) | Self::Mentions(uid) => Some(("user", uid)),
            Self::Topic(kid) => Some(("topic", kid)),
            Self::Reposts(tid) => Some(("post", tid)),
        }
    }
}

/// A list under a filter.
#[derive(Clone, Copy, Debug)]
pub struct Feed {
    pub list: List,
    pub include_reposts: bool,
    pub include_own: bool,
    pub collapses: bool,
}

impl From<List> for Feed {
    fn from(list: List) -> Self {
        Self { list, include_reposts: true, include_own: true, collapses: false }
    }
}

impl Feed {
    pub fn collapsed(list: List) -> Self {
        Self { collapses: true, ..list.into() }
    }

    /// The list under every filter that it takes.
    pub fn variants(list: List) -> Vec<Self> {
        let filters =
            [(true, false), (false, true), (false, false)].map(|(include_reposts, include_own)| {
                Self { include_reposts, include_own, ..list.into() }
            });
        let collapsed = matches!(list, List::Home(_) | List::Authored(_) | List::Group(_))
            .then(|| Self::collapsed(list));
        let filtered = filters.into_iter().filter(|_| list.takes_filter());
        [list.into()].into_iter().chain(filtered).chain(collapsed).collect()
    }

    pub(super) fn filter_argument(self) -> String {
        match (self.include_reposts, self.include_own, self.collapses) {
            (true, true, false) => String::new(),
            (reposts, own, collapses) => format!(
                "filter: {{ includeReposts: {reposts}, includeOwn: {own}, collapseReposts: {collapses} }}"
            ),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Paging<'a> {
    /// `first` and `after`.
    Older(usize, Option<&'a str>),
    /// `last` and `before`.
    Newer(usize, Option<&'a str>),
}

#[derive(Debug)]
pub struct Page {
    pub tids: Vec<i64>,
    pub cursors: Vec<String>,
    pub has_next: bool,
    pub has_previous: bool,
    pub sync_cursor: String,
}

impl Page {
    pub fn start(&self) -> Option<&str> {
        self.cursors.first().map(String::as_str)
    }

    pub fn end(&self) -> Option<&str> {
        self.cursors.last().map(String::as_str)
    }

    /// Also checks that the connection's redundant fields agree.
    fn parse(connection: &Value) -> Self {
        let (edges, info) = (connection["edges"].as_array().unwrap(), &connection["pageInfo"]);
        let page = Self {
            tids: edges.iter().map(|edge| number(&edge["node"]["tid"])).collect(),
            cursors: edges.iter().map(|edge| edge["cursor"].as_str().unwrap().into()).collect(),
            has_next: info["hasNextPage"].as_bool().unwrap(),
            has_previous: info["hasPreviousPage"].as_bool().unwrap(),
            sync_cursor: connection["syncCursor"].as_str().unwrap().into(),
        };
        assert_eq!(numbers(&connection["nodes"], "tid"), page.tids);
        assert_eq!(info["startCursor"].as_str(), page.start());
        assert_eq!(info["endCursor"].as_str(), page.end());
        page
    }
}

impl Actor {
    pub async fn page(&self, feed: impl Into<Feed>, paging: Paging<'_>) -> Page {
        let feed = feed.into();
        let arguments = match paging {
            Paging::Older(size, cursor) => format!("first: {size}, after: {}", json!(cursor)),
            Paging::Newer(size, cursor) => format!("last: {size}, before: {}", json!(cursor)),
        };
        let selection = format!(
            "list: {}({arguments} {}) {{
                edges {{ cursor node {{ tid }} }}
                nodes {{ tid }}
                pageInfo {{ hasNextPage hasPreviousPage startCursor endCursor }}
                syncCursor
            }}",
            feed.list.field(),
            feed.filter_argument(),
        );
        Page::parse(&self.read_owner(feed.list, &selection).await["list"])
    }

    /// The newest twenty posts.
    pub async fn first_page(&self, feed: impl Into<Feed>) -> Page {
        self.page(feed, Paging::Older(20, None)).await
    }

    /// Pages from the newest post to the oldest.
    pub async fn read_all(&self, feed: impl Into<Feed>, page_size: usize) -> Vec<i64> {
        let feed = feed.into();
        let mut page = self.page(feed, Paging::Older(page_size, None)).await;
        let mut tids = page.tids.clone();
        while page.has_next {
            assert_eq!(page.tids.len(), page_size, "a short page in the middle of {feed:?}");
            page = self.page(feed, Paging::Older(page_size, page.end())).await;
            assert!(!page.tids.iter().any(|tid| tids.contains(tid)), "{feed:?} repeats: {page:?}");
            tids.extend(&page.tids);
        }
        tids
    }

    /// The `count` and `capped` of the list's "N new posts".
    pub async fn new_posts(&self, feed: impl Into<Feed>, since: Option<&str>) -> (usize, bool) {
        let feed = feed.into();
        let selection = format!(
            "new: {}(since: {} {}) {{ count capped }}",
            feed.list.count_field().expect("the list has a count"),
            json!(since),
            feed.filter_argument(),
        );
        let new = &self.read_owner(feed.list, &selection).await["new"];
        (new["count"].as_u64().unwrap() as usize, new["capped"].as_bool().unwrap())
    }

    async fn read_owner(&self, list: List, selection: &str) -> Value {
        if let List::Community(id) = list {
            return self.read_community(id, selection).await;
        }
        if let List::Group(id) = list {
            return self.node("UserList", &global_id("UserList", id), selection).await;
        }
        match list.owner() {
            Some((kind, id)) => self.fetch(kind, id, selection).await,
            None => self.query(&format!("{{ {selection} }}")).await,
        }
    }
}
