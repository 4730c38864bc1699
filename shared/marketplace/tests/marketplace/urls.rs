use crawler_domain::{AgentId, PageCursor, SellerId, TaskType};
use crawler_marketplace::{DEFAULT_MINISHOP_PATH, Freshness, OTHER_MINISHOP_PATH, Paths};
use url::form_urlencoded;

use crate::{
    fixtures::item,
    server::{Script, Server},
};

const SEARCH: &str = "/v2/api/facade/searchItems?keyword=&sort=POPULAR2&nextApiUrl=";

fn seller() -> SellerId {
    "My.shop_1".parse().unwrap()
}

fn paths() -> Paths {
    Paths { minishop_path: DEFAULT_MINISHOP_PATH.to_owned() }
}

async fn a_server() -> Server {
    Server::start(Script::whole(200, &[], b"")).await
}

#[test]
fn a_mini_shop_url_asks_for_500_of_the_latest() {
    let url = paths().listing_url(&seller(), &PageCursor::Minishop(0)).unwrap();
    assert_eq!(
        url.as_str(),
        "/mustit-api/facade-api/v1/searchmini-shop-search?sellerId=My.shop_1&pageNo=0&pageSize=500&order=LATEST"
    );
}

#[test]
fn the_mini_shop_path_is_a_setting() {
    let paths = Paths { minishop_path: OTHER_MINISHOP_PATH.to_owned() };
    assert_eq!(
        paths.listing_url(&seller(), &PageCursor::Minishop(3)).unwrap().as_str(),
        "/mustit-api/facade-api/v1/search/mini-shop-search?sellerId=My.shop_1&pageNo=3&pageSize=500&order=LATEST"
    );
}

#[test]
fn a_product_has_a_detail_url_and_an_options_url() {
    let paths = paths();
    for (part, expected) in [
        (TaskType::ProductDetail, "/mustit-api/facade-api/v1/item/7/detail/top"),
        (TaskType::ProductOption, "/mustit-api/legacy-api/v1/auction_products/7/options"),
    ] {
        assert_eq!(paths.product_url(item(7), part).unwrap().as_str(), expected);
    }
    assert_eq!(paths.product_url(item(7), TaskType::Search).unwrap_err().field, "requestUrl");
}

#[test]
fn a_search_starts_at_page_1_of_the_sellers_name() {
    let url = paths().listing_url(&seller(), &PageCursor::Search(None)).unwrap();
    let inner = "%2Fv1%2Fsearch%2Fitems%3Fkeyword%3DMy.shop_1%26sort%3DLATEST%26pageNo%3D1";
    assert_eq!(url.as_str(), format!("{SEARCH}{inner}"));
}

#[tokio::test]
async fn the_search_cursor_reaches_the_server_form_encoded_exactly_once() {
    for (cursor, encoded) in [
        ("/v1/items?f=us:NEW,lwp:Y&idx=0%2C0", "%2Fv1%2Fitems%3Ff%3Dus%3ANEW%2Clwp%3AY%26idx%3D0%252C0"),
        ("/a+b c#샵", "%2Fa%2Bb+c%23%EC%83%B5"),
    ] {
        let server = a_server().await;
        let client = server.client();
        let url = paths().listing_url(&seller(), &PageCursor::Search(Some(cursor.to_owned()))).unwrap();
        client.get(url.as_str(), AgentId::FIRST, None, Freshness::Any).await;

        let requests = server.requests();
        let target = requests[0].split(' ').nth(1).unwrap();
        assert_eq!(target, format!("{SEARCH}{encoded}"));
        let (_, decoded) = form_urlencoded::parse(target.as_bytes()).find(|pair| pair.0 == "nextApiUrl").unwrap();
        assert_eq!(decoded, cursor);
    }
}
