//! Signing in with a JWT, against a key server that each test starts.

use std::sync::{Arc, Mutex};

use axum::routing::get;
use axum::{Json, Router};
use futures_util::future::join_all;
use jsonwebtoken::jwk::Jwk;
use jsonwebtoken::{Algorithm, EncodingKey, Header};
use serde_json::{Value, json};

use crate::support::{Actor, Community, Process, TestApp, eventually, tidings};

const ISSUER: &str = "https://id.example.com";
const VIEWER: &str = "{ viewer { uid name } }";

/// A P-256 key, named by the byte that its secret repeats.
#[derive(Clone, Copy)]
struct Key(u8);

impl Key {
    fn secret(self) -> EncodingKey {
        let pkcs8 =
            hex::decode("3041020100301306072a8648ce3d020106082a8648ce3d030107042730250201010420")
                .unwrap();
        EncodingKey::from_ec_der(&[pkcs8, vec![self.0; 32]].concat())
    }

    fn public(self) -> Value {
        let mut jwk = Jwk::from_encoding_key(&self.secret(), Algorithm::ES256).unwrap();
        jwk.common.key_id = Some(self.0.to_string());
        json!(jwk)
    }

    /// Signs the usual claims, with these laid over them. A null takes one away.
    fn sign_as(self, named: Key, changes: Value) -> String {
        let mut claims = json!({ "iss": ISSUER, "aud": "tidings", "sub": "s1", "iat": now() - 5, "exp": now() + 3600 });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        let header = Header { kid: Some(named.0.to_string()), ..Header::new(Algorithm::ES256) };
        jsonwebtoken::encode(&header, &claims, &self.secret()).unwrap()
    }

    fn sign(self, changes: Value) -> String {
        self.sign_as(self, changes)
    }
}

fn now() -> u64 {
    jsonwebtoken::get_current_timestamp()
}

/// An app with the local user `ann`, and the keys that its provider publishes.
async fn scene(flags: &[&str]) -> (TestApp, Arc<Mutex<Vec<Value>>>) {
    let keys = Arc::new(Mutex::new(vec![json!({ "kty": "not yet invented" }), Key(1).public()]));
    let published = keys.clone();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/keys", listener.local_addr().unwrap());
    let router = Router::new()
        .route("/keys", get(async move || Json(json!({ "keys": *published.lock().unwrap() }))));
    tokio::spawn(axum::serve(listener, router).into_future());
    let mut provider = vec!["--jwks-url", &url, "--jwt-issuer", ISSUER];
    if !["--jwt-audience", "--jwt-azp", "--jwt-client-id"].iter().any(|flag| flags.contains(flag)) {
        provider.extend(["--jwt-audience", "tidings"]);
    }
    (TestApp::with(&Community::of(&["ann"]), &[&provider, flags].concat()).await, keys)
}

#[tokio::test]
async fn a_subject_is_one_user_and_never_the_one_with_its_name() {
    let (app, _) = scene(&["--registration", "closed"]).await;
    let bearing = |claims| Actor::bearing(&app.node, &Key(1).sign(claims));

    let first = bearing(json!({ "preferred_username": "ann" }));
    let answers = join_all((0..5).map(|_| first.query(VIEWER))).await;
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_eq!(answers[0]["viewer"]["uid"], "2");
    assert!(answers[0]["viewer"]["name"].as_str().unwrap().starts_with("ann_"));
    first.post("hello").await;

    assert_eq!(bearing(json!({ "preferred_username": "renamed" })).query(VIEWER).await, answers[0]);
    let other = bearing(json!({ "sub": "s2", "name": "Bo Li", "aud": ["x", "tidings"] }))
        .query(VIEWER)
        .await;
    assert_eq!(other["viewer"], json!({ "uid": "3", "name": "Bo_Li" }));
    app.db.assert_consistent().await;
}

