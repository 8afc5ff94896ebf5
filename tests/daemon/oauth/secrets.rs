//! Wrong, replayed, expired and revoked codes and tokens.

use super::*;

const HOUR: i64 = 60 * 60;
const DAY: i64 = 24 * HOUR;

/// Moves every stored time back.
pub fn pass_time(daemon: &Daemon, seconds: i64) {
    fn shift(value: &mut Value, seconds: i64) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| shift(item, seconds)),
            Value::Object(fields) => fields.iter_mut().for_each(|(name, field)| match field.as_i64() {
                Some(time) if name == "expires" || name == "issued_at" => *field = json!(time - seconds),
                _ => shift(field, seconds),
            }),
            _ => {}
        }
    }
    for file in ["tokens.json", "pairing.json"].map(|name| daemon.rig.state_file(name)) {
        let Ok(bytes) = std::fs::read(&file) else { continue };
        let mut stored = serde_json::from_slice(&bytes).unwrap();
        shift(&mut stored, seconds);
        std::fs::write(&file, stored.to_string()).unwrap();
    }
}

#[track_caller]
fn assert_asks_again(response: Response) {
    assert_eq!((response.status, response.headers.get("location")), (403, None));
    assert_has(&response.body, "wrong, used or too old");
    assert_has(&response.body, "<form");
}

#[track_caller]
fn assert_ended(client: &Client, held: &Tokens) {
    assert!(!admits(client.daemon, &held.access));
    assert_error(client.refresh(&held.refresh), "invalid_grant");
    assert_eq!(client.daemon.rig.run(&["token", "list"]).ok().lines().count(), 1);
}

#[test]
fn a_wrong_replayed_or_expired_pairing_code_is_asked_for_again() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let code = daemon.rig.pairing_code(&[]);
    assert_asks_again(client.submit("0000-0000", &[]));
    assert_eq!(client.submit(&format!(" {} ", code.to_lowercase().replace('-', " ")), &[]).status, 303);
    assert_asks_again(client.submit(&code, &[]));

    let code = daemon.rig.pairing_code(&[]);
    pass_time(&daemon, 5 * 60);
    assert_asks_again(client.submit(&code, &[]));
}

#[test]
fn five_wrong_pairing_codes_spend_the_right_one() {
    let daemon = Rig::shell().serve(&[]);
    let (client, code) = (Client::named(&daemon, "app"), daemon.rig.pairing_code(&[]));
    (0..4).for_each(|_| assert_asks_again(client.submit("0000-0000", &[])));
    for typed in ["0000-0000", &code] {
        let response = client.submit(typed, &[]);
        assert_eq!((response.status, response.headers.get("location")), (403, None));
        assert_has(&response.body, "too many wrong tries");
    }
}

#[test]
fn a_code_with_anything_wrong_is_refused_and_not_spent() {
    let daemon = Rig::shell().serve(&[]);
    let (client, twin) = (Client::named(&daemon, "app"), Client::named(&daemon, "app"));
    let code = client.authorize(&[]);
    for (change, error) in [
        (("code", "wrong"), "invalid_grant"),
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", ""), "invalid_request"),
        (("client_id", &twin.id), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:9/callback"), "invalid_grant"),
        (("resource", "https://other.example/mcp"), "invalid_target"),
        (("grant_type", "client_credentials"), "unsupported_grant_type"),
    ] {
        assert_error(client.trade(&code, &[change]), error);
    }
    assert!(!admits(&daemon, &code));
    assert!(admits(&daemon, &tokens(client.trade(&code, &[])).access));
}

#[test]
fn a_replayed_code_ends_the_sign_in_but_not_without_its_verifier() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let code = client.authorize(&[]);
    let held = tokens(client.trade(&code, &[]));
    assert_error(client.trade(&code, &[("code_verifier", "guessed")]), "invalid_grant");
    assert!(admits(&daemon, &held.access));
    assert_error(client.trade(&code, &[]), "invalid_grant");
    assert_ended(&client, &held);
}

#[test]
fn an_expired_or_revoked_code_is_refused() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let code = client.authorize(&[]);
    pass_time(&daemon, 2 * 60);
    assert_error(client.trade(&code, &[]), "invalid_grant");

    let code = client.authorize(&[]);
    daemon.rig.run(&["token", "revoke", "app"]).ok();
    assert_error(client.trade(&code, &[]), "invalid_grant");
}

#[test]
fn a_wrong_token_or_one_in_the_wrong_place_is_refused_and_ends_nothing() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let held = client.sign_in(&[]);
    for wrong in ["wrong", ".", &held.access, &daemon.token] {
        assert_error(client.refresh(wrong), "invalid_grant");
    }
    assert_error(Client::named(&daemon, "app").refresh(&held.refresh), "invalid_grant");
    assert!(held.refresh.split('.').chain([&*held.refresh]).all(|part| !admits(&daemon, part)));
    assert!(admits(&daemon, &tokens(client.refresh(&held.refresh)).access));
}

#[test]
fn a_replayed_refresh_token_ends_the_sign_in_unless_it_was_traded_a_moment_ago() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let first = client.sign_in(&[]);
    let second = tokens(client.refresh(&first.refresh));
    assert!(!admits(&daemon, &first.access));
    // The moment lasts however slow this machine is.
    pass_time(&daemon, -HOUR);
    assert_error(client.refresh(&first.refresh), "invalid_request");
    assert!(admits(&daemon, &second.access));
    pass_time(&daemon, HOUR + 10);
    assert_error(client.refresh(&first.refresh), "invalid_grant");
    assert_ended(&client, &second);

    let first = client.sign_in(&[]);
    let third = tokens(client.refresh(&tokens(client.refresh(&first.refresh)).refresh));
    assert_error(client.refresh(&first.refresh), "invalid_grant");
    assert_ended(&client, &third);
}

#[test]
fn an_access_token_expires_in_an_hour_and_an_idle_sign_in_in_ninety_days() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let mut held = client.sign_in(&[]);
    pass_time(&daemon, HOUR / 2);
    assert!(admits(&daemon, &held.access));
    for idle in [HOUR / 2, 89 * DAY, 89 * DAY] {
        pass_time(&daemon, idle);
        assert!(!admits(&daemon, &held.access));
        held = tokens(client.refresh(&held.refresh));
        assert!(admits(&daemon, &held.access));
    }
    pass_time(&daemon, 90 * DAY);
    assert_ended(&client, &held);
}

#[test]
fn the_owner_or_the_client_revokes_both_tokens_at_once() {
    let daemon = Rig::shell().serve(&[]);
    let client = Client::named(&daemon, "app");
    let held = client.sign_in(&["guest"]);
    daemon.rig.run(&["token", "revoke", "guest"]).ok();
    assert_ended(&client, &held);

    let sign_out = |token: &str| assert_eq!(client.post("/oauth/revoke", &[("token", token)], &[]).status, 200);
    for by_access in [true, false] {
        let held = client.sign_in(&[]);
        sign_out(&daemon.token);
        assert!(admits(&daemon, &held.access) && admits(&daemon, &daemon.token));
        sign_out(if by_access { &held.access } else { &held.refresh });
        assert_ended(&client, &held);
    }
}
