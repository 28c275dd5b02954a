//! Uploads and edits, through the API.

use reqwest::RequestBuilder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Actor, Node, Payload, answer, drawing, number};

#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Upload {
    pub id: String,
    pub url: String,
    pub thumbnail_url: String,
    pub width: u32,
    pub height: u32,
    pub blurhash: String,
}

impl Actor {
    pub fn uploading(&self, bytes: Vec<u8>) -> RequestBuilder {
        Self { path: "/media", ..self.clone() }.request().body(bytes)
    }

    pub async fn upload(&self, bytes: Vec<u8>) -> Upload {
        serde_json::from_value(answer(self.uploading(bytes), 200).await.0).unwrap()
    }

    pub async fn upload_any(&self) -> Upload {
        self.upload(drawing::png(&drawing::quarters(), None)).await
    }

    pub async fn try_attach(&self, url: &str) -> Payload {
        self.mutate("createPost", json!({ "attachments": [{ "url": url }] }), "post { tid }").await
    }

    pub async fn attach(&self, upload: &Upload) -> i64 {
        number(&self.try_attach(&upload.url).await.accepted()["post"]["tid"])
    }

    pub async fn try_edit(&self, tid: i64, mut changes: Value) -> Payload {
        changes["postId"] = tid.to_string().into();
        self.mutate("editPost", changes, "").await
    }

    pub async fn edit(&self, tid: i64, content: &str) {
        self.try_edit(tid, json!({ "content": content })).await.accepted();
    }
}

impl Node {
    /// Whichever host the address names.
    pub async fn fetch(&self, address: &str) -> reqwest::Response {
        self.get(&address[address.find("/media/").unwrap()..]).send().await.unwrap()
    }

    /// The picture and its thumbnail must agree.
    pub async fn serves(&self, upload: &Upload) -> bool {
        let statuses = [
            self.fetch(&upload.url).await.status(),
            self.fetch(&upload.thumbnail_url).await.status(),
        ];
        assert!(statuses == [200; 2] || statuses == [404; 2], "{statuses:?}");
        statuses[0] == 200
    }
}
