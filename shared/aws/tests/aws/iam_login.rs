//! The signed password, against botocore's and against a real server that demands it.

use std::{
    collections::BTreeSet,
    time::{Duration, SystemTime},
};

use aws_credential_types::{Credentials, provider::SharedCredentialsProvider};
use crawler_aws::{IamLogin, RedisLimiter, RedisLink};
use crawler_domain::Time;
use crawler_engine::Limiter;
use serde_json::Value;

use crate::{limiter_suite::LIMITS, redis_server::RedisServer};

fn login_for(case: &Value) -> IamLogin {
    let text = |name: &str| case[name].as_str().map(str::to_owned);
    let credentials =
        Credentials::new(text("accessKey").unwrap(), text("secretKey").unwrap(), text("sessionToken"), None, "a test");
    IamLogin {
        cache: text("cache").unwrap(),
        region: text("region").unwrap(),
        credentials: SharedCredentialsProvider::new(credentials),
    }
}

fn cases() -> Vec<Value> {
    serde_json::from_str(include_str!("../fixtures/iam_passwords.json")).unwrap()
}

#[tokio::test]
async fn the_password_is_botocores_but_for_the_order_of_its_fields() {
    let fields = |password: &str| password.split(['?', '&']).map(str::to_owned).collect::<BTreeSet<_>>();
    for case in cases() {
        let time: Time = case["time"].as_str().unwrap().parse().unwrap();
        let password = login_for(&case).password(time.into()).await.unwrap();
        assert_eq!(fields(&password), fields(case["password"].as_str().unwrap()));
    }
}

/// From now on the server takes only the passwords that are signed in the next minute, and closes what is open.
async fn accept_only_fresh_passwords(server: &RedisServer, login: &IamLogin) {
    let mut rule = format!("ACL SETUSER {} reset on ~* +@all", IamLogin::USER);
    for second in 0..60 {
        rule += &format!(" >{}", login.password(SystemTime::now() + Duration::from_secs(second)).await.unwrap());
    }
    assert_eq!(server.command(&rule).trim(), "OK");
    server.command("CLIENT KILL TYPE normal");
}

async fn check_login_and_reconnection(server: RedisServer, is_cluster: bool) {
    let case = &cases()[1];
    let limiter = |login| RedisLimiter::new(RedisLink::new(&server.url, is_cluster, login).unwrap(), LIMITS);
    server.command("ACL SETUSER default -@scripting");
    assert!(limiter(None).meters(Time::UNIX_EPOCH).await.is_err(), "no login was needed");
    let signed = limiter(Some(login_for(case)));
    assert!(signed.meters(Time::UNIX_EPOCH).await.is_err(), "an unknown password was accepted");
    for _ in 0..2 {
        accept_only_fresh_passwords(&server, &login_for(case)).await;
        assert_eq!(signed.meters(Time::UNIX_EPOCH).await.unwrap(), None);
        tokio::time::sleep(Duration::from_millis(1_100)).await;
    }
}

#[tokio::test]
async fn each_connection_logs_in_with_a_fresh_password_and_a_closed_one_costs_no_call() {
    check_login_and_reconnection(RedisServer::plain(), false).await;
    check_login_and_reconnection(RedisServer::plain_cluster(), true).await;
}