#[tokio::test]
async fn a_jwt_that_is_wrong_in_any_way_is_refused() {
    let (app, _) = scene(&[]).await;
    let claims = json!({ "iss": ISSUER, "aud": "tidings", "sub": "s1", "exp": now() + 3600 });
    let shared_secret = jsonwebtoken::encode(
        &Header::default(),
        &claims,
        &EncodingKey::from_secret(&[7; 32]).unwrap(),
    )
    .unwrap();
    let unsigned = format!("eyJhbGciOiJub25lIn0.{}.", shared_secret.split('.').nth(1).unwrap());
    for (jwt, cause) in [
        (Key(1).sign(json!({ "iss": "https://other.example.com" })), "issuer"),
        (Key(1).sign(json!({ "aud": "other" })), "audience"),
        (Key(1).sign(json!({ "aud": null })), "claims"),
        (Key(1).sign(json!({ "exp": null })), "claims"),
        (Key(1).sign(json!({ "exp": now() - 1 })), "expired"),
        (Key(1).sign(json!({ "nbf": now() + 600 })), "not valid yet"),
        (Key(1).sign(json!({ "sub": "" })), "subject"),
        (Key(2).sign_as(Key(1), json!({})), "signature"),
        (Key(2).sign(json!({})), "key"),
        (shared_secret, "public-key"),
        (unsigned, "not a valid JWT"),
    ] {
        let message =
            Actor::bearing(&app.node, &jwt).send(VIEWER).await.fails_with("UNAUTHENTICATED");
        assert!(message.contains(cause), "{message}, not {cause}");
    }
    assert_eq!(app.db.count("users").await, 1);
}

#[tokio::test]
async fn a_rotation_admits_the_new_key_and_ends_the_old() {
    let (app, keys) = scene(&[]).await;
    let [old, new] = [1, 2].map(|key| Actor::bearing(&app.node, &Key(key).sign(json!({}))));
    let user = old.query(VIEWER).await;

    *keys.lock().unwrap() = vec![Key(2).public()];

    eventually("the new key works", async || new.send(VIEWER).await.0["data"] == user).await;
    old.send(VIEWER).await.fails_with("UNAUTHENTICATED");
}

#[tokio::test]
async fn a_withdrawn_key_is_noticed_unprompted() {
    let (app, keys) = scene(&["--jwks-refresh", "1s"]).await;
    let actor = Actor::bearing(&app.node, &Key(1).sign(json!({})));
    actor.query(VIEWER).await;
    keys.lock().unwrap().clear();
    eventually("the key stops working", async || actor.send(VIEWER).await.0["data"].is_null())
        .await;
}

#[tokio::test]
async fn only_a_new_sign_in_starts_afresh_after_a_deletion() {
    let (app, _) = scene(&[]).await;
    let bearing = |claims| Actor::bearing(&app.node, &Key(1).sign(claims));
    let (earlier, later) = (now() - 600, now() + 200);
    // What each provider's JWT has when it is refreshed, and after a new sign-in.
    for (name, refreshed, signed_in) in [
        ("firebase", json!({ "auth_time": earlier }), json!({ "auth_time": later })),
        ("auth0", json!({}), json!({ "https://example.com/auth_time": later })),
        ("clerk", json!({ "fva": [12, -1] }), json!({ "fva": [0, -1] })),
        (
            "supabase",
            json!({ "amr": [{ "method": "token_refresh", "timestamp": later }, { "method": "otp", "timestamp": earlier }] }),
            json!({ "amr": [{ "method": "password", "timestamp": later }] }),
        ),
    ] {
        let [refreshed, signed_in] = [refreshed, signed_in].map(|mut claims| {
            (claims["sub"], claims["name"], claims["iat"]) =
                (json!(name), json!(name), json!(later));
            bearing(claims)
        });
        let first = refreshed.own("uid").await;
        refreshed.mutate("deleteAccount", json!({}), "").await.accepted();

        refreshed.assert_locked_out("UNAUTHENTICATED").await;
        assert_ne!(signed_in.own("uid").await, first);
        assert_eq!(signed_in.own("name").await["name"], name, "it was held for them");
    }
}

#[tokio::test]
async fn erasing_a_suspended_user_does_not_lift_their_ban() {
    let (app, _) = scene(&[]).await;
    let key = app.key(TestApp::ALL_SCOPES).await;
    let dee = Actor::bearing(&app.node, &Key(1).sign(json!({ "auth_time": now() + 200 })));
    dee.query(VIEWER).await;
    key.on_user("suspendUser", 2).await;
    key.on_user("eraseUser", 2).await;

    dee.assert_locked_out("FORBIDDEN").await;
}

