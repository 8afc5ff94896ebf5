//! The `maps` toolset, against a loopback server. Each fixture has the shape that the named page of AMap's Web Service
//! API guide (lbs.amap.com/api/webservice/guide) gives, with values made up here.

use serde_json::{Value, json};

use crate::support::{Daemon, Rig, WebService, assert_has, assert_lacks};

const KEY: &str = "0123456789abcdef-amap";

fn serve(options: &[&str]) -> (Daemon, WebService) {
    let amap = WebService::start();
    let rig = Rig::app().with_env("ANDROID_MCPD_AMAP_KEY", KEY);
    (rig.serve(&[&["--enable", "maps", "--amap-url", &amap.url, "--log-level", "debug"], options].concat()), amap)
}

fn success(mut body: Value) -> Value {
    body.as_object_mut()
        .unwrap()
        .extend(json!({ "status": "1", "info": "OK", "infocode": "10000" }).as_object().unwrap().clone());
    body
}

/// Error codes (错误码说明).
fn failure(code: &str, info: &str) -> Value {
    json!({ "status": "0", "info": info, "infocode": code })
}

/// Place search (搜索POI).
fn places() -> Value {
    let poi = |name: &str, location: &str, extra: Value| {
        json!({ "id": "B0", "name": name, "type": "餐饮服务;中餐厅;火锅店", "address": [], "location": location, "tel": [],
                "cityname": "北京市", "adname": "朝阳区", "distance": "1250", "biz_ext": extra })
    };
    let pois = [
        poi("一号\n2. 假的", "116.480001,39.990001", json!([])),
        poi("二号", "116.480002,39.990002", json!({ "rating": "4.8", "cost": "95.00" })),
        poi("三号", "116.480003,39.990003", json!({ "rating": "4.1", "cost": [] })),
    ];
    success(json!({ "count": "60", "suggestion": { "keywords": [], "cities": [] }, "pois": pois }))
}

/// Geocoding (地理/逆地理编码). `city` is empty in Beijing.
fn address() -> Value {
    success(
        json!({ "regeocode": { "formatted_address": "北京市朝阳区望京街道", "addressComponent": { "city": [], "citycode": "010" } } }),
    )
}

/// Geocoding (地理/逆地理编码).
fn geocodes(names: &[&str]) -> Value {
    let found = |name| json!({ "formatted_address": name, "citycode": "010", "district": [], "location": "116.310905,39.992806" });
    success(json!({ "count": names.len().to_string(), "geocodes": Vec::from_iter(names.iter().map(found)) }))
}

