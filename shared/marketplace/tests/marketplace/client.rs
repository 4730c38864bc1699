use std::{io::Write, time::Duration};

use crawler_domain::{AgentId, Token};
use crawler_marketplace::{Freshness, Reply, TOKEN_PATH, parse_guest_token};
use flate2::{Compression, write::GzEncoder};

use crate::{
    fixtures::at,
    server::{Script, Server},
};

const TEN_MB: usize = 10 * 1024 * 1024;

fn a_token() -> Token {
    Token::new("hunter2", "nid=n1; mustit_uid=u1").unwrap()
}

fn summary(reply: &Reply) -> String {
    match reply {
        Reply::Ok(response) => format!("ok, {} bytes", response.body.len()),
        Reply::Redirected { path, .. } => format!("redirected to {path}"),
        Reply::Gone(status, _) => format!("gone {status}"),
        Reply::Unauthorized(status) => format!("unauthorized {status}"),
        Reply::Forbidden(_) => "forbidden".to_owned(),
        Reply::TooManyRequests(_) => "too many requests".to_owned(),
        Reply::ServerTrouble(_) | Reply::TimedOut(_) => "server trouble".to_owned(),
        Reply::Maintenance(_) => "maintenance".to_owned(),
        Reply::Rejected(status) => format!("rejected {status}"),
        Reply::TooLarge => "too large".to_owned(),
        Reply::Failed(_) => "failed".to_owned(),
    }
}

/// Makes one call, which must be exactly one request whatever the answer.
async fn call(server: &Server) -> Reply {
    let reply = server.client().get("/from/here?key=hunter3", AgentId::FIRST, Some(&a_token()), Freshness::Any).await;
    assert_eq!(server.requests().len(), 1);
    reply
}

async fn reply_to(script: Script) -> Reply {
    call(&Server::start(script).await).await
}

async fn check(script: Script, expected: &str) {
    assert_eq!(summary(&reply_to(script).await), expected);
}

/// Checks how long a 429 and a 403 with these headers ask the pool to wait.
async fn check_wait(headers: &[&str], seconds: Option<i64>) {
    for status in [429, 403] {
        match reply_to(Script::whole(status, headers, b"")).await {
            Reply::TooManyRequests(wait) | Reply::Forbidden(wait) => {
                assert_eq!(wait.resolve(at(0)), seconds.map(at), "{status} {headers:?}");
            }
            other => panic!("{status} was taken for {}", summary(&other)),
        }
    }
}

async fn head_sent(path: &str, agent: AgentId, token: Option<&Token>) -> String {
    let server = Server::start(Script::whole(200, &[], b"")).await;
    server.client().get(path, agent, token, Freshness::Any).await;
    server.requests().remove(0)
}

fn header<'a>(head: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = head.lines().filter_map(|line| line.split_once(": "));
    fields.find(|field| field.0.eq_ignore_ascii_case(name)).map(|field| field.1)
}

fn gzipped(body: &[u8]) -> Script {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(body).unwrap();
    let compressed = encoder.finish().unwrap();
    assert!(compressed.len() < TEN_MB / 10);
    Script::whole(200, &["Content-Encoding: gzip"], &compressed)
}

#[tokio::test]
async fn each_status_has_its_class() {
    for (status, expected) in [
        (200, "ok, 2 bytes"),
        (400, "unauthorized 400"),
        (401, "unauthorized 401"),
        (403, "forbidden"),
        (404, "gone 404"),
        (410, "gone 410"),
        (422, "rejected 422"),
        (429, "too many requests"),
        (500, "server trouble"),
        (503, "server trouble"),
    ] {
        check(Script::whole(status, &[], b"[]"), expected).await;
    }
}

#[tokio::test]
async fn an_api_call_carries_the_agent_its_token_and_its_cookies() {
    let agent = AgentId::new(17).unwrap();
    let head = head_sent("/v1/item/7/detail/top", agent, Some(&a_token())).await;
    assert!(head.starts_with("GET /v1/item/7/detail/top HTTP/1.1\r\n"), "{head}");
    assert_eq!(header(&head, "User-Agent").unwrap(), agent.user_agent());
    assert_eq!(header(&head, "Authorization"), Some("Bearer hunter2"));
    assert_eq!(header(&head, "Cookie"), Some("nid=n1; mustit_uid=u1"));
    assert_eq!(header(&head, "X-Route-Token"), None);
}

#[tokio::test]
async fn a_search_also_carries_the_route_token() {
    let head = head_sent("/v2/api/facade/searchItems?keyword=", AgentId::FIRST, Some(&a_token())).await;
    assert_eq!(header(&head, "X-Route-Token"), Some("Next-Route-Token"));
}

#[tokio::test]
async fn a_token_without_cookies_sends_no_cookie_header() {
    let head = head_sent("/a", AgentId::FIRST, Some(&Token::new("abc", "").unwrap())).await;
    assert_eq!((header(&head, "Authorization"), header(&head, "Cookie")), (Some("Bearer abc"), None));
}

#[tokio::test]
async fn each_agent_asks_for_its_token_without_anothers_cookies() {
    let server = Server::start(Script::whole(200, &["Set-Cookie: token=abc", "Set-Cookie: nid=n1"], b"<html>")).await;
    let client = server.client();
    for agent in AgentId::all().take(2) {
        let Reply::Ok(response) = client.get(TOKEN_PATH, agent, None, Freshness::Any).await else {
            panic!("no home page")
        };
        assert_eq!(parse_guest_token(&response.headers, at(0)).unwrap().token.expose_cookies(), "nid=n1");
        let head = server.requests().pop().unwrap();
        assert!(head.starts_with("GET / "), "{head}");
        assert_eq!(header(&head, "User-Agent").unwrap(), agent.user_agent());
        assert_eq!((header(&head, "Authorization"), header(&head, "Cookie")), (None, None));
    }
}

