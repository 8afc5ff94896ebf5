//! The `web` toolset, against loopback servers. Each fixture has the shape that its named source gives, with values made up here.

use serde_json::{Value, json};

use crate::support::{Daemon, Rig, WebService, assert_has, assert_lacks};

const KEY: &str = "BSA-a-key-of-the-owners";

fn serve(url_options: &[&str]) -> (Daemon, WebService) {
    let service = WebService::start();
    let options = url_options.iter().flat_map(|option| [*option, &service.url]).chain(["--enable", "web"]);
    (Rig::app().with_env("ANDROID_MCPD_BRAVE_KEY", KEY).serve(&Vec::from_iter(options)), service)
}

/// Open-Meteo's Weather Forecast API (open-meteo.com/en/docs).
fn forecast() -> Value {
    json!({
        "latitude": 39.875, "longitude": 116.375, "timezone": "Asia/Shanghai", "utc_offset_seconds": 28800,
        "current": { "time": "2027-01-02T16:00", "interval": 900, "weather_code": 71, "temperature_2m": -3.5,
                     "apparent_temperature": -8.0, "relative_humidity_2m": 64, "wind_speed_10m": 11.2 },
        "daily": { "time": ["2027-01-02", "2027-01-03"], "weather_code": [73, null], "temperature_2m_min": [-7.1, null],
                   "temperature_2m_max": [0.0, null], "precipitation_sum": [2.4, null], "precipitation_probability_max": [80, null] },
    })
}

#[test]
fn the_weather_of_a_city_in_any_script() {
    let (daemon, service) = serve(&["--weather-url", "--geocoding-url"]);
    // Open-Meteo's Geocoding API (open-meteo.com/en/docs/geocoding-api), which leaves out what is empty.
    let nothing = json!({ "generationtime_ms": 0.4 }).to_string();
    let capital = json!({ "name": "北京市", "latitude": 39.9075, "longitude": 116.39723, "country": "中国", "admin1": "北京市",
                          "population": 18_960_744 });
    let village = json!({ "name": "北京", "latitude": 30.7, "longitude": 108.6 });
    // Two characters match only exactly (geocoding-api#20).
    service.answer_by("/v1/search", move |request| {
        ("200 OK", json!({ "results": [if request["name"] == "北京" { &village } else { &capital }] }))
    });
    service.answer("/v1/forecast", forecast());
    let expected = "Weather for \"北京市, 中国\" at wgs84:39.907500,116.397230; times in \"Asia/Shanghai\"\n\
        Now (2027-01-02T16:00): light snow, -3.5 °C, feels like -8 °C, humidity 64%, wind 11.2 km/h\n\
        2027-01-02: snow, -7.1 to 0 °C, 80% chance of precipitation, 2.4 mm\n\
        2027-01-03: no data\n\
        Other matches: \"北京\" at wgs84:30.700000,108.600000\n\
        Weather data by Open-Meteo.com (CC BY 4.0)";
    for city in [" 北京 ", "北京市", "北京，中国"] {
        assert_has(&daemon.ok("get_weather", json!({ "city": city })), expected.split("\nOther").next().unwrap());
        let requests = service.take_requests();
        assert_eq!([&requests[0]["language"], &requests[2]["latitude"]], ["zh", "39.91"]);
    }
    assert_eq!(daemon.ok("get_weather", json!({ "city": "北京" })), expected);
    service.take_requests();

    service.answer_in_turn("/v1/search", &[("200 OK", nothing.as_bytes())]);
    assert_has(&daemon.err("get_weather", json!({ "city": "Москва" })), "No city is called");
    assert_eq!(Vec::from_iter(service.take_requests().iter().map(|request| &request["name"])), ["Москва", "Moskva"]);
    daemon.err("get_weather", json!({ "city": "Львів" }));
    assert_eq!(service.take_requests()[0]["language"], "uk");
}

