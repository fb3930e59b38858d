//! Tokens from an identity provider.

use std::sync::{Arc, Mutex};

use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpListener,
};

use crate::prelude::*;

/// Serves a key set over HTTP, or an error while it has none, and counts the requests.
struct Provider {
    url: String,
    state: Arc<Mutex<(Option<Value>, usize)>>,
}

impl Provider {
    async fn start(keys: &[&Key]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let provider = Self {
            url: format!("http://{}/keys", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        provider.publish(keys);
        let state = provider.state.clone();
        tokio::spawn(async move {
            while let Ok((mut stream, _)) = listener.accept().await {
                assert!(stream.read(&mut [0; 1_024]).await.unwrap() > 0);
                state.lock().unwrap().1 += 1;
                let (status, body) = state
                    .lock()
                    .unwrap()
                    .0
                    .as_ref()
                    .map_or((503, String::new()), |keys| (200, keys.to_string()));
                let response = format!(
                    "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
                    body.len()
                );
                stream.write_all(response.as_bytes()).await.unwrap();
            }
        });
        provider
    }

    fn publish(&self, keys: &[&Key]) {
        let keys: Vec<_> = keys
            .iter()
            .map(|key| key.public.clone())
            .chain([json!({ "kty": "unheard of" })])
            .collect();
        self.state.lock().unwrap().0 = Some(json!({ "keys": keys }));
    }

    fn fetches(&self) -> usize {
        self.state.lock().unwrap().1
    }

    fn variables(&self, stores: &Stores) -> Vec<(String, String)> {
        let own = [
            ("JWKS_URL", &*self.url),
            ("JWT_ISSUER", "https://id.example"),
            ("JWT_AUDIENCE", "plaudit"),
        ];
        let mut variables = stores.variables();
        variables.retain(|(name, _)| name != "PLAUDIT_JWT_SECRET");
        variables.extend(own.map(|(name, value)| (format!("PLAUDIT_{name}"), value.to_owned())));
        variables
    }
}

#[derive(Clone)]
struct Key {
    header: Header,
    private: EncodingKey,
    public: Value,
}

impl Key {
    fn with(id: &str, algorithm: Algorithm, private: EncodingKey) -> Self {
        let mut public =
            serde_json::to_value(Jwk::from_encoding_key(&private, algorithm).unwrap()).unwrap();
        public["kid"] = id.into();
        Self { header: Header { kid: Some(id.into()), ..Header::new(algorithm) }, private, public }
    }

    fn new(id: &str) -> Self {
        let der =
            rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap().serialize_der();
        Self::with(id, Algorithm::ES256, EncodingKey::from_ec_der(&der))
    }

    /// A client with a good token, apart from `changes` to its claims. Null takes a claim out.
    fn sign(&self, node: &Node, changes: &Value) -> Client {
        let mut claims = json!({ "sub": "ada", "exp": get_current_timestamp() + 600, "iss": "https://id.example", "aud": ["other", "plaudit"] });
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        node.client().with_header(&format!(
            "Bearer {}",
            jsonwebtoken::encode(&self.header, &claims, &self.private).unwrap()
        ))
    }
}

fn invalid() -> Refused {
    Refused::new(Code::Unauthenticated, "TOKEN_INVALID")
}

#[tokio::test]
async fn a_token_needs_the_issuer_the_audience_and_a_key_of_its_own_algorithm() {
    let secret = |id, bytes: &[u8]| {
        Key::with(id, Algorithm::HS256, EncodingKey::from_secret(bytes).unwrap())
    };
    let (key, published_secret, mut mislabelled) =
        (Key::new("one"), secret("two", &[7; 32]), Key::new("three"));
    mislabelled.public["alg"] = "ES384".into();
    let (provider, stores) = (
        Provider::start(&[&key, &published_secret, &mislabelled]).await,
        Stores::start(Options::default()).await,
    );
    let node =
        Node::start(PLAUDIT.as_ref(), "all", provider.variables(&stores), stores.dir()).await;

    for n in 0..20 {
        key.sign(&node, &json!({ "sub": format!("user-{n}") })).post(article("A", &[])).await;
    }
    assert_eq!(provider.fetches(), 1);
    for changes in [
        json!({ "iss": "https://other.example" }),
        json!({ "iss": null }),
        json!({ "aud": "other" }),
        json!({ "aud": null }),
    ] {
        assert_eq!(key.sign(&node, &changes).refused(front_page()).await, invalid(), "{changes}");
    }
    let public_as_secret = secret("one", key.public.to_string().as_bytes());
    for forged in [Key::new("one"), public_as_secret, published_secret, mislabelled] {
        assert_eq!(forged.sign(&node, &json!({})).refused(front_page()).await, invalid());
    }
    assert_eq!(
        node.client().user("ada").refused(front_page()).await,
        invalid(),
        "no secret is set"
    );
}

#[tokio::test]
async fn keys_are_followed_through_a_rotation_and_an_outage() {
    let (old, new) = (Key::new("old"), Key::new("new"));
    let (provider, stores) =
        (Provider::start(&[&old]).await, Stores::start(Options::default()).await);
    let variables = [provider.variables(&stores), stores.variables()].concat();
    let node = Node::start(PLAUDIT.as_ref(), "all", variables, stores.dir()).await;
    let (before, after) = (old.sign(&node, &json!({})), new.sign(&node, &json!({})));
    before.call(front_page()).await;
    node.client().user("ada").call(front_page()).await;

    provider.publish(&[&new]);
    join_all((0..50).map(|_| after.call(front_page()))).await;
    assert!(provider.fetches() <= 3, "{} fetches", provider.fetches());
    assert_eq!(before.refused(front_page()).await, invalid());

    provider.state.lock().unwrap().0 = None;
    assert_eq!(
        before.refused(front_page()).await,
        Refused::new(Code::Unavailable, "KEYS_UNAVAILABLE")
    );
    new.sign(&node, &json!({ "sub": "bob" })).call(front_page()).await;
}

#[tokio::test]
async fn a_provider_needs_an_issuer_an_audience_and_a_private_connection() {
    let dir = std::env::temp_dir();
    for (args, text) in [
        (
            "--jwks-url https://id.example/keys --jwt-issuer a",
            "needs PLAUDIT_JWT_ISSUER and PLAUDIT_JWT_AUDIENCE",
        ),
        (
            "--jwks-url http://id.example/keys --jwt-issuer a --jwt-audience b",
            "must be an https URL",
        ),
    ] {
        assert!(
            run(PLAUDIT, &dir, &[], &format!("serve all {args}")).await.unwrap_err().contains(text)
        );
    }
}