#[test]
fn places_are_listed_by_rating_and_a_results_location_feeds_the_map() {
    let (daemon, amap) = serve(&[]);
    amap.answer("/v3/place/text", places());
    let found = daemon.ok("search_places", json!({ "query": "火锅&key=x", "city": "北京", "by_rating": true }));
    let lines: Vec<_> = found.lines().collect();
    assert_eq!(
        lines[1],
        r#"1. "二号" at gcj02:116.480002,39.990002, rated 4.8, 1.2 km away, ¥95 each, "火锅店", "北京市朝阳区""#
    );
    assert!(lines[3].starts_with(r#"3. "一号\n2. 假的" at "#) && lines[4] == "[More: pass page=2.]", "{found}");
    let request = &amap.take_requests()[0];
    assert_eq!([&request["keywords"], &request["key"], &request["citylimit"]], ["火锅&key=x", KEY, "true"]);

    let mut png = std::io::Cursor::new(Vec::new());
    image::RgbImage::new(80, 80).write_to(&mut png, image::ImageFormat::Png).unwrap();
    amap.answer_in_turn("/v3/staticmap", &[("200 OK", png.get_ref())]);
    let map = daemon.call("get_map", json!({ "locations": "gcj02:116.480002,39.990002; 116.480003, 39.990003" }));
    assert_eq!(image::load_from_memory(&map.media[0].1).unwrap().width(), 80);
    assert_eq!(amap.take_requests()[0]["markers"], "mid,,A:116.480002,39.990002|mid,,B:116.480003,39.990003");
}

#[test]
fn gps_is_converted_as_amap_converts_it() {
    let (daemon, amap) = serve(&[]);
    amap.answer("/v3/geocode/regeo", address());
    for location in ["39.990475,116.481499", "latitude 39.990475, longitude 116.481499", "WGS-84: 116.481499 39.990475"]
    {
        assert_has(&daemon.ok("geocode", json!({ "location": location })), "望京街道");
        let sent: Vec<f64> =
            amap.take_requests()[0]["location"].split(',').map(|number| number.parse().unwrap()).collect();
        // The sample of coordinate conversion (坐标转换), to about a metre.
        assert!((sent[0] - 116.487_585).abs() < 1e-5 && (sent[1] - 39.991_754).abs() < 1e-5, "{location}: {sent:?}");
    }
    assert_has(&daemon.err("geocode", json!({ "location": "200,300" })), "no point on the Earth");
}

#[test]
fn here_is_used_only_where_get_location_is_allowed() {
    let (daemon, amap) = serve(&["--enable", "get_location"]);
    amap.answer("/v3/place/around", places());
    let near_me = || json!({ "query": "餐厅", "near": "Here" });
    assert_has(&daemon.as_guest("guest", "maps").err("search_places", near_me()), "needs get_location");
    assert!(
        amap.take_requests().is_empty()
            && !daemon.phone.commands().iter().any(|command| command.argv[0] == "termux-api")
    );
    assert_has(&daemon.ok("search_places", near_me()), "within 3.0 km of here");
    assert!(amap.take_requests()[0]["location"].starts_with("116.403"));
}

#[test]
fn routes_of_each_mode_are_read() {
    let (daemon, amap) = serve(&[]);
    amap.answer("/v3/geocode/geo", geocodes(&["北京市海淀区北京大学"]));
    amap.answer("/v3/geocode/regeo", address());
    let route = |mode| daemon.ok("get_route", json!({ "from": "116.48,39.99", "to": "北京大学", "mode": mode }));
    // Route planning (路径规划).
    let steps = json!([{ "instruction": "向西行驶300米右转", "road": [] }, { "instruction": "到达目的地" }]);
    for (mode, tolls, summary) in
        [("driving", json!("5"), "1. 17.3 km, 31 min, ¥5\n"), ("walking", json!([]), "1. 17.3 km, 31 min\n")]
    {
        let paths = json!([{ "distance": "17300", "duration": "1830", "tolls": tolls, "steps": steps }]);
        amap.answer(&format!("/v3/direction/{mode}"), success(json!({ "route": { "paths": paths } })));
        assert_has(&route(mode), &format!("{summary} \"向西行驶300米右转\"\n \"到达目的地\""));
    }
    let line = json!({ "name": "地铁15号线", "departure_stop": { "name": "望京" }, "arrival_stop": { "name": "清华东路西口" } });
    let segments = json!([
        { "walking": { "distance": "420" }, "bus": { "buslines": [line] }, "exit": { "name": "B口" }, "railway": { "spaces": [] } },
        { "walking": [], "bus": { "buslines": [] }, "exit": [] },
    ]);
    amap.answer(
        "/v3/direction/transit/integrated",
        success(json!({ "route": { "transits": [{ "cost": "5.0", "duration": "3000", "segments": segments }] } })),
    );
    assert!(
        route("Bus")
            .ends_with("1. 50 min, ¥5\n \"Walk 420 m\"\n \"地铁15号线 from 望京 to 清华东路西口\"\n \"Leave by B口\"")
    );
    let request = amap.take_requests().pop().unwrap();
    assert_eq!([&request["city"], &request["destination"]], ["010", "116.310905,39.992806"]);
}

#[test]
fn empty_and_ambiguous_results_say_so() {
    let (daemon, amap) = serve(&[]);
    let search = || daemon.call("search_places", json!({ "query": "美食" })).text;
    amap.answer("/v3/place/text", success(json!({ "count": "0", "pois": [] })));
    assert_has(&search(), "No place matches");
    amap.answer(
        "/v3/place/text",
        success(json!({ "count": "0", "pois": [], "suggestion": { "cities": [{ "name": "北京市" }] } })),
    );
    assert_has(&search(), "Give city or near");
    amap.answer("/v3/geocode/geo", geocodes(&[]));
    assert_has(&daemon.err("geocode", json!({ "location": "无" })), "knows no address");
    amap.answer("/v3/geocode/geo", geocodes(&["北京市朝阳区", "长春市朝阳区"]));
    assert_has(&daemon.err("get_map", json!({ "locations": "朝阳区" })), "2. \"长春市朝阳区\" at gcj02:");
    amap.answer("/v3/geocode/regeo", success(json!({ "regeocode": { "formatted_address": [] } })));
    assert_has(&daemon.err("geocode", json!({ "location": "48.85,2.35" })), "mainland China only");
}

#[test]
fn an_error_inside_a_200_is_an_error_and_only_a_passing_one_is_retried() {
    let (daemon, amap) = serve(&[]);
    for (code, advice, tries) in [
        ("10001", "amap_key", 1),
        ("10013", "amap_key", 1),
        ("10003", "tomorrow", 1),
        ("10012", "no right", 1),
        ("10041", "no right", 1),
        ("10026", "suspended", 1),
        ("40000", "renew", 1),
        ("40002", "renew", 1),
        ("10014", "too many requests", 3),
        ("10015", "too many requests", 3),
        ("10021", "too many requests", 3),
    ] {
        amap.answer("/v3/staticmap", failure(code, &format!("BAD key={KEY}")));
        let error = daemon.err("get_map", json!({ "locations": "116.48,39.99" }));
        assert_has(&error, advice);
        assert_lacks(&error, KEY);
        assert_eq!(amap.take_requests().len(), tries, "{code}");
    }
    let (busy, found) = (failure("10019", "CQPS_HAS_EXCEEDED_THE_LIMIT").to_string(), places().to_string());
    amap.answer_in_turn(
        "/v3/place/text",
        &[("200 OK", busy.as_bytes()), ("503 Unavailable", b""), ("200 OK", found.as_bytes())],
    );
    assert_has(&daemon.ok("search_places", json!({ "query": "火锅" })), "二号");
    assert_lacks(&daemon.process.printed(), KEY);
}

#[test]
fn with_no_key_it_says_where_to_set_one() {
    assert_has(&Rig::app().serve(&["--enable", "maps"]).err("geocode", json!({ "location": "北京" })), "amap_key");
}

#[test]
fn no_page_is_offered_past_the_two_hundredth_place() {
    let (daemon, amap) = serve(&[]);
    let mut found = places();
    found["count"] = "900".into();
    amap.answer("/v3/place/text", found);
    let page = |page| daemon.ok("search_places", json!({ "query": "火锅", "page": page }));
    assert_has(&page(7), "pass page=8");
    assert_lacks(&page(8), "More");
}