#[test]
fn the_weather_at_a_point_or_here() {
    let (daemon, service) = serve(&["--weather-url"]);
    service.answer("/v1/forecast", forecast());
    for (point, sent) in [("78.22, 15.63", ["78.22", "15.63"]), ("gcj02:116.487585,39.991754", ["39.99", "116.48"])] {
        daemon.ok("get_weather", json!({ "city": point }));
        let request = &service.take_requests()[0];
        assert_eq!([&request["latitude"], &request["longitude"]], sent);
    }
    assert_has(&daemon.err("get_weather", json!({})), "--enable sensors");
    let located = Rig::app().serve(&["--enable", "web,sensors", "--weather-url", &service.url]);
    assert_has(&located.ok("get_weather", json!({})), "Weather for here");
    assert_eq!(service.take_requests()[0]["longitude"], "116.40");

    service.answer_in_turn(
        "/v1/forecast",
        &[("400 Bad Request", br#"{"error":true,"reason":"Cannot initialize WeatherVariable"}"#)],
    );
    assert_has(&daemon.err("get_weather", json!({ "city": "1,1" })), "Cannot initialize");
}

/// SearXNG's Search API (docs.searxng.org/dev/search_api.html).
#[test]
fn searxng_results_errors_and_silence() {
    let (daemon, service) = serve(&["--searxng-url"]);
    let search = || daemon.call("search_web", json!({ "query": "a&b=c #d", "within": "Week" }));
    let results = json!([
        { "url": "https://example.org/a", "title": "A\n2. fake", "content": "About a", "publishedDate": "2026-12-30T00:00:00" },
        { "url": null, "title": "An answer box", "content": "", "publishedDate": null },
    ]);
    service.answer("/search", json!({ "query": "a", "results": results, "answers": [], "unresponsive_engines": [] }));
    assert_eq!(search().text, r#"1. "A\n2. fake", "https://example.org/a", "2026-12-30", "About a""#);
    let request = &service.take_requests()[0];
    assert_eq!([&request["q"], &request["format"], &request["time_range"]], ["a&b=c #d", "json", "week"]);
    assert!(!request.values().any(|value| value == KEY));

    service.answer("/search", json!({ "results": [], "unresponsive_engines": [] }));
    assert_has(&search().text, "Nothing was found");
    service.answer("/search", json!({ "results": [], "unresponsive_engines": [["google", "CAPTCHA"]] }));
    assert_has(&search().text, "google: CAPTCHA");
    for (head, body, cause) in [
        ("403 Forbidden", &b"<html>"[..], "search.formats"),
        ("429 Too Many Requests", b"Too Many Requests", "pass_ip"),
        ("404 Not Found", b"<html>", "check its address"),
        ("400 Bad Request", br#"{"error":"No query"}"#, "No query"),
        ("200 OK", b"<html>Log in", "not in its documented form"),
        ("200 OK", &vec![b' '; 5 << 20], "more than the limit"),
    ] {
        service.answer_in_turn("/search", &[(head, body)]);
        assert!(search().failed);
        assert_has(&search().text, cause);
    }
}

/// Brave's Web Search API (api-dashboard.search.brave.com/app/documentation).
#[test]
fn brave_results_errors_and_rate_limits() {
    const PATH: &str = "/res/v1/web/search";
    let (daemon, service) = serve(&["--brave-url"]);
    let search = || daemon.call("search_web", json!({ "query": "rust", "within": "day" })).text;
    let error = |status: u16, code, detail| {
        json!({ "type": "ErrorResponse", "error": { "status": status, "code": code, "detail": detail } }).to_string()
    };
    let (limited, invalid) = (
        error(429, "RATE_LIMITED", "Slow down".to_owned()),
        error(422, "SUBSCRIPTION_TOKEN_INVALID", format!("Bad token {KEY}")),
    );
    let found = json!({ "query": { "original": "rust" }, "web": { "results": [{ "title": "Rust", "url": "https://example.org/" }] } }).to_string();

    service.answer_in_turn(PATH, &[("429 Too Many", limited.as_bytes()), ("200 OK", found.as_bytes())]);
    assert_eq!(search(), r#"1. "Rust", "https://example.org/""#);
    let request = &service.take_requests()[1];
    assert_eq!([&request["x-subscription-token"], &request["freshness"]], [KEY, "pd"]);

    let redirect = format!("302 Found\r\nLocation: {}/elsewhere", service.url);
    for (head, body, cause) in [
        ("200 OK", r#"{"query":{}}"#, "Nothing was found"),
        ("429 Too Many\r\nRetry-After: 3600", &limited, "too many requests"),
        ("422 Unprocessable", &invalid, "brave_key"),
        (&redirect, "", "not followed"),
    ] {
        service.answer_in_turn(PATH, &[(head, body.as_bytes())]);
        let text = search();
        assert_has(&text, cause);
        assert_lacks(&text, KEY);
        assert_eq!(service.take_requests().len(), 1, "{head}");
    }
}

#[test]
fn brave_takes_only_two_accept_headers() {
    let (daemon, service) = serve(&["--brave-url"]);
    service.answer_by("/res/v1/web/search", |request| match &*request["accept"] {
        "application/json" | "*/*" => ("200 OK", json!({ "web": { "results": [{ "url": "https://example.org/" }] } })),
        _ => ("422 Unprocessable", json!({ "error": { "code": "VALIDATION", "detail": "Unable to validate" } })),
    });
    assert_has(&daemon.ok("search_web", json!({ "query": "rust" })), "example.org");
}

#[test]
fn a_certificate_that_no_root_vouches_for_is_refused() {
    let self_signed = Rig::app().serve(&["--tls"]);
    let daemon =
        Rig::app().serve(&["--enable", "web", "--searxng-url", &self_signed.url.replace("://", "://user:hunter2@")]);
    let error = daemon.err("search_web", json!({ "query": "a" }));
    assert_has(&error, "certificate");
    assert_lacks(&error, "hunter2");
}

#[test]
fn with_no_search_service_it_says_what_to_set() {
    assert_has(
        &Rig::app().serve(&["--enable", "web"]).err("search_web", json!({ "query": "a" })),
        "searxng_url or brave_key",
    );
}

#[test]
fn a_services_address_keeps_its_path_and_query_and_must_be_a_web_address() {
    let service = WebService::start();
    service.answer_by("/gateway/v1/forecast", |request| {
        if request["apikey"] == "1" { ("200 OK", forecast()) } else { ("403 Forbidden", json!({})) }
    });
    let serve = |url: &str| Rig::app().serve(&["--enable", "web", "--weather-url", url]);
    let place = json!({ "city": "wgs84:39.9,116.4" });
    assert_has(
        &serve(&format!("{}/gateway/?apikey=1#top", service.url)).ok("get_weather", place.clone()),
        "light snow",
    );
    assert_has(&serve(&service.url.replace("http:", "ftp:")).err("get_weather", place), "malformed");
}
