//! Discovery, registration and the sign-in page.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use super::*;

const SERVER_METADATA: &str = "/.well-known/oauth-authorization-server";

#[test]
fn discovery_names_the_address_that_the_client_used() {
    let daemon = Rig::shell().serve(&["--allow-host", "phone.example"]);
    for (headers, origin) in [
        (&[("host", "localhost:18000")][..], "http://localhost:18000"),
        (&[("host", "[::1]:18000")], "http://[::1]:18000"),
        (&[("host", "Phone.example:443"), ("x-forwarded-proto", "https")], "https://phone.example"),
    ] {
        for path in ["/mcp", "/mcp/", "/sse"] {
            let metadata = format!("/.well-known/oauth-protected-resource{path}");
            let challenge = &daemon.http("GET", path, headers, b"").headers["www-authenticate"];
            assert_eq!(challenge, &format!(r#"Bearer resource_metadata="{origin}{metadata}""#));
            let resource = parsed(&daemon.http("GET", &metadata, headers, b""));
            assert_eq!(resource["resource"], format!("{origin}{path}"));
            assert_eq!(resource["authorization_servers"], json!([origin]));
        }
        let server = parsed(&daemon.http("GET", SERVER_METADATA, headers, b""));
        assert_eq!(server["issuer"], origin);
        assert_eq!(server["token_endpoint"], format!("{origin}/oauth/token"));
    }
    let refused = daemon.with_token("wrong").post("/mcp", &json!({}));
    assert_has(refused.headers["www-authenticate"].to_str().unwrap(), r#"/mcp", error="invalid_token""#);
    assert_eq!(daemon.http("GET", SERVER_METADATA, &[("host", "other.example")], b"").status, 403);
}

#[test]
fn plain_http_on_a_network_offers_no_sign_in() {
    let daemon = Rig::shell().serve(&["--allow-host", "phone.example"]);
    let host = [("host", "phone.example:8000")];
    assert_eq!(daemon.http("GET", "/mcp", &host, b"").headers["www-authenticate"], "Bearer");
    for (method, path) in [("GET", SERVER_METADATA), ("GET", "/oauth/authorize"), ("POST", "/oauth/token")] {
        let response = daemon.http(method, path, &host, b"");
        assert_eq!(response.status, 404);
        assert_has(&response.body, "--tls");
    }
}

#[test]
fn a_registration_keeps_only_safe_addresses_is_bounded_and_stores_nothing() {
    let daemon = Rig::shell().serve(&[]);
    let files = || std::fs::read_dir(daemon.rig.state_file("")).unwrap().count();
    let stored = || (files(), std::fs::read(daemon.rig.state_file("tokens.json")).unwrap());
    let before = stored();
    let safe = ["https://app.example/cb", "http://[::1]:9/cb", "cursor://anysphere.cursor-mcp/oauth/callback"];
    let refused = [
        "http://app.example/cb",
        "http://localhost.app.example/",
        "https://app.example/#part",
        "https://known.example@app.example/",
        "javascript:void(0)",
        "cursor://elsewhere/",
        "/cb",
    ];
    for uri in refused {
        assert_error(register(&daemon, json!({ "redirect_uris": [uri] })), "invalid_redirect_uri");
    }
    let all = [&refused[..], &safe].concat();
    assert_eq!(parsed(&register(&daemon, json!({ "redirect_uris": all })))["redirect_uris"], json!(safe));
    assert_error(register(&daemon, json!({ "client_name": "app" })), "invalid_client_metadata");
    assert_error(register(&daemon, json!({ "redirect_uris": vec![BACK; 100] })), "invalid_redirect_uri");
    assert_eq!(register(&daemon, json!({ "redirect_uris": vec![BACK; 500] })).status, 413);
    assert_eq!(stored(), before);
}

#[test]
fn a_faulty_request_is_explained_and_neither_redirects_nor_spends_the_code() {
    let daemon = Rig::shell().serve(&[]);
    let (client, code) = (Client::named(&daemon, "app"), daemon.rig.pairing_code(&[]));
    let insecure = "http://app.example/";
    let made_up = BASE64_URL_SAFE_NO_PAD.encode(json!({ "name": "", "uris": [insecure], "nonce": "" }).to_string());
    for (changes, cause) in [
        (&[("redirect_uri", "http://127.0.0.1:10/callback?app=1")][..], "redirect_uri"),
        (&[("redirect_uri", "http://127.0.0.1:9/callback?app=12")], "redirect_uri"),
        (&[("redirect_uri", "http://127.0.0.1:9/Callback?app=1")], "redirect_uri"),
        (&[("client_id", &made_up), ("redirect_uri", insecure)], "redirect_uri"),
        (&[("client_id", "unknown")], "not registered"),
        (&[("code_challenge", "")], "code_challenge is missing"),
        (&[("code_challenge", "short")], "S256"),
        (&[("code_challenge_method", "plain")], "S256"),
        (&[("response_type", "token")], "response_type"),
        (&[("resource", "https://other.example/mcp")], "another server"),
        (&[("state", "1"), ("state", "2")], "twice"),
    ] {
        for response in [daemon.http("GET", &client.address(changes), &[], b""), client.submit(&code, changes)] {
            assert_eq!((response.status, response.headers.get("location")), (400, None), "{changes:?}");
            assert_has(&response.body, cause);
            assert_lacks(&response.body, "<form");
        }
    }
    let form = format!("pairing_code={code}");
    let from_elsewhere =
        daemon.http("POST", &client.address(&[]), &[("origin", "https://app.example")], form.as_bytes());
    assert_eq!(from_elsewhere.status, 403);
    assert_eq!(client.submit(&code, &[("resource", ""), ("redirect_uri", "")]).status, 303);
}

#[test]
fn the_page_shows_the_client_as_text_and_where_it_returns() {
    let daemon = Rig::shell().serve(&[]);
    let page = daemon.http("GET", &Client::named(&daemon, "<b>{origin}\u{202e}").address(&[]), &[], b"");
    assert_has(&page.body, r"<dd>&lt;b&gt;{origin}\u{202e}</dd>");
    assert_has(&page.body, "<dd>http://127.0.0.1:9</dd>");
    assert_has(&page.body, "any program here could pose as it");
    assert_has(&page.body, "&amp;error=access_denied\">Cancel");
    assert_has(page.headers["content-security-policy"].to_str().unwrap(), "frame-ancestors 'none'");
}

#[test]
fn no_address_that_a_client_names_is_fetched() {
    let daemon = Rig::shell().serve(&[]);
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/client.json", listener.local_addr().unwrap());
    let metadata = json!({ "redirect_uris": [BACK], "client_uri": url, "logo_uri": url, "jwks_uri": url });
    let id = parsed(&register(&daemon, metadata))["client_id"].as_str().unwrap().into();
    let client = Client { daemon: &daemon, id };
    assert_lacks(&daemon.http("GET", &client.address(&[("request_uri", &url)]), &[], b"").body, &url);
    assert_eq!(daemon.http("GET", &client.address(&[("client_id", &url)]), &[], b"").status, 400);
    client.sign_in(&[]);
    assert_eq!(listener.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}