#[tokio::test]
async fn retry_after_in_seconds_is_never_shortened() {
    check_wait(&["Retry-After: 120"], Some(120)).await;
    check_wait(&["Retry-After: 1.2"], Some(2)).await;
    check_wait(&["Retry-After: 172800"], Some(172_800)).await;
}

#[tokio::test]
async fn retry_after_as_a_date_is_not_shortened_by_a_skewed_clock() {
    let in_ten_minutes = "Retry-After: Thu, 01 Jan 2026 00:10:00 GMT";
    check_wait(&[in_ten_minutes], Some(600)).await;
    check_wait(&[in_ten_minutes, "Date: Thu, 01 Jan 2026 00:05:00 GMT"], Some(600)).await;
    check_wait(&[in_ten_minutes, "Date: Wed, 31 Dec 2025 23:55:00 GMT"], Some(900)).await;
}

#[tokio::test]
async fn a_retry_after_that_is_absent_past_or_nonsense_says_nothing() {
    check_wait(&[], None).await;
    for value in ["soon", "-5", "NaN", "Wed, 31 Dec 2025 23:00:00 GMT"] {
        check_wait(&[&format!("Retry-After: {value}")], None).await;
    }
}

#[tokio::test]
async fn an_absurd_retry_after_is_a_year() {
    for value in ["99999999999999999999999", "Fri, 31 Dec 9999 23:59:59 GMT"] {
        check_wait(&[&format!("Retry-After: {value}")], Some(365 * 86_400)).await;
    }
}

#[tokio::test]
async fn a_body_that_trickles_in_times_out() {
    let server = Server::start(Script::endless(200, 1, Duration::from_millis(20))).await;
    let client = server.client_with(Duration::from_millis(500));
    let reply = tokio::time::timeout(Duration::from_secs(20), client.get("/a", AgentId::FIRST, None, Freshness::Any))
        .await
        .unwrap();
    assert_eq!(summary(&reply), "server trouble");
}

#[tokio::test]
async fn a_refusal_counts_even_if_its_body_never_ends() {
    check(Script::endless(429, 1, Duration::from_millis(20)), "too many requests").await;
}

#[tokio::test]
async fn a_body_may_be_10_mb_and_no_more() {
    let body = vec![b' '; TEN_MB + 1];
    check(Script::whole(200, &[], &body[..TEN_MB]), "ok, 10485760 bytes").await;
    check(Script::whole(200, &[], &body), "too large").await;
}

#[tokio::test]
async fn an_endless_body_stops_at_the_cap() {
    check(Script::endless(200, 256 * 1024, Duration::from_millis(1)), "too large").await;
}

#[tokio::test]
async fn a_gzipped_body_is_unpacked() {
    let Reply::Ok(response) = reply_to(gzipped(b"[1, 2]")).await else { panic!("no body") };
    assert_eq!(String::from_utf8_lossy(&response.body), "[1, 2]");
}

#[tokio::test]
async fn a_gzip_bomb_stops_at_the_cap() {
    let body = vec![0u8; 2 * TEN_MB];
    check(gzipped(&body), "too large").await;
}

#[tokio::test]
async fn a_broken_exchange_fails_without_naming_the_url_or_the_token() {
    for script in [
        Script::raw(b""),
        Script::raw(b"not HTTP\r\n\r\n"),
        Script::raw(b"HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\n[]"),
        Script::whole(200, &["Content-Encoding: gzip"], b"this is not gzip at all"),
    ] {
        match reply_to(script).await {
            Reply::Failed(cause) => assert!(!cause.is_empty() && !cause.contains("hunter"), "{cause}"),
            other => panic!("it was taken for {}", summary(&other)),
        }
    }
}

#[tokio::test]
async fn a_redirect_on_the_same_host_is_reported_and_not_followed() {
    for status in [301, 302, 303, 307, 308] {
        check(Script::whole(status, &["Location: /m/home?a=%2C#top"], b""), "redirected to /m/home?a=%2C").await;
    }
    check(Script::whole(302, &["Location: there"], b""), "redirected to /from/there").await;
    let absolute = |origin: &str| Script::whole(302, &[&format!("Location: {origin}/m")], b"");
    let server = Server::start_knowing_origin(absolute).await;
    assert_eq!(summary(&call(&server).await), "redirected to /m");
}

#[tokio::test]
async fn a_redirect_keeps_the_cookies_that_it_sets() {
    let reply = reply_to(Script::whole(302, &["Location: /m", "Set-Cookie: token=abc"], b"")).await;
    let Reply::Redirected { response, .. } = reply else { panic!("no redirect") };
    assert_eq!(parse_guest_token(&response.headers, at(0)).unwrap().token.expose_bearer(), "abc");
}

#[tokio::test]
async fn a_redirect_without_a_location_fails() {
    check(Script::whole(302, &[], b""), "failed").await;
}

#[tokio::test]
async fn neither_a_redirect_nor_a_path_leads_to_another_host() {
    let (own, other) = (Server::start(Script::raw(b"")).await, Server::start(Script::whole(200, &[], b"")).await);
    for target in [other.origin.as_str(), other.origin.trim_start_matches("http:")] {
        check(Script::whole(302, &[&format!("Location: {target}/a")], b""), "failed").await;
        let reply = own.client().get(&format!("{target}/a"), AgentId::FIRST, Some(&a_token()), Freshness::Any).await;
        assert_eq!(summary(&reply), "failed");
    }
    assert!(own.requests().is_empty() && other.requests().is_empty());
    // The silence means something only if that server does record what reaches it.
    assert_eq!(summary(&call(&other).await), "ok, 0 bytes");
}