#[tokio::test]
async fn no_address_or_phone_number_becomes_public() {
    let (app, _) = scene(&[]).await;
    let gravatar =
        "https://s.gravatar.com/avatar/0bc83cb5?d=https%3A%2F%2Fcdn.auth0.com%2Favatars%2Fde.png";
    for (subject, mut claims) in (1..).zip([
        json!({ "name": "dee.ray@example.com", "nickname": "dee.ray", "picture": gravatar }),
        json!({ "nickname": "dee.ray" }),
        json!({ "name": "Dee.Ray", "preferred_username": "dee.ray", "email": "dee.ray@example.com" }),
        json!({ "name": "Dee <dee.ray@example.com>" }),
        json!({ "name": "+86 138-0013-8000", "nickname": "+8613800138000" }),
        json!({ "cognito:username": "13800138000", "user_metadata": { "full_name": "(555) 010-0199" } }),
    ]) {
        claims["sub"] = json!(format!("s{subject}"));
        let user = Actor::bearing(&app.node, &Key(1).sign(claims.clone()));
        let user = user.own("name displayName avatarUrl").await;
        assert!(user["name"].as_str().unwrap().starts_with("user_"), "{claims} gave {user}");
        assert_eq!([&user["displayName"], &user["avatarUrl"]], [&user["name"], &Value::Null]);
    }
}

#[tokio::test]
async fn visitors_and_machines_make_no_user() {
    let (app, _) = scene(&[]).await;
    let bearing = |claims| Actor::bearing(&app.node, &Key(1).sign(claims));
    for visitor in [
        json!({ "firebase": { "sign_in_provider": "anonymous" } }),
        json!({ "role": "authenticated", "is_anonymous": true }),
        json!({ "sid": "sess_1", "sub": "user_1", "sts": "pending" }),
    ] {
        assert_eq!(bearing(visitor).query(VIEWER).await["viewer"], Value::Null);
    }
    for machine in [
        json!({ "sub": "abc@clients", "gty": "client-credentials" }),
        json!({ "sub": "abc", "client_id": "abc", "token_use": "access" }),
        json!({ "sub": "mch_1" }),
        json!({ "preferred_username": "service-account-backend" }),
        json!({ "role": "service_role" }),
    ] {
        assert!(
            bearing(machine).send(VIEWER).await.fails_with("UNAUTHENTICATED").contains("machine")
        );
    }
    assert_eq!(app.db.count("users").await, 1);
}

#[tokio::test]
async fn clerk_s_native_apps_need_no_azp() {
    let (app, _) = scene(&["--jwt-azp", "https://app.example.com"]).await;
    let mut claims = json!({ "aud": null, "sid": "sess_1", "sub": "user_1", "sts": "active" });
    Actor::bearing(&app.node, &Key(1).sign(claims.clone())).own("id").await;
    claims["azp"] = json!("https://other.example.com");
    Actor::bearing(&app.node, &Key(1).sign(claims)).assert_locked_out("UNAUTHENTICATED").await;
}

