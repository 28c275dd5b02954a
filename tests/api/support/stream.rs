//! A subscription to a feed.

use serde_json::json;

use self::Event::{Added, CaughtUp, Removed, Reset};
use super::{Actor, Feed, List, Socket, global_id, number};

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Added(i64),
    Removed(i64),
    CaughtUp,
    Reset(String),
}

pub struct Stream {
    socket: Socket,
    /// The `syncCursor` of the last event read.
    pub cursor: String,
}

impl Stream {
    pub async fn open(actor: &Actor, feed: impl Into<Feed>, since: Option<&str>) -> Self {
        let feed @ Feed { list, .. } = feed.into();
        let field = match list {
            List::Home(_) => "timelineChanged(".to_owned(),
            List::Mentions(_) => "mentionsChanged(".to_owned(),
            List::Topic(kid) => format!(r#"topicChanged(topicId: "{kid}""#),
            List::Group(id) => format!("listChanged(listId: {id}"),
            List::Community(id) => {
                format!(r#"communityChanged(communityId: "{}""#, global_id("Community", id))
            }
            _ => panic!("{list:?} has no stream"),
        };
        let query = format!(
            "subscription {{ event: {field} since: {}
                {}) {{
                __typename syncCursor ... on PostAdded {{ edge {{ node {{ tid }} }} }}
                ... on PostRemoved {{ post {{ tid }} }} ... on FeedReset {{ reason }} }} }}",
            json!(since),
            feed.filter_argument(),
        );
        let mut socket = actor.socket().await;
        socket.subscribe("feed", &query).await;
        Self { socket, cursor: String::new() }
    }

    pub async fn live(actor: &Actor, feed: impl Into<Feed>) -> Self {
        let mut stream = Self::open(actor, feed, None).await;
        stream.expect(&[CaughtUp]).await;
        stream
    }

    pub async fn next(&mut self) -> Event {
        let event = self.socket.data().await["event"].take();
        self.cursor = event["syncCursor"].as_str().unwrap().to_owned();
        match event["__typename"].as_str().unwrap() {
            "PostAdded" => Added(number(&event["edge"]["node"]["tid"])),
            "PostRemoved" => Removed(number(&event["post"]["tid"])),
            "CaughtUp" => CaughtUp,
            _ => Reset(event["reason"].as_str().unwrap().to_owned()),
        }
    }

    pub async fn expect(&mut self, events: &[Event]) {
        for event in events {
            assert_eq!(&self.next().await, event, "while expecting {events:?}");
        }
    }
}