#[tokio::test]
async fn each_provider_s_usual_token_works_with_its_documented_flags() {
    const PICTURE: &str = "https://example.com/dee.png";
    let profile = json!({ "full_name": "Dee Ray", "avatar_url": PICTURE });
    // The flag, its claim, the token, and the display name that it gives.
    let providers = [
        (
            "Auth0",
            "--jwt-audience",
            "aud",
            json!({ "aud": ["ours", "https://t.auth0.com/userinfo"], "azp": "spa", "name": "dee@example.com" }),
            "user_",
        ),
        (
            "Clerk",
            "--jwt-azp",
            "azp",
            json!({ "aud": null, "azp": "ours", "sid": "sess_1", "nbf": now() - 5, "v": 2 }),
            "user_",
        ),
        (
            "Cognito",
            "--jwt-client-id",
            "client_id",
            json!({ "aud": null, "client_id": "ours", "token_use": "access", "username": "dee" }),
            "dee",
        ),
        (
            "Firebase",
            "--jwt-audience",
            "aud",
            json!({ "aud": "ours", "name": "王", "picture": PICTURE, "firebase": {} }),
            "王",
        ),
        (
            "Keycloak",
            "--jwt-azp",
            "azp",
            json!({ "aud": "account", "azp": "ours", "preferred_username": "dee", "name": "हिन्दी" }),
            "हिन्दी",
        ),
        (
            "Supabase",
            "--jwt-audience",
            "aud",
            json!({ "aud": "ours", "role": "authenticated", "user_metadata": profile }),
            "Dee Ray",
        ),
    ];
    for (provider, flag, claim, mut claims, shown) in providers {
        let (app, _) = scene(&[flag, "ours", "--jwt-external-id-claim", "sub"]).await;
        let user = Actor::bearing(&app.node, &Key(1).sign(claims.clone()))
            .own("externalId displayName avatarUrl")
            .await;
        assert_eq!(user["externalId"], "s1", "{provider}");
        assert!(
            user["displayName"].as_str().unwrap().starts_with(shown)
                && !user.to_string().contains('@'),
            "{provider}: {user}"
        );
        assert_eq!(
            user["avatarUrl"] == PICTURE,
            claims.to_string().contains(PICTURE),
            "{provider}"
        );
        for wrong in [json!("theirs"), Value::Null] {
            claims[claim] = wrong;
            Actor::bearing(&app.node, &Key(1).sign(claims.clone()))
                .assert_locked_out("UNAUTHENTICATED")
                .await;
        }
    }
    let unchecked = ["serve", "--jwks-url", "http://127.0.0.1:1/keys", "--jwt-issuer", ISSUER];
    Process::run(&mut tidings(&unchecked)).await.fails_with("--jwt-azp");
}

#[tokio::test]
async fn a_claim_finds_the_user_with_that_external_id() {
    let (app, _) = scene(&["--jwt-external-id-claim", "app_id"]).await;
    let bearing = |claims| Actor::bearing(&app.node, &Key(1).sign(claims));
    let key = app.key("users").await;
    key.mutate("upsertUser", json!({ "externalId": "42", "userId": 1 }), "").await.accepted();

    assert_eq!(bearing(json!({ "app_id": 42 })).own("name").await["name"], "ann");
    bearing(json!({ "app_id": 42, "app_id_verified": false }))
        .assert_locked_out("UNAUTHENTICATED")
        .await;
    let editable = ["serve", "--jwt-external-id-claim", "nickname"];
    app.db.run(&editable).await.fails_with("a claim that users cannot edit");
    bearing(json!({})).assert_locked_out("UNAUTHENTICATED").await;
    key.mutate("eraseUser", json!({ "externalId": "42" }), "").await.accepted();
    bearing(json!({ "app_id": "42" })).assert_locked_out("UNAUTHENTICATED").await;
    assert_eq!(app.db.count("users").await, 1);
}

#[tokio::test]
async fn someone_who_signed_in_before_the_claim_was_named_keeps_their_account() {
    let (mut app, _) = scene(&[]).await;
    let dee = Actor::bearing(&app.node, &Key(1).sign(json!({})));
    assert_eq!(dee.own("uid externalId").await, json!({ "uid": "2", "externalId": null }));

    app.node.add_flags(&["--jwt-external-id-claim", "sub"]).await;
    assert_eq!(dee.own("uid externalId").await, json!({ "uid": "2", "externalId": "s1" }));
}

#[tokio::test]
async fn forgetting_a_flag_lets_in_no_stranger_and_makes_no_second_account() {
    let (app, _) = scene(&[]).await;
    app.key("users").await.upsert("s1", "dee").await;

    let refusal = Actor::bearing(&app.node, &Key(1).sign(json!({}))).send(VIEWER).await;
    assert!(refusal.fails_with("UNAUTHENTICATED").contains("--jwt-external-id-claim"));
    let input = json!({ "name": "stranger", "password": TestApp::PASSWORD });
    app.anonymous().mutate("register", input, "").await.refused("NOT_ALLOWED");
}
